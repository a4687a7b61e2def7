"""Several models in one table."""

from collections.abc import Mapping

import pandas as pd

from regreport.result import copied, result
from regreport.stats.analyses.fit import Fit
from regreport.stats.problem import ProblemResult

OF_COEFFICIENTS = ["estimate", "std_error", "p"]
WHOLE_MODEL = ""


@result
class SideBySide(ProblemResult):
    """A column per model. Rows are by `coefficient` and `statistic`.

    Each coefficient has its estimate, std_error and p, which are NaN in a model without it. Last
    come n, R² and the criteria, whose `coefficient` is empty. `problem` is the first model's.
    """

    fits: Mapping[str, Fit] = copied()

    @property
    def estimates(self) -> pd.DataFrame:
        """A row per coefficient."""
        return self.table.xs("estimate", level="statistic")

    @property
    def criteria(self) -> pd.DataFrame:
        """A row per statistic of the whole model."""
        return self.table.xs(WHOLE_MODEL, level="coefficient")


def side_by_side(fits: Mapping[str, Fit]) -> SideBySide:
    """Intercepts come first, and then the slopes in the order in which they appear."""
    tables, criteria = [own.table for own in fits.values()], [own.criteria for own in fits.values()]
    slopes = {column for own in fits.values() for column in own.problem.columns}
    coefficients = dict.fromkeys(name for table in tables for name in table.index)
    rows = {
        (name, statistic): [table[statistic].get(name) for table in tables]
        for name in sorted(coefficients, key=slopes.__contains__)
        for statistic in OF_COEFFICIENTS
    }
    for statistic in dict.fromkeys(name for own in criteria for name in own):
        rows[WHOLE_MODEL, statistic] = [own.get(statistic) for own in criteria]
    index = pd.MultiIndex.from_tuples(rows, names=["coefficient", "statistic"])
    table = pd.DataFrame(list(rows.values()), index, pd.Index(fits, name="model"), dtype=float)
    return SideBySide(table=table, problem=next(iter(fits.values())).problem, fits=dict(fits))

"""Hierarchical regression: blocks of terms enter in turn, and each is tested as it enters."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from regreport.errors import SpecError
from regreport.result import copied, result
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.analyses.side_by_side import SideBySide, side_by_side
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.model import ProbabilityModel, TermNames
from regreport.stats.problem import Problem, ProblemResult


@result
class Hierarchy(ProblemResult):
    """A row per block: the `terms` and the number of columns (`df`) that it adds, and their test.

    `r2` is that of the model with this block and those before it, and the test is made in that
    model: `f` on `df_error` degrees of freedom. A logistic or ordinal model has the
    likelihood-ratio `chi_square` instead, if its errors are classical and nothing is imputed.
    """

    fits: Mapping[str, Fit] = copied()
    """The model after each block."""

    def side_by_side(self) -> SideBySide:
        """The models after each block, in one table."""
        return side_by_side(self.fits)


def hierarchy(problem: Problem, blocks: Mapping[str, Sequence[str]]) -> Hierarchy:
    """`blocks` hold names or wildcards. All the models use the problem's rows."""
    before: TermNames = ()
    rows, fits, explained = [], {}, 0.0
    for name, typed in blocks.items():
        terms = problem.named(problem.members([*before, *problem.terms_matching(typed, "blocks")]))
        added = tuple(term for term in terms if term not in before)
        if not added:
            raise SpecError(
                f"{name!r} adds no term: whatever it names is forced, in an earlier block, or set "
                "aside (see audit()). Name another term in it, or remove it."
            )
        fits[name] = fit(problem, terms, problem.intercept)
        r2 = fits[name].criteria["r2"]
        change = {"terms": added, "r2": r2, "r2_change": max(r2 - explained, 0.0)}
        rows.append(change | _test(problem, terms, added))
        before, explained = terms, r2
    table = pd.DataFrame(rows, pd.Index(blocks, name="block"))
    return Hierarchy(table=table, problem=problem, fits=fits)


def _test(problem: Problem, terms: TermNames, added: TermNames) -> dict[str, float]:
    tested = np.isin(problem.columns_of(terms), problem.columns_of(added))
    df, model, sampling = int(tested.sum()), problem.model, problem.sampling
    if isinstance(model, ProbabilityModel) and sampling.errors == "model" and not sampling.imputed:
        before = tuple(term for term in terms if term not in added)
        drop = max(model.likelihood_ratio(terms) - model.likelihood_ratio(before), 0.0)
        return {"df": df, "chi_square": drop, "p": float(special.chdtrc(df, drop))}
    f, df1, df2 = problem.estimate(terms, problem.intercept).test_slopes(tested)
    return {"df": df, "df_error": df2, "f": f, "p": float(np.exp(f_log_p_value(f, df1, df2)))}

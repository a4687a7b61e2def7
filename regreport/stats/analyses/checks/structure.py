"""One pass over the rows for what ties them together: shared identifiers, and order in time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.coding.cells import AnswerSet
from regreport.data.design import keys
from regreport.data.ordering import times_of
from regreport.data.terms import Rows
from regreport.data.vocabulary.periods import YEARS, are_years
from regreport.stats.inference.row_source import SAMPLE_ROWS, RowSource
from regreport.stats.model import Solution
from regreport.stats.problem import Problem, remembered

MOST_GROUPS = 20_000
MOST_TIMED_CELLS = 2_000_000
GLANCE = 200


class Groups(NamedTuple):
    """The residuals by one column's values: all, or if they are many, those of lowest hash."""

    ids: Ints
    sums: Floats
    """(3, groups): the rows, and the sums of their residuals and of the squares of those."""
    fixes_a_predictor: bool
    """Whether some predictor has one value within each group."""

    @classmethod
    def of(cls, ids: Ints, parts: Floats, fixes: bool) -> "Groups":
        codes, distinct = pd.factorize(ids)
        sums = np.array([np.bincount(codes, part, len(distinct)) for part in parts], float)
        if len(distinct) > MOST_GROUPS:
            kept = np.argpartition(pd.util.hash_array(distinct), MOST_GROUPS)[:MOST_GROUPS]
            distinct, sums = distinct[kept], sums[:, kept]
        return cls(distinct, sums, fixes)

    def merged(self, other: "Groups") -> "Groups":
        fixes = self.fixes_a_predictor and other.fixes_a_predictor
        return self.of(np.append(self.ids, other.ids), np.hstack([self.sums, other.sums]), fixes)


class Timed(NamedTuple):
    """Rows in the file's order. Of many, the latest periods, and the first rows of each."""

    rows: Rows
    times: pd.DataFrame
    """`times_of` each column of dates or periods."""

    def periods(self) -> tuple[tuple[str, ...], Ints]:
        """The columns that give the finest order, and each row's period from 0; -1 if unknown."""
        times = self.times.loc[:, self.times.notna().mean() > 0.5]
        counts = times.nunique()
        if not len(counts):
            return (), np.full(len(times), -1)
        # Years come first. A column that gives the year too, as a date does, is enough alone.
        yearly = [name for name in times if are_years(times[name].dropna().unique().tolist())]
        names = [finest := counts.idxmax()]
        if yearly and times[finest].max() < YEARS[0]:
            names.insert(0, yearly[0])
        elif finest in yearly and (within := counts.drop(yearly)).any():
            names.append(within.idxmax())
        numbers = times.groupby(names).ngroup()
        return tuple(names), numbers.fillna(-1).to_numpy(np.int64)

    def merged(self, other: "Timed") -> "Timed":
        times = pd.concat([self.times, other.times], ignore_index=True)
        return Timed(Rows.joined([self.rows, other.rows]), times).thinned()

    def thinned(self) -> "Timed":
        most = min(SAMPLE_ROWS, max(MOST_TIMED_CELLS // len(self.rows.values), SAMPLE_ROWS // 5))
        if len(self.times) <= most:
            return self
        periods = self.periods()[1]
        count = max(periods.max() + 1, 1)
        early = pd.Series(periods).groupby(periods).cumcount().to_numpy() < max(most // count, 1)
        kept = np.flatnonzero(early & (periods >= count - most))
        return Timed(self.rows.take(kept), self.times.iloc[kept])


@dataclass(frozen=True)
class Structure:
    groups: Mapping[str, Groups]
    timed: Timed | None

    def merged(self, other: "Structure") -> "Structure":
        shared = (name for name in self.groups if name in other.groups)
        groups = {name: self.groups[name].merged(other.groups[name]) for name in shared}
        both = self.timed and other.timed and self.timed.merged(other.timed)
        return Structure(groups, both or self.timed or other.timed)


@remembered
def structure(problem: Problem) -> Structure:
    source = problem.require_rows("checks")
    design = source.design
    identifiers = [] if problem.spec.cluster else keys.possible_identifiers(design)
    times = keys.possible_times(design)
    if not (columns := list(dict.fromkeys(identifiers + times))):
        return Structure({}, None)
    solution = problem.estimate(problem.names, True).solution
    missing = {name: keys.non_identifiers(design, name) for name in identifiers}
    work = partial(_of_block, solution, source.kept, missing, times)
    if source.imputations is None:
        return reduce(Structure.merged, keys.map_with_keys(design, columns, work))
    return work(source.imputations.completed(0), pd.concat(_of_imputed_rows(source, columns)))


def _of_imputed_rows(source: RowSource, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Imputation has made repeated rows of frequency weights."""
    return keys.map_with_keys(source.design, columns, partial(_cells, source.design.frequencies))


def _cells(repeated: bool, rows: Rows, cells: pd.DataFrame) -> pd.DataFrame:
    if repeated and rows.weights is not None:
        return cells.iloc[np.repeat(np.arange(len(cells)), rows.weights.astype(np.int64))]
    return cells


def _of_block(
    solution: Solution,
    kept: Ints,
    identifiers: Mapping[str, AnswerSet],
    times: Sequence[str],
    rows: Rows,
    cells: pd.DataFrame,
) -> Structure:
    if len(kept) < len(rows.values):
        rows = replace(rows, values=rows.values[kept])
    groups = dict(_groups(solution, rows, cells, identifiers)) if identifiers else {}
    timed = {name: times_of(cells[name]) for name in times if keys.is_time(name, cells[name])}
    return Structure(groups, Timed(rows, pd.DataFrame(timed)).thinned() if timed else None)


def _groups(
    solution: Solution, rows: Rows, cells: pd.DataFrame, identifiers: Mapping[str, AnswerSet]
) -> Iterator[tuple[str, Groups]]:
    """`identifiers` are the columns to try, with their missing codes."""
    residuals = rows.values[-1] - solution.predict(rows.values[:-1], solution.effects)[0]
    parts = np.array([np.ones(len(residuals)), residuals, residuals**2])
    for name, missing in identifiers.items():
        column = cells[name]
        if column.dtype.kind == "f" and np.any(column.to_numpy(float, na_value=np.nan) % 1 > 0):
            continue
        filled, ids = keys.identifiers_of(column, missing)
        glance = slice(None, None, len(ids) // GLANCE + 1)
        fixes = _fixes_a_predictor(rows.values[:-1, filled[glance]], ids[glance])
        yield name, Groups.of(ids, parts[:, filled], fixes)


def _fixes_a_predictor(values: Floats, ids: Ints) -> bool:
    _, firsts, codes = np.unique(ids, return_index=True, return_inverse=True)
    if len(firsts) < 2:
        return True  # this block says nothing against it
    fixed = (values == values[:, firsts[codes]]).all(axis=1)
    return bool((fixed & (np.ptp(values, axis=1) > 0)).any())

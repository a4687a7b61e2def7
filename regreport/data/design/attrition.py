"""The second pass: who is dropped and why, and who answered what in each segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.coding.cells import AnswerSet, read_block
from regreport.data.coding.scan import passes
from regreport.data.coding.scheme import Scheme
from regreport.data.dataset import Dataset
from regreport.data.design.coder import Eligibility
from regreport.data.phrases import counted, listed
from regreport.data.terms import Ledger
from regreport.errors import DataError

MISSING_PREDICTOR = "a predictor is missing"


@dataclass(frozen=True)
class Attrition:
    """Counts of rows. Arrays by segment or by wave end with the rows that have none."""

    rows: Ints
    """By segment."""
    dropped: dict[str, Ints]
    """By reason, then by segment."""
    asked: Ints
    """By segment and wave: the rows that pass the filter."""
    gaps: dict[str, Ints]
    """By variable, then by segment and wave: of those rows, the ones without an answer."""
    gaps_when_usable: dict[str, int]
    sole_gaps: dict[str, int]
    """Rows that only this variable keeps out."""
    levels: dict[str, Floats]
    """By categorical predictor, then by level: the cases that are used."""
    response_zeros: Ints
    """By segment and wave: the rows in which the data have a 0 that counts as an answer."""
    truncated: int
    """Rows whose frequency is not whole."""

    def __add__(self, other: "Attrition") -> "Attrition":
        return Attrition(*map(_add, vars(self).values(), vars(other).values()))

    @property
    def used(self) -> Ints:
        return self.rows - sum(self.dropped.values())

    @property
    def usable(self) -> int:
        """The rows that would be used if no predictor had gaps."""
        return int(self.used.sum() + np.sum(self.dropped.get(MISSING_PREDICTOR, 0)))

    @property
    def costliest(self) -> dict[str, int]:
        """The predictors that have gaps in usable rows, the most first."""
        predictors = list(self.gaps_when_usable.items())[:-1]  # the response's comes last
        return {name: rows for name, rows in sorted(predictors, key=lambda item: -item[1]) if rows}

    def ledger(self, segment: int | slice = slice(None)) -> Ledger:
        """The counts of rows, for all the data or for one segment."""
        dropped = {reason: int(rows[segment].sum()) for reason, rows in self.dropped.items()}
        return Ledger(
            rows_read=int(self.rows[segment].sum()),
            rows_used=int(self.used[segment].sum()),
            dropped={reason: rows for reason, rows in dropped.items() if rows},
        )

    def require_rows(self) -> None:
        if self.used.sum():
            return
        if not self.usable:
            reasons = [f"{why} in {rows:,}" for why, rows in self.ledger().dropped.items()]
            raise DataError(
                f"No rows are left of {self.rows.sum():,}: {listed(reasons)}. Check those columns, "
                "and the options where and missing_codes."
            )
        gaps = [f"{name!r} (missing in {rows:,})" for name, rows in self.costliest.items()]
        raise DataError(
            f"No rows are left: each of the {counted(self.usable, 'row')} with a response lacks a "
            f"predictor. The costliest {'is' if len(gaps) == 1 else 'are'} {listed(gaps)}. Leave "
            'those out of predictors, or use missing="impute".'
        )

    @classmethod
    def of_complete(cls, rows: int, levels: dict[str, Floats]) -> "Attrition":
        """For data with no segments and nothing to drop, which need no pass."""
        everyone = np.array([rows])
        return cls(everyone, {}, everyone[None], {}, {}, {}, levels, np.array([[0]]), 0)


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {key: first[key] + second[key] for key in first}
    return first + second


def count_attrition(
    dataset: Dataset, eligibility: Eligibility, predictors: Sequence[Scheme], listwise: bool
) -> Attrition:
    """`predictors` need hold only the categorical ones and those with gaps."""
    columns = dict.fromkeys([scheme.variable.name for scheme in predictors] + eligibility.columns)
    work = partial(_count_block, eligibility, predictors, listwise)
    return reduce(Attrition.__add__, dataset.map("Counting missing answers", list(columns), work))


def _count_block(
    eligibility: Eligibility, predictors: Sequence[Scheme], listwise: bool, block: pd.DataFrame
) -> Attrition:
    cells = read_block(block)
    everyone = np.ones(len(block), dtype=bool)
    segments, waves = groups = eligibility.groups(block, cells)
    bins, periods = (
        len(own.variable.levels) + 1 if own else 1 for own in (eligibility.by, eligibility.wave)
    )
    places = np.zeros(len(block), np.int64) if segments is None else segments % bins * periods
    places += 0 if waves is None else waves % periods

    def by_both(rows: Bools) -> Ints:
        if bins == periods == 1:
            return np.array([[np.count_nonzero(rows)]])
        return np.bincount(places[rows], minlength=bins * periods).reshape(bins, periods)

    def by_segment(rows: Bools) -> Ints:
        return by_both(rows).sum(axis=1)

    dropped = {}
    usable = but_for_response = everyone
    for reason, rows in eligibility.faults(cells, groups):  # the response's comes last
        dropped[reason] = by_segment(rows & usable)
        but_for_response, usable = usable, usable & ~rows

    scores = {scheme.variable.name: scheme.score_in(cells) for scheme in predictors}
    gaps = {name: np.isnan(score) for name, score in scores.items()}
    gap_count = sum(gaps.values(), np.zeros(len(block), dtype=np.int16))
    complete = gap_count == 0 if listwise else everyone
    dropped[MISSING_PREDICTOR] = by_segment(usable & ~complete)
    one_gap = usable & ~complete & (gap_count == 1)
    gaps_when_usable = {name: int(np.count_nonzero(gap & usable)) for name, gap in gaps.items()}
    sole_gaps = {name: int(np.count_nonzero(gap & one_gap)) for name, gap in gaps.items()}

    response, y = eligibility.response.variable.name, eligibility.response.score_in(cells)
    gaps[response] = np.isnan(y)
    gaps_when_usable[response] = int(np.count_nonzero(gaps[response] & but_for_response))
    sole_gaps[response] = int(np.count_nonzero(gaps[response] & but_for_response & complete))

    asked = passes(eligibility.filters, cells) if eligibility.filters else everyone
    cases, truncated = None, 0
    if eligibility.weights and eligibility.whole_weights:
        frequencies = eligibility.weights.score_in(cells)
        cases = np.floor(frequencies)
        truncated = int(np.count_nonzero(asked & (frequencies > 0) & (cases != frequencies)))
    levels = {}
    for scheme in predictors:
        name = scheme.variable.name
        if scheme.variable.levels:
            rows = usable & complete & ~gaps[name]
            levels[name] = np.bincount(
                scores[name][rows].astype(np.intp),
                None if cases is None else cases[rows],
                minlength=len(scheme.variable.levels),
            ).astype(np.float64)
    return Attrition(
        rows=by_segment(everyone),
        dropped=dropped,
        asked=by_both(asked),
        gaps={name: by_both(gap & asked) for name, gap in gaps.items()},
        gaps_when_usable=gaps_when_usable,
        sole_gaps=sole_gaps,
        levels=levels,
        response_zeros=by_both(asked & ~gaps[response] & AnswerSet([0.0]).find(cells[response])),
        truncated=truncated,
    )

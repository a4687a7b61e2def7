"""What the other columns say of a column's values, in the sampled rows.

The other columns are the covariates. They enter by their ranks, so that a code that is still among
their own values does little harm.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.data.coding.cells import Cells, read_block
from regreport.data.coding.entry import Entry
from regreport.data.coding.ratings import could_be_rating
from regreport.data.coding.sample import RowSample
from regreport.data.coding.scheme import plain_scheme

MOST_COVARIATES = 40
CLEAR_Z = 3.0
NON_ANSWER_SLACK = 0.2
"""In standard deviations: how unlike the rest those who give no answer may be."""
_ANSWER_SLACK = 0.08
_NEAR = 6
_GAP = 100
"""Stands for no score where ratings and their usual codes are counted."""
_FAIR_CORRELATION = 0.25


@dataclass(frozen=True)
class Levels:
    """A column's distinct scores, and each row's position among them."""

    values: Floats
    rows: Ints
    """`len(values)` where a row has no score."""

    @classmethod
    def of(cls, scores: Floats) -> "Levels":
        values, rows = np.unique(scores, return_inverse=True)
        return cls(values[~np.isnan(values)], rows)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.rows)[: len(self.values)]

    def totals(self, covariate: Floats) -> tuple[Floats, Floats]:
        """By level: the rows in which the covariate has a value, and their sum."""
        size = len(self.values)
        rows = np.where(np.isnan(covariate), size, self.rows)
        counts = np.bincount(rows, minlength=size + 1)[:size]
        return counts.astype(float), np.bincount(rows, covariate, size + 1)[:size].astype(float)

    def among(self, scores: Collection[float]) -> Bools:
        return np.array([value in scores for value in self.values.tolist()], dtype=bool)

    def trend(self, counts: Floats, sums: Floats, used: Bools) -> tuple[float, float]:
        """From `totals`: the z of a linear trend, and its part of all that the levels explain."""
        values, counts, sums = self.values[used], counts[used], sums[used]
        total = counts.sum()
        if total < 2:
            return 0.0, 0.0
        centred = values - counts @ values / total
        spread = counts @ centred**2
        between = (sums**2 / np.maximum(counts, 1)).sum() - sums.sum() ** 2 / total
        if spread <= 0 or between <= 0:
            return 0.0, 0.0
        z = float(centred @ sums / math.sqrt(spread))
        return z, z**2 / max(between - (np.count_nonzero(counts) - 2), z**2, 1e-300)

    def ranks(self) -> Floats:
        """Standardised, with NaN where a row has no score."""
        counts = self.counts
        ranks = counts.cumsum() - counts / 2 - counts.sum() / 2
        spread = math.sqrt(counts @ ranks**2 / max(counts.sum(), 1))
        return np.append(ranks / (spread or 1), np.nan)[self.rows]


def _ranks_of_points(scores: Floats) -> Floats | None:
    """`Levels.ranks` of all the rows at once; None unless the scores are small whole numbers."""
    places = np.fmin(scores, _GAP)  # NaN gives way
    whole = places.clip(0).astype(np.intp)
    if not (whole == places).all() or (scores >= _GAP).any():
        return None
    whole += np.arange(len(scores))[:, None] * (_GAP + 1)
    counts = np.bincount(whole.ravel(), minlength=len(scores) * (_GAP + 1)).reshape(-1, _GAP + 1)
    counts[:, _GAP] = 0
    total = counts.sum(axis=1, keepdims=True)
    ranks = counts.cumsum(axis=1) - counts / 2 - total / 2
    spread = np.sqrt((counts * ranks**2).sum(axis=1, keepdims=True) / np.maximum(total, 1))
    ranks /= np.where(spread > 0, spread, 1)
    ranks[:, _GAP] = np.nan
    return ranks.take(whole)


def standardised(values: Floats) -> Floats:
    seen = values[~np.isnan(values)]
    return (values - seen.mean()) / (seen.std() or 1) if len(seen) else values


def filled(columns: Iterable[Floats], rows: int) -> Floats:
    """Standardised columns as the rows of a matrix, with their gaps at the mean."""
    return np.nan_to_num(np.array(list(columns)).reshape(-1, rows))


class ScoredSample:
    """The sampled rows, under the entries as they stand. Nothing is computed until it is needed."""

    def __init__(self, sample: RowSample, entries: dict[str, Entry], response: str) -> None:
        self._sample, self.entries, self.response = sample, entries, response
        self.rows = len(sample.frame)
        self._levels: dict[str, tuple[object, object, Levels]] = {}
        self._halos: dict[str, Floats] = {}

    @cached_property
    def cells(self) -> dict[str, Cells]:
        return read_block(self._sample.frame)

    def scores(self, entry: Entry) -> Floats:
        """Each row's score, or the position of its category."""
        cells = self.cells[entry.name]
        if entry.as_it_is and isinstance(cells, np.ndarray):
            return cells
        return plain_scheme(entry).score(cells)

    def levels(self, entry: Entry) -> Levels:
        answers, scoring, levels = self._levels.get(entry.name, (None, None, None))
        if levels is None or answers is not entry.answers or scoring is not entry.scoring:
            levels = Levels.of(self.scores(entry))
            self._levels[entry.name] = (entry.answers, entry.scoring, levels)
        return levels

    def numeric(self, without: Collection[str] = ()) -> list[Entry]:
        return [e for e in self.entries.values() if e.scoring and e.name not in without]

    def ranks(self, without: Collection[str]) -> Floats:
        """The other numeric columns as the rows of a matrix: the response and ratings first."""
        others = self.numeric(without)
        others.sort(key=lambda e: (e.name != self.response, not could_be_rating(e.points)))
        return np.nan_to_num(self._ranks_of(others[:MOST_COVARIATES]))

    def _ranks_of(self, entries: Sequence[Entry]) -> Floats:
        scores = np.array([self.scores(entry) for entry in entries]).reshape(-1, self.rows)
        if (ranks := _ranks_of_points(scores)) is None:
            ranks = np.array([self.levels(entry).ranks() for entry in entries])
        return ranks.reshape(-1, self.rows)

    def predictors_but(self, name: str) -> list[str]:
        return [other for other in self.entries if other not in (name, self.response)]

    def neighbours(self, name: str) -> list[Entry]:
        """The numeric predictors beside it in the file, where the rest of its battery would be."""
        near = self._file_order
        if name != self.response:
            place = near.index(name)
            near = near[max(place - _NEAR, 0) : place + _NEAR + 1]
        return [self.entries[n] for n in near if n != name and self.entries[n].scoring]

    @cached_property
    def _file_order(self) -> list[str]:
        return [n for n in self._sample.columns if n in self.entries and n != self.response]

    @cached_property
    def response_ranks(self) -> Floats:
        entry = self.entries[self.response]
        return self.levels(entry).ranks() if entry.scoring else np.full(self.rows, np.nan)

    @cached_property
    def _ratings(self) -> tuple[dict[str, Floats], Floats, Floats]:
        ratings = list(filter(_is_near_rating, self.numeric(without=[self.response])))
        stacked = self._ranks_of(ratings)
        ranks = {entry.name: own for entry, own in zip(ratings, stacked, strict=True)}
        return ranks, np.nansum(stacked, axis=0), np.count_nonzero(~np.isnan(stacked), axis=0)

    def halo(self, name: str) -> Floats:
        """Each row's mean over the other predictors that are ratings."""
        if name not in self._halos:
            ranks, total, answered = self._ratings
            if name in ranks:
                given = ~np.isnan(ranks[name])
                total, answered = total - np.where(given, ranks[name], 0), answered - given
            self._halos[name] = standardised(total / np.where(answered > 0, answered, np.nan))
        return self._halos[name]

    def covariates(self, name: str) -> list[Floats]:
        """For a predictor, the response and the halo. For the response, what predicts it."""
        if name != self.response:
            return [self.response_ranks, self.halo(name)]
        others = self.ranks(without=[name])
        response = np.nan_to_num(self.response_ranks)
        index = standardised(others @ response @ others)
        # A weak index may only reflect a curved link, at whose ends any answer is off trend.
        return [index if index @ response > _FAIR_CORRELATION * self.rows else 0 * index]


def _is_near_rating(entry: Entry) -> bool:
    """Whether it would be a rating but for a few codes."""
    if entry.answers.many:
        return False
    points = entry.points
    return len([point for point in points if -3 <= point <= 10]) >= max(3, len(points) - 5)


def off_trend(
    levels: Levels, covariate: Floats, suspects: Sequence[float], codes: Collection[float]
) -> float:
    """The log likelihood ratio of "these values are no answers" to "they are answers".

    If they are answers, their cases are at least as far out on the covariate as their neighbours'
    are. If not, their cases are much like anyone's. `codes` are all the values in doubt.
    """
    own, rest = levels.among(suspects), ~levels.among([*suspects, *codes])
    counts, sums = levels.totals(covariate)
    z, straightness = levels.trend(counts, sums, rest)
    cases, total = counts[own].sum(), sums[own].sum()
    if not cases or abs(z) < CLEAR_Z or straightness < 0.6:
        return 0.0
    values, counts, sums = levels.values[rest], counts[rest], sums[rest]
    nearest = np.argsort(np.abs(values - suspects[0]))
    enough = np.searchsorted(counts[nearest].cumsum(), max(12, counts.sum() / 20)) + 1
    neighbours, others = counts[nearest[:enough]].sum(), counts.sum()
    centre = sums.sum() / others
    expected = sums[nearest[:enough]].sum() / neighbours - centre
    found = (total / cases - centre) * math.copysign(1, expected)
    noise = max(1 - z**2 / others, 0.02)
    as_answers = noise * (1 / cases + 1 / neighbours) + _ANSWER_SLACK**2
    as_codes = noise * (1 / cases + 1 / others) + NON_ANSWER_SLACK**2
    return float(max(abs(expected) - found, 0) ** 2 / as_answers - found**2 / as_codes) / 2

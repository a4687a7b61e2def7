"""A settled way to turn one column's cells into numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.coding.cells import Answer, AnswerSet, Cells, Factored, Range
from regreport.data.terms import Variable

_FEW_COMPARISONS = 8


@dataclass(frozen=True)
class Scheme:
    """Gives each row a score: a number, or a level's position, or NaN where there is no answer."""

    variable: Variable
    missing: AnswerSet = field(default_factory=AnswerSet)
    scores: Mapping[Answer, float] = field(default_factory=dict)
    closed: bool = False
    """Whether only the answers in `scores` have a score. Otherwise a number is its own."""
    mirror: float | None = None
    """If set, a number that is not in `scores` is subtracted from this."""
    bands: Mapping[Range, float] = field(default_factory=dict)
    """Scores for ranges of numbers. Of two that overlap, the first counts."""

    @cached_property
    def width(self) -> int:
        return len(self.variable.columns)

    def score_in(self, block: Mapping[str, Cells]) -> Floats:
        return self.score(block[self.variable.name])

    def score(self, cells: Cells) -> Floats:
        """The rows' scores, which are `cells` itself where there is nothing to do."""
        if isinstance(cells, Factored):
            return cells.spread([self._score(answer) for answer in cells.answers()], math.nan)
        scores = cells if self.mirror is None else self.mirror - cells
        if self.closed:
            scores = np.full(len(cells), math.nan)
        for (low, high), score in reversed(list(self.bands.items())):
            scores = np.where((cells >= low) & (cells <= high), score, scores)
        table = sorted((old, new) for old, new in self.scores.items() if isinstance(old, float))
        if len(table) > _FEW_COMPARISONS:
            olds, news = np.array(table).T
            place = np.searchsorted(olds, cells).clip(max=len(olds) - 1)
            scores = np.where(olds[place] == cells, news[place], scores)
        else:
            for old, new in table:
                scores = np.where(cells == old, new, scores)
        return np.where(self.missing.find(cells), math.nan, scores) if self.missing else scores

    def _score(self, answer: Answer | None) -> float:
        if answer is None or answer in self.missing:
            return math.nan
        if answer in self.scores:
            return self.scores[answer]
        if isinstance(answer, str):
            return math.nan
        for (low, high), score in self.bands.items():
            if low <= answer <= high:
                return score
        if self.closed:
            return math.nan
        return answer if self.mirror is None else self.mirror - answer

    def unknown_value(self, cells: Cells, scores: Floats) -> float | str | None:
        """A value in new data that is neither blank nor a non-answer, yet has no finite score."""
        unscored = cells[~np.isfinite(scores) & ~self.missing.find(cells)]
        if not isinstance(unscored, Factored):
            return next(iter(unscored[~np.isnan(unscored)].tolist()), None)
        for code in np.unique(unscored.codes[unscored.codes >= 0]):
            value = unscored.distinct[code]
            gap = isinstance(value, str) and (
                vocabulary.is_no_answer(value)
                or (vocabulary.is_off_scale(value) and not self.variable.levels)
            )
            if value is not None and not gap:
                return value
        return None

    def also_missing(self, more: AnswerSet) -> "Scheme":
        return replace(self, missing=self.missing | more)

    def with_levels(self, kept: Sequence[int]) -> "Scheme":
        """The scheme with only the levels at these positions, in this order."""
        moved = {float(old): float(new) for new, old in enumerate(kept)}
        return replace(
            self,
            variable=replace(self.variable, levels=tuple(self.variable.levels[i] for i in kept)),
            scores={answer: moved[old] for answer, old in self.scores.items() if old in moved},
            bands={band: moved[old] for band, old in self.bands.items() if old in moved},
        )

    def write(self, scores: Floats, out: Floats) -> None:
        """Fill the variable's model columns, which are the rows of `out`."""
        if not self.variable.levels:
            out[:] = self.variable.basis.columns(scores) if self.variable.basis else scores
            return
        out[:] = scores == np.arange(1, len(out) + 1)[:, None]
        out[:, np.isnan(scores)] = math.nan

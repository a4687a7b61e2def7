"""How a column's entry turns its cells into numbers, perhaps reversed or boxed, or categories."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import (
    Answer,
    AnswerSet,
    Cells,
    Factored,
    Range,
    parse_range,
    plain,
)
from regreport.data.coding.entry import Entry
from regreport.data.coding.nps import NPS, as_nps
from regreport.data.coding.profile import MAX_LEVELS
from regreport.data.ordering import natural_order
from regreport.data.terms import Scale, Variable
from regreport.errors import DataError, SpecError
from regreport.spec import Spec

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
            own = self.score(np.array(cells.numbers()))
            for code, answer in enumerate(cells.answers()):
                if isinstance(answer, str) and answer not in self.missing:
                    own[code] = self.scores.get(answer, math.nan)
            return cells.spread(own.tolist(), math.nan)
        scores = cells if self.mirror is None else self.mirror - cells
        if not (self.closed or self.bands or self.scores or self.missing):
            return scores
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

    def unknown_value(self, cells: Cells, scores: Floats) -> float | str | None:
        """A value in new data that is neither blank nor a non-answer, yet has no finite score."""
        unscored = cells[~np.isfinite(scores) & ~self.missing.find(cells)]
        if not isinstance(unscored, Factored):
            return next(iter(unscored[~np.isnan(unscored)].tolist()), None)
        is_gap = vocabulary.is_no_answer if self.variable.levels else vocabulary.may_be_no_answer
        for code in np.unique(unscored.codes[unscored.codes >= 0]):
            value = unscored.distinct[code]
            if value is not None and not (isinstance(value, str) and is_gap(value)):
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


def plain_scheme(entry: Entry) -> Scheme:
    """Without `reverse` and boxes."""
    if entry.scoring is None:
        return category_scheme(entry.answers, entry.name)
    variable = Variable(entry.name, entry.name, scale=entry.scoring.scale)
    return _scheme(variable, entry.answers, _scores(entry), entry.scoring.closed)


def scheme_of(entry: Entry, label: str, spec: Spec) -> Scheme:
    answers, name, box = entry.answers, entry.name, spec.recode.get(entry.name)
    if entry.scoring is None:
        if name in spec.reverse or isinstance(box, str):
            raise SpecError(
                f"{name!r} is read as unordered categories, so it has no scale to reverse or box. "
                "Give its answers numbers with recode, or take its codes as they are with numeric."
            )
        return category_scheme(answers, label)

    if entry.as_it_is and box is None and name not in spec.reverse:
        return Scheme(Variable(name, label, scale=entry.scale), answers.missing)
    scale, closed, scores, mirror = entry.scoring.scale, entry.scoring.closed, _scores(entry), None
    if isinstance(box, str):
        if scale is None:
            raise SpecError(
                f"recode asks for {box} of {name!r}, which is not a rating. "
                "Give a table of new values instead."
            )
        if not closed and len(answers.labels) <= 3 and not scale.nps:
            unchosen = map(float, range(int(scale.low), int(scale.high) + 1))
            scores = {point: point for point in unchosen if point not in answers.missing} | scores
        if box == "nps":
            scores, scale = as_nps(scores, scale), NPS
        else:
            scores, scale = _boxed(answers, scores, scale, box)
        closed = True
    elif name in spec.reverse:
        low, high = (scale.low, scale.high) if scale else (min(entry.points), max(entry.points))
        mirror = low + high
        scores = {value: mirror - score for value, score in scores.items()}
        scale = scale and scale.turned()
    return _scheme(Variable(name, label, scale=scale), answers, scores, closed, mirror)


def _scores(entry: Entry) -> dict[Answer, float]:
    assert entry.scoring is not None
    values = () if entry.scoring.closed else entry.answers.recoded.values()
    own: dict[Answer, float] = {value: value for value in values if isinstance(value, float)}
    scores = entry.scoring.scores.items()
    return own | {value: score for value, score in scores if value not in entry.answers.missing}


def _scheme(
    variable: Variable,
    answers: Answers,
    scores: Mapping[Answer, float],
    closed: bool,
    mirror: float | None = None,
) -> Scheme:
    """`scores` are by value, and a scheme's are by the data's own answers."""
    table = {old: scores[new] for old, new in answers.recoded.items() if new in scores}
    recoded = (old for old in answers.fixed if old in table)
    bands = {band: table[old] for old in recoded if (band := parse_range(old))}
    # Labels are keys too, for new data that hold labels.
    labelled = {answers.words[old].casefold(): table[old] for old in table if old in answers.words}
    unseen = {value: score for value, score in scores.items() if value not in answers.recoded}
    table = (labelled if bands else unseen | labelled) | table
    if not (closed or bands):  # numbers that follow the rule need no entry, which keeps coding fast
        sign, shift = (1, 0.0) if mirror is None else (-1, mirror)
        table = {k: v for k, v in table.items() if isinstance(k, str) or v != shift + sign * k}
    return Scheme(variable, answers.missing, table, closed, mirror, bands)


def category_values(answers: Answers) -> list[Answer]:
    """In the order that the file declares, or of their codes, or else in natural order."""
    if answers.many or answers.profile.many_texts or len(answers.counts) > MAX_LEVELS:
        raise DataError(
            f"{answers.name!r} has more than {MAX_LEVELS:,} different values, which is the limit "
            "for categories and segments. Merge them with recode, or leave the column out."
        )
    if declared := answers.declared_order:
        return [value for value in declared if value in answers.counts]
    if not answers.texts:
        return sorted(answers.counts, key=lambda code: (code not in answers.labels, code))
    return natural_order({value: answers.label(value) for value in answers.counts})


def category_scheme(answers: Answers, label: str) -> Scheme:
    values = category_values(answers)
    uses = Counter(answers.label(value) for value in values)
    levels = tuple(
        f"{words} ({plain(value)})" if uses[words := answers.label(value)] > 1 else words
        for value in values
    )
    positions = {value: float(position) for position, value in enumerate(values)}
    return _scheme(Variable(answers.name, label, levels), answers, positions, closed=True)


def positions_scheme(
    answers: Answers, positions: Mapping[Answer, int], levels: tuple[str, ...] = ()
) -> Scheme:
    """Several values may share a position, and the others have none."""
    scores = {value: float(position) for value, position in positions.items()}
    return _scheme(Variable(answers.name, answers.name, levels), answers, scores, closed=True)


def _boxed(
    answers: Answers, scores: Mapping[Answer, float], scale: Scale, box: str
) -> tuple[dict[Answer, float], Scale]:
    """1 for the best or the worst points, and 0 for the others."""
    low, high, width = scale.low, scale.high, int(box[-1])
    highest = box.startswith("top") != (scale.good_end == "low")
    worded = (s for value, s in scores.items() if value in answers.labels or isinstance(value, str))
    points = sorted({score for score in worded if low <= score <= high})
    if len(points) <= 3 or any(low < s < high and s not in points for s in scores.values()):
        # Only a fully labelled scale's codes may skip numbers.
        points = [low + step for step in range(min(math.floor(high - low), MAX_LEVELS))] + [high]
    if len(points) <= width:
        raise SpecError(
            f"{answers.name!r} has {len(points)} points, so a box of {width} would hold them all. "
            "Choose a smaller box in recode."
        )
    chosen = points[-width:] if highest else points[:width]
    labels = {score: answers.labels[v] for v, score in scores.items() if v in answers.labels}
    inside = [point for point in chosen if point in scores.values()]
    if all(point in labels for point in inside):
        words = [labels[point] for point in (inside[::-1] if highest else inside)]
    else:
        words = [str(plain(point)) for point in inside]
    boxed = {value: float(chosen[0] <= score <= chosen[-1]) for value, score in scores.items()}
    return boxed, Scale(0.0, 1.0, "Other answers", " or ".join(words) or None)

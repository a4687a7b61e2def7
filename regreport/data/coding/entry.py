"""One column's entry in the codebook: what it is taken to mean, and what is in doubt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer
from regreport.data.terms import Evidence, Scale
from regreport.spec import End


@dataclass(frozen=True)
class Scoring:
    """How a column's values become numbers, before `reverse` and boxes."""

    scale: Scale | None = None
    scores: Mapping[Answer, float] = field(default_factory=dict)
    """For the values that are not their own score."""
    closed: bool = False
    """Whether only the values in `scores` have a score."""


@dataclass(frozen=True)
class Reading:
    """One way to settle a doubt. It becomes a choice in a question."""

    label: str
    missing: tuple[Answer, ...] = ()
    scores: Mapping[Answer, float] = field(default_factory=dict)
    kind: Literal["numeric", "categorical"] | None = None
    good_end: End | None = None


AS_CATEGORIES = Reading("The values are categories", kind="categorical")
AS_CODED = Reading("Take the codes as they are", kind="numeric")


@dataclass(frozen=True)
class Doubt:
    """Rival readings of a column, the likeliest first."""

    readings: tuple[Reading, ...]
    finding: str
    """What was found, as it follows the tally of `values` or else the column's name."""
    values: Mapping[Answer, int] = field(default_factory=dict)
    """The rows that hold each value in doubt."""
    must_ask: bool = False
    """Whether the likeliest is too unsure to be taken, even if the others give the same results."""
    rival_is_likelier: bool = False
    """Whether the second reading is the one to offer first, if it changes the results."""


@dataclass
class Entry:
    """The steps of `read_codebook` fill it in, each from one kind of evidence."""

    answers: Answers
    scoring: Scoring | None
    """None for categories."""
    evidence: Evidence = "data"
    """For its being numbers or categories."""
    doubts: list[Doubt] = field(default_factory=list)
    undoubted: Answers | None = None
    """The answers before the first doubt, in whose terms its options are written."""

    @property
    def name(self) -> str:
        return self.answers.name

    @property
    def scale(self) -> Scale | None:
        return self.scoring.scale if self.scoring else None

    @property
    def as_it_is(self) -> bool:
        """Whether each cell's number is its score."""
        scoring = self.scoring
        return scoring is not None and not (scoring.scores or scoring.closed) and self.answers.bare

    def set_scale(self, scale: Scale | None) -> None:
        scoring = self.scoring or Scoring()
        self.scoring = Scoring(scale, scoring.scores, scoring.closed)

    def score(self, value: Answer) -> float | None:
        if self.scoring is None:
            return None
        own = value if isinstance(value, float) and not self.scoring.closed else None
        return self.scoring.scores.get(value, own)

    @property
    def points(self) -> dict[float, int]:
        """Rows by score. Of an amount, only the tails are counted."""
        if self.scoring and not (self.scoring.scores or self.scoring.closed):
            return self.answers.numbers
        points = dict(self.answers.numbers) if self.answers.many else {}
        for value, rows in self.answers.counts.items():
            counted = self.answers.many and value in points
            if (score := self.score(value)) is not None and not counted:
                points[score] = points.get(score, 0) + rows
        return points

    @property
    def point_labels(self) -> dict[float, str]:
        labels = self.answers.labels.items()
        return {score: label for value, label in labels if (score := self.score(value)) is not None}

    @property
    def unscored(self) -> list[str]:
        """The text that has no score, the commonest first."""
        texts = self.answers.texts
        left = (text for text in texts if self.score(text) is None)
        return sorted(left, key=lambda text: (-texts[text], text))

    def values_at(self, score: float) -> list[Answer]:
        return [value for value in self.answers.counts if self.score(value) == score] or [score]

    def set_aside(self, values: Iterable[Answer], evidence: Evidence) -> None:
        gaps = (answer for value in values for answer in self.answers.sources(value))
        self.answers = self.answers.without(dict.fromkeys(gaps, evidence))

    def take(self, reading: Reading, evidence: Evidence) -> None:
        """Read the column in this way."""
        self.set_aside(reading.missing, evidence)
        if reading.kind == "categorical":
            self.scoring, self.evidence = None, evidence
        elif reading.scores:
            self.scoring = scored(self.answers, reading.scores, reading.good_end)
            self.evidence = evidence
        elif reading.good_end and self.scale:
            self.set_scale(replace(self.scale, good_end=reading.good_end))

    def doubt(self, doubt: Doubt) -> None:
        """Take the likeliest reading, and keep its rivals to be tried."""
        self.doubts.append(doubt)
        self.undoubted = self.undoubted or self.answers
        self.take(doubt.readings[0], "guess")


def is_survey(entries: Iterable[Entry]) -> bool:
    """Whether there are three ratings or more."""
    return sum(not entry.scale.binary for entry in entries if entry.scale) >= 3


def labelled_scale(low: float, high: float, labels: Mapping[float, str]) -> Scale:
    """A scale whose good end is read from its ends' words. Bare numbers run from bad to good."""
    if not labels:
        return Scale(low, high)
    words = _unnumbered(low, labels.get(low)), _unnumbered(high, labels.get(high))
    scale = Scale(low, high, *words)
    return replace(scale, good_end=vocabulary.good_end(*words)) if scale.worded else scale


def _unnumbered(code: float, label: str | None) -> str | None:
    number, words = vocabulary.split_number(label or "")
    return words if number == code and words else label


def scored(answers: Answers, scores: Mapping[Answer, float], good_end: End | None) -> Scoring:
    """The scale that these scores span. Numbers that they do not name are their own score."""
    labels = {score: answers.labels[v] for v, score in scores.items() if v in answers.labels}
    own = [number for number in answers.numbers if number not in scores]
    points = [*scores.values(), *(number for number in own if 0 <= number <= 10)]
    scale = None
    if not answers.many and max(points) <= 11:
        scale = labelled_scale(min(points), max(points), labels)
        scale = replace(scale, good_end=good_end or scale.good_end)
    return Scoring(scale, scores, closed=not answers.numbers)

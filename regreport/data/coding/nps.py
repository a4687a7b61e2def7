"""The Net Promoter Score's coding: 100 for 9 and 10, 0 for 7 and 8, and -100 for the rest."""

from collections.abc import Mapping
from dataclasses import replace

from regreport.data import vocabulary
from regreport.data.coding.cells import Answer, plain
from regreport.data.coding.customary_codes import is_customary_code
from regreport.data.coding.entry import Entry, Scoring, labelled_scale
from regreport.data.terms import Scale
from regreport.errors import SpecError

NPS = Scale(-100.0, 100.0, "Detractor", "Promoter", nps=True)
_VALUES = {-100.0, 0.0, 100.0}
_GROUPS = {"detractor": -100.0, "passive": 0.0, "promoter": 100.0}
_FEWEST_NUMBERED = 8
_MOST_CODES = 4
_SURELY_THE_TOP = 30
"""With so many answers at a point and none above it, the scale ends there."""


def read_for_nps(entry: Entry, asked: bool) -> None:
    """Recognise a column that is coded already; and if NPS is `asked` for, what its answers are."""
    answers = entry.answers
    if answers.many or not (asked or -100 in answers.recoded or answers.fixed):
        return
    coded = entry.points.keys() <= _VALUES and not answers.texts and entry.scoring
    if coded and (asked or answers.recoded.keys() | answers.recoded.values() >= _VALUES):
        entry.scoring = Scoring(NPS)
    elif asked and not _read_labels(entry):
        # No scale to 10 has a 99, so its rival reading need not be tried.
        codes = [point for point in entry.points if point < 0 or point > 12]
        rows = sum(entry.points[code] for code in codes)
        customary = len(codes) <= _MOST_CODES and all(map(is_customary_code, codes))
        if customary and len(entry.points) > 2 * len(codes) and rows < 0.9 * answers.answered:
            entry.set_aside((value for code in codes for value in entry.values_at(code)), "data")


def _read_labels(entry: Entry) -> bool:
    """Labels that name the three groups, or give each point's number, whatever the codes are."""
    labels = entry.answers.labels
    groups = {v: _GROUPS.get(words.casefold().removesuffix("s")) for v, words in labels.items()}
    scores = {value: score for value, score in groups.items() if score is not None}
    scale = NPS
    if len(scores) < 2:
        split = {value: vocabulary.split_number(words) for value, words in labels.items()}
        scores = {v: n for v, (n, _) in split.items() if n is not None and n in range(11)}
        unread = entry.answers.counts.keys() - scores.keys()
        eleven = any(number == 11 for number, _ in split.values())
        if len(scores) < _FEWEST_NUMBERED or 10 not in scores.values() or eleven:
            return False
        if unread and len(scores) < 11:  # one of them may be a point
            return False
        words = {scores[value]: split[value][1] for value in scores}
        scale = labelled_scale(min(*scores.values(), 1.0), 10.0, words)
        scale = replace(scale, good_end=scale.good_end or "high")
    entry.doubts, entry.undoubted = [], None
    entry.set_aside(entry.answers.counts.keys() - scores.keys(), "data")
    entry.scoring, entry.evidence = Scoring(scale, scores, closed=True), "file"
    return True


def settle_nps_scale(entry: Entry) -> None:
    """Give the rating its ends: 0 or 1 to 10, or the codes 1 to 11. Refuse any other."""
    points, scale = entry.points, entry.scale
    if entry.scoring is None or not points or (scale and scale.nps):
        return
    low, high = min(points), max(points)
    if scale and entry.answers.labels:
        low, high = min(low, scale.low), max(high, scale.high)
    elif high in (8, 9) and points[high] < _SURELY_THE_TOP:
        high = 10.0
    whole = not entry.answers.many and all(map(float.is_integer, points))
    if not whole or high not in (10, 11) or low < high - 10:
        raise SpecError(
            f"recode asks for nps of {entry.name!r}, which runs from {plain(low)} to {plain(high)}"
            f"{'' if whole else ' and is no rating'}. NPS needs a rating from 0 to 10. List any "
            "codes that are no answers in missing_codes, or give the groups yourself, as in "
            "{'1-3': -100, '4': 0, '5': 100}."
        )
    entry.set_scale(replace(scale or Scale(low, high), low=min(low, 1.0), high=high))


def as_nps(scores: Mapping[Answer, float], scale: Scale) -> dict[Answer, float]:
    """By the steps from the favourable end, so that codes from 1 to 11 count as 0 to 10."""
    if scale.nps:
        return {value: value for value in _VALUES} | dict(scores)
    best = scale.low if scale.good_end == "low" else scale.high
    steps = {value: abs(score - best) for value, score in scores.items()}
    return {value: 100.0 if own < 2 else 0.0 if own < 4 else -100.0 for value, own in steps.items()}

"""From a column's entry to its scheme: numbers, perhaps reversed or boxed, or categories."""

import math
from collections import Counter
from collections.abc import Mapping

from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer, parse_range, plain
from regreport.data.coding.entry import Entry
from regreport.data.coding.profile import MAX_LEVELS
from regreport.data.coding.scheme import Scheme
from regreport.data.ordering import natural_order
from regreport.data.terms import Scale, Variable
from regreport.errors import DataError, SpecError
from regreport.spec import Spec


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

    scale, closed, scores, mirror = entry.scoring.scale, entry.scoring.closed, _scores(entry), None
    if isinstance(box, str):
        if scale is None:
            raise SpecError(
                f"recode asks for {box} of {name!r}, which is not a rating. "
                "Give a table of new values instead."
            )
        if not closed and len(answers.labels) <= 3:
            unchosen = map(float, range(int(scale.low), int(scale.high) + 1))
            scores = {point: point for point in unchosen if point not in answers.missing} | scores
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
    bands = {
        band: table[old] for old in answers.fixed if old in table and (band := parse_range(old))
    }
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

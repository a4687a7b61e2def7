"""Words among numbers or beside a known scale: its ends, its middle, typos or no answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import permutations

from regreport.data import vocabulary
from regreport.data.coding.cells import Answer, plain
from regreport.data.coding.customary_codes import inner_codes
from regreport.data.coding.entry import AS_CATEGORIES, Doubt, Entry, Reading
from regreport.data.coding.non_answers import USUAL_SCALES, may_be_categories
from regreport.data.coding.positions import estimate_positions
from regreport.data.coding.trends import ScoredSample
from regreport.data.phrases import listed
from regreport.data.terms import Scale
from regreport.spec import Spec

_MOST_CHOICES = 4
_MOST_PLACED = 4
_CLEAR, _RULED_OUT = 4.0, 15.0
"""Margins in chi-square between two placings."""

Scores = Mapping[Answer, float]


def place_strays(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Give such words a score, or ask what they are. Columns that share one decide together."""
    groups: list[tuple[dict[Answer, None], list[Entry]]] = []
    for entry in entries:
        if own := _strays(entry):
            for strays, group in groups:
                if strays.keys() & own and _same_scale(entry, group[0]):
                    strays |= dict.fromkeys(own)
                    group.append(entry)
                    break
            else:
                groups.append((dict.fromkeys(own), [entry]))
    for strays, group in groups:
        _place(group, list(strays), sample, spec)


def _strays(entry: Entry) -> list[Answer]:
    if entry.scoring is None:
        return []
    return [*entry.unscored, *(n for n in entry.answers.numbers if entry.score(n) is None)]


def _known(entry: Entry) -> dict[Answer, float]:
    """The scores of the values that are points of a rating. Empty for an amount."""
    points = [] if entry.answers.many else inner_codes(entry.points)
    if len(points) < 2 or max(map(abs, points)) > 10:
        return {}
    scores = ((value, entry.score(value)) for value in entry.answers.counts)
    return {value: score for value, score in scores if score is not None and score in points}


def _same_scale(first: Entry, second: Entry) -> bool:
    ours, theirs = _known(first), _known(second)
    if not (ours and theirs):
        return not (ours or theirs)  # two amounts count as alike
    shared = sum(theirs.get(value) == score for value, score in ours.items())
    ends_alike = abs(max(ours.values()) - max(theirs.values())) <= 1
    return ends_alike and shared >= max(len(ours), len(theirs)) * 0.7


def _place(
    group: Sequence[Entry], strays: Sequence[Answer], sample: ScoredSample, spec: Spec
) -> None:
    known = {value: score for entry in group for value, score in _known(entry).items()}
    labels = {value: e.answers.label(value) for e in group for value in e.answers.counts}
    shown = {value: e.answers.shown(value) for e in group for value in _strays(e)}
    closed = any(entry.scoring and entry.scoring.closed for entry in group)
    ranked: list[tuple[float, Scores]] = [(0.0, known)]
    if known and len(strays) <= _MOST_PLACED:
        (positions,) = estimate_positions(
            [Entry(entry.answers, None) for entry in group], sample, _by_word(known, labels)
        )
        scale = group[0].scale if closed else None
        ranked = [
            (positions.misfit(_by_word(scores, labels)) + penalty, scores)
            for scores, penalty in _placings(strays, known, labels, scale)
        ]
        ranked.sort(key=lambda placing: placing[0])
    elif carried := _numbers_in(strays):
        ranked.insert(0, (0.0, {**known, **carried}))
    likely = [scores for misfit, scores in ranked if misfit < ranked[0][0] + _RULED_OUT]
    if known not in (likely := likely[:_MOST_CHOICES]):
        likely.append(known)
    recognised = all(v in likely[0] and _pole(labels[v]) is not None for v in strays)
    settled = recognised and not closed and ranked[1][0] - ranked[0][0] > _CLEAR

    for entry in group:
        readings = [_reading(entry, strays, known, scores, shown) for scores in likely]
        if settled:
            entry.take(readings[0], "data")
            continue
        if all(may_be_categories(e.name, spec) and not e.answers.many for e in group):
            readings.append(AS_CATEGORIES)
        finding = "outside the scale of the other answers." if closed else "among the numbers."
        finding += " The data can be corrected, or recode can give a score."
        rows = {value: entry.answers.counts[value] for value in _strays(entry)}
        entry.doubt(Doubt(tuple(readings), finding, rows, must_ask=True))


def _numbers_in(strays: Sequence[Answer]) -> dict[Answer, float]:
    """Amounts that were typed with a unit that most of them share, as in "44 years"."""
    split = {text: vocabulary.split_number(str(text)) for text in strays}
    units = Counter(unit for number, unit in split.values() if number is not None)
    return {
        text: number
        for text, (number, unit) in split.items()
        if number is not None and units[unit] > max(1, len(strays) / 2)
    }


def _by_word(scores: Scores, labels: Mapping[Answer, str]) -> dict[str, float]:
    return {labels[value].casefold(): score for value, score in scores.items()}


def _reading(
    entry: Entry,
    strays: Sequence[Answer],
    known: Scores,
    scores: Scores,
    shown: Mapping[Answer, str],
) -> Reading:
    parts = [f"{shown[value]} is {plain(scores[value])}" for value in strays if value in scores]
    if len(parts) > _MOST_PLACED:
        parts[_MOST_PLACED:] = ["and so on"]
    if gaps := [shown[value] for value in strays if value not in scores]:
        parts.append(f"{listed(gaps)} {'is' if len(gaps) == 1 else 'are'} missing")
    if any(scores[value] != score for value, score in known.items()):
        parts.append("and the points from there move up")
    missing = tuple(value for value in _strays(entry) if value not in scores)
    placed: Scores = {value: score for value, score in scores.items() if isinstance(value, str)}
    return Reading(", ".join(parts), missing, placed if scores != known else {})


def _pole(words: str) -> int | None:
    """1 for a favourable end, -1 for an unfavourable one and 0 for a middle; None if not known."""
    if vocabulary.is_neutral(words):
        return 0
    return {"high": 1, "low": -1, None: None}[vocabulary.good_end(None, words)]


def _placings(
    strays: Sequence[Answer], known: Scores, labels: Mapping[Answer, str], scale: Scale | None
) -> Iterator[tuple[Scores, float]]:
    """Scorings, each with its penalty in chi-square before the other columns are consulted."""
    taken = set(known.values())
    low, high = min(taken), max(taken)
    first, last = (scale.low, scale.high) if scale else (min(low - 1, 0), high + 1)
    vacant = [float(n) for n in range(int(first), int(last) + 1) if n not in taken]
    texts = [value for value in strays if isinstance(value, str)]
    spelt = [value for value in known if isinstance(value, str)]
    typos: dict[Answer, float] = {
        text: known[near[0]] for text in texts if (near := get_close_matches(text, spelt, 1, 0.8))
    }
    if typos:
        yield {**known, **typos}, -3.0 * len(typos)
    if scale and len(texts) == 1 and not vacant:
        for place in sorted({(low + high + 1) // 2, low, high + 1}):
            shifted = {
                value: score + 1 if score >= place else score for value, score in known.items()
            }
            yield {**shifted, texts[0]: place}, 8.0 if len(taken) % 2 else 0.0

    for places in dict.fromkeys(permutations([*vacant[-6:], *[None] * len(texts)], len(texts))):
        placed: dict[Answer, float] = {
            text: place for text, place in zip(texts, places, strict=True) if place is not None
        }
        span = (min([low, *placed.values()]), max([high, *placed.values()]))
        usual = span in USUAL_SCALES or span[0] == -span[1]
        skipped = span[1] - span[0] + 1 - len(taken) - len(placed)
        penalty = (5.0 if scale else 2.0) * len(placed) + (0 if usual else 6) + 5 * skipped
        for text in texts:
            if (pole := _pole(labels[text])) is not None:
                side = (placed[text] > high) - (placed[text] < low) if text in placed else None
                penalty += 0 if side == pole else 5 if side == -pole else 25
        yield {**known, **placed}, penalty

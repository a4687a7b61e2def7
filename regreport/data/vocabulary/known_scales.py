"""The order of a set of labels, and the favourable end of a scale."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product, takewhile
from types import MappingProxyType
from typing import Literal

import numpy as np

from regreport.data.vocabulary.folding import folded
from regreport.data.vocabulary.gap_words import is_neutral, is_unsure
from regreport.data.vocabulary.grammar import NO_STEM, graded, readings
from regreport.data.vocabulary.lexicon import MIDDLE, Ladder, Language, languages, word_list
from regreport.data.vocabulary.numbering import phrase, split_number, unexplained

_MOST_POINTS = 11
_FEWEST_WITH_UNKNOWN_WORDS = 3
_EXTREME = 7


def known_scale(labels: Iterable[str]) -> Mapping[str, int] | None:
    """Each point's place, from 1 at the least favourable end, by `phrase`; None if in doubt.

    Points that the scale must have are there even if they are not among the labels. Degrees of an
    unlisted quality ("Not at all salty" to "Very salty") run from least to most, and for those
    `good_end` is None.
    """
    by_phrase = {phrase(label): label for label in labels}
    if not 2 <= len(by_phrase) <= _MOST_POINTS or "" in by_phrase:
        return None
    return _known_scale(frozenset(by_phrase.values()))


@lru_cache(maxsize=256)
def _known_scale(labels: frozenset[str]) -> Mapping[str, int] | None:
    middles = [phrase(label) for label in labels if is_neutral(label) or is_unsure(label)]
    if len(middles) > 1:
        return None
    sides = sorted(label for label in labels if phrase(label) not in middles)
    for cores, any_stem in _attempts(sides, len(labels) >= _FEWEST_WITH_UNKNOWN_WORDS):
        phrases = dict(zip(cores, map(phrase, sides), strict=True))
        if len(phrases) < len(sides):
            continue
        if middles:
            phrases[MIDDLE] = middles[0]
        if scales := _scales(phrases, any_stem):
            if len({tuple(p for p in scale if p in phrases) for scale in scales}) > 1:
                return None
            phrases.setdefault(MIDDLE, "neutral")
            points = dict.fromkeys(phrases.get(point, point) for point in min(scales, key=len))
            return MappingProxyType({words: place for place, words in enumerate(points, 1)})
    return None


def _attempts(labels: list[str], unknown_words: bool) -> Iterator[tuple[list[str], bool]]:
    """The labels' words, ever more trimmed, and whether any word may be taken for their stem."""
    whole, trimmed = list(map(phrase, labels)), list(map(_trimmed, labels))
    yield whole, False
    if trimmed != whole:
        yield trimmed, False
    if unknown_words:
        yield trimmed, True
    for cores, frame in _unframed(trimmed):
        if _is_listed(frame) or (unknown_words and not any(map(_may_reverse, frame))):
            yield cores, False


def _trimmed(label: str) -> str:
    """The phrase without an explanation, a translation after a slash, or a leading "Yes,"."""
    first, _, rest = split_number(label)[1].partition(" /")[0].partition(",")
    if rest.strip() and folded(first) in word_list("scales", "yes_or_no"):
        return unexplained(rest)
    return unexplained(f"{first} {rest}")


def _unframed(phrases: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The phrases without words that all begin or end with, and those words; fewest first."""
    rows = [words.split() for words in phrases]
    if len(rows) < 2:
        return
    head, tail = _shared_start(rows), _shared_start([row[::-1] for row in rows])
    for first, last in sorted(product(range(len(head) + 1), range(len(tail) + 1)), key=sum):
        if 0 < first + last < min(map(len, rows)):
            cores = [" ".join(row[first : len(row) - last]) for row in rows]
            yield cores, [*head[:first], *tail[:last]]


def _shared_start(rows: list[list[str]]) -> list[str]:
    columns = zip(*rows, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _is_listed(frame: list[str]) -> bool:
    return any(language.frame_words.issuperset(frame) for language in languages())


def _may_reverse(word: str) -> bool:
    """Whether a word of a frame, such as "not" or "problem", may turn the scale round."""
    return not _is_listed([word]) and any(favour < 0 for favour in _favours(word))


def _scales(phrases: Collection[str], any_stem: bool) -> list[list[str]]:
    """Every scale that has all the phrases. A ranking serves only where no whole scale does."""
    whole: list[list[str]] = []
    ranked: list[list[str]] = []
    for language in languages():
        if all(p == MIDDLE or language.steps.intersection(language.forms(p)) for p in phrases):
            whole += _fitting(language.ladders, phrases, language)
            ranked += _fitting(language.rankings, phrases, language)
        whole += _graded(phrases, language, any_stem)
    return whole or [[words for words in scale if words in phrases] for scale in ranked]


def _graded(phrases: Collection[str], language: Language, any_stem: bool) -> list[list[str]]:
    """A word such as "fair" is a stem where it can be, and otherwise the midpoint."""
    sides = [words for words in phrases if words != MIDDLE]
    scales = list(graded(sides, MIDDLE in phrases, language, any_stem))
    middles = [words for words in sides if language.middles.intersection(language.forms(words))]
    if scales or MIDDLE in phrases or len(middles) != 1:
        return scales
    sides.remove(middles[0])
    return [
        [middles[0] if words == MIDDLE else words for words in scale]
        for scale in graded(sides, True, language, any_stem)
    ]


def _fitting(
    ladders: list[Ladder], phrases: Collection[str], language: Language
) -> Iterator[list[str]]:
    forms = {words: set(language.forms(words)) for words in phrases}
    for ladder in ladders:
        taken: dict[int | None, str] = {}
        for words in phrases:
            places = (place for place, step in enumerate(ladder) if forms[words].intersection(step))
            taken[next(places, None)] = words
        if None not in taken and len(taken) == len(phrases):
            yield [taken.get(place, step[0]) for place, step in enumerate(ladder)]


def good_end(low_label: str | None, high_label: str | None) -> Literal["low", "high"] | None:
    """Which of a scale's two end labels is the favourable one; None unless the words show it.

    For frequency, agreement and importance it is the end with more. A label decides alone only if
    it is an extreme and the other end has no words.
    """
    low, high = (_trimmed(label or "") for label in (low_label, high_label))
    low, high = (words if any(map(str.isalpha, words)) else "" for words in (low, high))
    rise = _rise(low, high) if low and high else _extreme(high) - _extreme(low)
    return "high" if rise > 0 else "low" if rise < 0 else None


def _rise(low: str, high: str) -> int:
    """1 if the second phrase is the more favourable, -1 if the first is, and 0 if unknown."""
    unframed = [cores for cores, frame in _unframed([low, high]) if _is_listed(frame)]
    for ends in ([low, high], *unframed):
        if rises := {scale.index(ends[1]) > scale.index(ends[0]) for scale in _scales(ends, False)}:
            if len(rises) > 1 or low == high:
                return 0
            return 1 if rises.pop() else -1
        first, second = map(_side, ends)
        if first * second < 0:
            return second
    return 0


def _extreme(words: str) -> int:
    return _side(words) if any(abs(favour) >= _EXTREME for favour in _favours(words)) else 0


def _side(words: str) -> int:
    """1 for a phrase that is favourable on every scale that has it, -1 for the reverse; else 0."""
    signs = {1 if favour > 0 else -1 for favour in _favours(words)}
    return signs.pop() if len(signs) == 1 else 0


@lru_cache(maxsize=1024)
def _favours(words: str) -> tuple[int, ...]:
    """How favourable a phrase is on each scale that has it, in the units of a modifier."""
    favours = []
    for language in languages():
        forms = set(language.forms(words))
        for pair, point in readings(words, language).items():
            # A bare "slightly" is nearer to "not at all" than to "extremely".
            if pair != NO_STEM or point.negated or point.strength.low >= _EXTREME:
                favours.append(min(point.favour, key=abs))
        for ladder in language.ladders + language.rankings if forms & language.steps else ():
            for place, step in enumerate(ladder):
                if forms.intersection(step):
                    size = _EXTREME if place in (0, len(ladder) - 1) else 1
                    favours.append(size * int(np.sign(2 * place + 1 - len(ladder))))
    return tuple(favour for favour in favours if favour)

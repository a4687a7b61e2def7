"""Scales whose points are a modifier and a stem: "very" and "satisfied"."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from regreport.data.vocabulary.lexicon import MIDDLE, Language, Pair, Strength

NO_STEM = Pair("", "")
"""The pair of a bare modifier, such as "Not at all"."""

_WEAK = 2
_PLAIN = 6
_LONGEST_POINT = 9


class Parsed(NamedTuple):
    modifier: str
    stem: str
    strength: Strength
    sign: int
    """-1 for a stem that is bad in itself, and otherwise 1."""

    @property
    def favour(self) -> Strength:
        return self.strength if self.sign > 0 else -self.strength

    @property
    def negated(self) -> bool:
        return self.strength.high < 0


@lru_cache(maxsize=4096)
def readings(words: str, language: Language, any_stem: bool = False) -> dict[Pair, Parsed]:
    """The ways to read a phrase as a point of a scale. With `any_stem`, any one word is a stem."""
    found: dict[Pair, Parsed] = {}
    for modifier, stem in _splits(words.split()):
        if strength := language.modifiers.get(modifier):
            for pair, sign in _pairs(stem, language, any_stem):
                found.setdefault(pair, Parsed(modifier, stem, strength, sign))
    return found


def _splits(words: list[str]) -> Iterator[tuple[str, str]]:
    """Either part may enclose the other: "not useful at all", "stimme eher zu"."""
    if len(words) > _LONGEST_POINT:
        return
    for start, stop in combinations(range(len(words) + 1), 2):
        inner, outer = " ".join(words[start:stop]), " ".join(words[:start] + words[stop:])
        yield inner, outer
        yield outer, inner


def _pairs(stem: str, language: Language, any_stem: bool) -> list[tuple[Pair, int]]:
    if not stem:
        return [(NO_STEM, 1)]
    for form in language.forms(stem):
        if known := language.stems.get(form):
            return known
    roots = [stem.removeprefix(prefix) for prefix in language.prefixes if stem.startswith(prefix)]
    for form in (form for root in roots for form in language.forms(root)):
        if known := language.stems.get(form):
            return [(pair, -sign) for pair, sign in known]
    if any_stem and stem.isalpha():
        return [(Pair("", stem), 1), *((Pair("", root), -1) for root in roots)]
    return []


def graded(
    phrases: Collection[str], has_middle: bool, language: Language, any_stem: bool
) -> Iterator[list[str]]:
    """Each scale that the phrases form, from its least favourable point, with `MIDDLE` in place."""
    read = {}
    for words in phrases:
        read[words] = readings(words, language, any_stem)
        if not read[words]:
            return
    for pair in next(iter(read.values()), ()):
        if all(pair in found for found in read.values()):
            points = {words: found[pair] for words, found in read.items()}
            if scale := _scale(points, pair, has_middle, language):
                yield scale


def _scale(
    points: Mapping[str, Parsed], pair: Pair, has_middle: bool, language: Language
) -> list[str] | None:
    ranges = sorted(point.favour for point in points.values())
    if any(lower.high >= upper.low for lower, upper in pairwise(ranges)):
        return None
    signs = {point.sign for point in points.values()}
    negated = [point for point in points.values() if point.negated]
    places = {point.favour: words for words, point in points.items()}
    if len(signs) == 2 and any(point.sign < 0 for point in negated):  # "Not bad" beside "Good"
        return None
    if not negated and (len(signs) == 2 or (has_middle and pair.two_sided)):
        places |= _mirrored(points, pair, has_middle)
    elif len(signs) == 1:
        # "Slightly important" comes before "Neutral" in some scales, and after it in others.
        weak = any(0 < point.strength.low <= _WEAK for point in points.values())
        if has_middle and weak and 2 * len(negated) < len(points):
            return None
        if has_middle and not negated:
            places |= _mirrored(points, pair, has_middle)
        elif negated or not pair.two_sided:
            places = _usual_degrees(points, has_middle, language) | places
    if has_middle:
        places[Strength(0, 0)] = MIDDLE
    return [places[favour] for favour in sorted(places)]


def _mirrored(points: Mapping[str, Parsed], pair: Pair, has_middle: bool) -> dict[Strength, str]:
    """The points that one side lacks, where the other side has all of its points and more."""
    sides = {
        sign: {point.strength: words for words, point in points.items() if point.sign == sign}
        for sign in (-1, 1)
    }
    for sign, usual_stem in ((-1, pair.bad), (1, pair.good)):
        short, full = sides[sign], sides[-sign]
        if not short.keys() < full.keys():
            continue
        lacking = full.keys() - short.keys()
        # A lone "Somewhat agree" between "Disagree" and "Agree" serves as the midpoint.
        if not has_middle and len(short) > 1 and lacking == {min(full)} and min(full).low < _PLAIN:
            break
        seen = next((points[words].stem for words in short.values()), usual_stem)
        return {
            -points[full[strength]].favour: _opposite(full[strength], points[full[strength]], seen)
            for strength in lacking
        }
    return {}


def _opposite(words: str, point: Parsed, stem: str) -> str:
    if stem and point.stem in words:
        return words.replace(point.stem, stem)
    return f"{point.modifier} {stem}".strip() if stem else f"opposite of {words}"


def _usual_degrees(
    points: Mapping[str, Parsed], has_middle: bool, language: Language
) -> dict[Strength, str]:
    """A customary run of modifiers that has these points: one with no others, or else the first."""
    _, stem, _, sign = next(iter(points.values()))
    for degrees in sorted(language.degrees, key=lambda run: len(run) != len(points) + has_middle):
        run = {language.modifiers[step]: step for step in degrees if step != MIDDLE}
        if (MIDDLE in degrees) == has_middle and all(p.strength in run for p in points.values()):
            return {
                strength if sign > 0 else -strength: f"{modifier} {stem}".strip()
                for strength, modifier in run.items()
            }
    return {}

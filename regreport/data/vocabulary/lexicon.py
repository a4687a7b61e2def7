"""The word lists of each language, read when first needed. `languages/en.toml` explains them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from regreport.data.vocabulary.folding import unaccented

MIDDLE = "~"
"""In a ladder, the place of any midpoint."""

Ladder = tuple[tuple[str, ...], ...]
"""A scale's points from the least favourable, each with its spellings."""

_CHOICE = re.compile(r"\(([^)]*)\)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Strength(NamedTuple):
    """How strong a modifier is: a range where questionnaires differ, and below 0 if it negates."""

    low: int
    high: int

    def __neg__(self) -> "Strength":
        return Strength(-self.high, -self.low)


class Pair(NamedTuple):
    """The two opposite stems of a scale. One of them may be empty."""

    bad: str
    good: str
    two_sided: bool = False
    """Whether the scale has both sides even where only one was chosen."""


def entries(text: str) -> tuple[str, ...]:
    """The phrases of a word list, with each choice such as "(do not|don't) know" spelled out."""
    return tuple(
        " ".join("".join(parts).split())
        for entry in text.replace("\n", ",").split(",")
        if entry.strip()
        for spelling in _spellings(entry)
        for parts in product(*map(_choices, _CHOICE.split(spelling)))
    )


def _choices(part: str) -> list[str]:
    """An empty choice comes first, so that a point's usual name has no optional words."""
    return sorted(part.split("|"), key=bool)


def _spellings(entry: str) -> Iterator[str]:
    yield unaccented(entry).casefold()
    if not entry.isascii() and (spelled_out := entry.translate(_UMLAUTS)) != entry:
        yield unaccented(spelled_out).casefold()


def _ladders(text: str) -> list[Ladder]:
    return [tuple(map(entries, line.split("<"))) for line in text.splitlines() if line.strip()]


class Language:
    """One language's words for scales."""

    def __init__(self, tables: dict[str, Any]) -> None:
        self.tables = tables
        scales = defaultdict(str, tables["scales"])
        self.modifiers = {
            modifier: Strength(int(span.split()[0]), int(span.split()[-1]))
            for span, text in tables["modifiers"].items()
            for modifier in entries(text)
        }
        self.stems = _stems(scales)
        self.ladders, self.rankings = _ladders(scales["ladders"]), _ladders(scales["rankings"])
        self.steps = {w for ladder in self.ladders + self.rankings for step in ladder for w in step}
        """Every point of a ladder or a ranking."""
        self.degrees = [[step[0] for step in ladder] for ladder in _ladders(scales["degrees"])]
        self.middles = frozenset(entries(scales["middles"]))
        self.frame_words = frozenset(entries(scales["frame_words"]))
        self.prefixes = entries(scales["negating_prefixes"])

    def forms(self, words: str) -> list[str]:
        """The words, and what they may be without an ending for gender or number."""
        endings = self.tables.get("endings", {}).items()
        return [words] + [words[: -len(end)] + base for end, base in endings if words.endswith(end)]


def _stems(scales: Mapping[str, str]) -> dict[str, list[tuple[Pair, int]]]:
    """The pairs that each stem belongs to, with -1 on the bad side and 1 on the good."""
    sides = [(bad, good, True) for bad, good in _ladders(scales["two_sided"])]
    sides += [(bad, good, False) for bad, good in _ladders(scales["opposites"])]
    paired = {stem for bad, good, _ in sides for stem in bad + good}
    sides += [((), (stem,), False) for stem in entries(scales["good"]) if stem not in paired]
    sides += [((stem,), (), False) for stem in entries(scales["bad"]) if stem not in paired]
    stems: dict[str, list[tuple[Pair, int]]] = {}
    for bad, good, two_sided in sides:
        pair = Pair(bad[0] if bad else "", good[0] if good else "", two_sided)
        for sign, side in ((-1, bad), (1, good)):
            for stem in side:
                stems.setdefault(stem, []).append((pair, sign))
    return stems


@cache
def _tables() -> list[dict[str, Any]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


@cache
def languages() -> tuple[Language, ...]:
    return tuple(map(Language, _tables()))


def sequences(table: str, key: str) -> list[Ladder]:
    """One sequence, such as the months, of each language that has it."""
    return [own for tables in _tables() for own in _ladders(tables.get(table, {}).get(key, ""))]


@cache
def word_list(table: str, key: str) -> frozenset[str]:
    """One word list, of all languages together."""
    texts = (tables.get(table, {}).get(key, "") for tables in _tables())
    return frozenset(words for text in texts for words in entries(text))

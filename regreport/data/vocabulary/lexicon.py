"""The word lists of each language, read when first needed. `languages/en.toml` explains them."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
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


@dataclass(frozen=True, eq=False)
class Language:
    tables: dict[str, Any]

    def _scales(self, key: str) -> str:
        return self.tables["scales"].get(key, "")

    @cached_property
    def modifiers(self) -> dict[str, Strength]:
        return {
            modifier: Strength(int(span.split()[0]), int(span.split()[-1]))
            for span, text in self.tables["modifiers"].items()
            for modifier in entries(text)
        }

    @cached_property
    def stems(self) -> dict[str, list[tuple[Pair, int]]]:
        """The pairs that each stem belongs to, with -1 on the bad side and 1 on the good."""
        sides = [
            (bad, good, key == "two_sided")
            for key in ("two_sided", "opposites")
            for bad, good in _ladders(self._scales(key))
        ]
        paired = {stem for bad, good, _ in sides for stem in bad + good}
        sides += [((), (s,), False) for s in entries(self._scales("good")) if s not in paired]
        sides += [((s,), (), False) for s in entries(self._scales("bad")) if s not in paired]
        stems: dict[str, list[tuple[Pair, int]]] = {}
        for bad, good, two_sided in sides:
            pair = Pair(bad[0] if bad else "", good[0] if good else "", two_sided)
            for sign, side in ((-1, bad), (1, good)):
                for stem in side:
                    stems.setdefault(stem, []).append((pair, sign))
        return stems

    @cached_property
    def ladders(self) -> list[Ladder]:
        return _ladders(self._scales("ladders"))

    @cached_property
    def rankings(self) -> list[Ladder]:
        return _ladders(self._scales("rankings"))

    @cached_property
    def steps(self) -> frozenset[str]:
        """Every point of a ladder or a ranking."""
        return frozenset(
            words for ladder in self.ladders + self.rankings for step in ladder for words in step
        )

    @cached_property
    def degrees(self) -> list[list[str]]:
        return [[step[0] for step in ladder] for ladder in _ladders(self._scales("degrees"))]

    @cached_property
    def middles(self) -> frozenset[str]:
        return frozenset(entries(self._scales("middles")))

    @cached_property
    def frame_words(self) -> frozenset[str]:
        return frozenset(entries(self._scales("frame_words")))

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return entries(self._scales("negating_prefixes"))

    def forms(self, words: str) -> list[str]:
        """The words, and what they may be without an ending for gender or number."""
        endings = self.tables.get("endings", {}).items()
        return [words] + [words[: -len(end)] + base for end, base in endings if words.endswith(end)]


@cache
def languages() -> tuple[Language, ...]:
    folder = files(__package__) / "languages"
    return tuple(
        Language(tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.endswith(".toml")
    )


@cache
def listed(table: str, key: str) -> frozenset[str]:
    """One word list, of all languages together."""
    texts = (language.tables.get(table, {}).get(key, "") for language in languages())
    return frozenset(words for text in texts for words in entries(text))

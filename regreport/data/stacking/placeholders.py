"""Which columns a pattern such as `Q5_*_{brand}` stands for, and the brand's key in each name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from fnmatch import translate
from typing import NamedTuple

from regreport.data.dataset import PLACEHOLDER
from regreport.data.vocabulary.folding import unaccented

_LONGEST_KEY = 120
_AROUND_KEY = " _.-:"


class Split(NamedTuple):
    """A column's name, parted into the question and the brand."""

    question: str
    """Such as `Q5_7_{brand}`."""
    key: str
    """What stands for the brand: `3`, `c` or `Coke_Zero`."""
    between_words: bool


def squashed(text: str) -> str:
    """One spelling for "Coca-Cola®" and "coca_cola", and for the keys 01 and 1."""
    letters = re.sub(r"[^\w+]|_", "", unaccented(text.replace("™", "")).casefold())
    return re.sub(r"^0+(?=\d)", "", letters)


def is_code(key: str) -> bool:
    """Whether a key numbers its brand, as 3, c and r3 do, and does not name it."""
    return re.fullmatch(r"(?i)[a-z]|(?:[a-z]|brand|col|row|item|loop)?_?\d+", key) is not None


def has_wildcard(pattern: str) -> bool:
    return re.search(r"[*?]|\[[^][{}]+\]", pattern) is not None


def is_word_edge(name: str, place: int) -> bool:
    """Whether the place is outside any number or word. A capital may start a word."""
    if place in (0, len(name)):
        return True
    left, right = name[place - 1], name[place]
    if left.isalpha() and right.isalpha():
        return left.islower() and right.isupper()
    return not (left.isdigit() and right.isdigit())


def matching(
    pattern: str, names: Iterable[str], known_keys: Collection[str] = ()
) -> dict[str, dict[str, str]]:
    """The questions that fit the pattern, each with its columns by key.

    `known_keys` are the response's, squashed. They show where a brand's name begins if a wildcard
    stands beside it.
    """
    names = list(names)
    # Survey exports have names such as Q1[price], so brackets are first taken as typed.
    forms = dict.fromkeys((pattern.replace("[", "[[]"), pattern))
    splits = next((found for form in forms if (found := _splits(form, names))), {})
    plausible = {
        name: kept
        for name, own in splits.items()
        if (kept := [s for s in own if s.between_words or squashed(s.key) in known_keys])
    }
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for name, split in _likeliest(plausible if len(plausible) > 1 else splits, known_keys):
        question = spellings.setdefault(split.question.casefold(), split.question)
        questions[question].setdefault(split.key, name)
    return dict(questions)


def _splits(pattern: str, names: Iterable[str]) -> dict[str, list[Split]]:
    before, word, after = PLACEHOLDER.split(pattern)
    fits, opens, closes = (
        re.compile(translate(part), re.IGNORECASE).match
        for part in (f"{before}?*{after}", before, after)
    )
    found = {}
    for name in filter(fits, names):
        ends = [end for end in range(1, len(name) + 1) if closes(name[end:])]
        found[name] = [
            Split(
                f"{name[:start]}{{{word}}}{name[end:]}",
                key,
                is_word_edge(name, start) and is_word_edge(name, end),
            )
            for start in range(len(name))
            if opens(name[:start])
            for end in ends
            if 0 < end - start <= _LONGEST_KEY and (key := _bare_key(name[start:end]))
        ]
    return {name: own for name, own in found.items() if own}


def _bare_key(text: str) -> str:
    return re.sub(r"^\[([^][]*)\]$|^\(([^()]*)\)$", r"\1\2", text.strip(_AROUND_KEY))


def _likeliest(
    splits: dict[str, list[Split]], known_keys: Collection[str]
) -> Iterator[tuple[str, Split]]:
    """Of each name's splits, the one that makes the fullest grid."""
    every = [split for own in splits.values() for split in own]
    known = Counter(split.question for split in every if squashed(split.key) in known_keys)
    questions, keys = Counter(s.question for s in every), Counter(s.key for s in every)

    def fullness(split: Split) -> tuple[int, ...]:
        cells = questions[split.question] * keys[split.key]
        return known[split.question], cells, -len(split.key), len(split.question)

    return ((name, max(own, key=fullness)) for name, own in splits.items())

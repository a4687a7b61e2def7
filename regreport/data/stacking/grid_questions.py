"""A question of a grid: its column for each brand, and its label without the brand."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from typing import NamedTuple

from regreport.data import vocabulary
from regreport.data.dataset import PLACEHOLDER, Column
from regreport.data.stacking.placeholders import is_code, squashed
from regreport.data.vocabulary.folding import folded
from regreport.data.vocabulary.lexicon import word_list

_SEPARATOR = re.compile(r"[:?…]?\s[-–—|/]+\s|[:?…]\s|\.{3}|[][]")
_TOKEN = re.compile(r"\s+|\w+(?:['’.&-]\w+)*\+?|\S")
_QUESTION_NUMBER = re.compile(r"^(?:[A-Za-z]{1,3}\d[\w.]*[.:)]?|\d[\d.]*[.:)])\s+(?:[-–]\s+)?")
_PARTICLES = frozenset(("of", "de", "du", "di", "von", "van", "&"))
_LOOSE = " :-–—|/,;"
_MOST_SHARED_WORDS = 3
"""That all the brands of a question are taken to share, as "Bank of" may be."""


class Member(NamedTuple):
    """One brand's column."""

    column: str
    key: str
    label: str | None = None
    """What the column's label calls the brand."""

    @property
    def brand(self) -> str:
        return self.label or self.key.replace("_", " ")

    @property
    def is_named(self) -> bool:
        return self.label is not None or not is_code(self.key)


@dataclass(frozen=True)
class GridQuestion:
    name: str
    """Such as `Q5_7_{brand}`."""
    members: tuple[Member, ...]
    opening: str = ""
    """What the labels have before the brand."""
    ending: str = ""

    @property
    def word(self) -> str:
        """What is between the braces."""
        return PLACEHOLDER.split(self.name)[1]

    @property
    def brands(self) -> set[str]:
        """Those that it names, squashed."""
        return {squashed(member.brand) for member in self.members if member.is_named}

    def shares(self, other: "GridQuestion") -> int:
        """How many brands the two have in common, by name or else by key."""
        if self.brands and other.brands:
            return len(self.brands & other.brands)
        ours, theirs = ({squashed(member.key) for member in own.members} for own in (self, other))
        return len(ours & theirs)

    @property
    def label(self) -> str:
        """The question's wording, or else its name, without the brand."""
        before, word, after = PLACEHOLDER.split(self.name)
        opening, ending = self.opening, self.ending
        if not any(map(str.isalnum, opening + ending)):
            return _from_name(before, after) or self.name
        bracketed = opening.rstrip().endswith(("(", "[")) and ending.lstrip().startswith((")", "]"))
        if bracketed:
            opening, ending = opening.rstrip()[:-1], ending.lstrip()[1:]
        elif _SEPARATOR.split(opening)[-1].strip() or _SEPARATOR.split(ending)[0].strip(" ."):
            # The brand is a word in a sentence. Brackets suit any language, as in a questionnaire.
            return f"{opening}[{word if opening.strip() else word.capitalize()}]{ending}".strip(
                _LOOSE
            )
        parts = (part.strip(_LOOSE) for part in (opening, ending))
        return " - ".join(part for part in parts if any(map(str.isalnum, part)))

    def widened(self, left: int, right: int) -> "GridQuestion":
        """With so many of the words on each side taken as part of the brands' names."""
        head = re.search(rf"(?:\S+\s+){{0,{left}}}$", self.opening) if left else None
        tail = re.match(rf"(?:\s+\w\S*){{0,{right}}}", self.ending)
        before, after = head[0] if head else "", tail[0] if tail else ""
        members = tuple(
            member._replace(label=before + member.label + after)
            if member.label and not is_no_brand(member.label)
            else member
            for member in self.members
        )
        opening, ending = self.opening.removesuffix(before), self.ending.removeprefix(after)
        return replace(self, members=members, opening=opening, ending=ending)


def _from_name(before: str, after: str) -> str:
    """value_for_money reads as words, and Q5_7 stays as it is."""
    parts = (before.rstrip(_LOOSE + "_.[("), after.lstrip(_LOOSE + "_.])"))
    name = ("_" if " " not in before + after else " - ").join(filter(None, parts))
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:] if re.fullmatch(r"[^\d]{3,}", name) else name


def is_no_brand(name: str) -> bool:
    """Such as "None of these", "Other (please specify)" and "Don't know"."""
    whole = folded(name).rstrip("0123456789 ") in word_list("answers", "no_brand")
    return whole or vocabulary.is_no_answer(name)


def read_question(name: str, columns: Mapping[str, Column]) -> GridQuestion:
    """`columns` are by key. The brand is the part of the labels in which they differ."""
    unlabelled = GridQuestion(name, tuple(Member(own.name, key) for key, own in columns.items()))
    labels = {key: label for key, own in columns.items() if (label := _bare_label(own))}
    if all(_QUESTION_NUMBER.match(label) for label in labels.values()):
        labels = {key: _QUESTION_NUMBER.sub("", label) for key, label in labels.items()}
    names = {key: part for key in labels if (part := _no_brand_in(key, labels))}
    tokens = {key: _TOKEN.findall(label) for key, label in labels.items() if key not in names}
    tokens = {key: tokens[key] for key in _alike(tokens)}
    if len(tokens) < 2:
        return unlabelled
    opening, ending = _frame(list(tokens.values()))
    for key in tokens:
        names[key] = labels[key][len(opening) : len(labels[key]) - len(ending)].strip()
    names |= _shortest_parts({key: names[key] for key in tokens})
    if len({squashed(names[key]) for key in tokens} - {""}) < len(tokens):
        shared = "".join(_common_start(list(tokens.values())))  # the labels do not tell the brands
        return replace(unlabelled, opening=f"{shared.rstrip(_LOOSE)} - ")
    # A label that is unlike the rest may be a bare brand, or belong to some other question.
    names = {key: _SEPARATOR.split(label)[-1] or label for key, label in labels.items()} | names
    members = tuple(Member(own.name, key, names.get(key)) for key, own in columns.items())
    return GridQuestion(name, members, opening, ending)


def _bare_label(column: Column) -> str:
    label = " ".join((column.label or "").split())
    return re.sub(rf"(?i)^{re.escape(column.name)}(?:[.:)]?\s+(?:[-–]\s+)?|$)", "", label)


def _no_brand_in(key: str, labels: Mapping[str, str]) -> str | None:
    """The part of this label that says it is for no brand, unless every label has that part."""
    parts = (part.strip() for part in _SEPARATOR.split(labels[key]))
    found = (part for part in parts if part and is_no_brand(part))
    return next((part for part in found if not all(part in own for own in labels.values())), None)


def _alike(tokens: Mapping[str, list[str]]) -> list[str]:
    """The keys of the labels that have the wording which most of them share."""
    kept = list(tokens)
    for step in (1, -1):
        own = {key: tuple(tokens[key][::step]) for key in kept}
        shared = len(_common_start(list(own.values())))
        stems = {key: _stem(words[shared:], step) for key, words in own.items()}
        for stem, holders in Counter(filter(None, stems.values())).most_common(1):
            if holders >= max(2, 2 * len(kept) / 3):
                kept = [key for key in kept if stems[key] == stem]
    return kept


def _stem(tokens: Sequence[str], step: int) -> str:
    """The first tokens, as far as a separator or as more words than a brand's name shares."""
    for count in range(1, len(tokens)):
        text = "".join(tokens[:count][::step])
        if _SEPARATOR.search(text) or len(text.split()) > _MOST_SHARED_WORDS:
            return text
    return ""


def _common_start(labels: Sequence[Sequence[str]]) -> list[str]:
    places = zip(*labels, strict=False)
    return [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, places)]


def _frame(labels: Sequence[list[str]]) -> tuple[str, str]:
    """The opening and the ending that all share. Each label keeps at least a word."""
    room = min(map(len, labels)) - 1
    opening = _common_start(labels)[:room]
    ending = _common_start([label[::-1] for label in labels])[: room - len(opening)]
    return "".join(opening), "".join(ending[::-1])


def _shortest_parts(names: Mapping[str, str]) -> dict[str, str]:
    """Where labels give the brand twice, as in "Coke: how good is Coke", it is the first part."""
    firsts = {key: _SEPARATOR.split(name)[0].strip() for key, name in names.items()}
    twice = all(first and names[key].count(first) > 1 for key, first in firsts.items())
    return firsts if twice else {}


def aligned(
    response: GridQuestion, others: Collection[GridQuestion]
) -> tuple[GridQuestion, list[GridQuestion]]:
    """The questions, with any words that all their brands share given back to the brands.

    A question that is asked of only Diet Coke and Diet Pepsi must not pass for one about Coke.
    """
    forms = [_widenings(question) for question in others]
    wide = response.widened(*_name_like(response))
    marked = _SEPARATOR.search(response.opening + response.ending) is not None

    def fit(candidate: GridQuestion) -> tuple[int, bool]:
        named = candidate.brands
        found = sum(max(len(named & form.brands) for form in own) for own in forms)
        return found, (candidate is wide) == (marked or found > 0)

    response = max((response, wide), key=fit) if wide != response else response
    brands = response.brands

    def best(own: Sequence[GridQuestion]) -> GridQuestion:
        widest = max(reversed(own), key=lambda form: len(brands & form.brands))
        return widest if brands & widest.brands else own[0]

    return response, [best(own) for own in forms]


def _widenings(question: GridQuestion) -> list[GridQuestion]:
    """The narrowest first."""
    beside = _SEPARATOR.split(question.opening)[-1], _SEPARATOR.split(question.ending)[0]
    reaches = (range(min(len(text.split()), _MOST_SHARED_WORDS) + 1) for text in beside)
    return [question.widened(*counts) for counts in sorted(product(*reaches), key=sum)]


def _name_like(question: GridQuestion) -> tuple[int, int]:
    """How many words on each side may belong to the names: all up to a separator, or none."""
    left, right = (
        len(words) if len(words) < _MOST_SHARED_WORDS and all(map(_may_be_in_name, words)) else 0
        for words in (
            _SEPARATOR.split(question.opening)[-1].split(),
            _SEPARATOR.split(question.ending)[0].split(),
        )
    )
    return left, right


def _may_be_in_name(word: str) -> bool:
    return word[0].isupper() or word in _PARTICLES

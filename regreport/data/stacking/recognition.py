"""Finding wide grids in a file, from its columns' names and labels alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from regreport.data.dataset import PLACEHOLDER, Column, Dataset
from regreport.data.stacking.grid_questions import GridQuestion, is_no_brand, read_question
from regreport.data.stacking.placeholders import is_word_edge, matching, squashed

MOST_BRANDS = 200
_FEWEST_PREDICTORS = 2
_LEAST_SHARED = 0.6
_MOST_WORDS = 4
"""In a brand's key."""
_OVERALL = re.compile(
    r"(?i)recomm|overall|satisf|\bnps|consider|prefer|liking|favou?r|^i like|^i love"
)


@dataclass(frozen=True)
class WideGrid:
    """A way to stack a file."""

    response: str
    predictors: tuple[str, ...]
    brands: tuple[str, ...]
    questions: Mapping[str, str]
    """The label of each question about these brands, by its stacked name."""
    columns: Mapping[str, tuple[str, ...]]
    """The wide columns of each."""

    @property
    def options(self) -> dict[str, Any]:
        return {"response": self.response, "predictors": list(self.predictors), "by": "brand"}


def find_grids(dataset: Dataset) -> list[WideGrid]:
    """A suggestion for each set of brands that several questions ask about, the largest first.

    No row is read. The response is a guess, and any of a grid's `questions` can take its place.
    """
    wide = dataset.unstacked()
    questions, grids = possible_questions(wide.columns, "brand"), []
    while family := _largest_family(questions, wide):
        grids.append(_suggestion(family, wide))
        used = {member.column for question in family for member in question.members}
        questions = [q for q in questions if used.isdisjoint(own.column for own in q.members)]
    return grids


def possible_questions(columns: Mapping[str, Column], word: str) -> list[GridQuestion]:
    """Each set of columns whose names differ in one place. A column may be in several."""
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in columns:
        for start, end in _spans(name):
            groups[name[:start], name[end:]][name[start:end]] = name
    groups = {frame: own for frame, own in groups.items() if 2 <= len(own) <= MOST_BRANDS}
    found = []
    for (before, after), own in groups.items():
        if any(map(str.isalnum, before + after)) and not _is_loosely_cut(list(own)):
            by_key = {key: columns[name] for key, name in own.items()}
            found.append(read_question(f"{before}{{{word}}}{after}", by_key))
    return found


def _spans(name: str) -> Iterator[tuple[int, int]]:
    """Runs of a few whole words or numbers."""
    edges = [place for place in range(len(name) + 1) if is_word_edge(name, place)]
    starts = [place for place in edges[:-1] if name[place].isalnum()]
    ends = [place for place in edges[1:] if name[place - 1].isalnum()]
    for first, start in enumerate(starts):
        yield from ((start, end) for end in ends[first : first + _MOST_WORDS])


def _is_loosely_cut(keys: Sequence[str]) -> bool:
    """Whether the keys hold part of the question too, as money_Alder and 5_1 do."""
    words = [re.findall(r"[^\W\d_]+|\d+", key) for key in keys]
    several = [own for own in words if len(own) > 1]
    numbered = sum(own[-1].isdigit() or len(own[-1]) == 1 for own in several)
    if len(several) < len(keys):
        return numbered > len(keys) * 2 / 3
    ends = (len({own[end] for own in several}) for end in (0, -1))
    return numbered > len(keys) * 2 / 3 or min(ends) <= len(keys) / 2


def asked_alike(first: GridQuestion, questions: Sequence[GridQuestion]) -> list[GridQuestion]:
    """The other questions about the same brands, in the file's order. No two share a column."""
    used, alike = {member.column for member in first.members}, []
    overlaps = [(first.shares(own) / max(_size(first), _size(own), 2), own) for own in questions]
    # A square grid of numbers fits along either side, and brands usually come last.
    overlaps.sort(key=lambda item: (-item[0], not item[1].name.endswith("}")))
    for overlap, question in overlaps:
        columns = {member.column for member in question.members}
        if overlap >= _LEAST_SHARED and used.isdisjoint(columns):
            used |= columns
            alike.append(question.name)
    return [question for question in questions if question.name in alike]


def _is_worded(question: GridQuestion) -> bool:
    return any(map(str.isalpha, PLACEHOLDER.sub("", question.name)))


def _size(question: GridQuestion) -> int:
    return sum(not is_no_brand(member.brand) for member in question.members)


def _largest_family(questions: Sequence[GridQuestion], dataset: Dataset) -> list[GridQuestion]:
    """A grid can be read along either side. Brands usually come last in the names."""
    kinds: dict[frozenset[str], GridQuestion] = {}
    for own in questions:
        kinds.setdefault(frozenset(own.brands or (squashed(m.key) for m in own.members)), own)
    families = []
    for first in kinds.values():
        others = asked_alike(first, questions)
        # Unlabelled batteries such as a1 to a5 and b1 to b5 share numbers, and no brands.
        named = first.brands and (any(own.label for own in first.members) or _is_worded(first))
        is_grid = named or _battery([own.name for own in (first, *others)], dataset)[0]
        if len(others) >= _FEWEST_PREDICTORS and is_grid:
            names = {own.name for own in (first, *others)}
            families.append([own for own in questions if own.name in names])

    def merit(family: Sequence[GridQuestion]) -> tuple[int, bool, bool]:
        overall = any(_OVERALL.search(own.label) for own in family)
        return sum(map(_size, family)), overall, family[0].name.endswith("}")

    return max(families, key=merit, default=[])


def _suggestion(family: Sequence[GridQuestion], dataset: Dataset) -> WideGrid:
    names = [question.name for question in family]
    battery, pattern = _battery(names, dataset)
    start = names.index(battery[0]) if battery else 0

    def doubt(own: GridQuestion) -> tuple[bool, bool, int]:
        distance = abs(names.index(own.name) - start)
        return not _OVERALL.search(own.label), own.name in battery, distance

    response = min(family, key=doubt)
    predictors = [pattern] if battery else [name for name in names if name != response.name]
    return WideGrid(
        response.name,
        tuple(predictors),
        tuple(own.brand for own in response.members if not is_no_brand(own.brand)),
        {question.name: question.label for question in family},
        {question.name: tuple(own.column for own in question.members) for question in family},
    )


def _battery(names: Sequence[str], dataset: Dataset) -> tuple[list[str], str]:
    """The most questions that one wildcard stands for, and that pattern."""
    patterns = Counter(
        name[: part.start()] + ("*" if part[0].isdigit() else "?") + name[part.end() :]
        for name in names
        for part in re.finditer(r"\d+|(?<=[\d_])[a-z](?![a-z])", name)
        if re.search(r"\d", name[: part.start()])
    )
    for pattern, count in patterns.most_common(1):
        found = list(matching(pattern, dataset.columns))
        if _FEWEST_PREDICTORS < count == len(found) and set(found) <= set(names):
            return found, pattern
    return [], ""

"""The questions that a spec's `{brand}` patterns stand for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from regreport.data.dataset import PLACEHOLDER, Dataset
from regreport.data.names import ROLES, fold, match_names
from regreport.data.stacking.grid_questions import GridQuestion, aligned, read_question
from regreport.data.stacking.placeholders import has_wildcard, matching, squashed
from regreport.data.stacking.recognition import MOST_BRANDS, asked_alike, possible_questions
from regreport.errors import DataError, SpecError, suggestion
from regreport.spec import Spec

_DESCRIBING = (
    *("categorical", "numeric", "reverse", "missing_codes", "recode"),
    *("good_end", "reference", "labels", "transform"),
)
"""Options that may name a column which the analysis does not use."""


@dataclass(frozen=True)
class GridLayout:
    word: str
    """What is between the braces."""
    response: GridQuestion
    predictors: tuple[GridQuestion, ...]
    """With any other question that the analysis uses, such as a filter's."""
    unused: tuple[GridQuestion, ...]
    """Those that an option only describes."""


def layout_of(dataset: Dataset, spec: Spec) -> GridLayout | None:
    """None unless the spec asks for stacking. A column's own name is never a pattern."""
    own_names = {fold(name) for name in dataset.columns}

    def patterns(typed: Iterable[object]) -> list[str]:
        texts = dict.fromkeys(text for text in typed if isinstance(text, str))
        return [text for text in texts if PLACEHOLDER.search(text) and fold(text) not in own_names]

    # A placeholder by itself, as in by="{brand}", is the column of brands.
    used = [own for own in patterns(_names_used(spec)) if not PLACEHOLDER.fullmatch(own)]
    if not patterns([spec.response]):
        _refuse_without_response(used, dataset, spec)
        return None
    described = patterns(name for option in _DESCRIBING for name in getattr(spec, option))
    word = _one_word([spec.response, *used, *described])
    response = _response(dataset, spec.response)
    questions = {response.name: response}
    for pattern in used:
        questions = _with(questions, _questions(dataset, pattern, response, questions))
    if spec.predictors is None:
        every = possible_questions(dataset.columns, word)
        questions = _with(questions, asked_alike(response, every))
    for pattern in _predictors_named(spec):
        if has_wildcard(pattern) and not PLACEHOLDER.search(pattern):
            questions = _with(questions, _about_the_brands(dataset, pattern, response))
    in_use = len(questions)
    for pattern in described:
        questions = _with(questions, _questions(dataset, pattern, response, questions))
    response, others = aligned(response, list(questions.values())[1:])
    return GridLayout(word, response, tuple(others[: in_use - 1]), tuple(others[in_use - 1 :]))


def _predictors_named(spec: Spec) -> Iterator[str]:
    for names in (spec.predictors or (), spec.include, *spec.groups.values(), *spec.interactions):
        yield from names


def _names_used(spec: Spec) -> Iterator[object]:
    yield from _predictors_named(spec)
    yield from spec.where
    yield from (getattr(spec, role) for role in ROLES if role != "response")


def _refuse_without_response(patterns: Sequence[str], dataset: Dataset, spec: Spec) -> None:
    for pattern in patterns:
        placeholder = next(PLACEHOLDER.finditer(pattern))[0]
        if not any(placeholder in name for name in dataset.columns):
            raise SpecError(
                f"{pattern!r} asks for stacking, but the response {spec.response!r} has no "
                f"{placeholder}. Put it where the names of the response's columns differ."
            )


def _one_word(patterns: Sequence[str]) -> str:
    word = PLACEHOLDER.findall(patterns[0])[0]
    for pattern in patterns:
        if PLACEHOLDER.findall(fold(pattern)) != [fold(word)]:
            raise SpecError(
                f"Data are stacked on one thing, so {pattern!r} must have {{{word}}} once, and "
                "nothing else in braces."
            )
    return word


def _response(dataset: Dataset, pattern: str) -> GridQuestion:
    found = matching(pattern, dataset.columns)
    if not found:
        raise _no_match(pattern, dataset)
    (name, columns), *others = found.items()
    if others:
        raise SpecError(
            f"'response' takes one question, and {pattern!r} matches {len(found)}, such as "
            f"{name!r} and {others[0][0]!r}. Name one."
        )
    if len(columns) == 1:
        raise SpecError(
            f"{pattern!r} matches only {next(iter(columns.values()))!r}, and stacking needs a "
            "column for each of several brands. Check the name."
        )
    return _read(dataset, name, columns)


def _no_match(pattern: str, dataset: Dataset) -> SpecError:
    questions = possible_questions(dataset.columns, PLACEHOLDER.findall(pattern)[0])
    known = [question.name for question in questions] or dataset.columns
    return SpecError(f"No columns match {pattern!r}. {suggestion(pattern, known)}")


def _read(dataset: Dataset, name: str, columns: Mapping[str, str]) -> GridQuestion:
    if len(columns) > MOST_BRANDS:
        raise DataError(
            f"{name!r} matches {len(columns):,} columns, and the limit is {MOST_BRANDS} brands. "
            "Make the pattern narrower."
        )
    return read_question(name, {key: dataset.columns[own] for key, own in columns.items()})


def _questions(
    dataset: Dataset, pattern: str, response: GridQuestion, known: Mapping[str, GridQuestion]
) -> list[GridQuestion]:
    if fold(pattern) in map(fold, known):
        return []
    keys = {squashed(member.key) for member in response.members}
    matched = matching(PLACEHOLDER.sub(f"{{{response.word}}}", pattern), dataset.columns, keys)
    if not matched:
        raise _no_match(pattern, dataset)
    found = _with_borrowed_labels([_read(dataset, name, own) for name, own in matched.items()])
    _refuse_if_crosswise(dataset, pattern, found, response)
    if not has_wildcard(pattern):
        return found
    # A wildcard also catches columns that are about no brand, such as respondent_id.
    grids = [question for question in found if len(question.members) > 1]
    wide_response, forms = aligned(response, grids)
    about = [own for own, form in zip(grids, forms, strict=True) if _is_about(form, wide_response)]
    return about if {own.name for own in about} - {response.name} else grids


def _about_the_brands(
    dataset: Dataset, wildcard: str, response: GridQuestion
) -> list[GridQuestion]:
    """The questions among a wildcard's columns that name the response's brands."""
    try:
        names = match_names([wildcard], dataset.columns, "predictors")
    except SpecError:  # it may match a group or a stacked name, which is checked later
        return []
    every = possible_questions({name: dataset.columns[name] for name in names}, response.word)
    return asked_alike(response, [own for own in every if own.brands & response.brands])


def _refuse_if_crosswise(
    dataset: Dataset, pattern: str, found: Collection[GridQuestion], response: GridQuestion
) -> None:
    """With the placeholder on a grid's other side, its items would pass for brands."""
    if not response.brands or any(own.brands & response.brands for own in found):
        return
    theirs = {member.column for own in found for member in own.members}
    for right in _about_the_brands(dataset, PLACEHOLDER.sub("*", pattern), response):
        if theirs.issuperset(member.column for member in right.members):
            raise SpecError(
                f"In {pattern!r}, {{{response.word}}} is not where the columns differ by "
                f"{response.word}. Put it as in {right.name!r}."
            )


def _is_about(question: GridQuestion, response: GridQuestion) -> bool:
    keys = [{squashed(member.key) for member in own.members} for own in (question, response)]
    return question.shares(response) > 0 or (keys[0] == keys[1] and len(keys[0]) > 2)


def _with_borrowed_labels(battery: Sequence[GridQuestion]) -> list[GridQuestion]:
    """A column with no label has the brand that its key has throughout the rest of the battery."""
    seen: dict[str, set[str]] = {}
    for member in (member for question in battery for member in question.members if member.label):
        seen.setdefault(member.key, set()).add(member.brand)
    labels = {key: label for key, (label, *others) in seen.items() if not others}
    return [
        replace(
            own, members=tuple(m._replace(label=m.label or labels.get(m.key)) for m in own.members)
        )
        for own in battery
    ]


def _with(
    questions: Mapping[str, GridQuestion], more: Iterable[GridQuestion]
) -> dict[str, GridQuestion]:
    """A column stays with the first question that has it."""
    joined = dict(questions)
    taken = {member.column for question in joined.values() for member in question.members}
    for question in more:
        if members := tuple(own for own in question.members if own.column not in taken):
            joined.setdefault(question.name, replace(question, members=members))
            taken.update(member.column for member in members)
    return joined

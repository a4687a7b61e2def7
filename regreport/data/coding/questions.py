"""Doubts as questions, each choice with the shortest options that settle it.

A column's entry in an option replaces any earlier one, so all its doubts go in one question.
Columns with the same doubts share it.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer, AnswerSet, parse, plain
from regreport.data.coding.entry import Entry, Reading
from regreport.data.coding.scheme import scheme_of
from regreport.data.names import fold
from regreport.data.phrases import counted, listed
from regreport.errors import Choice, Question
from regreport.spec import Spec

_MOST_CHOICES = 12
_FEWEST_FOR_WILDCARD = 4


@dataclass(frozen=True)
class Guess:
    """A question whose first choice is the reading that is taken, unless it must be asked."""

    columns: tuple[str, ...]
    question: Question
    must_ask: bool = False
    rival_is_likelier: bool = False
    """Whether the second choice goes first when the question is asked."""


def guesses_about(
    entries: Iterable[Entry], in_use: Mapping[str, Answers], spec: Spec
) -> list[Guess]:
    """`in_use` are the columns that a wildcard in an option could affect."""
    alike: dict[tuple[object, ...], list[Entry]] = {}
    for entry in entries:
        if entry.doubts:
            undoubted = replace(entry, answers=entry.undoubted or entry.answers)
            key = (len(entry.doubts), *(reading.label for reading in _readings(entry)))
            alike.setdefault(key, []).append(undoubted)
    guesses = []
    for group in alike.values():
        choices = [
            Choice(readings[0].label, _options(group, readings, in_use, spec))
            for readings in zip(*map(_readings, group), strict=True)
        ]
        names, doubts = tuple(entry.name for entry in group), group[0].doubts
        question = Question(" ".join(_findings(group)), tuple(choices))
        must_ask = any(doubt.must_ask for doubt in doubts)
        guesses.append(Guess(names, question, must_ask, doubts[-1].rival_is_likelier))
    return guesses


def _readings(entry: Entry) -> list[Reading]:
    """Each combination of readings of the entry's doubts."""
    combined: dict[str, Reading] = {}
    for parts in product(*(doubt.readings for doubt in entry.doubts)):
        kinds = [part.kind for part in parts if part.kind]
        if "categorical" in kinds:
            parts = tuple(p for p in parts if p.missing or p.kind == "categorical")
        label = "; ".join(dict.fromkeys(part.label for part in parts))
        combined[label] = Reading(
            label,
            missing=tuple(value for part in parts for value in part.missing),
            scores={value: score for part in parts for value, score in part.scores.items()},
            kind=min(kinds, default=None),
            good_end=next((part.good_end for part in reversed(parts) if part.good_end), None),
        )
    return list(islice(combined.values(), _MOST_CHOICES))


def _findings(group: Sequence[Entry]) -> Iterator[str]:
    names, several = listed([repr(entry.name) for entry in group]), len(group) > 1
    for doubts in zip(*(entry.doubts for entry in group), strict=True):
        first = doubts[0]
        if not first.values:
            yield f"In {names}, {first.finding}"
            continue
        tally = []
        holders = {v: own for own, doubt in zip(group, doubts, strict=True) for v in doubt.values}
        for value, holder in holders.items():
            rows = sum(doubt.values.get(value, 0) for doubt in doubts)
            where = f" in {counted(rows, 'cell' if several else 'row')}" if rows else ""
            tally.append(holder.answers.shown(value) + where)
        same = all(doubt.finding == first.finding for doubt in doubts)
        finding = first.finding if same else "apart from the other answers."
        yield f"{names} {'have' if several else 'has'} {listed(tally, 8)}, {finding}"


def _options(
    group: Sequence[Entry], readings: Sequence[Reading], in_use: Mapping[str, Answers], spec: Spec
) -> dict[str, Any]:
    tables: dict[str, dict[str, Any]] = {}
    for entry, reading in zip(group, readings, strict=True):
        for option, value in _settings(entry, reading, spec):
            tables.setdefault(option, {})[entry.name] = value
    options: dict[str, Any] = {}
    for option, table in tables.items():
        values = _pooled(list(table.values()))
        # A numeric code can do nothing to a column of text.
        codes = option == "missing_codes" and not any(isinstance(code, str) for code in values[0])
        affected = [name for name, own in in_use.items() if own.profile.numbers or not codes]
        wildcard = _wildcard(table, affected, spec)
        if option in ("numeric", "categorical"):
            usable = wildcard and not (option == "categorical" and spec.response in table)
            options[option] = [wildcard] if usable else list(table)
        elif wildcard and not getattr(spec, option) and values == values[:1] * len(values):
            options[option] = {wildcard: values[0]}
        else:
            options[option] = table
    return options


def _pooled(values: list[Any]) -> list[Any]:
    """Tables or lists of words that differ only in the words that occur can all be the same."""
    words = [word for value in values if isinstance(value, dict | list) for word in value]
    if not words or not all(isinstance(parse(word), str) for word in words):
        return values
    if isinstance(values[0], list):
        return [list(dict.fromkeys(words))]
    merged = {word: score for table in values for word, score in table.items()}
    pooled = dict(sorted(merged.items(), key=_by_value))
    return [pooled] if all(table.items() <= pooled.items() for table in values) else values


def _by_value(item: tuple[object, Any]) -> tuple[bool, Any]:
    return isinstance(item[1], str), item[1]


def _wildcard(names: Collection[str], in_use: Collection[str], spec: Spec) -> str | None:
    """A pattern that matches these columns and no other that is in use."""
    stem = os.path.commonprefix(list(names))  # noqa: RUF071  (these are no paths)
    if len(names) < _FEWEST_FOR_WILDCARD or any(mark in stem for mark in "*?["):
        return None
    helpers = (spec.weights, spec.cluster, spec.strata, spec.by, spec.wave)
    matched = {n for n in in_use if fold(n).startswith(fold(stem)) and n not in helpers}
    return f"{stem}*" if matched == set(names) else None


def _settings(entry: Entry, reading: Reading, spec: Spec) -> Iterator[tuple[str, Any]]:
    answers, name = entry.answers, entry.name
    if reading.missing:
        added = (answers.typed(old) for value in reading.missing for old in answers.sources(value))
        yield "missing_codes", [*spec.missing_codes.get(name, ()), *added]
    box = isinstance(spec.recode.get(name), str)
    if reading.scores:
        table = _boxed(entry, reading, spec) if box else _table(entry, reading)
        if table:
            yield "recode", table
    if reading.kind:
        yield reading.kind, True
    if box and reading.scores:
        yield "good_end", "low" if name in spec.reverse else "high"
    elif reading.good_end:
        yield "good_end", reading.good_end


def _table(entry: Entry, reading: Reading) -> dict[str, Any]:
    """The column's whole `recode` table, with the reading's scores for its present values."""
    answers, values = entry.answers, _with_restored(entry.answers, reading)
    table = {old: reading.scores.get(new, new) for old, new in values.items()}
    by_score = sorted(table.items(), key=_by_value)
    return {str(answers.typed(old)): plain(new) for old, new in by_score if old != new}


def _with_restored(answers: Answers, reading: Reading) -> dict[Answer, Answer]:
    """Each answer's value, including the non-answers to which the reading gives a score."""
    return {**answers.recoded, **{gap: gap for gap in reading.scores if gap in answers.missing}}


def _boxed(entry: Entry, reading: Reading, spec: Spec) -> dict[str, Any]:
    """A column has one `recode`, so a box of scores that need it too is spelled out."""
    answers = entry.answers
    restored = _with_restored(answers, reading)
    rescored = Entry(replace(answers, recoded=restored, missing=AnswerSet()), None)
    rescored.take(reading, "user")
    scores = scheme_of(rescored, entry.name, spec).scores
    flip = entry.name in spec.reverse  # which then turns them back
    scored = (old for old in rescored.answers.recoded if old in scores)
    mirror = 0 if spec.recode[entry.name] == "nps" else 1
    return {str(answers.typed(a)): int(mirror - scores[a] if flip else scores[a]) for a in scored}

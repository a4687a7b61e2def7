"""What the codebook tab shows of a column: its values, how it was read, and on what evidence."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.data.coding.answers import Answers, named_answers, value_labels
from regreport.data.coding.cells import Answer, Factored, plain
from regreport.data.coding.codebook import Codebook, read_codebook
from regreport.data.coding.entry import Entry
from regreport.data.coding.roles import reason_to_leave_out
from regreport.data.coding.scales import read_labels
from regreport.data.coding.scan import Scan, scan_columns
from regreport.data.coding.scheme import Scheme, plain_scheme, scheme_of
from regreport.data.dataset import Dataset
from regreport.data.names import ROLES
from regreport.data.stacking import stack
from regreport.data.terms import Evidence, Scale
from regreport.errors import RegreportError
from regreport.notebook.app.option_schema import in_words, title_of
from regreport.notebook.app.screen_wording import on_screen
from regreport.notebook.app.state import BLANK, State
from regreport.spec import Spec

BINS = 16
_USUAL_TOPS = (1, 2, 3, 5, 7, 10)
_EXTREMES = 2
"""How many of the lowest and of the highest amounts are listed: missing codes are among them."""


class Value(NamedTuple):
    answer: Answer
    typed: int | float | str
    """As an option names it."""
    words: str
    rows: int
    gap: Evidence | None = None
    """Why it is no answer, if it is none."""
    recoded: str = ""
    """What the user said that it counts as."""
    counts_as: str = ""
    """The number or the category that the model gets."""
    rank: float = math.inf
    """Its score or its place, before any reversal or box."""


@dataclass(frozen=True)
class Card:
    name: str
    use: str
    left_out: str | None
    """Why it cannot be a predictor, such as "identifier"."""
    reading: str
    evidence: Evidence
    doubts: tuple[str, ...]
    values: tuple[Value, ...]
    """In their order, with the non-answers last. Of amounts, only the ends."""
    histogram: tuple[int, ...]
    """Empty unless it holds amounts."""
    blank: int
    in_model: bool
    is_categorical: bool
    levels: tuple[str, ...]
    """The reference first."""
    scale: Scale | None
    """Before any reversal or box."""
    alike: tuple[str, ...]
    """The other predictors that offer the same answers."""


def cards_of(state: State, names: Sequence[str]) -> list[Card]:
    """A column outside the model is read by itself, with no evidence from the others."""
    view, spec = state.view, state.resolved if state.spec.response else BLANK
    if view is None or not names:
        return []
    codebook = None
    with suppress(RegreportError):  # the tab says what is wrong, and is where it is put right
        if spec.response and spec.predictors != ():
            codebook = read_codebook(stack(view, state.spec), state.spec)
    entries = codebook.entries if codebook else {}
    others = [name for name in names if name not in entries]
    scan = _scan(view, others, spec) if others else None
    cards = []
    left_out: dict[str, str | None] = dict(codebook.left_out) if codebook else {}
    for name in names:
        if codebook and name in entries:
            entry, sample = entries[name], codebook.scan.sample.frame
        else:
            assert scan is not None
            entry, sample = _by_itself(scan.answers[name], spec), scan.sample.frame
            if name not in (*left_out, *(spec.predictors or ())):
                asked = entry.answers.profile.rows
                left_out[name] = reason_to_leave_out(
                    entry.answers, spec, {}, named=False, asked=asked
                )
        cards.append(_card(entry, sample[name], spec, codebook, left_out.get(name)))
    return cards


def values_to_filter(state: State, name: str) -> list[Value] | None:
    """The column's values in all the rows. None if it holds amounts."""
    assert state.view is not None
    answers = _scan(state.view, [name], BLANK).answers[name]
    return None if answers.many else list(_values(Entry(answers, None), BLANK))


def _scan(dataset: Dataset, names: Sequence[str], spec: Spec) -> Scan:
    """Profile the columns. A scan needs a response with some answers, which any of them may be."""
    roles = dict.fromkeys(ROLES) | {"predictors": tuple(names), "where": {}}
    *tried, last = dict.fromkeys([*names[:3], spec.response or next(iter(dataset.columns))])
    for response in tried:
        with suppress(RegreportError):
            return scan_columns(dataset, spec.model_copy(update=roles | {"response": response}))
    return scan_columns(dataset, spec.model_copy(update=roles | {"response": last}))


def _by_itself(answers: Answers, spec: Spec) -> Entry:
    with suppress(RegreportError):
        if answers.answered:
            return read_labels(answers, spec)
    return Entry(answers, None)


def _role(name: str, spec: Spec) -> str | None:
    return next((title_of(role) for role in ROLES if getattr(spec, role) == name), None)


def _card(
    entry: Entry, sample: pd.Series, spec: Spec, codebook: Codebook | None, left_out: str | None
) -> Card:
    name, answers = entry.name, entry.answers
    in_model = bool(codebook and name in codebook.entries)
    scheme = _scheme(entry, spec)
    guesses = [own for own in codebook.guesses if name in own.columns] if codebook else []
    rows, role = answers.profile.rows, _role(name, spec)
    is_predictor = in_model if codebook else name in (spec.predictors or ())
    return Card(
        name=name,
        use=role or ("Predictor" if is_predictor else "Not used"),
        left_out=None if role else left_out,
        reading=_reading(entry, spec),
        evidence="guess" if entry.doubts else entry.evidence,
        doubts=tuple(on_screen(own.question.text, [name]) for own in guesses),
        values=_values(entry, spec),
        histogram=_histogram(sample, answers) if answers.many else (),
        blank=rows - answers.answered - sum(answers.set_aside.values()),
        in_model=in_model,
        is_categorical=entry.scoring is None,
        levels=scheme.variable.levels if scheme else (),
        scale=entry.scale,
        alike=_alike(answers, codebook) if codebook and in_model else (),
    )


def _scheme(entry: Entry, spec: Spec) -> Scheme | None:
    with suppress(RegreportError):
        return scheme_of(entry, entry.name, spec) if entry.answers.answered else None
    return None


def _reading(entry: Entry, spec: Spec) -> str:
    name, answers, scale = entry.name, entry.answers, entry.scale
    if not answers.answered:
        return "Empty"
    if entry.scoring is None:
        many = answers.many or answers.profile.many_texts
        parts = ["Text" if many else f"{len(answers.counts):,} categories"]
    elif scale is None:
        points = entry.points or {0.0: 0}
        parts = [f"Numbers, {min(points):.6g} to {max(points):.6g}"]
    else:
        ends = f"{plain(float(scale.low))} to {plain(float(scale.high))}"
        good = f"{scale.good_end} is good" if scale.good_end else "no clear good end"
        parts = ["Two values" if scale.binary else f"Rating, {ends}", good]
    if recode := spec.recode.get(name):
        parts.append(in_words(recode) if isinstance(recode, str) else "recoded")
    parts += ["reversed"] * (name in spec.reverse)
    parts += [curve] if (curve := spec.transform.get(name)) else []
    return " · ".join(parts)


def _values(entry: Entry, spec: Spec) -> tuple[Value, ...]:
    answers = entry.answers
    counts: dict[Answer, int] = {**answers.rows, **answers.set_aside}
    if answers.many:
        tails = sorted(own for own in answers.profile.tails if own not in answers.missing)
        counts |= {
            own: answers.profile.tails[own] for own in tails[:_EXTREMES] + tails[-_EXTREMES:]
        }
    ranks: Mapping[Answer, float] = {}
    scores: Mapping[Answer, str] = {}
    with suppress(RegreportError):
        if answers.answered:
            ranks = _scored(plain_scheme(entry), list(counts))
    if scheme := _scheme(entry, spec):
        levels = scheme.variable.levels
        scored = _scored(scheme, list(counts)).items()
        scores = {own: levels[int(to)] if levels else f"{to:.6g}" for own, to in scored}
    labels, table = value_labels(answers.column), spec.recode.get(entry.name)
    news = table.items() if isinstance(table, dict) else ()
    recoded = {old: str(new) for key, new in news for old in named_answers([key], labels)}
    stated = named_answers(spec.missing_codes.get(entry.name, ()), labels)
    values = [
        Value(
            answer,
            answers.typed(answer),
            _words(answer, answers),
            rows,
            _gap(answer, answers, bool(stated) and not _is_declared(answer, answers)),
            recoded.get(answer, ""),
            scores.get(answer, ""),
            ranks.get(answer, math.inf),
        )
        for answer, rows in counts.items()
    ]
    return tuple(sorted(values, key=lambda v: (v.rank, isinstance(v.answer, str), v.answer)))


def _scored(scheme: Scheme, answers: list[Answer]) -> Mapping[Answer, float]:
    scores = scheme.score(Factored(np.arange(len(answers)), list(answers))).tolist()
    return {own: to for own, to in zip(answers, scores, strict=True) if not math.isnan(to)}


def _words(answer: Answer, answers: Answers) -> str:
    words = answers.words.get(answer)
    if isinstance(answer, str):
        return words or answer
    code = f"{answer:.10g}"
    return f"{words} ({code})" if words else code


def _gap(answer: Answer, answers: Answers, by_user: bool) -> Evidence | None:
    if answer not in answers.set_aside:
        return None
    return answers.inferred.get(answer, "user" if by_user else "file")


def _is_declared(answer: Answer, answers: Answers) -> bool:
    """Whether the file itself calls it missing."""
    column = answers.column
    if isinstance(answer, str):
        return answer in map(str.casefold, column.missing_texts)
    return any(low <= answer <= high for low, high in column.missing_ranges)


def _histogram(sample: pd.Series, answers: Answers) -> tuple[int, ...]:
    numbers = pd.to_numeric(sample, errors="coerce").to_numpy(float, na_value=np.nan)
    numbers = numbers[np.isfinite(numbers) & ~answers.missing.find(numbers)]
    return tuple(np.histogram(numbers, BINS)[0].tolist())


def _alike(answers: Answers, codebook: Codebook) -> tuple[str, ...]:
    own, (_, *predictors) = _offered(answers), codebook.entries.items()
    found = (name for name, entry in predictors if own and _offered(entry.answers) == own)
    return tuple(name for name in found if name != answers.name)


def _offered(answers: Answers) -> object:
    """What the items of a battery share: their labels, their words, or else their highest point."""
    profile = answers.profile
    if words := frozenset(answers.column.value_labels.items() or profile.text_counts):
        return words
    numbers = [*(profile.number_counts or ()), *profile.watched]
    points = [own for own in numbers if isinstance(own, float) and own <= 10]
    if answers.many or not points:
        return None
    return next(top for top in _USUAL_TOPS if max(points) <= top)  # the top may go unchosen

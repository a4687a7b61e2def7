"""A column's answers, once the evident non-answers are set aside and `recode` is applied."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

from regreport.data import vocabulary
from regreport.data.coding.cells import (
    Answer,
    AnswerSet,
    Range,
    listed_values,
    parse,
    parse_range,
    plain,
    to_answer,
)
from regreport.data.coding.profile import FEW_NUMBERS, MAX_DAYS, MAX_LEVELS, Profile, Request
from regreport.data.dataset import Column
from regreport.data.terms import Evidence
from regreport.errors import DataError
from regreport.spec import Spec

LARGEST = 1e70
"""Fourth powers, as in the variance of a squared error, must not overflow."""
_NOTHING = AnswerSet()


@dataclass(frozen=True)
class Answers:
    """An answer is what a cell holds, and its value is what `recode` makes of it."""

    column: Column
    profile: Profile
    missing: AnswerSet
    set_aside: Mapping[Answer, int]
    """Rows by non-answer, for those that occur."""
    inferred: Mapping[Answer, Evidence]
    """The non-answers that neither the user nor the file declared."""
    words: Mapping[Answer, str]
    """The label or the spelling of each answer as the data have it."""
    recoded: Mapping[Answer, Answer]
    """The value of each known answer."""
    fixed: Collection[Answer]
    """The answers that `recode` names, which the user has thereby declared to be answers."""
    rows: Mapping[Answer, int]
    """Rows by answer, for those that occur. Incomplete if `many`."""
    labels: Mapping[Answer, str]
    """The words for each value that has some, whether or not it occurs."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def many(self) -> bool:
        """Whether there are too many distinct numbers to count."""
        return self.profile.number_counts is None

    @cached_property
    def counts(self) -> dict[Answer, int]:
        """Rows by value. Incomplete if `many`."""
        if not (self.fixed or self.words):
            return dict(self.rows)
        counts: dict[Answer, int] = {}
        for answer, rows in self.rows.items():
            counts[self.recoded[answer]] = counts.get(self.recoded[answer], 0) + rows
        return counts

    @cached_property
    def numbers(self) -> dict[float, int]:
        """Rows by numeric value. If there are `many`, only the tails are counted."""
        if self.bare:
            return self.profile.extremes
        tails = {n: rows for n, rows in self.profile.tails.items() if n not in self.missing}
        return tails | {value: n for value, n in self.counts.items() if isinstance(value, float)}

    @cached_property
    def texts(self) -> dict[str, int]:
        counts = {} if self.bare else self.counts
        return {value: rows for value, rows in counts.items() if isinstance(value, str)}

    @cached_property
    def code_labels(self) -> dict[float, str]:
        """The labels of numeric codes, in the codes' order."""
        return dict(sorted((k, v) for k, v in self.labels.items() if isinstance(k, float)))

    @cached_property
    def answered(self) -> int:
        profile = self.profile
        filled = profile.numbers + profile.texts + sum(profile.watched.values())
        return filled - sum(self.set_aside.values())

    @property
    def bare(self) -> bool:
        """Whether they are numbers with no labels, no codes to set aside and no `recode`."""
        return not (self.words or self.fixed or self.missing.answers or self.missing.ranges)

    @property
    def guessed(self) -> dict[Answer, Evidence]:
        return {gap: evidence for gap, evidence in self.inferred.items() if evidence == "guess"}

    @property
    def scored(self) -> bool:
        """Whether `recode` gives every answer its number."""
        all_named = all(answer in self.fixed for answer in self.rows)
        return bool(self.fixed) and all_named and not (self.many or self.texts)

    @property
    def mostly_numbers(self) -> bool:
        """Whether any text is out of place, as it is not among labelled codes."""
        numbers_vary = self.many or len(self.numbers) > max(2, len(self.texts))
        few_words = len(self.code_labels) <= 3 and self.text_rows <= 0.9 * self.answered
        return few_words and (numbers_vary or self.text_rows <= self.answered / 2)

    @property
    def text_rows(self) -> int:
        return self.profile.texts if self.profile.many_texts else sum(self.texts.values())

    @property
    def declared_order(self) -> list[Answer]:
        """The values in the order of a pandas categorical, if the column is one."""
        known = (self.recoded.get(to_answer(category)) for category in self.profile.categories)
        order = [value for value in dict.fromkeys(known) if value is not None]
        return order if order and self.counts.keys() <= set(order) else []

    def label(self, value: Answer) -> str:
        return self.labels.get(value) or str(plain(value))

    def sources(self, value: Answer) -> list[Answer]:
        """The answers that have this value."""
        return [old for old, new in self.recoded.items() if new == value] or [value]

    def typed(self, answer: Answer) -> int | float | str:
        """An answer as the data spell it, for an option."""
        words = self.words.get(answer, "")
        return words if words.casefold() == answer else plain(answer)

    def shown(self, answer: Answer) -> str:
        """An answer of the data, for a sentence: 9 (Don't know), or "n/a"."""
        if isinstance(answer, str):
            text = self.words.get(answer, answer)
            return f'"{text if len(text) <= 40 else text[:39] + "…"}"'
        words = self.words.get(answer)
        return f"{plain(answer)} ({words})" if words else str(plain(answer))

    def without(self, gaps: Mapping[Answer, Evidence]) -> "Answers":
        """With these answers as non-answers too."""
        if not gaps:
            return self
        seen: dict[Answer, int] = dict([*self.profile.tails.items(), *self.rows.items()])
        recoded = {old: new for old, new in self.recoded.items() if old not in gaps}
        values = set(recoded.values())
        return replace(
            self,
            missing=self.missing | AnswerSet(gaps.keys()),
            set_aside={**self.set_aside, **{gap: seen[gap] for gap in gaps if gap in seen}},
            inferred={**self.inferred, **gaps},
            recoded=recoded,
            rows={answer: rows for answer, rows in self.rows.items() if answer not in gaps},
            labels={value: words for value, words in self.labels.items() if value in values},
        )

    def on_a_scale(self) -> "Answers":
        """Without the likes of "Unknown" and "-", which only among categories may be answers."""
        if not self.words:
            return self
        gaps = (a for a in self.recoded if a in self.words and a not in self.fixed)
        return self.without({a: "data" for a in gaps if vocabulary.is_off_scale(self.words[a])})


def value_labels(column: Column) -> dict[Answer, str]:
    """A label such as ".." only fills the space between a scale's ends, and is left out."""
    tidied = {to_answer(code): " ".join(text.split()) for code, text in column.value_labels.items()}
    return {code: text for code, text in tidied.items() if any(map(str.isalnum, text))}


def named_answers(typed: Iterable[object], labels: Mapping[Answer, str]) -> list[Answer]:
    """The answers that an option means: it may give a code or the code's label."""
    named: list[Answer] = []
    for answer in map(to_answer, typed):
        codes = [code for code, label in labels.items() if label.casefold() == answer]
        # A label such as "18-24" names its own code, and not the codes from 18 to 24.
        named += codes if codes and parse_range(answer) else [*codes, answer]
    return named


def stated_missing(column: Column, spec: Spec) -> AnswerSet:
    """The missing codes that the spec gives and the file declares."""
    typed = spec.missing_codes.get(column.name)
    if typed == () or not (typed or column.missing_texts or column.missing_ranges):
        return AnswerSet()
    codes: list[Answer] = [*map(to_answer, column.missing_texts)]
    codes += [float(low) for low, high in column.missing_ranges if low == high]
    ranges = tuple((low, high) for low, high in column.missing_ranges if low != high)
    given = AnswerSet.typed(named_answers(typed or (), value_labels(column)))
    return given | AnswerSet(codes, ranges)


def recode_bands(column: Column, spec: Spec) -> dict[str, Range]:
    """The keys of a column's `recode` that are ranges."""
    keys = _recode_table(column, spec)
    return {str(key): band for key in keys if (band := parse_range(key))}


def _recode_table(column: Column, spec: Spec, texts: Collection[str] = ()) -> dict[Answer, object]:
    """`texts` are those that the column holds."""
    table = spec.recode.get(column.name)
    if not isinstance(table, dict):
        return {}
    labels = value_labels(column)
    known = {to_answer(text) for text in (*texts, *labels.values())}
    pairs = [(part, new) for key, new in table.items() for part in values_of_key(key, known)]
    pairs += [(part, table[part]) for part, _ in pairs if part in table]  # its own key beats a list
    return {old: new for typed, new in pairs for old in named_answers([typed], labels)}


def values_of_key(key: str, known: Collection[Answer]) -> Sequence[str]:
    """A key of `recode` is a list if it is no answer itself, and each of its parts could be."""
    parts = () if to_answer(key) in known else listed_values(key)
    answers = map(to_answer, parts)
    possible = all(isinstance(own, float) or own in known or parse_range(own) for own in answers)
    return parts if parts and possible else [key]


def request_for(column: Column, spec: Spec) -> Request:
    """What the profile must count for `sort_answers` to work."""
    name, labels = column.name, value_labels(column) if column.value_labels else {}
    categories = labels or name in spec.categorical or name == spec.by or names_categories(name)
    days = name == spec.wave
    most = MAX_DAYS if days else MAX_LEVELS if categories else FEW_NUMBERS
    if _is_undeclared(column, spec):
        return Request(_NOTHING, most, {}, days)
    stated = stated_missing(column, spec)
    watched = [*stated.answers, *_recode_table(column, spec)]
    watched += [code for code, label in labels.items() if vocabulary.may_be_no_answer(label)]
    return Request(AnswerSet(watched, stated.ranges), most, recode_bands(column, spec), days)


def _is_undeclared(column: Column, spec: Spec) -> bool:
    """Whether neither the file nor an option says anything of its values."""
    in_file = column.value_labels or column.missing_ranges or column.missing_texts
    return not (in_file or column.name in spec.missing_codes or column.name in spec.recode)


def names_categories(name: str) -> bool:
    return vocabulary.name_kind(name) in ("category", "postcode")


def sort_answers(column: Column, profile: Profile, spec: Spec) -> Answers:
    """Set aside what is declared missing or says in words that it is no answer, and recode."""
    if _is_undeclared(column, spec) and not (profile.texts or profile.boolean):
        counts: dict[Answer, int] = dict((profile.number_counts or {}).items())
        same = dict(zip(counts, counts, strict=True))
        return Answers(column, profile, _NOTHING, {}, {}, {}, same, (), counts, {})
    labels = value_labels(column)
    if profile.boolean:
        labels = {0.0: "False", 1.0: "True"} | labels
    numbers = profile.number_counts or {}
    seen: dict[Answer, int] = dict([*numbers.items(), *profile.watched.items()])
    words = dict(labels)
    for spelling, rows in sorted(profile.text_counts.items(), key=lambda item: (-item[1], item[0])):
        text = spelling.casefold()
        seen[text] = seen.get(text, 0) + rows
        words.setdefault(text, spelling)

    stated, table = stated_missing(column, spec), _recode_table(column, spec, profile.text_counts)
    bands = AnswerSet((), tuple(recode_bands(column, spec).values()))
    # A labelled code inside a band has been counted under the band.
    named = {**words, **seen, **table}
    known = [a for a in named if a not in stated and (a in seen or a in table or a not in bands)]
    all_are_answers = spec.missing_codes.get(column.name) == ()
    gaps = set() if all_are_answers else _worded_non_answers(known, words, profile) - table.keys()
    recoded = {answer: answer for answer in known if answer not in gaps}
    recoded |= {old: to_answer(new) for old, new in table.items() if old in recoded}
    variants = _variants(a for a in seen if a in recoded and a not in labels)
    recoded |= {text: recoded[usual] for text, usual in variants.items() if text not in table}
    fixed = dict.fromkeys([*table, *(text for text, usual in variants.items() if usual in table)])
    return Answers(
        column=column,
        profile=profile,
        missing=stated | AnswerSet(gaps) if gaps else stated,
        set_aside={answer: rows for answer, rows in seen.items() if answer not in recoded},
        inferred=dict.fromkeys(gaps, "data"),
        words=words,
        recoded=recoded,
        fixed=fixed,
        rows={answer: rows for answer, rows in seen.items() if answer in recoded},
        labels=_carry_labels(words, recoded, table),
    )


def _variants(commonest_first: Iterable[Answer]) -> dict[Answer, Answer]:
    """Texts that differ from a commoner one only in a last full stop or in their letters' form."""
    usual: dict[str, str] = {}
    variants: dict[Answer, Answer] = {}
    for text in commonest_first:
        if isinstance(text, str):
            variants[text] = usual.setdefault(normalize("NFKC", text).removesuffix("."), text)
    return {text: first for text, first in variants.items() if first != text}


def _worded_non_answers(
    known: list[Answer], words: Mapping[Answer, str], profile: Profile
) -> set[Answer]:
    worded = [answer for answer in known if answer in words]
    gaps = {answer for answer in worded if vocabulary.is_no_answer(words[answer])}
    codes = [code for code in known if isinstance(code, float) and code not in gaps]
    # A code with such a label was put there by the questionnaire, unlike the same text in a cell.
    refusals = {c for c in codes if c in words and vocabulary.label_kind(words[c]) == "refusal"}
    codes = [code for code in codes if code not in refusals]
    if len(codes) > 1:
        gaps |= refusals
    if not gaps or profile.number_counts is None:
        return gaps
    # "Not sure" is an answer where its code is the very middle of the scale.
    labelled = [c for c in codes if c in words and not vocabulary.is_off_scale(words[c])]
    points = labelled if len(labelled) > 1 else [code for code in codes if abs(code) <= 10]
    for gap in [gap for gap in gaps if isinstance(gap, float) and vocabulary.is_unsure(words[gap])]:
        is_inside = any(point < gap for point in points) and gap <= max(points)
        if is_inside and abs(2 * gap - min(points) - max(points)) <= 1:
            gaps.remove(gap)
    return gaps


def _carry_labels(
    words: Mapping[Answer, str], recoded: Mapping[Answer, Answer], table: Mapping[Answer, object]
) -> dict[Answer, str]:
    """A label follows its code to the new value, unless that value has words of its own."""
    if not table:
        return {answer: text for answer, text in words.items() if answer in recoded}
    carried: dict[Answer, list[str]] = {}
    for old, new in recoded.items():
        if old in words:
            carried.setdefault(new, []).append(words[old])
    labels = {new: " / ".join(dict.fromkeys(texts)) for new, texts in carried.items()}
    labels |= {old: words[old] for old in recoded if old in words and old not in table}
    renamed = (text for text in map(parse, table.values()) if isinstance(text, str))
    return labels | {to_answer(text): text for text in renamed}


def refuse_extremes(answers: Answers) -> None:
    size = max(map(abs, answers.numbers), default=0.0)
    if LARGEST < size < math.inf:
        raise DataError(
            f"{answers.name!r} holds a value of size {size:g}, and the limit is {LARGEST:g}. "
            "Rescale it, or list it in missing_codes."
        )
    if math.isinf(size):
        raise DataError(
            f"{answers.name!r} holds infinite values, as a division by zero leaves. Correct them "
            f"or empty their cells, or give missing_codes={{{answers.name!r}: ['inf', '-inf']}}."
        )

"""Entries that a few people typed, which a report does not quote even to say how it read them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from regreport.data import vocabulary
from regreport.data.coding.cells import Answer, listed_values, parse_range, plain, to_answer
from regreport.data.design.coded import Design
from regreport.data.design.records import recoded
from regreport.data.phrases import Sentence, Several
from regreport.data.terms import Finding, Ledger, Variable
from regreport.spec import Spec

WITHHELD = "a withheld entry"
_CODE = re.compile(r"-?(\d\d?|100|9+\d|(\d)\2+|inf)")
"""Scale points, and the usual codes for no answer. Any other number may be someone's own."""
_LONGEST_NON_ANSWER = 4
_JOINER = "(?: / | or )"
"""Between the words of answers that share a value."""


def recoded_as(spec: Spec, column: str, value: object) -> int | float | str | None:
    """What `recode` makes of this value, if it lists it."""
    table = spec.recode.get(column)
    pairs = table.items() if isinstance(table, dict) else ()
    return next((new for old, new in pairs if to_answer(old) == to_answer(value)), None)


class StrayAnswers:
    """`answer in strays` unless enough rows have it, or it is the questionnaire's own."""

    def __init__(self, design: Design, least_rows: int) -> None:
        self._design = design
        self._common = set[Answer]()
        for answers in design.codebook.scan.answers.values():
            for rows in (answers.rows, answers.counts, answers.set_aside):
                self._common |= {answer for answer, count in rows.items() if count >= least_rows}
            for code, label in answers.column.value_labels.items():
                self._common |= {to_answer(code), to_answer(label)}

    def __contains__(self, typed: object) -> bool:
        answer = to_answer(typed)
        if answer in self._common or parse_range(answer):
            return False
        if isinstance(answer, float):
            return not _CODE.fullmatch(str(plain(answer)))
        if (parts := listed_values(answer)) and not any(part in self for part in parts):
            return False
        short = len(answer.split()) <= _LONGEST_NON_ANSWER
        return not (short and (vocabulary.is_no_answer(answer) or vocabulary.is_off_scale(answer)))

    def out_of_spec(self, spec: Spec) -> Spec:
        """A column that loses all its codes goes too, as an empty list has a meaning."""
        codes = {
            name: kept
            for name, own in spec.missing_codes.items()
            if (kept := tuple(code for code in own if code not in self)) or not own
        }
        recode = {
            name: {old: new for old, new in own.items() if self._may_show(old, new)}
            if isinstance(own, dict)
            else own
            for name, own in spec.recode.items()
        }
        # A segment's filter lists all the entries that were recoded into it.
        where = {
            name: tuple(
                WITHHELD if value in self and recoded_as(spec, name, value) is not None else value
                for value in own
            )
            for name, own in spec.where.items()
        }
        return spec.model_copy(update={"missing_codes": codes, "recode": recode, "where": where})

    def _may_show(self, old: str, new: object) -> bool:
        return old not in self and not (isinstance(new, str) and new in self)

    def out_of_ledger(self) -> Ledger:
        design, ledger = self._design, self._design.ledger
        entries, spec = design.codebook.entries, self.out_of_spec(design.spec)
        variables = {own.name: own for own in design.variables}
        quotations = {
            answers.shown(answer)
            for answers in (entry.answers for entry in entries.values())
            for answer in (*answers.set_aside, *answers.guessed, *answers.texts)
            if answer in self
        }
        changes = dict.fromkeys(sorted(quotations, key=len, reverse=True), WITHHELD)
        records = (recoded(r, entries[r.name], variables[r.name], spec) for r in ledger.variables)
        return replace(
            ledger,
            variables=tuple(replace(own, coding=_reworded(own.coding, changes)) for own in records),
            findings=_reworded_findings(ledger, changes),
            notes=tuple(re.sub(r"(?s) \(.*\)", "", note) for note in ledger.notes),
        )

    def out_of_labels(self) -> Design:
        """An entry that was given a score or a code has lent it its words. These are taken back."""
        design, changes = self._design, dict[str, str]()
        variables = {own.name: self._relabelled(own, changes) for own in design.variables}
        if not changes:
            return design
        schemes = {
            s.variable.name: replace(s, variable=variables[s.variable.name]) for s in design.schemes
        }
        quotations = {f"“{old}”": f"“{new}”" if new else WITHHELD for old, new in changes.items()}
        quotations |= {old: new for old, new in changes.items() if new}
        ledger = replace(design.ledger, findings=_reworded_findings(design.ledger, quotations))
        return replace(
            design.with_schemes(schemes), response=variables[design.response.name], ledger=ledger
        )

    def _relabelled(self, variable: Variable, changes: dict[str, str]) -> Variable:
        """`changes` gains each label that differs, with what is left of it."""
        entry = self._design.codebook.entries[variable.name]
        answers = entry.answers
        scored = answers.rows if entry.doubts and entry.scoring else answers.fixed
        strays = [answers.words[own] for own in scored if own in answers.words and own in self]

        def without_strays(label: str | None) -> str | None:
            left = label or ""
            for stray in map(re.escape, sorted(strays, key=len, reverse=True)):
                left = re.sub(rf"^{stray}({_JOINER}|$)|{_JOINER}{stray}(?={_JOINER}|$)", "", left)
            if label and left != label:
                changes[label] = left
            return left or None

        scale = variable.scale and replace(
            variable.scale,
            low_label=without_strays(variable.scale.low_label),
            high_label=without_strays(variable.scale.high_label),
        )
        levels = tuple(
            without_strays(own) or f"Category {place}"
            for place, own in enumerate(variable.levels, 1)
        )
        return replace(variable, scale=scale, levels=levels)


def _reworded_findings(ledger: Ledger, changes: Mapping[str, str]) -> tuple[Finding, ...]:
    return tuple(replace(own, text=_reworded(own.text, changes)) for own in ledger.findings)


def _reworded(fact: Any, changes: Mapping[str, str]) -> Any:
    """A sentence keeps its template, and only its facts change."""
    match fact:
        case Sentence():
            facts = {name: _reworded(own, changes) for name, own in fact.facts.items()}
            return Sentence(fact.template, **facts)
        case Several(items, most):
            return Several([_reworded(item, changes) for item in items], most)
        case str():
            for old, new in changes.items():
                fact = fact.replace(old, new)
    return fact

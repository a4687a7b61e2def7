"""Entries that a few people typed, which a report does not quote even to say how it read them."""

import re
from dataclasses import replace
from typing import Any

from regreport.data import vocabulary
from regreport.data.coding.cells import Answer, parse_range, plain, to_answer
from regreport.data.design.coded import Design
from regreport.data.design.records import recoded
from regreport.data.phrases import Sentence
from regreport.data.terms import Ledger
from regreport.spec import Spec

WITHHELD = "a withheld entry"
_CODE = re.compile(r"-?(\d\d?|100|9+\d|(\d)\2+|inf)")
"""Scale points, and the usual codes for no answer. Any other number may be someone's own."""
_LONGEST_NON_ANSWER = 4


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
        longest_first = sorted(quotations, key=len, reverse=True)

        def unquoted(text: Any) -> Any:
            if isinstance(text, Sentence):
                return Sentence(text.template, **{k: unquoted(v) for k, v in text.facts.items()})
            for quotation in longest_first if isinstance(text, str) else ():
                text = text.replace(quotation, WITHHELD)
            return text

        records = (recoded(r, entries[r.name], variables[r.name], spec) for r in ledger.variables)
        return replace(
            ledger,
            variables=tuple(replace(own, coding=unquoted(own.coding)) for own in records),
            findings=tuple(replace(own, text=unquoted(own.text)) for own in ledger.findings),
            notes=tuple(re.sub(r"(?s) \(.*\)", "", note) for note in ledger.notes),
        )

"""Each click in the codebook, as the options that it sets."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from regreport.data.coding.answers import named_answers, value_labels
from regreport.data.coding.cells import AnswerSet, parse, plain
from regreport.errors import SpecError
from regreport.notebook.app.choices import expanded
from regreport.notebook.app.column_cards import Card, Value
from regreport.notebook.app.option_schema import CODING
from regreport.notebook.app.state import State

Options = dict[str, Any]
SHARED = ("categorical", "numeric", "missing_codes", "recode", "reverse", "good_end")
"""What the items of a battery have in common."""


@dataclass(frozen=True)
class ColumnEdits:
    state: State
    name: str

    def setting(self, option: str) -> Any:
        """The column's entry in a table, or True if a list has it; else None."""
        return self._spelled_out(option, [self.name]).get(self.name)

    def set(self, option: str, value: Any, names: Collection[str] = ()) -> Options:
        """None removes the entry. It is this column's, or else that of each of `names`."""
        names = names or [self.name]
        table = self._spelled_out(option, names) | dict.fromkeys(names, value)
        table = {name: own for name, own in table.items() if own is not None}
        is_list = isinstance(getattr(self.state.choices.spec, option), tuple)
        return {option: list(table) if is_list else table}

    def _spelled_out(self, option: str, names: Collection[str]) -> dict[str, Any]:
        """The option as a table, with the columns in place of any wildcard that reaches `names`."""
        chosen, columns = getattr(self.state.choices.spec, option), self.state.columns
        entries = dict.fromkeys(chosen, True) if isinstance(chosen, tuple) else chosen
        reserved = self.state.choices.role_columns(columns)
        if option not in ("categorical", "transform"):  # other wildcards reach the response too
            reserved.pop("response", None)
        wild: dict[str, Any] = {}
        kept: dict[str, Any] = {}
        for pattern, value in entries.items():
            found = expanded([pattern], columns)
            reached = [own for own in found if len(found) == 1 or own not in reserved.values()]
            if pattern not in columns and not set(names).isdisjoint(reached):
                wild |= dict.fromkeys(reached, value)
            else:
                kept[pattern] = value
        return wild | kept

    def kind(self, kind: str) -> Options:
        """`kind` is "numeric", "categorical", or empty to leave it to the data."""
        numeric, categorical = (kind == own or None for own in ("numeric", "categorical"))
        options = self.set("numeric", numeric) | self.set("categorical", categorical)
        if not kind and self.setting("categorical"):
            options |= self.set("reference", None)
        return options

    def no_answer(self, typed: int | float | str) -> Options:
        return self.set("missing_codes", [*(self.setting("missing_codes") or ()), typed])

    def answer(self, value: Value, card: Card) -> Options:
        """Make a non-answer an answer, and keep the other non-answers."""
        others = [own for own in card.values if own.gap and own != value]
        stated = [own.typed for own in others if own.gap == "user"]
        if value.gap == "user":
            # An entry that names only values which nobody gave this time stays too.
            codes, gaps = self.setting("missing_codes"), [value, *others]
            absent = [code for code in codes if not any(self._means(code, own) for own in gaps)]
            return self.set("missing_codes", [*stated, *absent] or None)
        if not others:
            return self.set("missing_codes", [])
        if value.gap == "file" or self._boxed:
            raise SpecError(
                f"“{value.words}” cannot be an answer while the other non-answers stay as they "
                "are. Click “All are answers”, and then untick those."
            )
        listed = self.set(
            "missing_codes", [own.typed for own in others if own.gap != "file"] or None
        )
        return listed | self.counts_as(value, str(value.typed))

    def counts_as(self, value: Value, text: str) -> Options:
        table = {old: new for old, new in self._table.items() if not self._is_key(old, value)}
        if (new := parse(text)) is not None:
            table[str(value.typed)] = plain(new)
        return self.set("recode", table or None)

    def band(self, low: str, high: str, text: str) -> Options:
        if (new := parse(text)) is None:
            raise SpecError("Type the number or the name that the range counts as.")
        return self.set("recode", self._table | {typed_range(low, high): plain(new)})

    def moved_up(self, value: Value, card: Card) -> Options:
        """Score the answers in their new order, with the scores that they have if those differ."""
        order = [own for own in card.values if not own.gap]
        scores: Sequence[float] = [own.rank for own in order]
        if card.is_categorical or len(set(scores)) < len(order) or math.inf in scores:
            scores = range(1, len(order) + 1)
        place = order.index(value)
        order.insert(max(place - 1, 0), order.pop(place))
        table = {str(own.typed): plain(float(to)) for own, to in zip(order, scores, strict=True)}
        becomes_scale = card.is_categorical and not self.setting("categorical")
        return self.set("recode", table) | (self.kind("numeric") if becomes_scale else {})

    def copied_to(self, names: Collection[str]) -> Options:
        return {own: self.set(own, self.setting(own), names)[own] for own in SHARED}

    def reset(self) -> Options:
        return {own: self.set(own, None)[own] for own in CODING}

    @property
    def _boxed(self) -> bool:
        return isinstance(self.setting("recode"), str)

    @property
    def _table(self) -> dict[str, Any]:
        return {} if self._boxed else dict(self.setting("recode") or {})

    def _named(self, typed: object) -> list[Any]:
        return named_answers([typed], value_labels(self.state.columns[self.name]))

    def _is_key(self, typed: object, value: Value) -> bool:
        return value.answer in self._named(typed)

    def _means(self, typed: object, value: Value) -> bool:
        return value.answer in AnswerSet.typed(self._named(typed))


def typed_range(low: str, high: str) -> str:
    """The range between two typed ends, of which one may be empty, as an option has it."""
    start, end = parse(low), parse(high)
    if isinstance(start, str) or isinstance(end, str) or (start is None and end is None):
        raise SpecError("Type a number under “From”, under “To”, or under both.")
    if start is not None and end is not None:
        return f"{plain(start)} to {plain(end)}"
    return f"<={plain(end)}" if end is not None else f">={plain(start or 0.0)}"

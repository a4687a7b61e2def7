"""The controls under a column's line in the codebook."""

import math
from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any, get_args

from regreport.data.phrases import counted, listed
from regreport.notebook.app.column_cards import Card, Value
from regreport.notebook.app.column_edits import ColumnEdits, Options, typed_range
from regreport.notebook.app.option_schema import CODING, in_words
from regreport.notebook.app.widget_factory import (
    NOTHING,
    Pool,
    WidgetFactory,
    caption,
    offer,
    reveal,
    verbatim,
)
from regreport.spec import Box, Transform

VALUES_AT_FIRST = 25
_AUTOMATIC = ("Automatic", NOTHING)
_KINDS = [_AUTOMATIC, ("Numbers", "numeric"), ("Categories", "categorical")]
_CURVES = [("Straight line", NOTHING), *((in_words(own), own) for own in get_args(Transform))]
_GAPS = {
    "user": "no answer, by your choice",
    "file": "no answer, says the file",
    "data": "no answer, clear from the data",
    "guess": "no answer, by a guess",
}


class _ValueLine:
    def __init__(self, editor: "ColumnEditor", place: int) -> None:
        ui, self._editor, self._place = editor.ui, editor, place
        self.box = ui.checkbox("", self._tick)
        self._bar = ui.html("rra-count")
        self.new = ui.text("", self._recode, css="rra-new")
        self.up = ui.button("↑", self._move_up, "rra-link rra-symbol")
        self.widget = ui.row("rra-line", self.box, self._bar, self.new, self.up)

    @property
    def _value(self) -> Value:
        return self._editor.card.values[self._place]

    def show(self, value: Value, most: int, boxed: bool, movable: bool) -> None:
        self.box.description = caption(value.words, _GAPS[value.gap] if value.gap else "")
        self.box.value = not value.gap
        tone = ' class="rra-gap"' if value.gap else ""
        bar = f'<i{tone} style="width:{value.rows / most:.0%}"></i>'
        self._bar.value = f"<span>{bar}</span>{value.rows:,}"
        with self.new.hold_sync():
            self.new.description = f"{value.words} counts as"
            self.new.value, self.new.placeholder = value.recoded, value.counts_as or "–"
            self.new.disabled = boxed or bool(value.gap)
        self.up.tooltip = f"Move {value.words} up"
        self.up.disabled = not movable or boxed or bool(value.gap)

    def _tick(self, is_answer: bool) -> None:
        value, card = self._value, self._editor.card
        self._editor.apply(
            lambda edits: edits.answer(value, card) if is_answer else edits.no_answer(value.typed)
        )

    def _recode(self, text: str) -> None:
        self._editor.apply(lambda edits: edits.counts_as(self._value, text))

    def _move_up(self) -> None:
        self._editor.apply(lambda edits: edits.moved_up(self._value, self._editor.card))


class ColumnEditor:
    """One set of controls, which serves whichever column is open."""

    card: Card

    def __init__(self, ui: WidgetFactory) -> None:
        self.ui, self._session, self._limit = ui, ui.session, VALUES_AT_FIRST
        self._name = ""
        self._doubts = ui.html()
        self.label = ui.text("Label", lambda text: self._set("labels", text.strip()))
        self.kind = ui.pills("Read as", lambda kind: self.apply(lambda e: e.kind(kind)), _KINDS)
        self.good_end = ui.pills("Good end", partial(self._set, "good_end"), [_AUTOMATIC])
        self.reverse = ui.checkbox("Reverse the scale", partial(self._set, "reverse"))
        self.score = ui.dropdown("Score as", partial(self._set, "recode"))
        self.curve = ui.dropdown("Curve", partial(self._set, "transform"))
        self.reference = ui.dropdown("Reference level", partial(self._set, "reference"))
        named = (self.label, self.kind, self.good_end, self.score, self.curve, self.reference)
        self._rows = {own: ui.row("rra-setting", ui.label(own.description), own) for own in named}
        self._rows[self.reverse] = ui.row("rra-setting", ui.label("Order"), self.reverse)
        self._head = ui.html("rra-hint rra-values-head")
        self.values = Pool(ui, "rra-lines", partial(_ValueLine, self))
        self.more = ui.button("Show more values", self._extend, "rra-link")
        self.band = [
            ui.text(name, None, css="rra-new", placeholder=name)
            for name in ("From", "To", "Counts as")
        ]
        self.recode_band = ui.button("Recode", self._recode_band)
        self.drop_band = ui.button("No answer", self._drop_band)
        self._band = ui.row("rra-wrap", *self.band, self.recode_band, self.drop_band)
        self.all_answers = ui.button(
            "All are answers", lambda: self.apply(lambda e: e.set("missing_codes", []))
        )
        self.copy = ui.button("", lambda: self.apply(lambda e: e.copied_to(self.card.alike)))
        self.reset = ui.button("Reset", lambda: self.apply(ColumnEdits.reset))
        self.widget = ui.column(
            "rra-editor",
            self._doubts,
            *self._rows.values(),
            self._head,
            self.values.widget,
            self.more,
            self._band,
            ui.row("rra-wrap", self.copy, self.all_answers, self.reset),
        )

    @property
    def _edits(self) -> ColumnEdits:
        return ColumnEdits(self._session.state, self._name)

    def apply(self, edit: Callable[[ColumnEdits], Options]) -> None:
        self._session.choose(edit(self._edits))

    def _set(self, option: str, value: Any) -> None:
        self.apply(lambda edits: edits.set(option, value or None))

    def _recode_band(self) -> None:
        self.apply(lambda edits: edits.band(*(box.value for box in self.band)))
        self._clear_band()

    def _drop_band(self) -> None:
        self.apply(lambda edits: edits.no_answer(typed_range(*(b.value for b in self.band[:2]))))
        self._clear_band()

    def _clear_band(self) -> None:
        for box in self.band:
            box.value = ""

    def _extend(self) -> None:
        self._limit += VALUES_AT_FIRST
        self.show(self.card)

    def show(self, card: Card) -> None:
        if card.name != self._name:
            self._limit = VALUES_AT_FIRST
            self._clear_band()
        self.card, self._name = card, card.name
        self._doubts.value = verbatim(" ".join(card.doubts), "rra-note")
        self._show_settings(card, {option: self._edits.setting(option) for option in CODING})
        self._show_values(card)

    def _show_settings(self, card: Card, chosen: dict[str, Any]) -> None:
        is_response, scale = card.name == self._session.state.resolved.response, card.scale
        self.label.value = chosen["labels"] or ""
        self.label.placeholder = self._session.columns[card.name].label or card.name
        self.kind.value = next((own for own in ("numeric", "categorical") if chosen[own]), NOTHING)
        low, high = (scale.low_label, scale.high_label) if scale else (None, None)
        ends = [
            (f"High: {high}" if high else "High", "high"),
            (f"Low: {low}" if low else "Low", "low"),
        ]
        offer(self.good_end, [_AUTOMATIC, *ends], chosen["good_end"] or NOTHING)
        self.reverse.value = bool(chosen["reverse"])
        # A column has one recoding, so a box would erase the user's own scores.
        own_scores = self.score.disabled = isinstance(chosen["recode"], dict)
        scores = [("Your own scores", NOTHING)] if own_scores else _scores(card, chosen["recode"])
        offer(self.score, scores, NOTHING if own_scores else chosen["recode"] or NOTHING)
        curves = [own for own in _CURVES if not is_response or own[1] in (NOTHING, "log")]
        offer(self.curve, curves, chosen["transform"] or NOTHING)
        levels = dict.fromkeys(filter(None, [*card.levels, chosen["reference"]]))
        entries = [_AUTOMATIC, *((level, level) for level in levels)]
        offer(self.reference, entries, chosen["reference"] or NOTHING)
        numbers, amounts = not card.is_categorical, bool(card.histogram)
        shown = {
            self.good_end: numbers,
            self.reverse: numbers or chosen["reverse"],
            self.score: (numbers and not amounts) or isinstance(chosen["recode"], str),
            self.curve: (numbers and card.in_model) or chosen["transform"],
            self.reference: (card.levels and card.use == "Predictor") or chosen["reference"],
        }
        for control, applies in shown.items():
            reveal(self._rows[control], applies)
        is_set = any(value is not None for value in chosen.values())
        self.copy.description = f"Apply to {counted(len(card.alike), 'like predictor')}"
        self.copy.tooltip = f"Those with the same answers: {listed(card.alike, 12)}"
        reveal(self.copy, card.alike and is_set)
        reveal(self.reset, is_set)

    def _show_values(self, card: Card) -> None:
        values, amounts = card.values[: self._limit], bool(card.histogram)
        boxed = isinstance(self._edits.setting("recode"), str)
        which = "The lowest and highest values" if amounts else "Answers"
        blank = f" {counted(card.blank, 'row')} blank." if card.blank else ""
        head = f"<b>{which}.</b> Untick any that is no answer.{escape(blank)}"
        self._head.value = f"<span>{head}</span><span>Counts as</span>"
        most = max((value.rows for value in values), default=1)
        lines = self.values.resized(len(values))
        for place, (line, value) in enumerate(zip(lines, values, strict=True)):
            line.show(value, most, boxed, movable=place > 0 and not amounts)
        reveal(self.more, len(values) < len(card.values))
        reveal(self._band, amounts)
        reveal(self.all_answers, any(value.gap for value in card.values))


def _scores(card: Card, chosen: str | None) -> list[tuple[str, str]]:
    """The boxes that leave some of the scale out, and NPS for a scale that ends at 10."""
    ranks = [value.rank for value in card.values if math.isfinite(value.rank)] or [0]
    low, high = (card.scale.low, card.scale.high) if card.scale else (min(ranks), max(ranks))
    boxes = [box for box in get_args(Box) if int(box[-1]) <= high - low]
    offered = dict.fromkeys(filter(None, [*boxes, "nps" * (9 <= high <= 11), chosen]))
    return [("As it is", NOTHING), *((in_words(own), own) for own in offered)]

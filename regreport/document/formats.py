"""How numbers are written, the same in every format and figure."""

import math
from typing import Literal, NamedTuple

Format = Literal[
    "text",
    "count",
    "number",
    "decimal1",
    "decimal2",
    "decimal3",
    "decimal4",
    "percent",
    "percent1",
    "p",
    "signed",
    "signed1",
    "signed2",
]

UNDEFINED = "–"
SMALLEST_P = 0.0001
SIGNIFICANT_DIGITS = 4


class Notation(NamedTuple):
    """How a number is written: in fixed point, as a percentage, or with an exponent."""

    decimals: int
    style: Literal["f", "%", "e"] = "f"
    signed: bool = False
    """Whether a positive number has a plus sign, as a change or an NPS does."""

    def write(self, value: float) -> str:
        thousands = "," if self.style == "f" else ""
        plus = "+" if self.signed and round(value, self.decimals) > 0 else ""
        return f"{plus}{value:z{thousands}.{self.decimals}{self.style}}".replace("-", "−")


_NOTATIONS: dict[Format, Notation] = {
    "count": Notation(0),
    "decimal1": Notation(1),
    "decimal2": Notation(2),
    "decimal3": Notation(3),
    "decimal4": Notation(4),
    "percent": Notation(0, "%"),
    "percent1": Notation(1, "%"),
    "p": Notation(4),
    "signed": Notation(0, signed=True),
    "signed1": Notation(1, signed=True),
    "signed2": Notation(2, signed=True),
}


def show(value: bool | int | float | str | None, format: Format = "number") -> str:
    """The value as a reader sees it. The format "number" suits any magnitude."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if format == "p" and value < SMALLEST_P:
        return f"<{SMALLEST_P}"
    return notation_of(value, format).write(value)


def notation_of(value: float, format: Format) -> Notation:
    """The format's notation. For "number" it depends on the value, which must be finite."""
    if format in _NOTATIONS:
        return _NOTATIONS[format]
    if value == 0 or (isinstance(value, int) and abs(value) < 1e12):
        return Notation(0)
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 < magnitude < 12:
        return Notation(SIGNIFICANT_DIGITS - 1, "e")
    return Notation(max(0, SIGNIFICANT_DIGITS - 1 - magnitude))

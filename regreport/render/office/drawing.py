"""DrawingML's boxes, colours, text and shapes, as plain values that the XML templates read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from regreport.document.blocks import Span
from regreport.render.layout.palette import SERIES, Align

DEFAULT_FONT = "Arial"
"""Office files carry no fonts, so the default is one that every reader has."""

Anchor = Literal["t", "ctr", "b"]


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, width, height)

    def moved(self, down: float) -> "Box":
        return replace(self, top=self.top + down)


@dataclass(frozen=True)
class Paint:
    """A colour of the file's theme, so that changing the theme restyles everything."""

    slot: str
    strength: float = 1
    """Below 1, it fades towards the background."""
    opacity: float = 1

    def faded(self, strength: float) -> Self:
        return replace(self, strength=self.strength * strength)


# The paint for each colour that the pages' palette names. Each file adds its own "brand".
PAINTS = {name: Paint(f"accent{number}") for number, name in enumerate(SERIES, 1)} | {
    "paper": Paint("bg1"),
    "ink": Paint("tx1"),
    "soft": Paint("tx1", 0.7),
    "guide": Paint("tx1", 0.55),
    "muted": Paint("tx1", 0.35),
    "rule": Paint("tx1", 0.12),
    "wash": Paint("tx1", opacity=0.045),
    "alert": Paint("accent2"),
    "alert-wash": Paint("accent2", opacity=0.1),
}
Color = str | Paint
"""A name from the palette, or a paint that has none, such as a heat map's tint."""


def translucent(color: str, opacity: float) -> Color:
    return replace(PAINTS[color], opacity=opacity) if opacity < 1 else color


class LineStyle(NamedTuple):
    paint: Color
    width: float = 0.75
    dashed: bool = False


@dataclass(frozen=True)
class StyledParagraph:
    """Without a size or a paint, it takes those of its placeholder."""

    spans: tuple[Span, ...]
    size: float = 0
    paint: Color | None = "ink"
    bold: bool = False
    align: Align = "left"
    before: float = 0
    indent: float = 0
    hang: float = 0
    bullet: str | int | None = None
    """A character, or the number that the list starts at."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def with_text(self, text: str) -> Self:
        return replace(self, spans=(Span(text=text),))

    def stripped(self) -> Self:
        """Without the space that it may start with."""
        first = (span.model_copy(update={"text": span.text.lstrip()}) for span in self.spans[:1])
        return replace(self, spans=(*first, *self.spans[1:]))

    def by_line(self) -> list[Self]:
        return [self.with_text(line) for line in self.text.split("\n")]


def para(
    text: str,
    size: float = 0,
    paint: Color | None = "ink",
    bold: bool = False,
    align: Align = "left",
) -> StyledParagraph:
    return StyledParagraph((Span(text=text),), size, paint, bold, align)


@dataclass(frozen=True)
class Shape:
    """Text, a filled rectangle, or with a stroke a line. A placeholder needs no box."""

    name: str
    box: Box | None
    paras: Sequence[StyledParagraph] = ()
    paint: Color | None = None
    stroke: LineStyle | None = None
    anchor: Anchor = "t"
    inset: tuple[float, float] = (0, 0)
    placeholder: Mapping[str, str] | None = None
    numbered: bool = False

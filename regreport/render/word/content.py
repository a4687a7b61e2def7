"""What a Word file's body is made of, as plain values that `xml/content.xml` writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from regreport.document.blocks import Span
from regreport.render.layout.palette import Align
from regreport.render.office.native_charts import NativeChart

VerticalAlign = Literal["top", "center", "bottom"]


@dataclass(frozen=True)
class Run:
    span: Span
    color: str | None = None
    field: str | None = None
    """A field's instruction. The span is then its result, until Word works it out again."""
    kind: Literal["run"] = "run"


@dataclass(frozen=True)
class InlinePicture:
    key: str
    """That of the relationship to its part."""
    width: float
    height: float
    alt: str
    name: str = "Picture"
    kind: Literal["picture"] = "picture"


@dataclass
class ChartFrame:
    """A chart that is drawn last, at whatever height it has by then."""

    draw: Callable[[float], NativeChart]
    width: float
    height: float
    stretches: bool = False
    """Whether it may grow, to fill a gap at the foot of its page."""
    name: str = ""
    alt: str = ""
    kind: Literal["chart"] = "chart"


@dataclass(frozen=True)
class CoverBand:
    """A rectangle behind the text, across the top of the page."""

    width: float
    height: float
    kind: Literal["band"] = "band"


Inline = Run | InlinePicture | ChartFrame | CoverBand


@dataclass
class WordParagraph:
    """`style` is a key of `STYLES`. The other fields override it."""

    style: str
    runs: Sequence[Inline] = ()
    keep: bool = False
    """Whether it stays whole, and on the page of the next paragraph."""
    new_page: bool = False
    before: float | None = None
    after: float | None = None
    align: Align = "left"
    indent: float = 0
    right_indent: float = 0
    size: float | None = None
    numbering: tuple[int, int] | None = None
    """A list's identifier, and the level in it."""
    bookmark: str | None = None
    target: str | None = None
    """The bookmark that it links to."""
    opens_field: str | None = None
    """The instruction of a field whose result runs to the paragraph that `closes_field`."""
    closes_field: bool = False
    kind: Literal["paragraph"] = "paragraph"

    def keep_with_next(self) -> None:
        self.keep = True

    @property
    def text(self) -> str:
        return "".join(run.span.text for run in self.runs if isinstance(run, Run))


@dataclass(frozen=True)
class WordCell:
    paragraphs: Sequence[WordParagraph]
    fill: str | None = None
    """A hex colour."""
    anchor: VerticalAlign = "top"


@dataclass(frozen=True)
class WordRow:
    cells: Sequence[WordCell]
    heading: bool = False
    """Whether it is repeated on each page."""
    splits: bool = False

    def keep_with_next(self) -> None:
        for cell in self.cells:
            for each in cell.paragraphs:
                each.keep = True


@dataclass
class WordTable:
    """A table of data, which is ruled, or one that only arranges other content."""

    widths: Sequence[float]
    rows: Sequence[WordRow]
    look: Literal["ruled", "heat", "plain"] = "plain"
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)
    """Inside each cell: top, left, bottom and right."""
    bar: str | None = None
    """The colour of a bar down its left edge."""
    title: str = ""
    alt: str = ""
    kind: Literal["table"] = "table"

    def keep_with_next(self) -> None:
        for row in self.rows:
            row.keep_with_next()


Content = WordParagraph | WordTable


def run(text: str, color: str | None = None, bold: bool = False, field: str | None = None) -> Run:
    return Run(Span(text=text, bold=bold), color, field)


def plain(style: str, text: str, keep: bool = False) -> WordParagraph:
    return WordParagraph(style, [run(text)], keep)

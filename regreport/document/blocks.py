"""The Document and its blocks: frozen plain data that survives a trip through JSON.

Every string is literal text. Emphasis and links exist only as fields of a `Span`.
"""

import datetime
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import Field, field_validator

from regreport.document.charts import Chart
from regreport.document.formats import Format, show
from regreport.document.plain import LINK, Plain
from regreport.document.simulator import Simulator
from regreport.document.theme import Theme

MIME_TYPE = "application/vnd.regreport.blocks+json"
_MONTHS = "January February March April May June July August September October November December"


class Span(Plain):
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str | None = None
    strike: bool = False
    underline: bool = False
    script: Literal["super", "sub"] | None = None
    math: str | None = None
    """The LaTeX of a formula. `text` then says the same on one line, such as "R² = 1"."""

    @field_validator("link")
    @classmethod
    def _drop_unsafe(cls, link: str | None) -> str | None:
        # Blocks also arrive as JSON in saved notebooks.
        return link if link and LINK.match(link) else None


class Paragraph(Plain):
    kind: Literal["paragraph"] = "paragraph"
    spans: tuple[Span, ...]


class Listing(Plain):
    kind: Literal["list"] = "list"
    items: "tuple[tuple[Prose, ...], ...]"
    ordered: bool = False
    start: int = 1


class Preformatted(Plain):
    kind: Literal["preformatted"] = "preformatted"
    text: str


class Equation(Plain):
    """A formula on a line of its own. `math` and `text` are as for a `Span`."""

    kind: Literal["equation"] = "equation"
    math: str
    text: str


class Quotation(Plain):
    kind: Literal["quotation"] = "quotation"
    content: "tuple[Prose, ...]"

    @property
    def text(self) -> str:
        return "\n".join(lines_of(self.content))


Prose = Annotated[
    Paragraph | Listing | Preformatted | Equation | Quotation, Field(discriminator="kind")
]


class Text(Plain):
    kind: Literal["text"] = "text"
    content: tuple[Prose, ...]
    role: Literal["body", "lead", "small", "summary"] = "body"
    """A summary is a few paragraphs, each of which opens with its own heading in bold."""


class Heading(Plain):
    """A heading inside a section, whose own title is level 1."""

    kind: Literal["heading"] = "heading"
    text: str
    level: Literal[2, 3] = 2
    spans: tuple[Span, ...] = ()
    """The same text with its emphasis, links and formulas, if it has any."""


class Cell(Plain):
    """A value at full precision and how to show it. None is undefined or not applicable."""

    value: bool | int | float | str | None
    format: Format = "text"
    strong: bool = False
    shade: float | None = None
    """A tint from -1 to 1, for tables that are read like a heat map."""
    mark: Literal["▲", "▼"] | None = None
    """Higher or lower, by more than chance, than what the table's note compares it with."""
    spans: tuple[Span, ...] = ()
    """As for a heading."""

    @property
    def text(self) -> str:
        return (f"{self.mark}\N{NO-BREAK SPACE}" if self.mark else "") + show(
            self.value, self.format
        )


class Table(Plain):
    """The first `stub` columns name the rows, and repeat if a wide table has to be split."""

    kind: Literal["table"] = "table"
    title: str
    """A short name for what it lists, such as "Coefficients of the full model"."""
    header: tuple[str, ...]
    header_spans: tuple[tuple[Span, ...], ...] = ()
    """The spans of each heading, if any of them has emphasis, a link or a formula."""
    rows: tuple[tuple[Cell, ...], ...]
    stub: int = 1
    finding: str | None = None
    """What it shows for these data, in a sentence: a slide's title."""
    note: str | None = None
    supporting: bool = False
    """Whether the story can be told without it, so that the short deck leaves it out."""
    as_figure: bool = False
    """Whether it is numbered among the figures, as scores are, and not the model's tables."""

    @property
    def numbered_as(self) -> str:
        return "Figure" if self.as_figure else "Table"

    @property
    def footnotes(self) -> tuple[str, ...]:
        return (self.note,) if self.note else ()


class Figure(Plain):
    kind: Literal["figure"] = "figure"
    finding: str
    """What it shows for these data, in a sentence: its heading, and a slide's title."""
    title: str
    """What is plotted."""
    alt: str
    chart: Chart
    base: str | None = None
    """Which rows it rests on."""
    note: str | None = None
    supporting: bool = False
    """As for a table."""
    simulator: Simulator | None = None
    """What-if sliders, which follow it in the HTML report and the workbook."""

    @property
    def numbered_as(self) -> str:
        return "Figure"

    @property
    def footnotes(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.note, self.base)))


class Callout(Plain):
    kind: Literal["callout"] = "callout"
    tone: Literal["note", "warning", "comment"]
    """A comment is the author's own commentary."""
    title: str | None = None
    content: tuple[Prose, ...]


class KeyFigure(Plain):
    label: str
    cell: Cell
    detail: str | None = None


class KeyFigures(Plain):
    kind: Literal["key_figures"] = "key_figures"
    items: tuple[KeyFigure, ...]


Block = Annotated[
    Heading | Text | Table | Figure | Callout | KeyFigures, Field(discriminator="kind")
]


class Section(Plain):
    name: str
    """An identifier that is unique in the document, such as "importance"."""
    title: str
    headline: str | None = None
    """The section's finding, in a sentence."""
    blocks: tuple[Block, ...]
    appendix: bool = False
    """Statistical detail, as against the front pages that an executive reads."""


class Provenance(Plain):
    """What is needed to make the report again. It holds no path and no row."""

    data_name: str
    data_sha256: str
    spec: str
    versions: dict[str, str]

    @property
    def software(self) -> str:
        return ", ".join(map(" ".join, self.versions.items()))

    @property
    def facts(self) -> dict[str, str]:
        """All of it as labelled text."""
        data = {"Data": self.data_name, "SHA-256 of the data": self.data_sha256}
        return data | {"Versions": self.software, "Spec": self.spec.strip()}


class Document(Plain):
    version: Literal[1] = 1
    title: str
    subtitle: str | None = None
    client: str | None = None
    author: str | None = None
    date: datetime.date
    theme: Theme = Theme()
    sections: tuple[Section, ...]
    provenance: Provenance | None = None
    deck: Literal["short", "full"] = "full"
    """Whether slides tell only the story, or have every block."""

    @property
    def credits(self) -> list[tuple[str, str]]:
        """The client and the author, where given, each after the label that a cover gives it."""
        named = (("Prepared for", self.client), ("Prepared by", self.author))
        return [(label, name) for label, name in named if name]

    @property
    def date_in_words(self) -> str:
        """In English whatever the locale, as the report's own words are."""
        return f"{self.date.day} {_MONTHS.split()[self.date.month - 1]} {self.date.year}"


def lines_of(content: Iterable[Prose]) -> Iterator[str]:
    """The bare text of each paragraph."""
    for part in content:
        if isinstance(part, Paragraph):
            yield "".join(span.text for span in part.spans)
        elif isinstance(part, Listing):
            yield from (line for item in part.items for line in lines_of(item))
        else:
            yield part.text


def summary_parts(content: Iterable[Prose]) -> list[tuple[str, list[Prose]]]:
    """A summary cut at each paragraph that opens in bold, as that heading and what follows it."""
    parts: list[tuple[str, list[Prose]]] = []
    for part in content:
        if isinstance(part, Paragraph) and part.spans and part.spans[0].bold:
            heading, *rest = part.spans
            rest[:1] = [own.model_copy(update={"text": own.text.lstrip()}) for own in rest[:1]]
            parts.append(
                (heading.text.strip(" .:"), [Paragraph(spans=tuple(rest))] if rest else [])
            )
        elif parts:
            parts[-1][1].append(part)
        else:
            parts.append(("", [part]))
    return parts


def paragraph(text: str) -> Paragraph:
    """Literal text as one paragraph."""
    return Paragraph(spans=(Span(text=text),))

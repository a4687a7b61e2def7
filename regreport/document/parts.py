"""Short ways to make blocks. Whatever is not finite becomes None, which JSON can hold."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from regreport.document.blocks import (
    Block,
    Callout,
    Cell,
    Figure,
    KeyFigure,
    Listing,
    Paragraph,
    Prose,
    Span,
    Table,
    Text,
    paragraph,
)
from regreport.document.charts import Axis, Bar, Chart, Line, Numbers, Series
from regreport.document.formats import Format
from regreport.document.language.bases import base
from regreport.document.language.wording import sentences, statistic_columns
from regreport.stats.problem import Problem

Headings = Mapping[str, tuple[str, Format]]
MOST_CHARTED = 15
"""Terms in a chart. More would not share a page or a slide with its caption and notes."""
SHARE_AXIS = Axis(format="percent1", covers=(0,))


class TableColumn(NamedTuple):
    heading: str
    values: Iterable[Any]
    format: Format = "text"
    strong: Collection[int] = ()
    """The rows to set in bold."""
    shades: Sequence[float | None] | None = None


def finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def numbers(values: Any) -> Numbers:
    return tuple(map(finite, values.tolist() if hasattr(values, "tolist") else values))


def table(
    title: str,
    columns: Sequence[TableColumn],
    *,
    finding: str | None = None,
    note: str | None = None,
    stub: int = 1,
) -> Table:
    cells = [
        [
            Cell(
                value=value,
                format=column.format,
                strong=row in column.strong,
                shade=column.shades[row] if column.shades else None,
            )
            for row, value in enumerate(numbers(column.values))
        ]
        for column in columns
    ]
    return Table(
        title=title,
        header=tuple(column.heading for column in columns),
        rows=tuple(zip(*cells, strict=True)),
        stub=stub,
        finding=finding,
        note=note or None,
    )


def figure(
    problem: Problem, title: str, chart: Chart, finding: str, alt: str, *notes: str | bool | None
) -> Figure:
    """With the problem's base under it. `alt` describes the chart, and the finding follows it."""
    alt, note = f"{alt}. {finding}.", sentences(*notes) or None
    return Figure(finding=finding, title=title, alt=alt, chart=chart, base=base(problem), note=note)


def intervals_note(problem: Problem, bars: Iterable[Bar]) -> str:
    """For bars that are grey where they could be zero, by a test that allows for their number."""
    misses = any(own.tone == "muted" and (own.low or 0) * (own.high or 0) > 0 for own in bars)
    why = ", and with several drivers tested a grey one can miss zero by chance" * misses
    return f"Lines are {problem.confidence} intervals{why}."


def columns_of(frame: pd.DataFrame, headings: Headings) -> list[TableColumn]:
    """Those of the headings that the frame has, in the headings' order."""
    return [
        TableColumn(heading, frame[name], aligned(frame[name]) if format == "number" else format)
        for name, (heading, format) in headings.items()
        if name in frame
    ]


def aligned(values: pd.Series) -> Format:
    """Fixed decimals where they suit the whole column: they line up, and show more digits."""
    sizes = values.abs()
    typical, largest = sizes[sizes > 0].median(), sizes.max()
    if sizes.min() >= 10 and largest < 1e10:
        return "decimal2"
    return "decimal4" if typical >= 0.01 and sizes.min() >= 0.0005 and largest < 1e5 else "number"


def statistics(frame: pd.DataFrame, *names: str) -> list[TableColumn]:
    headings = statistic_columns(frame.columns)
    return columns_of(frame, {name: headings[name] for name in names or headings})


def line(name: str, values: pd.Series, marked: int | None = None) -> Line:
    """The values against their index."""
    return Line(name=name, x=tuple(values.index.tolist()), y=numbers(values), marked=marked)


def dots(name: str, values: pd.Series, *limits: pd.Series) -> Series:
    """One series of a dot chart, with its lower and upper limits if it has them."""
    low, high = map(numbers, limits) if limits else (None, None)
    return Series(name=name, values=numbers(values), low=low, high=high)


def key_figure(label: str, value: float, format: Format, detail: str | None = None) -> KeyFigure:
    return KeyFigure(label=label, cell=Cell(value=value, format=format), detail=detail)


def text(*parts: str | bool | None, role: Literal["body", "lead", "small"] = "body") -> Text:
    """One paragraph of those parts that are text."""
    return Text(content=(paragraph(sentences(*parts)),), role=role)


def small(*parts: str | bool | None) -> Text:
    return text(*parts, role="small")


def point(opening: str, *rest: str | bool | None) -> Paragraph:
    """A paragraph that opens in bold."""
    return Paragraph(spans=(Span(text=opening, bold=True), Span(text=f" {sentences(*rest)}")))


def bullets(items: Sequence[str | Paragraph]) -> tuple[Prose, ...]:
    """One item alone needs no bullet."""
    own = tuple(paragraph(item) if isinstance(item, str) else item for item in items)
    return (Listing(items=tuple(zip(own))),) if len(own) > 1 else own


def remarks(items: Sequence[str | Paragraph]) -> list[Block]:
    return [Text(content=bullets(items))] if items else []


def warnings(title: str, texts: Sequence[str]) -> list[Block]:
    return [Callout(tone="warning", title=title, content=bullets(texts))] if texts else []


def notice(title: str, words: str) -> Callout:
    """A boxed note, such as stands in the place of a result that does not exist."""
    return Callout(tone="note", title=title, content=(paragraph(words),))


def with_note(blocks: Sequence[Block], note: str) -> tuple[Block, ...] | None:
    """The blocks with a note under their first exhibit, or None if they have none."""
    for place, block in enumerate(blocks):
        if isinstance(block, Figure | Table) and block.title:
            noted = block.model_copy(update={"note": sentences(block.note, note) or None})
            return (*blocks[:place], noted, *blocks[place + 1 :])
    return None


def without_finding(blocks: Sequence[Block], headline: str | None) -> list[Block]:
    """For blocks under a heading, which an exhibit need not repeat."""
    return [
        block.model_copy(update={"finding": ""})
        if isinstance(block, Figure | Table) and block.finding == headline
        else block
        for block in blocks
    ]

"""Which of a report's blocks tell its story on slides, and which words go with each exhibit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from regreport.document.blocks import (
    Block,
    Callout,
    Figure,
    Heading,
    KeyFigures,
    Listing,
    Prose,
    Section,
    Table,
    Text,
    lines_of,
)
from regreport.render.slides.slide_prose import TextBlock

_SENTENCE_END = re.compile(
    r"""(?<=[.!?])
    (?<!\b[A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.)  # not "U.S.", "Dr." or "Inc."
    \s+(?=[A-Z“‘\d▲▼])
    (?![^“]*”)  # nor inside a quoted name""",
    re.VERBOSE,
)


@dataclass
class Point:
    """An exhibit, and the words about it."""

    exhibit: Table | Figure
    remarks: list[TextBlock] = field(default_factory=list)


@dataclass
class Chapter:
    """A section's blocks, sorted by what a slide does with them."""

    section: Section
    commentary: Sequence[Block]
    warnings: list[Callout] = field(default_factory=list)
    opening: list[TextBlock] = field(default_factory=list)
    """The words before the first exhibit of the story; all of them, if it has none."""
    points: list[Point] = field(default_factory=list)
    supporting: list[Point] = field(default_factory=list)

    @property
    def is_summary(self) -> bool:
        return self.section.name == "findings"

    @property
    def notices(self) -> list[Callout]:
        """Why it has nothing to show, if it has not."""
        said = [] if self.points or self.is_summary else self.opening
        return [block for block in said if isinstance(block, Callout)]


def chapter_of(section: Section) -> Chapter:
    """Words belong to the exhibit before them, or after a heading to the next one."""
    authored = _authored(section.blocks)
    chapter = Chapter(section, section.blocks[authored.start : authored.stop])
    headed: list[TextBlock] = []
    for block in (*section.blocks[: authored.start], *section.blocks[authored.stop :]):
        if isinstance(block, Table | Figure):
            (chapter.supporting if block.supporting else chapter.points).append(
                Point(block, headed)
            )
            headed = []
        elif isinstance(block, Callout) and block.tone == "warning":
            chapter.warnings.append(block)
        elif chapter.is_summary and (isinstance(block, KeyFigures) or role(block) != "body"):
            chapter.opening.append(block)
        elif headed or isinstance(block, Heading):
            headed.append(block)
        else:
            (chapter.points[-1].remarks if chapter.points else chapter.opening).append(block)
    (chapter.points[-1].remarks if chapter.points else chapter.opening).extend(headed)
    return chapter


def _authored(blocks: Sequence[Block]) -> range:
    """Where the author's commentary is: its comments and untitled tables, with their headings."""
    places = [
        place
        for place, block in enumerate(blocks)
        if (isinstance(block, Callout) and block.tone == "comment")
        or (isinstance(block, Table | Figure) and not block.title)
    ]
    if not places:
        return range(0)
    start = places[0]
    while start and isinstance(blocks[start - 1], Heading):
        start -= 1
    return range(start, places[-1] + 1)


def role(block: TextBlock) -> str:
    return block.role if isinstance(block, Text) else "body"


def items_of(content: Iterable[Prose]) -> list[tuple[Prose, ...]]:
    """Each paragraph, and each item of a list of bullets."""
    return [
        item
        for part in content
        for item in (part.items if isinstance(part, Listing) and not part.ordered else [(part,)])
    ]


def sentences_of(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def spoken(blocks: Iterable[Block]) -> list[str]:
    """The blocks as lines of speaker notes."""
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading():
                lines.append(block.text)
            case Text():
                lines += lines_of(block.content)
            case Callout():
                lines += [block.title or "", *lines_of(block.content)]
            case KeyFigures():
                lines += (f"{item.label}: {item.cell.text}" for item in block.items)
            case Table():
                rows = (block.header, *([cell.text for cell in row] for row in block.rows))
                lines += map("\t".join, rows)
            case Figure():
                lines.append(block.alt)
    return [line for line in lines if line.strip()]

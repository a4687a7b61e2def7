"""Commentary's Markdown becomes blocks. Raw HTML stays literal text, and nothing is fetched."""

from typing import TYPE_CHECKING

from markdown_it import MarkdownIt

from regreport.document.blocks import Block, Prose

# Beautiful Soup is slow to import, and most reports have no commentary.
if TYPE_CHECKING:
    from bs4 import Tag


class Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Every link is parsed, so that one which is not allowed still keeps its text."""
        return True


def parse(text: str) -> tuple[Block, ...]:
    """Headings, text, tables and embedded images, in order."""
    from regreport.document.from_html import Title, blocks_of

    parts = blocks_of(_page(text))
    return tuple(p.heading(minor=p.depth > 2) if isinstance(p, Title) else p for p in parts)


def prose(text: str) -> tuple[Prose, ...]:
    """Running text only: a heading becomes a bold line, a table its rows, an image its name."""
    from regreport.document.from_html import prose_of

    return prose_of(_page(text))


def _page(text: str) -> "Tag":
    from bs4 import BeautifulSoup

    html = Parser("commonmark", {"html": False}).enable("table").render(text)
    return BeautifulSoup(html, "html.parser")

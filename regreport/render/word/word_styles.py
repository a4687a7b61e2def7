"""The styles that the report uses. Sizes are in points, and colours are the palette's names."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from regreport.render.layout.palette import Align

BODY_SIZE = 10
LIST_INDENT = 18
MONOSPACE = "Courier New"


class Border(NamedTuple):
    side: Literal["top", "left", "bottom"]
    color: str
    width: float
    gap: int


@dataclass(frozen=True)
class Style:
    """A paragraph style. A name that Word has built in is spelled as in Word's files."""

    name: str
    size: float | None = None
    """By default, that of the body text."""
    before: float = 0
    after: float = 0
    leading: float = 1.3
    color: str | None = None
    bold: bool = False
    align: Align = "left"
    indent: float = 0
    right_indent: float = 0
    hang: float = 0
    keep: bool = False
    """Whether it stays whole, and on the page of the next paragraph."""
    whole: bool = False
    new_page: bool = False
    outline: int | None = None
    """Its level in the navigation pane and the contents, from 1."""
    border: Border | None = None
    fill: str | None = None
    font: str | None = None
    tabs: tuple[float, ...] = ()
    right_tab: Literal["none", "dot"] | None = None
    """The leader of a tab stop at the right margin."""
    built_in: bool = False

    @property
    def line(self) -> float:
        """The least height of a line. It exceeds the font's own, so every program agrees on it."""
        return round(self.leading * (self.size or BODY_SIZE), 1)


def _built_in(style: Style) -> Style:
    return replace(style, built_in=True)


_HEADING = Style("", color="brand", bold=True, keep=True, built_in=True)
_SMALL = Style("", 8, color="soft")
_LIST = Style("", after=4, leading=1.36, built_in=True)

STYLES = {
    "body": _built_in(Style("Body Text", after=8, leading=1.36)),
    "title": _built_in(Style("Title", 30, after=16, leading=1.2, color="brand", bold=True)),
    "subtitle": _built_in(Style("Subtitle", 14, after=8, color="soft")),
    "credit": Style("Cover Details", 12, after=8, indent=96, hang=96),
    "contents": replace(_HEADING, name="TOC Heading", size=16, after=10),
    "toc1": _built_in(Style("toc 1", 10, 9, 1, bold=True, tabs=(24,), right_tab="dot")),
    "toc2": _built_in(Style("toc 2", 9, 0, 1, color="soft", indent=24, right_indent=24)),
    "divider": Style("Appendix Title", 20, 30, 0, 1.3, "brand", bold=True, keep=True, outline=1),
    "heading1": replace(
        _HEADING,
        name="heading 1",
        size=16,
        before=26,
        after=6,
        outline=1,
        border=Border("top", "brand", 0.75, 8),
    ),
    "headline": Style("Headline", 13.5, 0, 10, keep=True, outline=2),
    "heading2": replace(_HEADING, name="heading 2", size=12, before=16, after=6, outline=2),
    "heading3": replace(_HEADING, name="heading 3", size=10.5, before=12, after=4, outline=3),
    "lead": Style("Lead", 11, after=9, leading=1.36),
    "small": replace(_SMALL, name="Small Print", after=4),
    "summary": Style("Summary Heading", 11, 12, 3, color="brand", bold=True, keep=True),
    "bullet": replace(_LIST, name="List Bullet"),
    "number": replace(_LIST, name="List Number"),
    "continued": replace(_LIST, name="List Continue", indent=LIST_INDENT),
    "quote": _built_in(
        Style("Quote", None, 4, 8, 1.36, "soft", indent=12, border=Border("left", "rule", 2, 8))
    ),
    "code": Style("Code Block", 8.5, 4, 8, font=MONOSPACE, fill="wash"),
    "equation": Style("Equation", None, 4, 8, align="center"),
    "finding": Style("Finding", 10.5, 16, 3, bold=True, keep=True),
    "caption": _built_in(Style("caption", 9, 14, 5, color="soft", keep=True)),
    "figure": Style("Figure", leading=1),
    "panel": Style("Panel Title", 8.5, 4, bold=True, keep=True),
    "cell": Style("Table Text", 8.5, leading=1.25),
    "dense": Style("Table Text Small", 7.5, leading=1.25),
    "key": replace(_SMALL, name="Figure Key", after=1, color=None, indent=18, hang=18),
    "note": replace(_SMALL, name="Exhibit Note", before=5, after=14, whole=True),
    "callout": Style("Callout", 9.5, after=4),
    "callout_title": Style("Callout Title", 9.5, after=3, color="brand", bold=True, keep=True),
    "key_label": replace(
        _SMALL, name="Key Figure Label", size=8.5, border=Border("top", "series0", 1.5, 6)
    ),
    "key_number": Style("Key Figure", 22, 2, 2, 1.2, "brand", bold=True),
    "key_words": Style("Key Figure Words", 11.5, 2, 2, color="brand", bold=True),
    "key_detail": replace(_SMALL, name="Key Figure Detail"),
    "spacer": Style("Space", 1, leading=1.5),
    "colophon": replace(_SMALL, name="Provenance", size=7, after=2, indent=48, hang=48),
    "header": _built_in(replace(_SMALL, name="header", right_tab="none")),
    "footer": _built_in(replace(_SMALL, name="footer", right_tab="none")),
}

# On the built-in cover these lie on a band of colour. Their own fill keeps them legible in a
# program that does not draw the band.
ON_COVER = {
    name: replace(STYLES[name], color="on-cover", fill="cover") for name in ("title", "subtitle")
}

"""A document as a Word file, with real styles, fields, lists, tables and editable charts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from regreport.document.blocks import Document, Provenance
from regreport.render.pages import NumberedSection, Pages
from regreport.render.settings import brief_settings
from regreport.render.word.content import (
    Content,
    CoverBand,
    WordParagraph,
    plain,
    run,
)
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.word_file import WordFile
from regreport.render.word.word_painter import WordPainter
from regreport.render.word.word_styles import STYLES

CONTENTS, BRIEF_CONTENTS = r'TOC \o "1-2" \n 2-2 \h \z \u', r'TOC \o "1-1" \h \z \u'
FEWEST_SECTIONS_FOR_CONTENTS = 2
BAND = 0.62
"""The share of the cover's height that is in the main colour."""
LOGO = (170, 60)
LONGEST_ENDING = 16
"""In paragraphs."""


def render_docx(document: Document, template: Path | None = None) -> bytes:
    """The cover, the contents and the sections; in the `template`'s styles if one is given."""
    file = WordFile(document, template)
    # Word only names its font, so the pages are not asked to find it on this machine.
    theme = document.theme.model_copy(update={"font": None})
    context = Pages(document.model_copy(update={"theme": theme})).context
    sections = cast(list[NumberedSection], context["sections"])

    # The body is painted first, as the contents list its headings.
    painter = WordPainter(file, file.new_flow())
    numbers: dict[str | None, str] = {}
    for section in sections:
        if section.opens_appendix:
            divider = plain("divider", "Appendix")
            divider.new_page = painter.flow.room()[0] < 0.6 * painter.flow.height
            divider.before = 0 if divider.new_page else None
            painter.add([divider])
        if section.title:
            heading = plain("heading1", section.title)
            heading.numbering = file.heading_list(section.appendix)
            heading.before = 8 if section.opens_appendix else None
            painter.add([heading])
            numbers[heading.bookmark] = section.number if heading.numbering else ""
        painter.add([plain("headline", section.headline)] if section.headline else [])
        painter.paint(section.blocks)
    _keep_ending_together(painter.flow.content)
    # A file has to end in a paragraph.
    painter.add(_colophon(document.provenance) if document.provenance else [plain("spacer", "")])

    body = painter.flow
    body.fill_pages()
    listed = len(sections) >= FEWEST_SECTIONS_FOR_CONTENTS
    contents = _contents(file, body, numbers) if listed else []
    return file.save([*_cover(file, document), *contents, *body.content], has_contents=listed)


def _keep_ending_together(content: Sequence[Content]) -> None:
    """The last paragraph, or the closing small print, shares a page with the provenance."""
    for item in reversed(content[-LONGEST_ENDING:]):
        if not isinstance(item, WordParagraph) or (
            item is not content[-1] and item.style != "small"
        ):
            return
        item.keep_with_next()


def _cover(file: WordFile, document: Document) -> list[WordParagraph]:
    flow, page = file.new_flow(), file.page
    title = plain("title", document.title)
    title.size = 18 if len(document.title) > 150 else 24 if len(document.title) > 70 else None
    heading = [title, *([plain("subtitle", document.subtitle)] if document.subtitle else [])]
    details = [
        WordParagraph("credit", [run(f"{label}\t", "soft"), run(name)])
        for label, name in (*document.credits, ("Date", document.date_in_words))
    ]
    if file.is_ours:
        flow.balance(title)
        title.runs = [CoverBand(page.width, BAND * page.height), *title.runs]
        title.before = max(0, BAND * page.height - page.top - 40 - flow.height_of(heading))
        details[0].before = 90
    else:
        title.before, details[0].before = 0.22 * flow.height, 36
    if logo := document.theme.logo:
        picture = file.add_picture(logo, *LOGO, "Logo", enlarged=True)
        details.append(WordParagraph("figure", [picture], before=24))
    return [*heading, *details]


def _contents(
    file: WordFile, body: PageFlow, numbers: dict[str | None, str]
) -> list[WordParagraph]:
    """A TOC field that is already filled in, so that it needs no updating to be read."""
    headings = [
        (item, level)
        for item in body.content
        if isinstance(item, WordParagraph) and (level := STYLES[item.style].outline) in (1, 2)
    ]
    title, entries = WordParagraph("contents", [run("Contents")], new_page=True), []
    for heading, level in headings:
        number = numbers.get(heading.bookmark)
        words = run(f"{number}\t" * bool(number) + " ".join(heading.text.split()))
        entries.append(WordParagraph(f"toc{level}", [words], target=heading.bookmark))
    sections = [entry for entry in entries if entry.style == "toc1"]
    if not sections:
        return []
    # The second level is listed as long as that leaves the contents on one page.
    brief = body.height_of([title, *entries]) > 0.96 * body.height
    entries = sections if brief else entries
    entries[0].opens_field = BRIEF_CONTENTS if brief else CONTENTS
    contents = [title, *entries, WordParagraph("spacer", closes_field=True)]
    if file.has_font:
        (flow := file.new_flow()).add([*contents, body.content[0]])
        first, pages = 2 + flow.last_page(), body.pages()  # the cover is page 1
        for entry in sections:
            page = run(str(first + pages[str(entry.target)]), field=f"PAGEREF {entry.target} \\h")
            entry.runs = [*entry.runs, run("\t"), page]
    return contents


def _colophon(provenance: Provenance) -> Iterator[WordParagraph]:
    yield WordParagraph("colophon", [run("How this report was made", bold=True)], True, before=20)
    settings = "  ·  ".join(brief_settings(provenance.spec))
    facts = {"Data": provenance.data_name, "SHA-256": provenance.data_sha256}
    for label, text in (facts | {"Software": provenance.software, "Settings": settings}).items():
        yield plain("colophon", f"{label}\t{text}", keep=label != "Settings")

"""Turns a Document into the bytes of a file, in any format."""

from collections.abc import Iterable
from pathlib import Path

from regreport.document.blocks import Document
from regreport.errors import OutputError
from regreport.render.html import render_html
from regreport.render.pages import Pages

SUFFIXES = (".html", ".pdf", ".docx", ".pptx", ".xlsx", ".json")


def render(
    document: Document,
    suffixes: Iterable[str],
    *,
    templates: Path | None = None,
    slide_template: Path | None = None,
    word_template: Path | None = None,
) -> dict[str, bytes]:
    """Each file's contents, by its suffix as it was given: one of `SUFFIXES`, in any case.

    The templates are the `ReportSpec` options of those names.
    """
    wanted = dict.fromkeys(suffixes)
    for suffix in wanted:
        if suffix.lower() not in SUFFIXES:
            kind = f"a {suffix} file" if suffix else "a file without a suffix"
            raise OutputError(f"Cannot write {kind}. End the name with {', '.join(SUFFIXES)}.")
    pages = Pages(document)

    def render_as(suffix: str) -> bytes:
        # Typst and the Office libraries are slow to import, so each is imported when it is needed.
        match suffix:
            case ".html":
                return render_html(pages, templates)
            case ".pdf":
                from regreport.render.pdf import render_pdf

                return render_pdf(pages, templates)
            case ".docx":
                from regreport.render.docx import render_docx

                return render_docx(document, word_template)
            case ".pptx":
                from regreport.render.pptx import render_pptx

                return render_pptx(document, slide_template)
            case ".xlsx":
                from regreport.render.xlsx import render_xlsx

                return render_xlsx(document)
            case ".json":
                return document.model_dump_json().encode()
        raise NotImplementedError(suffix)

    return {suffix: render_as(suffix.lower()) for suffix in wanted}

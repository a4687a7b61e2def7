"""The nbconvert exporters: a notebook becomes the document for a client."""

import datetime
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from traitlets import List, Unicode, default

from regreport.document.blocks import Block, Document, Section
from regreport.document.compose import theme_of
from regreport.document.from_html import Title
from regreport.document.parts import text
from regreport.errors import SpecError
from regreport.files import expanded
from regreport.notebook import APP_KEY
from regreport.notebook.cell_outputs import output_blocks
from regreport.notebook.rich_text import RichText
from regreport.render import render
from regreport.spec import ReportSpec, Spec

_COVER = ("title", "client", "author")
_LOOK = ("date", "logo", "colors", "font", "paper")
_TEMPLATES = ("templates", "word_template")
_HIDING_TAGS = {"remove-cell", "remove-output", "papermill-error-cell-tag"}

Part = Block | Title | None
"""None stands for a cell that shows nothing but its code."""


def _setting(name: str) -> Any:
    return Unicode(help=ReportSpec.model_fields[name].description).tag(config=True)


class RegreportExporter(Exporter):
    """The command line's settings come first, then papermill's, then the notebook's own."""

    suffix = ".html"

    title = _setting("title")
    client = _setting("client")
    author = _setting("author")
    date = _setting("date")
    logo = _setting("logo")
    font = _setting("font")
    paper = _setting("paper")
    templates = _setting("templates")
    word_template = _setting("word_template")
    colors = List(Unicode(), help=ReportSpec.model_fields["colors"].description).tag(config=True)

    @default("file_extension")
    def _suffix(self) -> str:
        return self.suffix

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: Any = None, **options: Any
    ) -> tuple[str | bytes, dict[str, Any]]:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        folder = Path(resources["metadata"].get("path") or ".")
        settings = self._settings(nb, folder)
        reader = RichText(folder)
        parts = [part for cell in nb.cells for part in self._parts(cell, reader)]
        heading = _take_title(parts)
        title = settings.title or heading or resources["metadata"].get("name") or "Report"
        document = Document(
            title=title,
            subtitle=heading if heading != title else None,
            client=settings.client,
            author=settings.author,
            date=settings.date or datetime.date.today(),
            theme=theme_of(settings),
            sections=_sections(parts),
        )
        own = {name: getattr(settings, name) for name in _TEMPLATES}
        content = render(document, [self.suffix], **own)[self.suffix]
        return content.decode() if self.suffix == ".html" else content, resources

    def _settings(self, nb: NotebookNode, folder: Path) -> ReportSpec:
        metadata = nb.metadata
        authors = (own.get("name") for own in metadata.get("authors", ()) if isinstance(own, dict))
        cover = {"title": metadata.get("title"), "author": ", ".join(filter(None, authors))}
        options: dict[str, Any] = cover | self._chosen(nb, folder) | metadata.get("regreport", {})
        for name in ("logo", *_TEMPLATES):
            if options.get(name):
                options[name] = folder.absolute() / expanded(options[name])
        parameters = metadata.get("papermill", {}).get("parameters", {})
        options |= {name: parameters[name] for name in _COVER if parameters.get(name)}
        names = (*_COVER, *_LOOK, *_TEMPLATES)
        options |= {name: getattr(self, name) for name in names if getattr(self, name)}
        given = {name: value for name, value in options.items() if value}
        return Spec.of({"response": "", "report": given}).report

    def _chosen(self, nb: NotebookNode, folder: Path) -> dict[str, Any]:
        """The cover and the look that were set in the app; never a template, which is code."""
        chosen: dict[str, Any] = {}
        defaults = ReportSpec()
        for output in (output for cell in nb.cells for output in cell.get("outputs", ())):
            if spec := output.get("metadata", {}).get(APP_KEY, {}).get("spec"):
                with suppress(SpecError):
                    report = Spec.from_toml(spec, folder).report
                    own = {name: getattr(report, name) for name in (*_COVER, *_LOOK)}
                    chosen = {k: v for k, v in own.items() if v != getattr(defaults, k)} | chosen
        if "logo" in chosen and not chosen["logo"].is_file():
            self.log.warning("The cover has no logo, because %s is missing.", chosen.pop("logo"))
        return chosen

    def _parts(self, cell: NotebookNode, reader: RichText) -> Iterator[Part]:
        if cell.cell_type != "markdown":
            yield None
        if _HIDING_TAGS & {tag.replace("_", "-") for tag in cell.metadata.get("tags", ())}:
            yield None
        elif cell.cell_type == "markdown":
            yield from reader.markdown(cell.source, cell.get("attachments", {}))
        else:
            outputs = cell.get("outputs", ())
            for error in (output for output in outputs if output.output_type == "error"):
                self.log.warning("A cell ended in %s: %s", error.ename, error.evalue)
            yield from output_blocks(outputs, reader)


def _is_server() -> bool:
    module = sys.modules.get("jupyter_server.serverapp")
    return module is not None and module.ServerApp.initialized()


class HtmlExporter(RegreportExporter):
    export_from_notebook = "regreport (HTML)"
    output_mimetype = "text/html"


class MenuPdfExporter(RegreportExporter):
    export_from_notebook = "regreport (PDF)"
    output_mimetype = "application/pdf"
    suffix = ".pdf"


class MenuWordExporter(RegreportExporter):
    export_from_notebook = "regreport (Word)"
    output_mimetype = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    suffix = ".docx"


class _Hyphenated(RegreportExporter):
    """Jupyter's server routes no name with a hyphen, so these stay out of its export menu."""

    @default("enabled")
    def _outside_the_server(self) -> bool:
        return not _is_server()


class PdfExporter(_Hyphenated, MenuPdfExporter):
    """`regreport-pdf`."""


class WordExporter(_Hyphenated, MenuWordExporter):
    """`regreport-docx`."""


def _take_title(parts: list[Part]) -> str | None:
    """A first heading `#` names the whole document."""
    heading = next((part for part in parts if isinstance(part, Title)), None)
    if heading is None or heading.depth > 1:
        return None
    parts.remove(heading)
    return heading.text


@dataclass
class _SectionDraft:
    """A section that is being gathered."""

    title: Title
    blocks: list[Block] = field(default_factory=list)
    has_code: bool = False


def _sections(parts: Iterable[Part]) -> tuple[Section, ...]:
    """`#` starts a section, and so does `##` unless it is under a `#`.

    One that holds only code, such as "Imports", is left out with its code.
    """
    drafts = [_SectionDraft(Title(2, ()), has_code=True)]
    for part in parts:
        last = drafts[-1]
        if part is None:
            last.has_code = True
        elif not isinstance(part, Title):
            last.blocks.append(part)
        elif part.depth <= last.title.depth or (part.depth == 2 and _is_appendix(part)):
            drafts.append(_SectionDraft(part))
        else:
            last.blocks.append(part.heading(minor=part.depth > last.title.depth + 1))
    late = next(
        (place for place, draft in enumerate(drafts) if _is_appendix(draft.title)), len(drafts)
    )
    kept = [
        (draft, at >= late) for at, draft in enumerate(drafts) if draft.blocks or not draft.has_code
    ]
    nothing = text("The notebook has no text and no results. Run it, and export it again.")
    kept = kept or [(_SectionDraft(Title(2, ()), [nothing]), False)]
    untitled = "Introduction" if len(kept) > 1 else "Results"
    return tuple(
        Section(
            name=f"section-{number}",
            title=draft.title.text or untitled,
            blocks=tuple(draft.blocks),
            appendix=appendix,
        )
        for number, (draft, appendix) in enumerate(kept, 1)
    )


def _is_appendix(title: Title) -> bool:
    return title.text.casefold().startswith("appendix")

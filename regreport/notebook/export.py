"""The exporters `regreport` and `regreport-pdf`: a notebook becomes the document for a client."""

import datetime
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from traitlets import List, Unicode, default

from regreport.document import markdown
from regreport.document.blocks import MIME_TYPE, Block, Document, Heading, Section
from regreport.document.compose import theme_of
from regreport.document.parts import text, warnings
from regreport.files import expanded
from regreport.notebook.cell_outputs import IMAGE_TYPES, output_blocks, plain_markdown
from regreport.render import render
from regreport.spec import ReportSpec, Spec

_COVER = ("title", "client", "author")
_PATHS = ("logo", "templates")
_OPTIONS = (*_COVER, *_PATHS, "date", "colors", "font", "paper")


class _Title(NamedTuple):
    """A heading of the analyst's that starts a section, unless it names the whole document."""

    text: str
    top_level: bool


def _setting(name: str) -> Any:
    return Unicode(help=ReportSpec.model_fields[name].description).tag(config=True)


class RegreportExporter(Exporter):
    """The command line's settings come first, then papermill's, then the notebook's metadata."""

    title = _setting("title")
    client = _setting("client")
    author = _setting("author")
    date = _setting("date")
    logo = _setting("logo")
    font = _setting("font")
    paper = _setting("paper")
    templates = _setting("templates")
    colors = List(Unicode(), help=ReportSpec.model_fields["colors"].description).tag(config=True)

    @default("file_extension")
    def _suffix(self) -> str:
        return f".{self.output_mimetype.partition('/')[2]}"

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: Any = None, **options: Any
    ) -> tuple[str | bytes, dict[str, Any]]:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        folder = Path(resources["metadata"].get("path") or ".")
        settings = self._settings(nb.metadata, folder)
        parts = [part for cell in nb.cells for part in self._parts(cell, folder)]
        heading = next((part for part in parts if isinstance(part, _Title)), None)
        title = resources["metadata"].get("name") or "Report"
        if heading and heading.top_level:
            title = heading.text
            parts.remove(heading)
        document = Document(
            title=settings.title or title,
            client=settings.client,
            author=settings.author,
            date=settings.date or datetime.date.today(),
            theme=theme_of(settings),
            sections=_sections(parts),
        )
        suffix = self._suffix()
        content = render(document, [suffix], templates=settings.templates)[suffix]
        return content.decode() if suffix == ".html" else content, resources

    def _settings(self, metadata: Mapping[str, Any], folder: Path) -> ReportSpec:
        authors = (own.get("name") for own in metadata.get("authors", ()) if isinstance(own, dict))
        cover = {"title": metadata.get("title"), "author": ", ".join(filter(None, authors))}
        options: dict[str, Any] = cover | metadata.get("regreport", {})
        for name in _PATHS:
            if options.get(name):
                options[name] = folder / expanded(options[name])
        parameters = metadata.get("papermill", {}).get("parameters", {})
        options |= {name: parameters[name] for name in _COVER if parameters.get(name)}
        options |= {name: getattr(self, name) for name in _OPTIONS if getattr(self, name)}
        given = {name: value for name, value in options.items() if value}
        return Spec.of({"response": "", "report": given}).report

    def _parts(self, cell: NotebookNode, folder: Path) -> Iterator[Block | _Title]:
        tags = {tag.replace("_", "-") for tag in cell.metadata.get("tags", ())}
        if tags & {"remove-cell", "remove-output", "papermill-error-cell-tag"}:
            return
        if cell.cell_type == "markdown":
            yield from _written(plain_markdown(cell.source, folder, cell.get("attachments", {})))
        outputs = cell.get("outputs", ())
        drew = any(kind in own.get("data", ()) for own in outputs for kind in IMAGE_TYPES)
        for output in outputs:
            data = output.get("data", {})
            if output.output_type == "error":
                self.log.warning("A cell ended in %s: %s", output.ename, output.evalue)
                missing = "The calculation that belongs here did not finish."
                yield from warnings("A result is missing", [missing])
            elif "text/markdown" in data and MIME_TYPE not in data:
                yield from _written(plain_markdown(data["text/markdown"], folder, {}))
            else:
                yield from output_blocks(output, beside_image=drew)


class HtmlExporter(RegreportExporter):
    export_from_notebook = "regreport (HTML)"
    output_mimetype = "text/html"


class PdfExporter(RegreportExporter):
    export_from_notebook = "regreport (PDF)"
    output_mimetype = "application/pdf"

    def __init__(self, config: Any = None, **settings: Any) -> None:
        super().__init__(config, **settings)
        _add_route()


def _written(source: str) -> Iterator[Block | _Title]:
    """Markdown as blocks. # and ## start sections, so the deeper headings move up."""
    tokens = MarkdownIt().disable("html_block").parse(source)
    depths = (int(own.tag[1]) for own in tokens if own.type == "heading_open" and not own.level)
    for block in markdown.parse(source):
        if not isinstance(block, Heading):
            yield block
        elif (depth := next(depths, 3)) <= 2:
            yield _Title(block.text, depth == 1)
        else:
            yield Heading(text=block.text, level=2 if depth == 3 else 3)


def _sections(parts: Iterable[Block | _Title]) -> tuple[Section, ...]:
    """Cut the blocks at each title. A title with nothing under it is left out."""
    runs: list[tuple[str, list[Block], bool]] = [("", [], False)]
    for part in parts:
        if isinstance(part, _Title):
            runs.append((part.text, [], runs[-1][2] or part.text.casefold().startswith("appendix")))
        else:
            runs[-1][1].append(part)
    nothing = [text("The notebook has no text and no results. Run it, and export it again.")]
    runs = [run for run in runs if run[1]] or [("", [*nothing], False)]
    untitled = "Introduction" if len(runs) > 1 else "Results"
    return tuple(
        Section(name=f"section-{number}", title=title or untitled, blocks=tuple(own), appendix=late)
        for number, (title, own, late) in enumerate(runs, 1)
    )


@cache
def _add_route() -> None:
    """Make the entry for `regreport-pdf` in JupyterLab's export menu lead somewhere.

    The server routes only names without a hyphen. It loads the exporters to list them, so the route
    is added then, with nothing to install. The handler is Jupyter's own, and so is its login.
    """
    module = sys.modules.get("jupyter_server.serverapp")
    if module is None or not module.ServerApp.initialized():
        return
    # These are slow to import, but a server has them already.
    from jupyter_server.base.handlers import path_regex
    from jupyter_server.nbconvert.handlers import NbconvertFileHandler
    from jupyter_server.utils import url_path_join

    server = module.ServerApp.instance()
    route = url_path_join(server.base_url, f"/nbconvert/(?P<format>regreport-pdf){path_regex}")
    server.web_app.add_handlers(".*$", [(route, NbconvertFileHandler)])

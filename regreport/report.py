"""A finished report, and saving it in any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regreport.document.blocks import Document
from regreport.errors import OutputError
from regreport.files import PathLike, expanded, protect, write_files
from regreport.render import SUFFIXES, render
from regreport.render.bundle import front_pages, mimebundle
from regreport.spec import ReportSpec, Spec


@dataclass(frozen=True, repr=False)
class Report:
    """One document, which every format shows."""

    document: Document
    options: ReportSpec
    spec: Spec | None = None
    """What makes this report again. A study's report has none."""

    def render(self, *suffixes: str) -> dict[str, bytes]:
        """The files' contents, by suffix: .html, .pdf, .docx, .pptx, .xlsx or .json."""
        return render(
            self.document,
            suffixes,
            templates=self.options.templates,
            slide_template=self.options.slide_template,
            word_template=self.options.word_template,
        )

    def save(self, path: PathLike, *more: PathLike) -> None:
        """Write each path in the format of its suffix. If one fails, none is touched."""
        paths = [Path(each) for each in (path, *more)]
        check_targets(paths)
        protect((self.spec or self.options).inputs(), paths)
        contents = self.render(*dict.fromkeys(target.suffix.lower() for target in paths))
        write_files({target: contents[target.suffix.lower()] for target in paths})

    def __repr__(self) -> str:
        sections = ", ".join(section.name for section in self.document.sections)
        return f"Report({self.document.title!r}: {sections})"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return mimebundle(front_pages(self.document), self.document.theme)


def check_targets(paths: Iterable[PathLike]) -> None:
    """Refuse, before any work is done, a path that could not be written."""
    for path in map(Path, paths):
        if path.suffix.lower() not in SUFFIXES:
            raise OutputError(f"Cannot tell the format of {path}. End it in {', '.join(SUFFIXES)}.")
        if not expanded(path).parent.is_dir():
            raise OutputError(f"Cannot write {path}: there is no folder {path.parent}. Create it.")

"""The Report and Code tabs: the report in any format, and the code that makes it again."""

from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path, PurePath

import ipywidgets as widgets

from regreport.document.blocks import Block, Document, Heading
from regreport.document.parts import without_finding
from regreport.notebook.app.data_source import as_parquet
from regreport.notebook.app.jobs import Finish, Job
from regreport.notebook.app.opening import with_copy
from regreport.notebook.app.save_bar import SaveBar
from regreport.notebook.app.script import python_for
from regreport.notebook.app.state import State
from regreport.notebook.app.tabs import Step, Tab, TabContent, content_of
from regreport.notebook.app.widget_factory import reveal
from regreport.notebook.folder import from_here, keep, typed_path
from regreport.render import SUFFIXES

_FORMATS = {".pptx": "PowerPoint", ".docx": "Word", ".xlsx": "Excel"}


class ReportTab(Tab):
    title = "Report"

    def controls(self) -> list[widgets.Widget]:
        formats = [(_FORMATS.get(suffix, suffix[1:].upper()), suffix) for suffix in SUFFIXES]
        self.format = self.ui.pills("Format", self._choose, formats, value=".pdf")
        self.save_bar = SaveBar(self.jobs, "report.pdf", _report, lambda own: own.spec.inputs())
        self.save_bar.name.observe(lambda _: self.session.handle(self._follow_name), "value")
        return [self.format, self.save_bar.widget]

    def steps(self, state: State) -> Iterator[Step]:
        report = state.analysis().report()
        page = _frame(report.render(".html")[".html"].decode())
        yield TabContent((), page, "")
        yield content_of(state, _flat(report.document))._replace(html=page)

    def _choose(self, suffix: str) -> None:
        name = self.save_bar.name
        typed = typed_path(name.value)
        stem, dot, old = typed.rpartition(".")
        name.value = (stem if dot + old.lower() in SUFFIXES else typed) + suffix
        self.save_bar.suffix = suffix
        self.save_bar.ask(None)

    def _follow_name(self) -> None:
        if (typed := PurePath(typed_path(self.save_bar.name.value)).suffix.lower()) in SUFFIXES:
            self.format.value = typed
            self._choose(typed)


def _report(state: State, path: Path) -> bytes:
    return state.analysis().report().render(path.suffix)[path.suffix]


class CodeTab(Tab):
    title = "Code"
    needs_results = False

    def controls(self) -> list[widgets.Widget]:
        ui = self.ui
        self.save_bar = SaveBar(self.jobs, "spec.toml", _toml, _read_by_spec)
        self.copy = ui.button("Save the data as a file", self._copy)
        hint = ui.hint("This table is in the notebook only, so the spec cannot name it.")
        self._unnamed = ui.row("rra-bar", hint, self.copy)
        return [self.save_bar.widget, self._unnamed]

    def sync(self) -> None:
        source = self.session.state.source
        reveal(self._unnamed, source and not source.path)
        reveal(self.save_bar.widget, self.session.spec.response)

    def steps(self, state: State) -> Iterator[Step]:
        state.analysis()
        yield TabContent((), code_of(state), "")

    def _copy(self) -> None:
        state = self.session.state

        def work() -> Finish:
            return partial(self._keep_copy, state, as_parquet(state.read().dataset(state.spec)))

        self.jobs.run("Copying the data", work, "The data were not copied.")

    def _keep_copy(self, state: State, content: bytes, job: Job) -> None:
        name = (state.source and state.source.expression) or ""
        path = keep(f"{name if name.isidentifier() else 'data'}.parquet", content)
        job.succeed(f"Saved {from_here(path)}.")
        if self.session.state.source is state.source:
            self.session.go_to(with_copy(path, self.session.state))


def _toml(state: State, path: Path) -> bytes:
    return state.spec.to_toml(path.parent).encode()


def _read_by_spec(state: State) -> list[Path]:
    """A spec may replace the spec that it came from, but no other input."""
    return [path for path in state.spec.inputs() if path.suffix.lower() != ".toml"]


def code_of(state: State) -> str:
    """The Python and the TOML, as HTML."""
    assert state.source is not None
    data = "" if state.source.path else " --data FILE"
    parts = {
        "Python": ("Paste it into a cell.", python_for(state.source, state.spec)),
        "Spec": (
            f"Open it in the app, or run: regreport render spec.toml{data} -o report.pdf",
            state.spec.to_toml(),
        ),
    }
    return "".join(
        f'<div class="rra-code mathjax_ignore tex2jax_ignore"><p><b>{title}</b> {escape(use)}</p>'
        f"<pre>{escape(text)}</pre></div>"
        for title, (use, text) in parts.items()
    )


def _flat(document: Document) -> list[Block]:
    """The sections as one list of blocks, each under its heading."""
    blocks: list[Block] = []
    for section in document.sections:
        blocks.append(Heading(text=section.headline or section.title))
        blocks += [
            Heading(text=block.text, level=3) if isinstance(block, Heading) else block
            for block in without_finding(section.blocks, section.headline)
        ]
    return blocks


def _frame(page: str) -> str:
    # Without the base, a link in the contents would load JupyterLab inside the preview.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    # The simulator's script may run. The sandbox keeps it from the notebook's page and server.
    frame = 'title="Preview of the report" sandbox="allow-scripts"'
    return f'<iframe {frame} srcdoc="{escape(page)}"></iframe>'

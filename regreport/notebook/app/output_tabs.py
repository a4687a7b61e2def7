"""The Report and Code tabs: the report in any format, and the code that makes it again."""

from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import PurePath

import ipywidgets as widgets

from regreport.document.blocks import Block, Document, Heading
from regreport.document.parts import without_finding
from regreport.notebook.app.background import Worker
from regreport.notebook.app.data_source import as_parquet
from regreport.notebook.app.save_bar import SaveBar, Write
from regreport.notebook.app.script import python_for
from regreport.notebook.app.session import State, message_for
from regreport.notebook.app.tabs import Step, Tab, TabContent, content_of
from regreport.notebook.app.widget_factory import reveal
from regreport.notebook.folder import keep, typed_path
from regreport.render import SUFFIXES
from regreport.report import Report

_FORMATS = {".pptx": "PowerPoint", ".xlsx": "Excel"}


class ReportTab(Tab):
    title = "Report"

    def controls(self) -> list[widgets.Widget]:
        self._made: tuple[State, Report, TabContent] | None = None
        self._wanted: str | None = None
        formats = [(_FORMATS.get(suffix, suffix[1:].upper()), suffix) for suffix in SUFFIXES]
        self.format = self.ui.make(
            widgets.ToggleButtons, "rra-views", self._choose, options=formats, value=".pdf"
        )
        self.save_bar = SaveBar(self.ui, "report.pdf", self._download, self._writer)
        self.save_bar.name.observe(lambda _: self.session.handle(self._follow_name), "value")
        return [self.format, self.save_bar.widget]

    def invalidate(self) -> None:
        self._wanted = None
        self.save_bar.say("")

    def steps(self, state: State) -> Iterator[Step]:
        if (made := self._made) is None or made[0] is not state:
            report = state.analysis().report()
            page = _frame(report.render(".html")[".html"].decode())
            yield TabContent((), page, "")
            made = state, report, content_of(state, _flat(report.document))._replace(html=page)
            yield partial(setattr, self, "_made", made)
        yield made[2]
        if suffix := self._wanted:
            yield partial(self.save_bar.send, made[1].render(suffix)[suffix])

    def _download(self) -> None:
        self.redo()
        self._wanted = self.save_bar.suffix

    def _choose(self, suffix: str) -> None:
        if self._wanted:
            self.redo()
        name = self.save_bar.name
        typed = typed_path(name.value)
        stem, dot, old = typed.rpartition(".")
        name.value = (stem if dot + old.lower() in SUFFIXES else typed) + suffix
        self.save_bar.suffix = suffix
        self.save_bar.say("")

    def _follow_name(self) -> None:
        if (typed := PurePath(typed_path(self.save_bar.name.value)).suffix.lower()) in SUFFIXES:
            self.format.value = typed
            self._choose(typed)

    def _writer(self) -> Write:
        state = self.session.state
        return lambda path: state.analysis().report().save(path)


class CodeTab(Tab):
    title = "Code"

    def controls(self) -> list[widgets.Widget]:
        ui = self.ui
        self.save_bar = SaveBar(ui, "spec.toml", self._download, lambda: self.session.spec.save)
        self.copy = ui.button("Save the data as a file", self._copy)
        self.copier = Worker()
        hint = ui.hint("This table is in the notebook only, so the spec cannot name it.")
        self._unnamed = ui.row("rra-bar", hint, self.copy)
        return [self.save_bar.widget, self._unnamed]

    def sync(self) -> None:
        source = self.session.state.source
        reveal(self._unnamed, source and not source.path)
        reveal(self.save_bar.widget, self.session.spec.response)

    def invalidate(self) -> None:
        self.save_bar.say("")

    def steps(self, state: State) -> Iterator[Step]:
        state.analysis()
        yield TabContent((), code_of(state), "")

    def _download(self) -> None:
        self.save_bar.send(self.session.spec.to_toml().encode())

    def _copy(self) -> None:
        self.copier.start(partial(self._write_copy, self.session.state))

    def _write_copy(self, state: State) -> None:
        session = self.session
        assert state.source is not None
        name = state.source.expression or ""
        try:
            content = as_parquet(state.source.dataset(state.spec))
            path = keep(f"{name if name.isidentifier() else 'data'}.parquet", content)
        except Exception as error:  # a background thread's error would be lost
            session.handle(session.say, message_for(error), "error")
            return
        with session.updating():
            if session.state.source is state.source:
                session.move_to_file(path)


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
    return f'<iframe title="Preview of the report" sandbox srcdoc="{escape(page)}"></iframe>'

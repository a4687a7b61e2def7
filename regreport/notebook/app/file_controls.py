"""Editors for the report's look and for files. A file is checked when it is chosen."""

import io
import re
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import ipywidgets as widgets
from PIL import Image, ImageColor

from regreport.document.compose import LOGO_TYPES
from regreport.errors import SpecError
from regreport.notebook.app.controls import Control
from regreport.notebook.app.data_source import Source
from regreport.notebook.app.opening import Opener
from regreport.notebook.app.transfer import Upload
from regreport.notebook.app.widget_factory import Pool, WidgetFactory, reveal
from regreport.notebook.folder import absolute, from_here, keep, listing, typed_path

_SUFFIXES = {
    "logo": tuple(LOGO_TYPES),
    "slide_template": (".pptx", ".potx"),
    "word_template": (".docx", ".dotx"),
}
_MAIN_PARTS = {"slide_template": "ppt/presentation.xml", "word_template": "word/document.xml"}
_NO_COLOR = "#ffffff"


class PathControl(Control):
    """A path, with the folder's files as suggestions. A logo or a template can be uploaded."""

    def __init__(self, ui: WidgetFactory, name: str, opener: Opener) -> None:
        super().__init__(ui, name)
        self._opener, self._suffixes = opener, _SUFFIXES.get(name)
        self.path = ui.make(
            widgets.Combobox, "rra-grow", self._edit, description=self.title, placeholder="Its path"
        )
        self.widget = ui.row("", self.path)
        if self._suffixes:
            label = f"Upload the {self.title[0].lower()}{self.title[1:]}"
            self.upload = Upload(opener.jobs, label, self._suffixes, self._receive)
            self.widget.children += (self.upload.widget,)

    def sync(self) -> None:
        self.path.value = from_here(self.value) if self.value else ""
        self.path.options = listing(self._suffixes)

    def _edit(self, text: str) -> None:
        typed = typed_path(text)
        if self.name == "data":
            if typed:
                self._opener.replace_data(Source(typed))
            return
        if typed and self._suffixes:
            try:
                self._check(typed, absolute(typed).read_bytes())
            except OSError as error:
                raise SpecError(f"Cannot read {typed}: {error.strerror}. Check the path.") from None
        elif typed and not absolute(typed).exists():
            raise SpecError(f"There is no {typed}. Check the path.")
        self.set(typed or None)

    def _receive(self, name: str, content: bytes) -> None:
        self._check(name, content)
        self.set(from_here(keep(name, content)))

    def _check(self, name: str, content: bytes) -> None:
        suffix, suffixes = Path(name).suffix.lower(), self._suffixes or ()
        if suffix not in suffixes or not _is_sound(self.name, suffix, content):
            kinds = " or ".join(own[1:].upper() for own in suffixes if own != ".jpg")
            raise SpecError(f"“{self.title}” needs a {kinds} file, and {name} is not one.")


def _is_sound(option: str, suffix: str, content: bytes) -> bool:
    with suppress(OSError, SyntaxError, ValueError, zipfile.BadZipFile):
        if part := _MAIN_PARTS.get(option):
            return part in zipfile.ZipFile(io.BytesIO(content)).namelist()
        if suffix == ".svg":
            return ElementTree.fromstring(content).tag.endswith("svg")
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
            image.load()
            return True
    return False


class _ColorLine:
    def __init__(self, ui: WidgetFactory, control: "ColorsControl", place: int) -> None:
        name, edit = f"Colour {place + 1}", partial(control.edit, place)
        self.swatch = ui.make(
            widgets.ColorPicker, "", edit, description=f"Pick colour {place + 1}", concise=True
        )
        self.text = ui.text(name, edit, css="rra-grow", placeholder="Add one: D1007A, red…")
        self.remove = ui.button("×", partial(edit, ""), "rra-link rra-symbol")
        self.remove.tooltip = f"Remove colour {place + 1}"
        self.widget = ui.row("", self.swatch, self.text, self.remove)


class ColorsControl(Control):
    """A line for each colour, and an empty one for the next."""

    def __init__(self, ui: WidgetFactory, name: str) -> None:
        super().__init__(ui, name)
        self.lines = Pool(ui, "", partial(_ColorLine, ui, self))
        self.widget = self.lines.widget

    def sync(self) -> None:
        colors = [*self.value, ""]
        for line, color in zip(self.lines.resized(len(colors)), colors, strict=True):
            line.swatch.value, line.text.value = color or _NO_COLOR, color
            reveal(line.remove, color)

    def edit(self, place: int, text: str) -> None:
        colors = list(self.value)
        colors[place : place + 1] = [hex_color(text)] if text.strip() else []
        self.set(colors)


def hex_color(text: str) -> str:
    """From any form that a brand guide or a web page has: D1007A, #f00, red or 209, 0, 122."""
    typed = text.strip()
    if re.fullmatch(r"(?i)[\da-f]{3}|[\da-f]{6}", typed):
        typed = f"#{typed}"
    elif parts := re.fullmatch(r"(\d+)[ ,/]+(\d+)[ ,/]+(\d+)", typed):
        typed = f"rgb({','.join(parts.groups())})"
    try:
        return f"#{bytes(ImageColor.getrgb(typed)[:3]).hex()}"
    except ValueError:
        raise SpecError(f"“{text}” is no colour. Type one as D1007A, #f00 or red.") from None

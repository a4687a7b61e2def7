"""A notebook's Markdown, HTML and LaTeX, read as Jupyter shows them. Nothing is run or fetched."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag

from regreport.document.blocks import Block
from regreport.document.formulas import mathml, one_line
from regreport.document.from_html import Title, blocks_of
from regreport.document.markdown import Parser
from regreport.notebook.images import NotKept, image_at

_URL = r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']"
_NOT_MATH = (
    r"^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^`\n]+(?P=ticks)"
    rf"|<!--.*?-->|</?[a-zA-Z][^<>]*>|\]\([^()\s]*\)|{_URL}"
)
_INSIDE = r"(?:\\.|(?!\n\n)[^$\\])+"
_MATH = (
    r"\$\$.+?\$\$|\\\\?\[(?:(?!\n\n).)+?\\\\?\]|\\\\?\((?:(?!\n\n).)+?\\\\?\)"
    r"|\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\}"
    # A dollar is money after a word, at a bracket's end, or before a number and then a word.
    r"|(?<![a-zA-Z0-9])\$(?![)\],;:/]|\d[\d.,]*[a-zA-Z]{0,2}[.,;:)]?\s+[a-zA-Z]{2})"
    # With a space just inside either dollar, it must look like a formula or be very short.
    rf"(?:(?!\s){_INSIDE}(?<![\s(])|(?!\d)(?=[^$]*[\\^_=]){_INSIDE}|\s[\w+*/ −-]{{1,12}}\s)"
    r"\$(?!\d)"
)
_FORMULA = re.compile(rf"{_NOT_MATH}|(?P<math>{_MATH})|\\.", re.DOTALL | re.MULTILINE)
_DELIMITED = re.compile(r"(\$\$?|\\\\?[\[(])(.+?)(?:\$\$?|\\\\?[\])])", re.DOTALL)
# A formula passes through Markdown as hexadecimal, between two characters for private use.
_HELD = re.compile("\ue000((?:[0-9a-f]{2})+)\ue001")
_HELD_OR_URL = re.compile(f"{_HELD.pattern}|{_URL}")
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")
_SVG = re.compile(r"<svg\b.*?</svg>", re.DOTALL | re.IGNORECASE)
_SHAPE = re.compile(r"<(?:path|rect|circle|ellipse|line|poly\w+|text|image)\b")
_EMBEDDED = re.compile(r"(?<=src=[\"'])(data:image/[\w+]+;base64,[\w+/=]{9999,})(?=[\"'])")
_UNSEEN = "script, style, head, title, template, progress, [hidden]"
_INVISIBLE = re.compile(r"display\s*:\s*none")
_LIVE = {
    "iframe": "an embedded page",
    "object": "an embedded file",
    "embed": "an embedded file",
    "video": "a video",
    "audio": "a recording",
    "canvas": "a drawing that a script makes",
}
_IGNORED_BY_MATHJAX = {"tex2jax_ignore", "mathjax_ignore"}


def not_kept(what: str) -> str:
    return f"Not kept from the notebook: {what}."


@dataclass
class RichText:
    """Reads the cells of one notebook, in order."""

    folder: Path
    macros: dict[str, None] = field(default_factory=dict)
    """The LaTeX definitions so far, which hold for the rest of the notebook."""

    def markdown(self, source: str, attachments: Mapping[str, Any]) -> Iterator[Block | Title]:
        def hold(match: re.Match[str]) -> str:
            formula = match["math"]
            # A single backslash before a bracket is Markdown's own escape.
            if not formula or formula.startswith(("\\[", "\\(")):
                return match[0]
            if re.search(r"^ {0,3}>", source[source.rfind("\n", 0, match.start()) + 1 :][:4]):
                formula = re.sub(r"\n {0,3}>", "\n", formula)
            return _held(formula)

        parser = Parser("commonmark").enable(["table", "strikethrough"])
        return self._blocks(parser.render(_FORMULA.sub(hold, source)), attachments)

    def html(self, markup: str) -> Iterator[Block | Title]:
        return self._blocks(markup, {}, find_formulas=True)

    def latex(self, source: str) -> Iterator[Block | Title]:
        """A formula that is the whole output stands on a line of its own."""
        source = re.sub(r"^\$(\\displaystyle[^$]*)\$$", r"$$\1$$", source.strip())
        return self.html(f"<p>{html.escape(source, quote=False)}</p>")

    def _blocks(
        self, markup: str, attachments: Mapping[str, Any], find_formulas: bool = False
    ) -> Iterator[Block | Title]:
        # lxml drops an attribute of more than 10 MB, so embedded images are set aside.
        pieces = _EMBEDDED.split(_SVG.sub(_svg_as_image, markup))
        embedded = {f"embedded:{number}": uri for number, uri in enumerate(pieces[1::2])}
        pieces[1::2] = embedded
        page = BeautifulSoup(f"<body>{''.join(pieces)}</body>", "lxml")
        _note_lost_colours(page)
        for unseen in [*page.select(_UNSEEN), *page(style=_INVISIBLE)]:
            unseen.extract()
        for text in page.find_all(string=True):
            if type(text) is NavigableString:
                self._mark_up(text, find_formulas)
        for live in page(list(_LIVE)):
            live.replace_with(_remark(_LIVE[live.name]))
        for image in page("img"):
            address = str(image.get("src", ""))
            self._embed(image, embedded.get(address, address), attachments)
        return blocks_of(page)

    def _embed(self, tag: Tag, address: str, attachments: Mapping[str, Any]) -> None:
        for name in ("alt", "title"):
            tag[name] = _released(str(tag.get(name, "")))
        try:
            image = image_at(address, self.folder, attachments)
            tag["src"] = f"data:{image.media_type};base64,{b64encode(image.content).decode()}"
        except NotKept as reason:
            name = f"the image “{tag['alt']}”" if tag["alt"] else "an image"
            tag.replace_with(_remark(f"{name}, which {reason}"))

    def _mark_up(self, node: NavigableString, find_formulas: bool) -> None:
        """Turn the formulas and bare addresses in a piece of text into elements."""
        if not re.search(r"[$\\\ue000]|://", text := str(node)):
            return
        if any(
            parent.name in ("pre", "code")
            or _IGNORED_BY_MATHJAX & {*parent.get_attribute_list("class")}
            for parent in node.parents
        ):
            node.replace_with(_released(text))
            return
        if find_formulas:
            text = _FORMULA.sub(lambda m: _held(m[0]) if m["math"] else m[0], text)
        pieces: list[str | Tag] = []
        end = 0
        for match in _HELD_OR_URL.finditer(text):
            pieces.append(text[end : match.start()])
            end = match.end()
            if match[1]:
                pieces += self._formula(_released(match[0]))
            else:
                address = _released(match[0])
                pieces.append(
                    address if node.find_parent("a") else _tag("a", address, href=address)
                )
        node.replace_with(*pieces, text[end:])

    def _formula(self, source: str) -> list[Tag]:
        delimited = _DELIMITED.fullmatch(source)
        display = not delimited or delimited[1].endswith(("$$", "["))
        own = (delimited[2] if delimited else source).strip()
        latex = "".join([*self.macros, own])
        if (formula := mathml(latex, display)) is None:
            return [_tag("code", source), _tag("i", " [This formula could not be typeset.]")]
        if not (text := one_line(formula)):
            self.macros |= dict.fromkeys([own + "\n"] if _DEFINES.search(own) else [])
            return []
        attributes = {"data-latex": latex, "display": "block" if display else "inline"}
        return [_tag("math", text, **attributes)]


def _held(formula: str) -> str:
    return f"\ue000{formula.encode(errors='replace').hex()}\ue001"


def _released(text: str) -> str:
    return _HELD.sub(lambda match: bytes.fromhex(match[1]).decode(errors="replace"), text)


def _tag(name: str, text: str, **attributes: str) -> Tag:
    tag = Tag(name=name, attrs=attributes)
    tag.string = text
    return tag


def _remark(what: str) -> Tag:
    return _tag("i", f"[{not_kept(what)}]")


def _svg_as_image(match: re.Match[str]) -> str:
    """An HTML parser would fold the case of its names. A sheet of icons draws nothing itself."""
    drawing = _released(match[0])
    if not _SHAPE.search(re.sub(r"(?s)<defs\b.*?</defs>", "", drawing)):
        return ""
    return f'<img src="data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}">'


def _note_lost_colours(page: BeautifulSoup) -> None:
    """pandas' Styler highlights cells by rules that name the table's id."""
    rules = "".join(str(style.string) for style in page("style"))
    for table in page("table", id=True):
        if f"#{table['id']}_row" in rules:
            table["data-note"] = not_kept("the highlighting of this table’s cells")

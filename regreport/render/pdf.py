"""The PDF: Jinja2 writes Typst source, in which every value is a literal, and Typst sets it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from jinja2 import Environment, Undefined, pass_context
from markupsafe import Markup

from regreport.document.blocks import Block, Text
from regreport.document.plain import Image
from regreport.errors import OutputError
from regreport.render.layout import fonts
from regreport.render.layout.column_widths import LONGEST_WORD
from regreport.render.layout.line_breaks import PERIOD
from regreport.render.layout.palette import palette, tint
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import TableGrid
from regreport.render.pages import GUTTER, WIDE, Exhibit, Pages
from regreport.render.paper import LABEL_SIZE, MARGIN, PAPERS, Paper
from regreport.render.settings import brief_settings
from regreport.render.svg import OUTLINES
from regreport.render.templating import run, template_error
from regreport.render.typeset import draw_formula

LONGEST_LINK = 8000
"""In bytes. Typst refuses a longer address, so only the link's text is kept."""
_SOURCE = "report.typ"
_ESCAPES = dict.fromkeys((*range(32), *range(127, 160)), " ") | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "", "\t": "    "}
)
_IMAGE = re.compile(r"failed to (decode|parse|load) (image|SVG)|unknown image format")


def render_pdf(pages: Pages, templates: Path | None = None) -> bytes:
    """The report as a tagged PDF, with its fonts embedded."""
    theme = pages.document.theme
    page_width, page_height = PAPERS[theme.paper]
    paper = Paper(theme.paper, pages.face)
    files: dict[str, bytes] = {}

    def file(image: Image) -> str:
        """The name by which Typst reads the image. It needs no suffix to know the format."""
        name = f"image-{sha256(image.content).hexdigest()}"
        files[name] = image.content
        return name

    context = pages.context | {
        "page": {"width": page_width, "height": page_height, "margin": MARGIN},
        "pixel": paper.width / WIDE,
        "digit": pages.face.width("0", 1),
        "gutter": GUTTER,
        "label_size": LABEL_SIZE,
        "longest_word": LONGEST_WORD,
        "period": PERIOD.pattern,
        "outlines": OUTLINES,
        "file": file,
        "settings": _settings,
        "tint": partial(tint, palette(theme)),
        "fit_grid": paper.parts,
        "are_tall": paper.is_tall,
        "stretching_rows": partial(_stretching_rows, paper),
        "closing_text": _closing_text,
        "label_width": paper.label_width,
        "draw_formula": partial(draw_formula, color=palette(theme)["ink"]),
    }
    source = run("pdf/report.typ.j2", _setup, templates, context)

    first = dict.fromkeys([pages.face, fonts.face(fonts.SANS), fonts.face(fonts.FALLBACK)])
    faces, missing = fonts.covering(source, first)
    # An emoji that no font has is written by its name. Missing letters would lose meaning.
    symbols = {c for c in missing if unicodedata.category(c) in ("So", "Sk")}
    source = source.translate({ord(c): f"[{unicodedata.name(c).lower()}]" for c in symbols})
    if letters := [c for c in missing if c not in symbols]:
        raise _missing_font(letters)
    inputs = {
        "fonts": "\n".join(face.family for face in faces),
        "display-font": pages.face.family if theme.font else fonts.SERIF,
        "code-font": fonts.MONO,
    }
    system = templates is not None or not all(map(fonts.is_bundled, faces))

    # The folder is Typst's root, so a template can read nothing else.
    try:
        with TemporaryDirectory(prefix="regreport-") as folder:
            for name, content in (files | {_SOURCE: source.encode()}).items():
                Path(folder, name).write_bytes(content)
            return _compile(Path(folder, _SOURCE), fonts.library(system=system), inputs)
    except typst.TypstError as error:
        raise _explain(error, source, templates) from error
    except OSError as error:
        raise OutputError(
            f"The PDF cannot be set in the folder for temporary files: {error}. Make room there."
        ) from error


def _stretching_rows(paper: Paper, block: Block | Exhibit) -> int:
    """The rows of a front exhibit that stays whole, which may grow to fill its page; else 0."""
    if not (isinstance(block, Exhibit) and block.front):
        return 0
    if isinstance(body := block.body, RowChart):
        return 0 if paper.is_tall(body, True) else len(body.rows)
    if isinstance(body, TableGrid):
        is_whole = [part.tall for part in paper.parts(body, block.share, True)] == [False]
        return len(body.rows) + 1 if is_whole else 0
    return 0


def _closing_text(blocks: Sequence[Block | Exhibit]) -> list[Block | Exhibit]:
    """The plain text after the last block of any other kind."""
    texts = takewhile(lambda own: isinstance(own, Text) and own.role != "summary", reversed(blocks))
    return list(texts)[::-1]


def _compile(source: Path, library: typst.Fonts, inputs: dict[str, str]) -> bytes:
    """As PDF/UA-1, unless the user's own text or template rules that out."""
    options: dict[str, Any] = {"font_paths": library, "sys_inputs": inputs, "timestamp": 0}
    try:
        return bytes(typst.compile(source, pdf_standards=["ua-1"], **options))
    except typst.TypstError as error:
        if "PDF/UA" not in error.message:
            raise
        return bytes(typst.compile(source, **options))


def _missing_font(characters: list[str]) -> OutputError:
    named = [f"{c} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in characters[:5]]
    more = f" and {len(characters) - 5} more" if len(characters) > 5 else ""
    return OutputError(
        f"The PDF needs a font with {', '.join(named)}{more}, and none is installed. Install the "
        "Noto font for that script (Noto Sans CJK for Chinese, Japanese and Korean), change the "
        "labels, or write HTML, which uses the reader's fonts."
    )


def _settings(spec: str) -> str:
    return "\n".join(
        [*brief_settings(spec), "All the settings are attached to this PDF as spec.toml."]
    )


def _explain(error: typst.TypstError, source: str, templates: Path | None) -> OutputError:
    """Typst reports a line of the generated source; find the template's line that produced it."""
    if _IMAGE.search(error.message):
        return OutputError(
            f"The logo or another image cannot be put in the PDF: {error.message}. "
            "Save it again as PNG, JPEG or SVG."
        )
    lines = source.split("\n")
    numbers = re.findall(rf"{_SOURCE}:(\d+):", error.diagnostic)
    failing = [lines[int(number) - 1].strip() for number in numbers]
    for file in sorted(templates.glob("pdf/**/*.j2")) if templates else ():
        for number, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
            fixed = [part.strip() for part in re.split(r"{{.*?}}|{%.*?%}", line)]
            pattern = ".*".join(map(re.escape, fixed))
            if any(fixed) and any(re.fullmatch(pattern, text) for text in failing):
                return template_error(file, number, error.message)
    where = f" at `{failing[0][:200]}`" if failing else ""
    return OutputError(f"The PDF could not be typeset: {error.message}{where}.")


def _setup(environment: Environment) -> None:
    # Typst uses {# itself. Autoescape stays on only so that a macro's output is marked as code.
    environment.comment_start_string, environment.comment_end_string = "<#", "#>"
    environment.finalize = pass_context(lambda _, value: Markup(_literal(value)))
    environment.filters["fitting_link"] = _fitting_link
    environment.filters["code_size"] = _code_size


def _code_size(text: str) -> float:
    """In points: small enough, within reason, that printed columns do not wrap."""
    longest = max(map(len, text.expandtabs(4).split("\n")))
    return max(6.0, min(8.2, 700 / max(longest, 1)))


def _fitting_link(address: str | None) -> str | None:
    return address if address and len(address.encode()) <= LONGEST_LINK else None


def _literal(value: object) -> str:
    """The value as Typst code that can only ever be data."""
    match value:
        case Markup() | Undefined():
            return str(value)
        case None:
            return "none"
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            return f"{value:z.4f}"
        case tuple() | list():
            return f"({''.join(_literal(item) + ',' for item in value)})"
        case dict():
            pairs = (f"{_literal(str(key))}:{_literal(item)}" for key, item in value.items())
            return f"({','.join(pairs) or ':'})"
    return f'"{str(value).translate(_ESCAPES)}"'

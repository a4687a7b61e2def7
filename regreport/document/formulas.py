"""LaTeX formulas, as MathML and as one line of text. Nothing in them is run."""

import re
from html import escape, unescape
from unicodedata import normalize
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

_SCRIPTS = {
    "super": ("^", dict(zip("0123456789+−-=()niT⊤′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱᵀᵀ′**", strict=True))),
    "sub": ("_", dict(zip("0123456789+−-=()ijkt", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ᵢⱼₖₜ", strict=True))),
}
_ACCENTS = {
    "^": "\u0302",
    "ˆ": "\u0302",
    "¯": "\u0304",
    "‾": "\u0304",
    "˜": "\u0303",
    "˙": "\u0307",
}
_SPACED = set("=≠<>≤≥≈∼∝∈→+−±×·∗")
_DIALECT = (
    # Jupyter numbers no equation unasked.
    (r"(\\(?:begin|end)\{(?:equation|align|gather|multline))\}", r"\1*}"),
    (r"\{eqnarray\*?\}", "{align*}"),
    (r"(\\(?:begin|end))\{split\}", r"\1{aligned}"),
    (r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"\\label\{[^{}]*\}|\\(?:[lL]arge|LARGE|[hH]uge|small|normalsize)\b", ""),
    (r"\\[mh]box\b", r"\\text"),
    (r"\\DeclareMathOperator(\*?)(\{\\\w+\})(\{[^{}]*\})", r"\\newcommand\2{\\operatorname\1\3}"),
    # It also lets a new command take the name of a built-in one.
    (r"\\newcommand\s*(\{\\\w+\}|\\\w+)", r"\\providecommand\1{}\\renewcommand\1"),
)
INVISIBLE = re.compile("[\u2061-\u2064\ufe00-\ufe0f]")


def mathml(latex: str, display: bool = False) -> Element | None:
    """The formula as a `math` element, or None if it is not valid LaTeX."""
    try:
        converter = LatexToMathML(allow_unreliable_rendering=True)
        markup = converter.convert_with_local_state(_as_in_jupyter(latex), displaystyle=display)
        # It writes HTML's named characters, such as &ApplyFunction;, which XML does not have.
        markup = re.sub(r"&\w+;", lambda name: escape(unescape(name[0])), markup)
        return ElementTree.fromstring(markup)
    except (LatexError, ElementTree.ParseError):
        return None


def _as_in_jupyter(latex: str) -> str:
    """What Jupyter's MathJax accepts, in the stricter LaTeX that the converter takes."""
    for pattern, replacement in _DIALECT:
        latex = re.sub(pattern, replacement, latex)
    latex = re.sub(r"\\text\{([^{}]*)\}", _text, latex)
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        return rf"\begin{{gathered}}{latex}\end{{gathered}}"
    return latex


def _text(match: re.Match[str]) -> str:
    """MathJax takes `_` and `%` in text as typed, and the converter drops a space after them."""
    words = re.sub(r"\\?([_%&#])( ?)", lambda m: f"\\{m[1]}" + "\\ " * len(m[2]), match[1])
    pieces = re.split(r"(?<!\\)\$", words)
    return "".join(f"{{{own}}}" if at % 2 else rf"\text{{{own}}}" for at, own in enumerate(pieces))


def scripted(text: str, script: str) -> str:
    """A superscript or a subscript in plain text: "²" where Unicode has it, and else "^(ab)"."""
    sign, known = _SCRIPTS[script]
    if set(bare := text.replace(" ", "")) <= known.keys():
        return "".join(known[character] for character in bare)
    return sign + _grouped(text)


def one_line(formula: Element) -> str:
    """Such as "R² = 1 − SSE/SST", for wherever a formula cannot be typeset."""
    text = INVISIBLE.sub("", _linear(formula))
    # Few fonts have Unicode's bold and script alphabets.
    return " ".join("".join(normalize("NFKC", c) if c > "\uffff" else c for c in text).split())


def _grouped(text: str) -> str:
    text = text.strip()
    return text if len(text) < 2 or re.fullmatch(r"[\w.]+", text) else f"({text})"


def _linear(node: Element) -> str:
    text = node.text or ""
    match node.tag, [_linear(child) for child in node]:
        case "mo", _:
            return f" {text} " if text in _SPACED and node.get("lspace") != "0" else text
        case "mi", _ if len(text) > 1 and text.isascii():
            return f" {text} "
        case "mspace", _:
            return " "
        case "mphantom", _:
            return ""
        case "mfrac", [top, bottom] if node.get("linethickness", "").startswith("0"):
            return f"{top}; {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "msqrt", parts:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, index]:
            return f"{scripted(index, 'super')}√{_grouped(base)}"
        case "mover", [base, mark] if mark in _ACCENTS or "\u0300" <= mark <= "\u036f":
            return base + _ACCENTS.get(mark, mark)
        case "msup" | "mover", [base, high]:
            return base.rstrip() + scripted(high, "super")
        case "msub" | "munder", [base, low]:
            return base.rstrip() + scripted(low, "sub")
        case "msubsup" | "munderover", [base, low, high]:
            return f"{base.rstrip()}{scripted(low, 'sub')}{scripted(high, 'super')} "
        case "mtable", rows:
            return "; ".join(row.strip() for row in rows)
        case "mtr", cells:
            return " ".join(cells)
        case _, parts:
            return text + "".join(parts)

"""A formula as an equation that Word can edit."""

from xml.etree.ElementTree import Element

from markupsafe import Markup

from regreport.document.formulas import INVISIBLE, mathml
from regreport.render.office.markup import XmlTemplates

_BRACKETS = ("", *"()[]{}|‖⟨⟩⌊⌋⌈⌉")


def equation_xml(templates: XmlTemplates, latex: str, display: bool) -> Markup | None:
    """None if it is not valid LaTeX. With `display` it has a line to itself."""
    if (formula := mathml(latex, display)) is None:
        return None
    helpers = {"visible": _visible, "is_bracket": _grows}
    return Markup(templates.fill("equation", formula=formula, display=display, **helpers))


def _visible(text: str) -> str:
    return INVISIBLE.sub("", text)


def _grows(node: Element) -> bool:
    """Whether it is a bracket that takes the height of what it holds."""
    stretchy = node.tag == "mo" and node.get("stretchy") != "false"
    return stretchy and _visible(node.text or "") in _BRACKETS

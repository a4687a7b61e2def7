"""Filling the XML templates. Every value is escaped, so users' text stays text."""

import re
from typing import Any

import jinja2
from markupsafe import Markup

from regreport.render.office.drawing import PAINTS, Paint

EMU_PER_POINT = 12700
_NAMESPACES = """xmlns:a="{0}/drawingml/2006/main" xmlns:c="{0}/drawingml/2006/chart"
xmlns:p="{0}/presentationml/2006/main" xmlns:r="{0}/officeDocument/2006/relationships"
""".format("http://schemas.openxmlformats.org")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """The text with a space for each character that XML cannot hold."""
    return _NOT_XML.sub(" ", text.replace("\r\n", "\n"))


class XmlTemplates:
    """The templates in the `xml` folders of this package and of a format's own `package`.

    A point is `unit` EMU, Office's unit of length. `dark` says that the background is dark.
    """

    def __init__(
        self,
        package: str,
        unit: float = EMU_PER_POINT,
        brand: Paint = PAINTS["ink"],
        dark: bool = False,
    ) -> None:
        self.unit = unit
        loaders = [jinja2.PackageLoader(name, "xml") for name in (package, __package__)]
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            auto_reload=False,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: xml_safe(value) if type(value) is str else value,
        )
        self._environment.globals.update(
            namespaces=Markup(_NAMESPACES),
            emu=self.emu,
            centipoints=lambda size: max(100, round(size * unit / EMU_PER_POINT * 2) * 50),
            dark=dark,
            paints=PAINTS | {"brand": brand},
            aligns={"left": "l", "center": "ctr", "right": "r"},
        )

    def emu(self, points: float) -> int:
        return round(points * self.unit)

    def fill(self, name: str, /, **values: Any) -> str:
        return self._environment.get_template(f"{name}.xml").render(values).strip()

"""An Altair chart's static form, drawn by vl-convert from the Vega specification in the output."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from regreport.document.blocks import Figure
from regreport.document.charts import Picture
from regreport.notebook.images import NotKept, checked

_TYPE = re.compile(r"application/vnd\.vega(lite)?\.v\d+[+.]json")
# Altair's default renderer passes the specification to a function, in a script.
_ARGUMENT = re.compile(r"\}\)\(\s*(?=\{)|\b(?:var|const) spec = (?=\{)")


def vega_spec(data: Mapping[str, Any]) -> dict[str, Any] | None:
    for kind, content in data.items():
        if _TYPE.fullmatch(kind) and isinstance(content, dict):
            return content
    html = data.get("text/html", "")
    for start in _ARGUMENT.finditer(html) if "vegaEmbed" in html else ():
        with suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(html, start.end())[0])
    return None


def drawn(spec: dict[str, Any]) -> Figure:
    if _loads(spec):
        raise NotKept("loads its data or its images from elsewhere")
    try:
        import vl_convert
    except ModuleNotFoundError:
        raise NotKept("can be drawn once vl-convert-python is installed") from None
    is_vega = "/schema/vega/" in str(spec.get("$schema"))
    draw = vl_convert.vega_to_svg if is_vega else vl_convert.vegalite_to_svg
    try:
        svg = draw(spec, allowed_base_urls=[])
    except (ValueError, RuntimeError) as error:
        raise NotKept("cannot be drawn outside a browser") from error
    alt = str(spec.get("description") or "Figure")
    return Figure(finding="", title="", alt=alt, chart=Picture(image=checked(svg.encode())))


def _loads(node: object) -> bool:
    """Whether anything has an address to load. A column of the data may be called "url"."""
    if isinstance(node, dict):
        inner = [value for key, value in node.items() if key not in ("datasets", "values")]
        return "url" in node or _loads(inner)
    return isinstance(node, list) and any(map(_loads, node))

"""The Python that makes the app's report again, with no widget."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from regreport.notebook.app.data_source import Source
from regreport.notebook.folder import from_here
from regreport.spec import Spec

WIDTH = 76
INDENT = "    "


def python_for(source: Source, spec: Spec) -> str:
    options = spec.model_dump(exclude_defaults=True, exclude={"data", "report"})
    report = spec.report.model_dump(exclude_defaults=True)
    lines = ["import regreport as rr", ""]
    if table := literal(source.path) if source.path else source.table_expression:
        lines.append(_call("analysis = rr.Analysis", [table], options))
    elif source.origin and source.expression:
        before, now = source.origin.spec.model_dump(), spec.model_dump()
        changes = {name: value for name, value in now.items() if value != before[name]}
        if changes.pop("report", None):
            changes["report"] = {
                name: value
                for name, value in now["report"].items()
                if value != before["report"][name]
            }
        lines.append(_call(f"analysis = {source.expression}.replace", [], changes))
        report = {}
    else:
        lines.append("# This table has no name. Call it `data`, or save it as a file in the app.")
        lines.append(_call("analysis = rr.Analysis", ["data"], options))
    lines += [_call("report = analysis.report", [], report), 'report.save("report.pdf")']
    return "\n".join(lines) + "\n"


def literal(value: Any, depth: int = 0) -> str:
    """Python for plain data, on several lines where one would be too long."""
    if isinstance(value, Mapping):
        pairs = [f"{literal(key)}: {literal(item, depth + 1)}" for key, item in value.items()]
        return _enclosed("{", pairs, "}", depth)
    if isinstance(value, tuple | list):
        return _enclosed("[", [literal(item, depth + 1) for item in value], "]", depth)
    if isinstance(value, Path):
        value = from_here(value)
    elif isinstance(value, datetime.date):
        value = value.isoformat()
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return f'float("{value}")' if repr(value) in ("inf", "-inf", "nan") else repr(value)


def _call(function: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    keywords = [f"{name}={literal(value, 1)}" for name, value in options.items()]
    return _enclosed(f"{function}(", [*arguments, *keywords], ")", 0)


def _enclosed(opening: str, items: list[str], closing: str, depth: int) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    # Leave room for the key or keyword before a nested value.
    if len(line) <= WIDTH - 16 * depth and "\n" not in line:
        return line
    inner = "".join(f"{INDENT * (depth + 1)}{item},\n" for item in items)
    return f"{opening}\n{inner}{INDENT * depth}{closing}"

"""What the Spec's JSON schema says of each option, and what the app calls it and its values."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from regreport.document.compose import CHAPTERS
from regreport.document.language.wording import MEASURE_NAMES, METHOD_NAMES
from regreport.spec import ReportSpec, Spec

Schema = Mapping[str, Any]
_TITLES = {
    "by": "Segments or waves",
    "where": "Filter",
    "include": "Forced terms",
    "missing": "Missing answers",
    "alpha_enter": "p to enter",
    "alpha_stay": "p to stay",
    "correlation_n": "Cases behind a correlation matrix",
    "data": "Data file",
    "model": "Chosen model",
    "colors": "Colours",
    "errors": "Standard errors",
}
_WORDS: Mapping[Any, str] = {
    **METHOD_NAMES,
    **MEASURE_NAMES,
    **{name: title for name, (title, _) in CHAPTERS.items()},
    True: "Yes",
    False: "No",
    ".": "Point",
    ",": "Comma",
    "auto": "Automatic",
    "newey_west": "Newey-West",
    "listwise": "Drop the row",
}


def title_of(name: str) -> str:
    return _TITLES.get(name) or name.replace("_", " ").capitalize()


def in_words(value: Any) -> str:
    return _WORDS.get(value) or str(value).replace("_", " ").capitalize()


@cache
def schemas_of(model: type[Spec] | type[ReportSpec]) -> Mapping[str, Schema]:
    """Each option's JSON schema, by its name."""
    return dict(model.model_json_schema()["properties"])


def alternatives(schema: Schema) -> list[Schema]:
    return [kind for kind in schema.get("anyOf", [schema]) if kind.get("type") != "null"]


def choices(schema: Schema) -> list[Any]:
    """The values that the schema lists by name."""
    values: list[Any] = []
    for kind in alternatives(schema):
        values += [True, False] if kind.get("type") == "boolean" else kind.get("enum", [])
        values += [kind["const"]] if "const" in kind else []
    return values

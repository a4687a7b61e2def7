"""What the Spec's JSON schema says of each option, and what the app calls it and its values."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from regreport.document.compose import CHAPTERS
from regreport.document.language.wording import MEASURE_NAMES, METHOD_NAMES
from regreport.spec import ReportSpec, Spec

Schema = Mapping[str, Any]
CODING = (
    *("categorical", "numeric", "missing_codes", "recode", "reverse", "good_end"),
    *("reference", "transform", "labels"),
)
"""The options that are set for each column, in the codebook."""
_TITLES = {
    "by": "Compare by",
    "wave": "Waves",
    "focus": "The client’s own",
    "where": "Filter",
    "include": "Forced terms",
    "missing": "Missing answers",
    "family": "Kind of model",
    "weight_kind": "Kind of weights",
    "alpha_enter": "p to enter",
    "alpha_stay": "p to stay",
    "confidence": "Confidence level",
    "correlation_n": "Cases behind a correlation matrix",
    "decimal": "Decimal mark",
    "data": "Data file",
    "model": "Chosen model",
    "colors": "Colours",
    "errors": "Standard errors",
    "min_base": "Smallest base",
    "deck": "Slides",
    "categorical": "Read as categories",
    "numeric": "Read as numbers",
    "missing_codes": "Non-answers",
    "recode": "Counts as",
    "reference": "Reference level",
    "transform": "Curve",
    "labels": "Label",
}
# Where the Spec's own help speaks of values by the names that they have in Python.
_HINTS = {
    "family": "Automatic is logistic for a response with two values, and otherwise linear.",
    "intercept": "Both compares the models with an intercept and those without.",
    "errors": "Robust allows for uneven spread, and Newey-West for time order too.",
    "groups": "Predictors that enter, leave and are credited as one.",
    "where": "Keep only the rows with the ticked values.",
    "weights": "The column of weights.",
    "period": "What dates are grouped into. Automatic is the shortest with usable bases.",
    "focus": "The brand or segment that the report sets against the others.",
    "resamples": "For intervals and stability. Automatic is up to 1,000, and 0 is none.",
    "measure": "The share that ranks the drivers. Automatic is Theil’s.",
    "model": "A selection method, or the terms that you tick on the Model tab.",
    "commentary": "Your own words for a section. Markdown works.",
    "colors": "The main colour, an accent, then any others.",
    "data": "Another file here keeps every choice.",
}
_WORDS: Mapping[Any, str] = {
    **METHOD_NAMES,
    **MEASURE_NAMES,
    True: "Yes",
    False: "No",
    ".": "Point",
    ",": "Comma",
    "auto": "Automatic",
    "newey_west": "Newey-West",
    "listwise": "Drop the row",
    "top1": "Top box",
    "top2": "Top-2 box",
    "top3": "Top-3 box",
    "bottom1": "Bottom box",
    "bottom2": "Bottom-2 box",
    "bottom3": "Bottom-3 box",
    "nps": "Net Promoter Score",
}


def title_of(name: str) -> str:
    return _TITLES.get(name) or name.replace("_", " ").capitalize()


def hint_of(name: str, schema: Schema) -> str:
    return _HINTS.get(name) or schema["description"]


def in_words(value: Any, option: str = "") -> str:
    if option in ("sections", "commentary"):
        return CHAPTERS[value][0]
    if option == "weights" and value is False:
        return "None, whatever looks like weights"
    return _WORDS.get(value) or str(value).replace("_", " ").capitalize()


@cache
def all_schemas() -> Mapping[str, Schema]:
    """Each option's JSON schema, by its name: those of the analysis, then those of the report."""
    both = {**schemas_of(Spec), **schemas_of(ReportSpec)}
    return {name: schema for name, schema in both.items() if name != "report"}


@cache
def schemas_of(model: type[Spec] | type[ReportSpec]) -> Mapping[str, Schema]:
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

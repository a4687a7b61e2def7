"""What to say of a name that the data do not have."""

import re
from collections.abc import Collection, Mapping

from regreport.data.dataset import PLACEHOLDER, Column
from regreport.errors import suggestion

# Pieces of a model formula, as R and statsmodels write them.
_FORMULAS = {
    r"(.+?)~(.+)": "There are no formulas: name the response, and list the predictors.",
    r"(?:np\.)?log\((.+)\)": "For its log, name {0!r} and give it the transform 'log'.",
    r"(?:I\()?(.+?)(?:\^|\*\*) ?2\)?|poly\((.+), ?2\)": (
        "For a curve, name {0!r} and give it the transform 'quadratic'."
    ),
    r"(?:C|factor|as\.factor)\((.+)\)": "Name {0!r}, and list it in 'categorical' too.",
    r"(.+?)[:*](.+)": "For an interaction, give the pair {0!r} and {1!r} in 'interactions'.",
}


def hint(typed: str, known: Collection[str]) -> str:
    """What was probably meant. If `known` maps names to columns, their labels count too."""
    return (
        _labelled(typed, known)
        or _stacked(typed, known)
        or _formula(typed, known)
        or _several(typed, known)
        or suggestion(typed, known)
    )


def _labelled(typed: str, known: Collection[str]) -> str | None:
    for own in known.values() if isinstance(known, Mapping) else ():
        if isinstance(own, Column) and (own.label or "").casefold() == typed.casefold():
            return f"That is the label of {own.name!r}: give the name."
    return None


def _stacked(typed: str, known: Collection[str]) -> str | None:
    """It may be one brand's column of a question, or the question with no placeholder."""
    for name in filter(PLACEHOLDER.search, known):
        before, _, after = PLACEHOLDER.split(name, 1)
        one_brand = re.fullmatch(f"(?i){re.escape(before)}.+{re.escape(after)}", typed)
        if one_brand or re.findall(r"[^\W_]+", before + after) == re.findall(r"[^\W_]+", typed):
            return f"The data are stacked, so that question is {name!r}."
    return None


def _formula(typed: str, known: Collection[str]) -> str | None:
    for form, advice in _FORMULAS.items():
        if found := re.fullmatch(form, typed.strip()):
            names = [part.strip() for part in found.groups() if part]
            if names[0] in known and ("~" in typed or names[-1] in known):
                return advice.format(*names)
    return None


def _several(typed: str, known: Collection[str]) -> str | None:
    names = re.split(r"[\s,;+]+", typed.strip(" ,;+"))
    if len(names) > 1 and all(name in known for name in names):
        return f"Give each name by itself: {', '.join(map(repr, names))}."
    return None

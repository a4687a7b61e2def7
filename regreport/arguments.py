"""Checking what users pass to the methods of an analysis."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from regreport.document.language.wording import METHOD_NAMES
from regreport.errors import SpecError
from regreport.stats.analyses.selection import Selection


def named_items(given: Any, call: str, name_of: Callable[[int, Any], str]) -> dict[str, Any]:
    """The items of a dict, or of a list under default names, which are made to differ."""
    if isinstance(given, str) or not isinstance(given, Collection) or not len(given):
        raise SpecError(f'{call} needs lists of terms, such as [["age", "region"], ["price"]].')
    if isinstance(given, Mapping):
        return {str(name): item for name, item in given.items()}
    named: dict[str, Any] = {}
    for place, item in enumerate(given, 1):
        name = name_of(place, item)
        named[f"{name} ({place})" if name in named else name] = item
    return named


def model_name(place: int, model: Any) -> str:
    return METHOD_NAMES[model.method] if isinstance(model, Selection) else f"Model {place}"


def holds_models(given: Any) -> bool:
    """Whether it is a list or a dict of models, and not one model's terms."""
    listed = isinstance(given, list | tuple) and not any(isinstance(own, str) for own in given)
    return listed or isinstance(given, Mapping)


def term_list(given: Any, call: str) -> list[str]:
    if not isinstance(given, Iterable):
        raise SpecError(f"{call} needs a list of terms in place of {given!r}.")
    return [given] if isinstance(given, str) else list(given)


def one_of(typed: Any, known: tuple[Any, ...], option: str) -> Any:
    if str(typed).lower() not in known:
        raise SpecError(f"There is no {option} {typed!r}. Choose from {', '.join(known)}.")
    return str(typed).lower()

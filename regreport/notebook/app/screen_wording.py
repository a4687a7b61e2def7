"""The library's messages, with each option under the name that it has on the screen."""

import re
from collections.abc import Collection

from regreport.errors import Choice, RegreportError, SpecError
from regreport.notebook.app.option_schema import CODING, all_schemas, choices, in_words, title_of
from regreport.spec import Spec

_NAME = "|".join(sorted(all_schemas(), key=len, reverse=True))
_VALUE = r"""(?P<quote>["'])(?P<value>[\w-]+)(?P=quote)|(?P<bare>\w+)|\{[^}]*\}|\[[^]]*\]"""
_SETTING = re.compile(rf"\b(?P<name>{_NAME})=(?:{_VALUE})")
# Many names are ordinary words too. These are taken for options only where the wording shows it.
_NEVER_WORDS = "|".join(name for name in all_schemas() if "_" in name or name == "recode")
_RARELY_WORDS = "numeric|where|transform|categorical|reverse|include|encoding|groups"
_MENTION = re.compile(
    rf"(?:the )?options? (?P<first>{_NAME})\b(?: (?P<joiner>and|or) (?P<second>{_NAME})\b)?"
    rf"|'(?P<quoted>{_NAME})'"
    rf"|(?<![\w'\"“/.-])(?P<plain>{_NEVER_WORDS})\b(?!['\"”/])"
    rf"|^(?P<opening>{_NAME})(?=:| names| gives| asks| must| takes| needs)"
    rf"|(?P<lead>\b(?:with|in|of|Change|Give|give) (?=(?:{_RARELY_WORDS})(?:[.,]| or ))"
    rf"|\bSet |\bcolumn for (?=\w+[.,]))(?P<led>{_NAME})\b",
    re.MULTILINE,
)
_CALL = re.compile(r"(?:(?<= in )|(?<=see ))(?P<method>[a-z_]+)\(\)(?P<chained>\.\w+\(\))?")
_TAB_OF = {"audit": "Data", "importance": "Importance", "fit": "Model", "scores": "Scores"}


class SpecFileError(SpecError):
    """A mistake in a spec file, where options have their names in Python."""


def message_for(error: Exception, columns: Collection[str]) -> str:
    if isinstance(error, SpecFileError):
        return str(error)
    if isinstance(error, RegreportError):
        return on_screen(str(error), columns)
    return f"regreport did not expect this: {error!r}. Undo, or try another choice."


def on_screen(text: str, columns: Collection[str]) -> str:
    """A word that is also one of the `columns` is left as it is."""

    def mention(found: re.Match[str]) -> str:
        if found["first"]:
            second = f" {found['joiner']} {_named(found['second'])}" if found["second"] else ""
            return _named(found["first"]) + second
        name = found["quoted"] or found["plain"] or found["opening"] or found["led"]
        return found[0] if name in columns else (found["lead"] or "") + _named(name)

    return _CALL.sub(_place_of, _MENTION.sub(mention, _SETTING.sub(_setting, text)))


def _place_of(call: re.Match[str]) -> str:
    """The tab that shows a method's result, or else how a cell gets it from the app."""
    tab = None if call["chained"] else _TAB_OF.get(call["method"])
    return f"the {tab} tab" if tab else f"app.analysis.{call[0]}, in Python"


def _named(option: str) -> str:
    return f"“{title_of(option)}”{' in the Codebook' * (option in CODING)}"


def _setting(found: re.Match[str]) -> str:
    name, value = found["name"], found["value"] or found["bare"]
    if value is None:
        return _named(name)
    value = {"True": True, "False": False}.get(value, value)
    listed = value in choices(all_schemas()[name])
    return f"“{title_of(name)}: {in_words(value, name) if listed else value}”"


def advised_settings(text: str) -> list[Choice]:
    """Advice in Python, such as missing="impute", as something to click."""
    settings = dict.fromkeys((own["name"], own["value"]) for own in _SETTING.finditer(text))
    return [
        Choice(f"Set {title_of(name)} to {in_words(value, name)}", {name: value})
        for name, value in settings
        if name in Spec.model_fields and value in choices(all_schemas()[name])
    ]

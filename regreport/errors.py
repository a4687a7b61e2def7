"""The errors that a user can cause. Each message says what to do next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any


class RegreportError(Exception):
    """The base of every error that comes from the input and not from a bug.

    A second argument is advice for the analyst. A report quotes only the `reason`.
    """

    @property
    def reason(self) -> str:
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


class SpecError(RegreportError):
    """An option is unknown, invalid or at odds with another."""


class DataError(RegreportError):
    """The data cannot be read or analysed as they are."""


class StrictError(DataError):
    """The data look wrong beside the baseline, or a strict run met a serious audit finding."""


class UndefinedError(RegreportError):
    """This statistic does not exist for these data, though others may."""


class OutputError(RegreportError):
    """A report or a spec could not be made or written."""


@dataclass(frozen=True)
class Choice:
    """One answer to a question: `Spec.merged(options)` settles it."""

    label: str
    options: Mapping[str, Any]

    @property
    def keywords(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


@dataclass(frozen=True)
class Question:
    """Something in the data that can be read in ways that give different results."""

    text: str
    choices: tuple[Choice, ...]

    def __str__(self) -> str:
        choices = (f"   - {choice.label}: {choice.keywords}" for choice in self.choices)
        return "\n".join([self.text, *choices])


class AmbiguousDataError(DataError):
    """The run stopped with every open question, so that one rerun can settle them all."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(tuple(questions))
        self.questions = tuple(questions)

    def __str__(self) -> str:
        listed = (f"{number}. {question}" for number, question in enumerate(self.questions, 1))
        return "\n".join(["The data can be read in more than one way. Choose, and rerun:", *listed])


def suggestion(typed: str, known: Iterable[str], *, listed: int = 12) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(typed.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    rest = f" and {len(names) - listed} more" if len(names) > listed else ""
    return f"Choose from {', '.join(map(repr, names[:listed]))}{rest}."

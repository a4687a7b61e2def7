"""Small pieces of English for questions, findings and errors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self


def joined(items: Sequence[str], joiner: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listed(items: Sequence[str], most: int = 5) -> str:
    """The same, or if there are many, "a, b and 7 more"."""
    return joined([*items[:most], f"{len(items) - most:,} more"] if items[most + 1 :] else items)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Mention(NamedTuple):
    """A variable or a model column in a sentence."""

    name: str
    default: str
    """What it is called, unless the reader has a name of its own for it."""


class Several(NamedTuple):
    items: Sequence[Any]
    most: int = 5


class Sentence(str):
    """Text that keeps its template and its facts, so that a report can use its own names.

    A fact is a `Mention`, `Several` facts, another sentence, or a value for `str.format`.
    """

    template: str
    facts: Mapping[str, Any]

    def __new__(cls, template: str, /, **facts: Any) -> Self:
        sentence = super().__new__(cls, _filled(template, facts, {}))
        sentence.template, sentence.facts = template, facts
        return sentence

    def __getnewargs_ex__(self) -> tuple[tuple[str], Mapping[str, Any]]:
        return (self.template,), self.facts


def worded(fact: Any, names: Mapping[str, str]) -> Any:
    """A sentence or a fact, with these names for what it mentions."""
    match fact:
        case Mention(name, default):
            return names.get(name, default)
        case Several(items, most):
            return listed([worded(item, names) for item in items], most)
        case Sentence():
            return _filled(fact.template, fact.facts, names)
    return fact


def _filled(template: str, facts: Mapping[str, Any], names: Mapping[str, str]) -> str:
    return template.format(**{field: worded(fact, names) for field, fact in facts.items()})

"""Warnings and questions, in the terms of the command line."""

from collections.abc import Iterable
from textwrap import indent

import tomli_w

from regreport.cli.exits import say
from regreport.cli.flags import as_flags
from regreport.data.terms import Finding
from regreport.errors import AmbiguousDataError, Choice
from regreport.spec import Spec


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def with_flags(warnings: Iterable[str], findings: Iterable[Finding]) -> list[str]:
    """The warnings, each with the flags that deal with it if its finding has any."""
    flags = {str(own): f" As flags: {as_flags(own.options)}" for own in findings if own.options}
    return [warning + flags.get(warning, "") for warning in warnings]


def explain(error: Exception, spec_file: Spec | None) -> str:
    """The error's message, with any choices as flags, or as TOML if a spec file was run."""
    if not isinstance(error, AmbiguousDataError):
        return str(error)
    how = "add its flags" if spec_file is None else "add its lines to the spec"
    lines = [f"The data can be read in more than one way. Choose an answer, {how}, and rerun."]
    for number, question in enumerate(error.questions, 1):
        lines += ["", f"{number}. {question.text}"]
        for choice in question.choices:
            settling = (
                as_flags(choice.options) if spec_file is None else _as_toml(choice, spec_file)
            )
            lines += [f"   {choice.label}:", indent(settling, " " * 7)]
    if spec_file is not None:
        lines += ["", "A spec has each list and each [table] once, and its lists above its tables."]
    return "\n".join(lines)


def _as_toml(choice: Choice, spec: Spec) -> str:
    """A list is given whole, as it replaces the spec's; a table's entries join those there."""
    merged = spec.merged(choice.options).model_dump(mode="json")
    options = {
        name: {key: merged[name][str(key)] for key in value}
        if isinstance(merged[name], dict)
        else merged[name]
        for name, value in choice.options.items()
    }
    text = tomli_w.dumps(options, indent=0)
    return text.replace("[\n", "[").replace(",\n]", "]").replace(",\n", ", ").strip()

"""The spec's options as flags: made from its fields, read into its values and written back."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from regreport.errors import SpecError
from regreport.spec import METHODS, ReportSpec, Spec

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_BOOLEANS = {"true": True, "false": False}
_QUOTED = r'\s*"(?:[^"]|"")*"\s*'


def _cut(text: str, mark: str) -> tuple[str, str | None]:
    """What comes before and after the first mark that is not inside a quoted item."""
    quoted = re.match(f"{_QUOTED}(?={mark}|$)", text)
    at = text.find(mark, quoted.end() if quoted else 0)
    return (text, None) if at < 0 else (text[:at], text[at + 1 :])


def _unquoted(item: str) -> str:
    item = item.strip()
    return item[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, item) else item


def _code(item: str) -> bool | int | float | str:
    item = item.strip()
    if number := _NUMBER.fullmatch(item):
        return float(item) if number[2] else int(item)
    return _BOOLEANS.get(item, _unquoted(item))


def _items(text: str) -> Iterator[str]:
    rest = text if text.strip() else None
    while rest is not None:
        item, rest = _cut(rest, ",")
        yield item


def _names(text: str) -> list[str]:
    return [*map(_unquoted, _items(text))]


def _recoding(text: str) -> str | dict[str, Any]:
    if ":" not in text:
        return text.strip()
    new_by_old = {}
    rest: str | None = text
    while rest is not None:
        old, rest = _cut(rest, ":")
        if rest is None:
            raise SpecError(f"--recode needs OLD:NEW pairs, and {old!r} has no colon.")
        new, rest = _cut(rest, ",")
        new_by_old[_unquoted(old)] = _code(new)
    return new_by_old


def _pair(text: str) -> list[str]:
    first, second = _cut(text, ":")
    if second is None or _cut(second, ":")[1] is not None:
        raise SpecError(
            f"--interactions needs two columns with a colon between, as in price:region, not "
            f"{text!r}. Put a name that has a colon in double quotes."
        )
    return [_unquoted(first), _unquoted(second)]


def _written(item: Any, *, is_code: bool = True) -> str:
    """The inverse of `_code`, or of `_unquoted` for a name."""
    if not isinstance(item, str):
        return str(item).lower()
    misread = (_code(item) if is_code else _unquoted(item)) != item
    if misread or not item or re.search('[,:="]|^-', item):
        return '"{}"'.format(item.replace('"', '""'))
    return item


@dataclass(frozen=True)
class _TableSyntax:
    metavar: str
    read: Callable[[str], Any]


_CODES = _TableSyntax("COLUMN=CODE,CODE", lambda text: [*map(_code, _items(text))])
_TABLES = {
    "groups": _TableSyntax("NAME=COLUMN,COLUMN", _names),
    "pairing": _TableSyntax("BRAND=NAME,NAME", _names),
    "missing_codes": _CODES,
    "where": _CODES,
    "recode": _TableSyntax("COLUMN=BOX|nps|OLD:NEW,OLD:NEW", _recoding),
    "good_end": _TableSyntax("COLUMN=low|high", str.strip),
    "transform": _TableSyntax("COLUMN=quadratic|spline|log", str.strip),
    "commentary": _TableSyntax("SECTION=TEXT", str),
}
_TEXTS = _TableSyntax("COLUMN=TEXT", str)


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    elif get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif annotation is not NoneType:
        yield annotation


def _metavar(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "|".join(map(_written, get_args(kind)))
    if get_origin(kind) is tuple:
        return "NAME..."
    names = {bool: "true|false", int: "N", float: "NUMBER", str: "TEXT", Path: "PATH"}
    return names.get(kind, "YYYY-MM-DD")


class Flag(click.Option):
    """One field of the spec. It is absent unless typed, so the spec alone holds the defaults."""

    def __init__(self, name: str, field: FieldInfo) -> None:
        kinds = list(_alternatives(field.annotation))
        origins = {get_origin(kind) for kind in kinds}
        self.field_name = name
        self.table = _TABLES.get(name, _TEXTS) if dict in origins else None
        self.group = dict(field.json_schema_extra or {})["group"]  # type: ignore[arg-type]
        description = field.description or ""
        if not field.is_required() and isinstance(field.default, str | int | float):
            description += f"  [default: {_written(field.default)}]"
        elif isinstance(field.default, tuple) and field.default:
            description += f"  [default: {' '.join(field.default)}]"
        metavar = "COLUMN:COLUMN..." if name == "interactions" else "|".join(map(_metavar, kinds))
        super().__init__(
            [_flag(name)],
            multiple=bool(origins & {dict, tuple}),
            metavar=f"{self.table.metavar}..." if self.table else metavar,
            help=description,
        )

    def read(self, typed: Any) -> Any:
        if self.field_name == "model" and len(typed) == 1 and typed[0] in METHODS:
            return typed[0]
        if self.field_name == "weights" and typed.lower() == "false":
            return False
        if self.field_name == "interactions":
            return [*map(_pair, typed)]
        if self.table is None:
            return typed
        entries: dict[str, Any] = {}
        for entry in typed:
            cut_key, text = _cut(entry, "=")
            if text is None:
                raise SpecError(f"{self.opts[0]} needs {self.table.metavar}, not {entry!r}.")
            key, value = _unquoted(cut_key), self.table.read(text)
            if value and isinstance(value, list | dict) and type(entries.get(key)) is type(value):
                value = entries[key] | value if isinstance(value, dict) else entries[key] + value
            entries[key] = value
        return entries


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def flags_of(model: type[Spec] | type[ReportSpec]) -> list[Flag]:
    return [Flag(name, field) for name, field in model.model_fields.items() if name != "report"]


def options_from(flags: Sequence[Flag], typed: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed, as `Spec.of` takes them."""
    given = (flag for flag in flags if typed[flag.field_name] not in (None, ()))
    return {flag.field_name: flag.read(typed[flag.field_name]) for flag in given}


def as_flags(options: Mapping[str, Any]) -> str:
    """The flags that set these options, quoted for this system's shell."""
    words = flag_words(options)
    return " ".join(map(_for_cmd, words)) if os.name == "nt" else shlex.join(words)


def flag_words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if isinstance(value, Mapping):
            values = [f"{_written(key, is_code=False)}={_entry(to)}" for key, to in value.items()]
        elif name == "interactions":
            values = [":".join(_written(own, is_code=False) for own in pair) for pair in value]
        elif isinstance(value, bool):
            values = [_written(value)]
        else:
            values = [*map(str, value if isinstance(value, list | tuple) else [value])]
        words += [_flag(name), *values]
    return words


def _for_cmd(word: str) -> str:
    """`subprocess.list2cmdline` would leave `&`, `|` and `<` bare, for the shell to act on."""
    if re.fullmatch(r"[\w.=:*-]+", word):
        return word
    return '"{}"'.format(re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""'))


def _entry(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        pairs = ((_written(old, is_code=False), _written(new)) for old, new in value.items())
        return ",".join(map(":".join, pairs))
    return ",".join(map(_written, value))


class Command(click.Command):
    """A command whose repeatable flags take several values at once, and are listed by group."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [param for param in self.params if isinstance(param, click.Option)]
        repeatable = {name for option in options if option.multiple for name in option.opts}
        spelled_out: list[str] = []
        current = None
        for position, word in enumerate(args):
            if word == "--":
                spelled_out += args[position:]
                break
            if re.match(r"-\D", word):
                # Never for -o: a data file typed after it would be overwritten.
                name = word.partition("=")[0]
                current = name if name in repeatable - {"-o", "--output"} else None
            elif current and args[position - 1] != current:
                spelled_out.append(current)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                title = f"{param.group} options" if isinstance(param, Flag) else "options"
                groups.setdefault(title.capitalize(), []).append(record)
        for title, records in sorted(groups.items(), key=lambda group: group[0] != "Options"):
            with formatter.section(title):
                formatter.write_dl(records)

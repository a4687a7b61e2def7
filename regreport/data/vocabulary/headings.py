"""What a column's name says of it, alone or among the headings of a survey tool."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from itertools import dropwhile
from typing import Any, Literal, get_args

from regreport.data.names import name_words
from regreport.data.vocabulary.folding import unaccented
from regreport.data.vocabulary.lexicon import entries, word_list

NameKind = Literal[
    "person", "contact", "postcode", "identifier", "weight", "category", "count", "period"
]
"""A name that is listed under several kinds is of the first."""

_KINDS: tuple[NameKind, ...] = get_args(NameKind)
_BRACKETS = str.maketrans("", "", "()")


@lru_cache(maxsize=4096)
def name_kind(name: str) -> NameKind | None:
    """What a column of this whole name usually holds. Its values must still bear that out."""
    text = unaccented(name).replace("ß", "ss")
    if any(letter.isalpha() and not letter.isascii() for letter in text):
        return None
    words = [word for word in name_words(text) if not word.isdigit()]
    if not words:
        return None if name.strip() else "identifier"  # the heading of a saved row index
    bare = [word for word in words if word not in word_list("names", "qualifiers")]
    if kind := _exact(words):
        return kind
    if _counts_something(words):
        return "count"
    return _qualified(words) or _exact(bare) or _qualified(bare)


def _exact(words: list[str]) -> NameKind | None:
    name = "".join(words)
    return _names("names").get(name) or _names("heads").get(name)


def _counts_something(words: list[str]) -> bool:
    openings = (" ".join(words[:length]) for length in range(1, min(len(words), 4)))
    return not word_list("names", "count_openings").isdisjoint(openings) or (
        len(words) > 1 and words[-1] in word_list("names", "count_endings")
    )


def _qualified(words: list[str]) -> NameKind | None:
    """The kind of a name that is a head and one other word: store_id, final_wgt, home_region."""
    if len(words) < 2 or not word_list("names", "measures").isdisjoint(words):
        return None
    last, first = (_names("heads").get("".join(head)) for head in (words[1:], words[:-1]))
    # What follows a category is usually something about it: store_layout, brand_fit.
    return first if first in ("identifier", "weight") and last in (None, "category") else last


@cache
def _names(table: str) -> dict[str, NameKind]:
    """Names without spaces, so that "respondentid" and "Respondent ID" are alike."""
    return {name.replace(" ", ""): kind for kind in _KINDS[::-1] for name in word_list(table, kind)}


class _Tool:
    """A survey tool's table in `tools.toml`, which explains its keys."""

    def __init__(self, name: str, table: Mapping[str, Any]) -> None:
        self.name, self.needs, self.timings = name, table["needs"], table.get("timings")
        self.telling = frozenset(map(_heading, entries(table["telling"])))
        self.headings = self.telling.union(map(_heading, entries(table["others"])))
        self.wildcards = [heading.split("*") for heading in sorted(self.headings) if "*" in heading]
        patterns = (".*".join(map(re.escape, own.split("*"))) for own in sorted(self.telling))
        self.tells = re.compile(f"^({'|'.join(patterns)})$", re.MULTILINE).search


def tool_columns(names: Iterable[str]) -> dict[str, str]:
    """A survey tool's own columns, each with the tool, where enough of its headings are present."""
    keys = {name: _heading(name) for name in names}
    found, lines = [], "\n".join(keys.values())
    for tool in (tool for tool in _tools() if tool.tells(lines)):
        own = {name: entry for name, key in keys.items() if (entry := _entry(key, tool))}
        if len(set(own.values())) >= tool.needs and tool.telling.intersection(own.values()):
            found.append(dict.fromkeys([*own, *_timings(keys, tool)], tool.name))
    # Tools share headings, and the one with the most present is the likeliest.
    return {name: tool for own in sorted(found, key=len) for name, tool in own.items()}


def _timings(keys: dict[str, str], tool: _Tool) -> list[str]:
    """Columns that are named after their questions, but stand after the tool's total time."""
    if not tool.timings:
        return []
    total, ending = tool.timings
    later = dropwhile(lambda name: keys[name] != total, keys)
    return [name for name in later if keys[name].endswith(ending)]


@lru_cache(maxsize=4096)
def _heading(name: str) -> str:
    return "".join(unaccented(name).casefold().split()).translate(_BRACKETS)


def _entry(key: str, tool: _Tool) -> str | None:
    if key in tool.headings:
        return key
    for start, end in tool.wildcards:
        if key.startswith(start) and key.endswith(end):
            return f"{start}*{end}"
    return None


@cache
def _tools() -> list[_Tool]:
    tables = tomllib.loads((files(__package__) / "tools.toml").read_text(encoding="utf-8"))
    return [_Tool(name, table) for name, table in tables.items()]

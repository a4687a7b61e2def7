"""A report's spec in a few lines, for the end of a printed document."""

import textwrap
import tomllib

MOST_SETTINGS, LONGEST_SETTING = 16, 130


def brief_settings(spec: str) -> list[str]:
    """A line for each option that shapes the numbers, from the spec's TOML."""
    lines = [
        textwrap.shorten(f"{name}: {_words(value)}", LONGEST_SETTING, placeholder=" …")
        for name, value in tomllib.loads(spec).items()
        if name not in ("version", "data", "labels", "report")
    ]
    return lines[:MOST_SETTINGS]


def _words(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} = {_words(item)}" for key, item in value.items())
    return ", ".join(map(_words, value)) if isinstance(value, list) else str(value)

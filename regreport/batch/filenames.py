"""Names from the data become file names that stay in their folder and never collide."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path

from regreport.files import expanded

PLACEHOLDER = re.compile(r"\{(file|segment)\}")
LONGEST_NAME_BYTES = 100

# A tilde is unsafe too: it means a home folder in a shell, and marks a short name on Windows.
_UNSAFE = re.compile(r'[<>:"/\\|?*~]')
_WINDOWS_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)


def is_pattern(outputs: Sequence[str]) -> bool:
    """Whether these outputs ask for a batch."""
    return any(PLACEHOLDER.search(output) for output in outputs)


def fixed_folder(pattern: str) -> Path:
    """The deepest folder that every file of the pattern is in."""
    parts = expanded(pattern).parent.parts
    return Path(*takewhile(lambda part: not PLACEHOLDER.search(part), parts))


def safe_name(name: str) -> str:
    """One component of a path that Linux, macOS and Windows all take as it is."""
    visible = "".join(c if c.isprintable() else "_" for c in unicodedata.normalize("NFC", name))
    short = _UNSAFE.sub("_", visible).encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
    safe = short.strip(". ") or "_"
    return f"_{safe}" if _WINDOWS_DEVICE.match(safe) else safe


def output_paths(
    patterns: Sequence[str], names: Sequence[Mapping[str, str]]
) -> list[tuple[Path, ...]]:
    """Each report's files. Names that would share a file are told apart by a hash."""
    paths: dict[int, tuple[Path, ...]] = {}
    taken: set[str] = set()
    altered = [any(safe_name(name) != name for name in entry.values()) for entry in names]
    for index in sorted(range(len(names)), key=altered.__getitem__):
        for attempt in count():
            digest = hashlib.sha256(ascii((attempt, names[index])).encode()).hexdigest()
            mark = f"-{digest[:6]}" if attempt else ""
            filled = {key: safe_name(name) + mark for key, name in names[index].items()}
            paths[index] = tuple(_fill(pattern, filled) for pattern in patterns)
            folded = {_folded(path) for path in paths[index]}
            if taken.isdisjoint(folded):
                taken |= folded
                break
    return [paths[index] for index in range(len(names))]


def _fill(pattern: str, names: Mapping[str, str]) -> Path:
    return expanded(PLACEHOLDER.sub(lambda found: names[found[1]], pattern))


def _folded(path: Path) -> str:
    """Equal for paths that any file system would take for the same."""
    return unicodedata.normalize("NFKD", str(path.absolute()).upper().casefold())

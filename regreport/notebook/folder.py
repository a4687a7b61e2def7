"""The files beside the notebook. None is ever overwritten here."""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath

from regreport.errors import OutputError
from regreport.files import PathLike, expanded, write_files

MOST_LISTED = 500


def listing(suffixes: Collection[str] | None = None) -> list[str]:
    """The names in the working folder, or those with these suffixes."""
    names: list[str] = []
    with suppress(OSError):
        names = [
            path.name
            for path in Path().iterdir()
            if not path.name.startswith((".", "~$"))
            and (suffixes is None or path.suffix.lower() in suffixes)
        ]
    return sorted(names, key=str.casefold)[:MOST_LISTED]


def keep(name: str, content: bytes, serves: Callable[[bytes], bool] | None = None) -> Path:
    """A file in the working folder with this content, numbered if another has its name.

    An existing file is used instead if its content `serves`; by default, if it is the same.
    """
    wanted = Path(PureWindowsPath(name).name)  # a browser may send either kind of separator
    try:
        for number in count(1):
            path = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
            if not path.exists() and not path.is_symlink():
                write_files({path: content})
                break
            if path.is_file() and (serves or content.__eq__)(path.read_bytes()):
                break
    except (OSError, ValueError) as error:
        raise OutputError(f"Cannot keep {name!r} beside the notebook: {error}.") from None
    return path.absolute()


def typed_path(text: str) -> str:
    """The path without the quotation marks that file managers copy with it."""
    return text.strip().strip("\"'")


def absolute(path: PathLike) -> Path:
    return expanded(path).absolute()


def from_here(path: Path) -> str:
    """The path as it is best typed in the notebook."""
    path = absolute(path)
    here = Path.cwd()  # once: a cell may change it while the app's thread is in here
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()

"""Which files a run reads, and writing files so that neither those nor any other is damaged."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import fsync
from pathlib import Path

from regreport.errors import OutputError

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """With `~` as the home folder. A name such as `~a.csv` is no user's home, even on Windows."""
    is_home = Path(path).parts[:1] == ("~",)
    return Path(os.path.expanduser(path) if is_home else path)  # noqa: PTH111


def parts_of(data: Path) -> list[Path]:
    """A data file itself, or the Parquet files in a folder, with part 2 before part 10."""
    if not os.path.isdir(data):  # noqa: PTH112 (a name that is too long must not raise)
        return [data]
    parts = []
    for folder, folders, names in os.walk(data):
        # Writers keep their own records under such names. A partition's key may start with _.
        folders[:] = [name for name in folders if "=" in name or not name.startswith((".", "_"))]
        paths = (Path(folder, name) for name in names if not name.startswith((".", "_")))
        parts += [path for path in paths if path.suffix.lower() in (".parquet", ".pq", ".parq")]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.as_posix()))


def catalogs_of(data: Path) -> list[Path]:
    """Where a SAS file's value labels may be, in the order that they are looked for."""
    return [data.parent / f"{stem}.sas7bcat" for stem in (data.stem, "formats")]


def templates_in(folder: Path) -> list[Path]:
    """A folder's templates and the files that they name. Reports may be kept there too."""
    found = [
        path for pattern in ("*.j2", "html/**/*.j2", "pdf/**/*.j2") for path in folder.glob(pattern)
    ]
    named: list[str] = []
    for template in found:
        with suppress(OSError):
            named += re.findall(r"""["']([\w ./-]+)["']""", template.read_text("utf-8", "replace"))
    return [*found, *(folder / name for name in named if "." in name.strip("./"))]


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its target, and only then swap them all in."""
    with _drafted(contents) as drafts:
        for done, (path, draft) in enumerate(drafts.items()):
            try:
                draft.replace(_target(path))
            except OSError as error:
                raise _refusal(path, error, written=list(drafts)[:done]) from error


def check_writable(paths: Iterable[PathLike]) -> None:
    """Refuse, before any work, what `write_files` would. Only trying tells that on every system."""
    with _drafted(dict.fromkeys(map(Path, paths), b"")):
        pass


def check_folder(folder: Path) -> None:
    """The same for a folder whose files have no names yet."""
    probe = _draft_in(folder)
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _refusal(folder, error) from error


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def protect(inputs: Iterable[PathLike], outputs: Iterable[PathLike]) -> None:
    """Refuse an output that is one of the inputs or a part of one, under whatever name or link."""
    given = [expanded(path) for path in inputs]
    files = [file for path in given for file in (*parts_of(path), *catalogs_of(path))]
    read = set(map(_identity, files)) - {None}
    for path in outputs:
        if _identity(path) in read:
            raise OutputError(f"{path} is an input of this run. Give the output another name.")


@contextmanager
def _drafted(contents: Mapping[Path, bytes]) -> Iterator[dict[Path, Path]]:
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            try:
                target = _target(path)
                drafts[path] = _draft_in(target.parent)
                _draft(drafts[path], target, content)
            except OSError as error:
                raise _refusal(path, error) from error
        yield drafts
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".regreport-{secrets.token_hex(8)}.tmp"


def _draft(draft: Path, target: Path, content: bytes) -> None:
    if exists := target.exists():
        if not target.is_file():
            raise OutputError(f"Cannot write {target}: it is a folder or a device. Name a file.")
        # Windows replaces no file that is open or read-only: find out before any is replaced.
        target.open("r+b").close()
    with draft.open("xb") as stream:
        if exists:
            with suppress(PermissionError):  # FAT and some network drives have no modes
                shutil.copymode(target, draft)  # a private report stays private
        if content:
            stream.write(content)
            stream.flush()
            fsync(stream.fileno())


def _target(path: PathLike) -> Path:
    """The file behind any link. Before Python 3.13, `resolve` raises on a loop of links."""
    return Path(os.path.realpath(expanded(path)))


def _refusal(path: Path, error: OSError, written: Iterable[Path] = ()) -> OutputError:
    return OutputError(
        f"Cannot write {path}: {error.strerror}. "
        "Choose a folder that exists, that you may write to and that has room, and close the "
        "file if another program has it open."
        + "".join(f" {done} was already written." for done in written)
    )


def _identity(path: PathLike) -> tuple[int, int] | Path | None:
    with suppress(OSError):
        status = expanded(path).stat()
        # Some network drives give every file the number 0.
        return (status.st_dev, status.st_ino) if status.st_ino else _target(path)
    return None

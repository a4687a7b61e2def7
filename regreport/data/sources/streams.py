"""Files: how a reader's failures are reported, and how a large file is read a block at a time."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from regreport.data.dataset import Outcome, Work
from regreport.data.sources.spelling import name_of
from regreport.data.sources.tables import (
    CleanedTable,
    Description,
    block_rows,
    frame_of,
    from_arrow,
    no_rows,
)
from regreport.errors import (
    AmbiguousDataError,
    Choice,
    DataError,
    Question,
    RegreportError,
    suggestion,
)
from regreport.files import parts_of
from regreport.progress import parallel_map

KEPT_BYTES = 100 * 2**20
"""A text file up to this size stays in memory, as does a Parquet file that unpacks to no more."""


@dataclass(frozen=True)
class Options:
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header_row: int | None = None


@contextmanager
def reading_as(kind: str, name: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, which may be of any type, as a DataError."""
    try:
        yield
    except RegreportError:
        raise
    except BaseException as error:
        # A panic in Rust arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise DataError(
            f"Cannot read {name} as {kind}: {reason}. "
            "It may be damaged, cut short or of another kind. Save or export it again."
        ) from error


class File:
    """A file, or a folder of Parquet files, as it was when it was opened."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.name = self.path.name
        self._stamp = self._current_stamp()
        self.parts = list(self._stamp)
        self.size = sum(size for size, _, _ in self._stamp.values())

    def _current_stamp(self) -> dict[Path, tuple[int, int, int]]:
        statuses = {part: part.stat() for part in parts_of(self.path)}
        return {part: (s.st_size, s.st_mtime_ns, s.st_ino) for part, s in statuses.items()}

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Guard a read. If the file has changed, that is the cause of whatever else went wrong."""
        self._check()
        try:
            yield
        except Exception:
            self._check()
            raise
        self._check()

    def _check(self) -> None:
        try:
            same = self._current_stamp() == self._stamp
        except OSError:
            same = False
        if not same:
            raise DataError(
                f"{self.name} was changed or moved while it was in use. "
                "Wait until it is complete, then start the analysis again."
            )

    def digest(self) -> str:
        """A folder's is that of a list of its files' digests and names, as sha256sum prints it."""
        with self.unchanged():
            if self.parts == [self.path]:
                return _digest_of(self.path)
            names = {part: part.relative_to(self.path).as_posix() for part in self.parts}
            lines = "".join(f"{_digest_of(part)}  {name}\n" for part, name in names.items())
            return hashlib.sha256(os.fsencode(lines)).hexdigest()


def _digest_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def choose_table(names: Sequence[str], file: str, asked: str | None, noun: str) -> str:
    """The one of a file's sheets or data sets that the option `sheet` names, or the only one."""
    if asked is not None:
        for name in names:
            if name_of(name).casefold() == name_of(asked).casefold():
                return name
        raise DataError(f"There is no {noun} {asked!r} in {file}. {suggestion(str(asked), names)}")
    if not names:
        raise no_rows(file)
    if len(names) > 1:
        choices = tuple(Choice(f"The {noun} {name!r}", {"sheet": name}) for name in names)
        raise AmbiguousDataError([Question(f"Several {noun}s of {file} hold a table.", choices)])
    return names[0]


class StreamedTable(CleanedTable):
    """A file that is read again for every pass, in the blocks that it would have in memory."""

    def __init__(
        self,
        description: Description,
        texts: Iterable[str],
        file: File,
        read: Callable[[list[int]], Iterable[pa.Table]],
    ) -> None:
        """`read` yields the rows, in pieces of any size, of the columns at the given places."""
        super().__init__(description, texts)
        self._file = file
        self._read = read

    def _map_raw(
        self, label: str, columns: Sequence[str], work: Work[Outcome]
    ) -> Iterator[Outcome]:
        def run(block: tuple[int, pa.Table]) -> Outcome:
            start, table = block
            series = dict(zip(columns, map(from_arrow, table.columns), strict=False))
            return work(frame_of(series, pd.RangeIndex(start, start + len(table))))

        return parallel_map(label, run, self._blocks(columns))

    def _blocks(self, columns: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
        places = {name: place for place, name in enumerate(self.columns)}
        rows, start = block_rows(len(columns)), 0
        held: pa.Table | None = None
        with self._file.unchanged():
            for piece in self._read([places[name] for name in columns] or [0]):
                held = piece if held is None else pa.concat_tables([held, piece])
                while len(held) >= rows:
                    yield start, held[:rows]
                    held, start = held[rows:], start + rows
        if held is not None and len(held):
            yield start, held

    def fingerprint(self) -> str:
        self._fingerprint = self._fingerprint or self._file.digest()
        return self._fingerprint

"""Splitting the text of a delimited file into cells, a chunk of whole rows at a time."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TextIO

import pyarrow as pa
import pyarrow.csv

from regreport.data.sources.excerpt import quoted
from regreport.data.sources.streams import File, reading_as
from regreport.errors import DataError

CHUNK_CHARACTERS = 2**22
_LONGEST_CELL = 2**17  # the csv module's limit too
_FOOTNOTE = re.compile(r"# |[^\d:]+: ")  # running text, whose commas part no cells


@contextmanager
def open_text(file: File, encoding: str) -> Iterator[TextIO]:
    with reading_as("a text file", file.name):
        try:
            with file.path.open(encoding=encoding) as stream:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        except (UnicodeError, LookupError) as error:
            raise DataError(
                f"Cannot read {file.name} in the encoding {encoding!r}. Name its encoding, as in "
                "encoding='cp1250', or save it as UTF-8."
            ) from error


def split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


class Chunk(NamedTuple):
    """Whole rows, and the number of their first line in the file."""

    text: str
    line: int


@dataclass(frozen=True)
class Body:
    """The rows under a text file's header."""

    file: File
    encoding: str
    separator: str
    skipped_rows: int
    named: int
    """The number of cells in the header, past which a row may only be empty."""
    width: int
    bare_na_is_empty: bool

    def tables(self) -> Iterator[pa.Table]:
        return map(self.table, self.chunks())

    def table(self, chunk: Chunk) -> pa.Table:
        """Every cell as text, or null if it is empty. Short rows are filled out."""
        with reading_as("a text file", self.file.name):
            table = self._regular(chunk.text)
            return self._irregular(*chunk) if table is None else table

    def chunks(self) -> Iterator[Chunk]:
        with open_text(self.file, self.encoding) as stream:
            header = split(stream, self.separator)
            deque(islice(header, self.skipped_rows), maxlen=0)
            line = header.line_num + 1
            while text := self._chunk(stream, line):
                yield Chunk(text, line)
                line += text.count("\n")

    @property
    def _edge(self) -> str:
        """Inside a character class: what comes before and after a cell."""
        return re.escape(self.separator) + r"\n"

    def _chunk(self, stream: TextIO, line: int) -> str:
        """The next few megabytes, up to a line end that is not inside a quoted cell."""
        text = stream.read(CHUNK_CHARACTERS) + stream.readline()
        if '"' not in text:
            return text
        cell = re.compile(
            rf'"(?:(?<![^{self._edge}]")|(?<=[{self._edge}] "))'
            rf'(?:[^"]*(?:""[^"]*)*"(?= *(?:[{self._edge}]|\Z))'
            r'|[^"\n]*(?:""[^"\n]*)*"(?!")|(?P<open>[\s\S]*))'
        )
        # Where every line pairs its quotes, only the last can leave a cell open.
        paired = not any(row.count('"') % 2 for row in text.split("\n"))
        start = text.rfind("\n", 0, -1) + 1 if paired else 0
        while True:
            last = deque(cell.finditer(text, start), maxlen=1)
            if not last or last[0]["open"] is None:
                return text
            start = last[0].start()
            more = stream.read(_LONGEST_CELL // 16) + stream.readline()
            if not more or len(text) - start > _LONGEST_CELL:
                line += text.count("\n", 0, start)
                raise DataError(
                    f"A quotation mark opens on line {line} of {self.file.name} and is never "
                    "closed. Remove it, or export the file again if it was cut short."
                )
            text += more

    def _regular(self, text: str) -> pa.Table | None:
        """Arrow's parser is the fast one, but takes only rows of one length."""
        lines = (found[0] for found in re.finditer(r".*\n|.+", text))
        fields = len(next(split(lines, self.separator)))
        if self.separator == " " or not self.named <= fields <= self.width:
            return None
        # To Arrow, a quote after a space is just a character. One character is quicker to find.
        if '"' in text and f'{self.separator} "' in text:
            return None
        names = [str(place) for place in range(self.width)]
        raw = text.encode()
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(raw),
                pyarrow.csv.ReadOptions(
                    column_names=names[:fields], block_size=len(raw) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=["", "NA"] if self.bare_na_is_empty else [""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=not self.bare_na_is_empty,
                    include_columns=names,
                    include_missing_columns=True,
                ),
            )
            if all(column.null_count == len(table) for column in table.columns[self.named :]):
                return table
        return None

    def _irregular(self, text: str, line: int) -> pa.Table:
        if self.bare_na_is_empty:
            bare = rf'(?<![^{self._edge}])(?:("[^"]*(?:""[^"]*)*")|NA(?![^{self._edge}]))'
            text = re.sub(bare, lambda found: found[1] or '""', text)
        reader = split(io.StringIO(text), self.separator)
        rows = []
        for cells in reader:
            if len(cells) != self.named and all(cells) and _FOOTNOTE.match("".join(cells[:1])):
                cells = [self.separator.join(cells)]
            if any(map(str.strip, cells[self.named :])):
                raise DataError(
                    f"Line {line + reader.line_num - 1} of {self.file.name} ({quoted(cells)}) "
                    f"has {len(cells)} cells, but there are {self.named} column names. Put "
                    f"quotes round any value that holds {self.separator!r}, or set header_row."
                )
            rows.append(cells[: self.named])
        short = [cells for cells in rows if 1 < len(cells) < self.named]
        is_unfinished = not text.endswith("\n") and len(rows[-1]) < self.named
        if is_unfinished and short in ([], rows[-1:]) and _is_data(rows[-1]):
            raise DataError(
                f"{self.file.name} stops in the middle of line {line + reader.line_num - 1}, so it "
                "seems to be cut short. Export it again, or complete or remove that line."
            )
        padded = (cells + [""] * (self.width - len(cells)) for cells in rows)
        columns = [[cell or None for cell in column] for column in zip(*padded, strict=True)]
        return pa.table({str(at): pa.array(cells, pa.string()) for at, cells in enumerate(columns)})


def _is_data(cells: list[str]) -> bool:
    """A short last line may also be a footnote or a total."""
    if len(cells) < 2:
        return "".join(cells).isdigit()
    return not re.match(r"(?i).*:$|total|base$|n$", cells[0])

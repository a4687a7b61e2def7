"""Text files whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import charset_normalizer
import pyarrow as pa

from regreport.data.dataset import Dataset
from regreport.data.sources import streams, text_records
from regreport.data.sources.excerpt import EXCERPT_ROWS, Excerpt
from regreport.data.sources.grids import Grid
from regreport.data.sources.headers import find_header
from regreport.data.sources.long_text import read_long
from regreport.data.sources.parsing import Convention
from regreport.data.sources.streams import File, Options
from regreport.data.sources.tables import KeptTable
from regreport.data.sources.text_records import Body, open_text, split
from regreport.errors import DataError

_SEPARATORS = "\t;,| "  # on a tie the first wins: a comma may be a decimal mark
_BLOCK_BYTES = 2**18
_PRESUMED_ENGLISH = {",": ".,", " ": "."}


def read(file: File, options: Options) -> Dataset:
    encoding = options.encoding or _encoding(file)
    with open_text(file, encoding) as stream:
        lines = list(islice(stream, EXCERPT_ROWS))
    if re.match(r'\s*(?:<(?i:!doctype|\?xml|html|table|meta)|\[?\s*\{\s*")', "".join(lines[:3])):
        raise DataError(f"{file.name} holds HTML, XML or JSON, not a table. Save it as CSV.")
    declared = re.match(r'"?sep=([\t;,|:^~ ])', "".join(lines[:1]), re.IGNORECASE)
    separator = declared[1] if declared else _separator(lines)
    with open_text(file, encoding) as stream:
        rows = list(islice(split(stream, separator), EXCERPT_ROWS))
    if declared:
        rows[0] = []

    header = find_header(rows, file.name, options.header_row)
    names = rows[header.row]
    # R quotes every name and every text, so there a bare NA can only be a gap.
    is_from_r = separator.join(f'"{name}"' for name in names) in map(str.rstrip, lines)
    if is_from_r and _has_row_names(rows[header.end :], len(names)):
        names.insert(0, "")
        header = find_header(rows, file.name, header.row + 1)
    named = max(map(len, rows[header.first : header.end]))
    body = Body(file, encoding, separator, header.end, named, len(header.names), is_from_r)

    convention = Convention(options.decimal, _PRESUMED_ENGLISH.get(separator, ""))
    if encoding == "cp1252" and not options.encoding:
        header = replace(header, notes=("The text was read as Windows-1252.", *header.notes))
    if file.size > min(text_records.CHUNK_CHARACTERS, streams.KEPT_BYTES):
        return read_long(body, header, convention)
    tables = list(body.tables())
    grid = Grid(file.name, header, lambda: tables)
    description = replace(grid.describe(convention), digest=file.digest())
    return KeptTable(description, pa.concat_tables(grid.pieces()))


def _encoding(file: File) -> str:
    with file.path.open("rb") as stream:
        raw = stream.read(min(_telling_bytes(file), streams.KEPT_BYTES))
    if len(raw) == streams.KEPT_BYTES < file.size:
        raw = raw[: raw.rfind(b"\n")]  # not in the middle of a character
    # A table is not prose. Judged by its looks, valid UTF-8 with €5 in it loses to Windows-1252.
    best = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=1, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if best is None:
        raise DataError(
            f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its "
            "encoding, as in encoding='cp1250'."
        )
    return best.encoding


def _telling_bytes(file: File) -> int:
    """How much of the file's start is worth holding in memory: ASCII after that tells nothing."""
    end = _BLOCK_BYTES
    with file.path.open("rb") as stream:
        while stream.tell() < streams.KEPT_BYTES and (block := stream.read(_BLOCK_BYTES)):
            end = end if block.isascii() else stream.tell()
    return end


def _separator(lines: list[str]) -> str:
    """The character that splits the most lines into the same number of cells."""
    scores = {separator: _regularity(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else "\t"


def _regularity(lines: list[str], separator: str) -> int:
    try:
        rows = [row for row in split((line.strip(" \n") for line in lines), separator) if row[1:]]
    except csv.Error:
        return 0
    if separator == " " and rows:
        excerpt = Excerpt(rows)  # prose has spaces too, and so do the cells of other tables
        parted = sum(bool(re.search("[\t;,|]", word)) for word in excerpt.text[excerpt.word])
        if 2 * parted >= len(rows) or not excerpt.figure_columns(slice(None)).any():
            return 0
    return max(Counter(map(len, rows)).values(), default=0)


def _has_row_names(rows: list[list[str]], named: int) -> bool:
    """R's write.table starts each row with a name, and leaves that column out of the header."""
    rows = list(filter(None, rows))
    distinct = {row[0] for row in rows if len(row) == named + 1 and row[-1]}
    return bool(rows) and len(distinct) == len(rows)

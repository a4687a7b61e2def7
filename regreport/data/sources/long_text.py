"""A text file of many chunks. Columns of plain numbers are parsed once, and kept as numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from regreport.arrays import Floats
from regreport.data.dataset import Dataset
from regreport.data.sources import streams
from regreport.data.sources.grids import Grid, without_blanks
from regreport.data.sources.headers import Header
from regreport.data.sources.numerals import plain_numbers
from regreport.data.sources.parsing import CellCounts, Convention, census, settles_as_numbers
from regreport.data.sources.streams import StreamedTable
from regreport.data.sources.tables import KeptTable
from regreport.data.sources.text_records import Body, Chunk
from regreport.progress import parallel_map, track

KEPT_GROWTH = 4
"""A larger file is kept too, if its cells take no more than this many times `KEPT_BYTES`.

The smallest cell, a digit and a separator, grows as much.
"""
_FIRST_ROWS = 2_000
_LABEL = "Reading the file"


def read_long(body: Body, header: Header, convention: Convention) -> Dataset:
    file, first_pass = body.file, _FirstPass(body, header)
    grid = Grid(file.name, header, body.tables, first_pass.pieces())
    description = grid.describe(convention)
    if not first_pass.fits:
        return StreamedTable(description, description.columns, file, grid.pieces)

    names, head = list(description.columns), next(grid.pieces())[:_FIRST_ROWS]
    places = dict(zip(names, grid.places, strict=True))
    settled: dict[str, CellCounts] = {}
    for name, texts in zip(names, head.columns, strict=True):
        if places[name] in first_pass.numbers:
            found = census(texts.combine_chunks())
            if settles_as_numbers(name, found, has_points=places[name] in first_pass.with_points):
                settled[name] = found

    def joined(name: str) -> pa.Array:
        # Arrow's allocator reuses the memory of the pieces that it has already joined.
        whole = pa.concat_arrays([*map(pa.array, first_pass.numbers.pop(places[name]))])
        return pa.array(grid.data_of(np.asarray(whole)))

    columns = dict(zip(settled, parallel_map(_LABEL, joined, settled), strict=True))
    first_pass.numbers.clear()
    if others := [at for at, name in enumerate(names) if name not in settled]:
        texts = pa.concat_tables(track(_LABEL, grid.pieces(others)))
        columns |= zip((names[at] for at in others), texts.columns, strict=True)
    description = replace(description, digest=file.digest(), censuses=settled)
    return KeptTable(description, pa.table({name: columns[name] for name in names}))


class _FirstPass:
    """Parses the chunks on threads, and holds the numbers for as long as the table would fit."""

    def __init__(self, body: Body, header: Header) -> None:
        self._body, self._header = body, header
        self.fits = True
        self.numbers: dict[int, list[Floats]] = {place: [] for place in range(body.width)}
        """By its place, the pieces of each column that has nothing but plain numbers."""
        self.with_points: set[int] = set()

    def pieces(self) -> Iterator[pa.Table]:
        size, characters, held = self._body.file.size, 0, 0
        for length, piece, numbers in parallel_map(_LABEL, self._parse, self._body.chunks()):
            for place, (texts, values) in enumerate(zip(piece.columns, numbers, strict=True)):
                if values is None:
                    self.numbers.pop(place, None)
                if values is not None and place in self.numbers:
                    self.numbers[place].append(values)
                    if place not in self.with_points and _has_point(texts):
                        self.with_points.add(place)
                    held += values.nbytes
                else:  # text is held twice, as it is and as it reads
                    held += 2 * texts.nbytes
            characters += length
            foreseen = held * size / characters
            if size > streams.KEPT_BYTES and foreseen > KEPT_GROWTH * streams.KEPT_BYTES:
                self.fits = False
                self.numbers.clear()
            yield piece

    def _parse(self, chunk: Chunk) -> tuple[int, pa.Table, list[Floats | None]]:
        piece = without_blanks(self._body.table(chunk), self._header)
        numbers = [
            plain_numbers(texts, ".") if place in self.numbers else None
            for place, texts in enumerate(piece.columns)
        ]
        return len(chunk.text), piece, numbers


def _has_point(texts: pa.ChunkedArray) -> bool:
    """Searching the characters of all the cells at once is far quicker than cell by cell."""
    characters = (chunk.buffers()[2] for chunk in texts.chunks)
    return any(b"." in buffer.to_pybytes() for buffer in characters if buffer)

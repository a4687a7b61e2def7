"""The first or last rows of a table, from which its layout is judged."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from regreport.data.sources.calendar import DATE
from regreport.data.sources.numerals import Numerals
from regreport.data.sources.spelling import is_gap, matches, name_of, tidy

EXCERPT_ROWS = 200
TextRows = Sequence[Sequence[str | None]]


class Excerpt:
    """Some rows of a table, with the kind of each cell, as arrays of rows by columns."""

    def __init__(self, rows: TextRows) -> None:
        width = max(map(len, rows), default=0)
        shape = (len(rows), width)
        flat = [cell for row in rows for cell in (*row, *[None] * (width - len(row)))]
        encoded = pa.array(flat, pa.string()).dictionary_encode(null_encoding="encode")
        texts, places = tidy(encoded.dictionary), encoded.indices.to_numpy().reshape(shape)
        numerals = Numerals.of(texts)
        self.text = texts.fill_null("").to_numpy(False)[places]
        self.decimal = "," if numerals.with_comma.sum() > numerals.with_point.sum() else "."
        self.values = numerals.values(self.decimal)[places]
        self.filled = texts.is_valid().to_numpy(False)[places]
        self.figure = (numerals.valid | matches(texts, DATE))[places]
        self.word = self.filled & ~self.figure & ~is_gap(texts)[places]

    def figure_columns(self, rows: slice) -> np.ndarray:
        """The columns that hold mostly numbers or dates in these rows."""
        return self.figure[rows].sum(axis=0) > self.word[rows].sum(axis=0)

    def level_columns(self, rows: slice) -> np.ndarray:
        """The columns that repeat a few words in these rows."""
        columns = zip(self.text[rows].T, self.word[rows].T, strict=True)
        return np.array([2 * len(set(text[word])) < word.sum() for text, word in columns], bool)

    def recurs(self, row: int, rows: slice) -> np.ndarray:
        """The cells of this row that are also in their column in those rows."""
        return (self.text[rows] == self.text[row]).any(axis=0) & (self.word | self.figure)[row]


def quoted(cells: Sequence[str | None]) -> str:
    """The start of a row, for a message."""
    text = ", ".join(filter(None, map(name_of, cells)))
    return repr(text if len(text) <= 60 else text[:59] + "…")

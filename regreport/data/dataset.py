"""A table as its source gives it: typed columns and their labels, in blocks of rows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd

Outcome = TypeVar("Outcome")
Work = Callable[[pd.DataFrame], Outcome]
"""What is done to each block of rows."""
PLACEHOLDER = re.compile(r"\{([^\W\d][\w ]*)\}")
"""Such as {brand}, in the name of a stacked column."""


@dataclass(frozen=True)
class Column:
    """What the source declares about a column. Nothing here has been applied to its values."""

    name: str
    label: str | None = None
    value_labels: Mapping[float | str, str] = field(default_factory=dict)
    missing_ranges: tuple[tuple[float, float], ...] = ()
    missing_texts: tuple[str, ...] = ()
    measure: Literal["nominal", "ordinal", "scale"] | None = None
    """The measurement level that an SPSS file declares."""

    duration: bool = False
    """Whether the values are lengths of time. Blocks hold those as seconds."""


class Dataset(ABC):
    """A source of row blocks that can be read several times, always with the same result.

    A block's columns are numbers (NaN where empty), booleans, dates, text or pandas categoricals.
    Where numbers and text share a column it is text, with the numbers spelled as Python spells
    them. In a streamed file such a column may be numeric in one block and text in another.
    A block's index is the frame's own, or else counts the rows of data from 0.
    """

    name: str
    """The file's name without its folder, or a description such as "a DataFrame"."""

    columns: Mapping[str, Column]

    path: Path | None = None
    """The file or the folder that it was read from."""

    remote: bool = False
    """Whether the rows are on a cluster, where they are to stay."""

    notes: tuple[str, ...] = ()
    """Sentences on what the reader set aside, such as a title or a totals row.

    What they quote from the file is in brackets, which a report leaves out.
    """

    respondent: str | None = None
    """Of stacked data: the column that says which row of the source each row came from."""

    stacked_by: str | None = None
    """Of stacked data: the column that names each row's brand."""

    def unstacked(self) -> "Dataset":
        """The data with the rows and columns of their source."""
        return self

    def arranged(self, new: "Dataset") -> "Dataset":
        """New data from a like source, stacked if these are."""
        return new

    def numbered(self) -> "Dataset":
        """The same data, with an index that counts the rows from 0, as a file's does."""
        return self

    @abstractmethod
    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        """Yield `work(block)` in row order. It runs on threads, or where a cluster has the rows."""

    @abstractmethod
    def fingerprint(self) -> str:
        """A SHA-256 of the file's bytes or the table's values, in hex."""

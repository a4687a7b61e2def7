"""The two kinds of dataset, kept and streamed, and the cleaning that they share."""

import copy
import hashlib
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_bool_dtype, is_complex_dtype, is_numeric_dtype

from regreport.data.dataset import Column, Dataset, Outcome, Work
from regreport.data.sources.numerals import are_durations
from regreport.data.sources.parsing import (
    CellCounts,
    Convention,
    Parser,
    census,
    choose_parsers,
    convert,
)
from regreport.data.sources.spelling import name_of, spell
from regreport.errors import DataError, suggestion
from regreport.progress import parallel_map

BLOCK_CELLS = 1_500_000
BLOCK_ROWS = 131_072  # a categorical column grows into many, so narrow blocks are capped too
_FIRST_ROWS = 200


@dataclass(frozen=True)
class Description:
    """All that is known of a table before its cells are read."""

    name: str
    columns: Mapping[str, Column]
    convention: Convention
    notes: tuple[str, ...] = ()
    digest: str | None = None
    fixed: Mapping[str, Parser] = field(default_factory=dict)
    """Columns whose parser the source has settled."""
    censuses: Mapping[str, CellCounts] = field(default_factory=dict)
    """Of the text of columns that are numbers by now. It shows how the others mark decimals."""


def _shortened(text: str) -> str:
    """For a message. The end stays, because that is where long names differ."""
    return text if len(text) <= 60 else f"{text[:30]}…{text[-29:]}"


def unique_names(labels: Iterable[object]) -> tuple[list[str], tuple[str, ...]]:
    """A distinct name for each column, spelled as pandas would, and notes on the changes."""
    typed = [name_of(label) or f"Unnamed: {place}" for place, label in enumerate(labels)]
    taken, repeats = set(typed), Counter[str]()
    names = []
    for name in typed:
        new = name
        while repeats[name] and new in taken:
            new = f"{name}.{repeats[name]}"
            repeats[name] += new in taken
        repeats[name] += 1
        taken.add(new)
        names.append(new)
    renamed = [repr(_shortened(new)) for old, new in zip(typed, names, strict=True) if old != new]
    listed = ", ".join(renamed[:5]) + (" and so on" if len(renamed) > 5 else "")
    return names, (f"Columns with a repeated name were renamed: {listed}.",) if renamed else ()


def describe(name: str, table: pd.DataFrame | pa.Table, decimal: str | None) -> Description:
    """A table whose types are declared, from its first rows. A program wrote any 1.234 as text."""
    labels = table.columns if isinstance(table, pd.DataFrame) else table.column_names
    names, notes = unique_names(labels)
    if not names:
        raise DataError(f"There are no columns in {name}.")
    columns = {n: Column(n, duration=d) for n, d in zip(names, _durations(table), strict=True)}
    return Description(name, columns, Convention(decimal, "."), notes)


def _durations(table: pd.DataFrame | pa.Table) -> Iterator[bool]:
    """Whether each column holds lengths of time."""
    if isinstance(table, pd.DataFrame):
        for place, kind in enumerate(table.dtypes.tolist()):
            if is_typed(kind):
                yield kind.kind == "m"
            else:
                yield are_durations(table.iloc[:_FIRST_ROWS, place].tolist())
        return
    for column in table.columns:
        is_time = pa.types.is_duration(column.type) or pa.types.is_time(column.type)
        is_text = "string" in str(column.type) and not pa.types.is_dictionary(column.type)
        yield is_time or (is_text and are_durations(column[:_FIRST_ROWS].to_pylist()))


def no_rows(name: str) -> DataError:
    return DataError(f"There are no rows of data in {name}. Check that the export finished.")


def block_rows(columns: int) -> int:
    return min(max(BLOCK_CELLS // max(columns, 1), 1), BLOCK_ROWS)


def slices(frame: pd.DataFrame) -> list[pd.DataFrame]:
    rows = block_rows(frame.shape[1])
    if 0 < len(frame) <= rows:
        return [frame]
    return [frame.iloc[start : start + rows] for start in range(0, len(frame), rows)]


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def from_arrow(column: pa.ChunkedArray) -> pd.Series:
    """Text stays in Arrow's memory, where it is read."""
    kind = column.type
    if _is_text(kind):
        texts = column.cast(pa.large_string()) if pa.types.is_string_view(kind) else column
        return pd.Series(pd.arrays.ArrowExtensionArray(texts), copy=False)
    if pa.types.is_dictionary(kind):
        if pa.types.is_string_view(kind.value_type):  # Polars's; pandas cannot take it
            column = column.cast(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    elif pa.types.is_boolean(kind) and column.null_count:
        column = column.cast(pa.float64())
    elif pa.types.is_decimal(kind):  # the direct cast does not give the nearest float
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pandas(date_as_object=False)


def _typed(series: pd.Series) -> pd.Series | pa.Array:
    """A column in one of a block's types, or else as text that has yet to be read."""
    if isinstance(series.dtype, pd.ArrowDtype):
        column = pa.chunked_array(series.array.__arrow_array__())
        if _is_text(column.type):
            return column.cast(pa.large_string()).combine_chunks()
        series = from_arrow(column).set_axis(series.index)
    kind = series.dtype
    if isinstance(kind, pd.CategoricalDtype) or kind.kind == "M":
        return series
    if kind.kind == "m":
        return series / pd.Timedelta(seconds=1)
    if is_numeric_dtype(kind) and not is_complex_dtype(kind):
        if isinstance(kind, np.dtype):
            return series
        exact = "bool" if is_bool_dtype(kind) else "int64" if kind.kind == "i" else "float64"
        if series.hasnans:
            return pd.Series(series.to_numpy("float64", na_value=np.nan), series.index, copy=False)
        return pd.Series(series.to_numpy(exact), series.index, copy=False)
    if infer_dtype(series) == "string":
        texts = pa.array(series, pa.large_string(), from_pandas=True)
    else:
        texts = pa.array([spell(value) for value in series], pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def _clean(series: pd.Series, parser: Parser) -> pd.Series:
    values = _typed(series)
    if isinstance(values, pd.Series):
        return values
    return pd.Series(convert(values, parser), series.index, copy=False)


def is_typed(kind: object) -> bool:
    """Whether a column of this dtype is known to need no look at its cells."""
    return isinstance(kind, pd.CategoricalDtype) or getattr(kind, "kind", "O") in "biufmM"


def _digest(block: pd.DataFrame) -> bytes:
    digest = hashlib.sha256()
    for _, series in block.items():
        values = _typed(series)
        column = values if isinstance(values, pd.Series) else values.to_pandas()
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.digest()


class CleanedTable(Dataset):
    """A dataset that chooses each column's parser when the column is first asked for."""

    def __init__(self, description: Description, texts: Iterable[str]) -> None:
        self.name = description.name
        self.columns = description.columns
        self.notes = description.notes
        self._description = description
        self._texts = [name for name in texts if name not in description.fixed]
        self._censuses: dict[str, CellCounts] = {}
        self._parsers = dict(description.fixed)
        self._fingerprint = description.digest

    @abstractmethod
    def _map_raw(
        self, label: str, columns: Sequence[str], work: Work[Outcome]
    ) -> Iterator[Outcome]:
        """As `map`, with the cells as the source has them."""

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        parsers = self._parsers_of(columns)
        return self._map_raw(label, list(parsers), partial(_clean_then, work, parsers))

    def fingerprint(self) -> str:
        if self._fingerprint is None:
            digests = self._map_raw("Fingerprinting the data", list(self.columns), _digest)
            names = "\n".join(self.columns).encode()
            self._fingerprint = hashlib.sha256(b"".join([names, *digests])).hexdigest()
        return self._fingerprint

    def _parsers_of(self, columns: Sequence[str]) -> dict[str, Parser]:
        for name in columns:
            if name not in self.columns:
                hint = suggestion(name, self.columns)
                raise DataError(f"There is no column {name!r} in {self.name}. {hint}")
        unread = set(columns).difference(self._parsers)
        self._parsers |= choose_parsers(
            self._census_of([name for name in self._texts if name in unread]),
            self._description.convention,
            lambda: {**self._census_of(self._texts), **self._description.censuses}.values(),
        )
        return {name: self._parsers.get(name, Parser("numbers")) for name in columns}

    def _census_of(self, columns: Sequence[str]) -> dict[str, CellCounts]:
        if new := [name for name in columns if name not in self._censuses]:
            totals = [CellCounts()] * len(new)
            for censuses in self._map_raw("Inspecting the columns", new, _census_block):
                totals = [total + more for total, more in zip(totals, censuses, strict=True)]
            self._censuses |= zip(new, totals, strict=True)
        return {name: self._censuses[name] for name in columns}


def _census_block(block: pd.DataFrame) -> list[CellCounts]:
    columns = (_typed(series) for _, series in block.items())
    return [CellCounts() if isinstance(values, pd.Series) else census(values) for values in columns]


def _clean_then(work: Work[Outcome], parsers: Mapping[str, Parser], block: pd.DataFrame) -> Outcome:
    columns = {name: _clean(block[name], parser) for name, parser in parsers.items()}
    return work(frame_of(columns, block.index))


def frame_of(columns: Mapping[str, pd.Series], index: pd.Index) -> pd.DataFrame:
    """The columns side by side, neither copied nor aligned."""
    shared = {name: series.copy(deep=False) for name, series in columns.items()}
    for series in shared.values():
        series.index = index  # in pandas 2, set_axis would copy the values
    return pd.DataFrame(shared, index, copy=False)


def arrow_texts(names: Iterable[str], schema: pa.Schema) -> list[str]:
    typed = (pa.types.is_integer, pa.types.is_floating, pa.types.is_dictionary)
    kinds = zip(names, schema.types, strict=True)
    return [name for name, kind in kinds if not any(test(kind) for test in typed)]


class KeptTable(CleanedTable):
    """A table in memory. Each column is cleaned once, and typed columns are never copied."""

    def __init__(self, description: Description, table: pd.DataFrame | pa.Table) -> None:
        if not len(table):
            raise no_rows(description.name)
        names = list(description.columns)
        self._places = {name: place for place, name in enumerate(names)}
        if isinstance(table, pd.DataFrame):
            # A snapshot: pandas 2 copies now, and pandas 3 when the caller edits the frame.
            self._table = table.set_axis(names, axis="columns")
            self._index = table.index.copy()
            kinds = dict(zip(names, self._table.dtypes.tolist(), strict=True))
            texts = [name for name, kind in kinds.items() if not is_typed(kind)]
            self._ready = {
                name
                for name, kind in kinds.items()
                if isinstance(kind, np.dtype) and kind.kind in "biufM"
            }
        else:
            self._table = table.rename_columns(names)
            self._index = pd.RangeIndex(len(table))
            texts = arrow_texts(names, table.schema)
            self._ready = set()
        super().__init__(description, texts)
        self._cleaned: dict[str, pd.Series] = {}

    def numbered(self) -> Self:
        positions = pd.RangeIndex(len(self._index))
        if self._index.identical(positions):
            return self
        other = copy.copy(self)
        other._index, other._table = positions, self._table.set_axis(positions)
        return other

    def _raw(self, name: str) -> pd.Series:
        column = self._table[name]
        return column if isinstance(column, pd.Series) else from_arrow(column)

    def _map_raw(
        self, label: str, columns: Sequence[str], work: Work[Outcome]
    ) -> Iterator[Outcome]:
        frame = frame_of({name: self._raw(name) for name in columns}, self._index)
        return parallel_map(label, work, slices(frame))

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        parsers = self._parsers_of(columns)
        is_one_block = len(self._index) <= block_rows(len(parsers))
        # Far quicker than column by column, but it may copy them.
        if is_one_block and parsers and self._ready.issuperset(parsers):
            places = [self._places[name] for name in parsers]
            return parallel_map(label, work, [self._table.iloc[:, places]])
        if new := [name for name in parsers if name not in self._cleaned]:
            cleaned = parallel_map(label, lambda name: _clean(self._raw(name), parsers[name]), new)
            self._cleaned |= dict(zip(new, cleaned, strict=True))
        frame = frame_of({name: self._cleaned[name] for name in parsers}, self._index)
        return parallel_map(label, work, slices(frame))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_cleaned": {}}  # a pickle would hold every column twice

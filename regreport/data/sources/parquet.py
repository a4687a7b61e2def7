"""Parquet files, and folders of them that are one partitioned table."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from regreport.data.dataset import Dataset
from regreport.data.sources import streams
from regreport.data.sources.streams import File, Options, StreamedTable, reading_as
from regreport.data.sources.tables import (
    KeptTable,
    arrow_texts,
    block_rows,
    describe,
    no_rows,
    unique_names,
)
from regreport.errors import DataError

_KIND = "a Parquet file"
_ROW_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class _Part:
    """One file of the table."""

    path: Path
    schema: pa.Schema
    """Its columns under distinct names, and then those that its folders name."""
    stored: list[str]
    """The names as the file has them, repeats included."""
    keys: dict[str, str | None]
    """The values that all its rows share, from folders such as area=North."""
    rows: int
    unpacked: int
    categorical: dict[str, bool]
    """The columns that were categories when it was written, and whether those had an order."""


def read(file: File, options: Options) -> Dataset:
    if (file.path / "_delta_log").is_dir():
        raise DataError(
            f"{file.name} is a Delta table, whose files also hold deleted rows. Read it with a "
            "Delta library, and give the table."
        )
    with reading_as(_KIND, file.name):
        parts = [part for path in file.parts if (part := _part(path, file.path)).rows > 0]
        if not parts:
            raise no_rows(file.name)
        schema = _common_schema(parts, file.name)
        pieces = partial(_pieces, file.name, parts, schema, _categories(file.name, parts, schema))
        every = list(range(len(schema)))
        cells = len(schema) * sum(part.rows for part in parts)
        is_small = max(sum(part.unpacked for part in parts), 8 * cells) <= streams.KEPT_BYTES
        table = pa.concat_tables(pieces(every)) if is_small else next(pieces(every))
        description = describe(file.name, table, options.decimal)
    description = replace(description, notes=unique_names(parts[0].stored)[1])
    if is_small:
        return KeptTable(replace(description, digest=file.digest()), table)
    return StreamedTable(description, arrow_texts(description.columns, schema), file, pieces)


def _part(path: Path, root: Path) -> _Part:
    with pq.ParquetFile(path) as parquet:
        schema, layout = parquet.schema_arrow, parquet.metadata
    names = unique_names(schema.names)[0]
    folders = (name.partition("=") for name in path.relative_to(root).parts[:-1])
    keys = {
        unquote(key): None if value == _NO_KEY else unquote(value)
        for key, equals, value in folders
        if equals and unquote(key) not in names
    }
    fields = [field.with_name(name) for field, name in zip(schema, names, strict=True)]
    fields = [field for field in fields if not _ROW_INDEX.fullmatch(field.name)]
    fields += [pa.field(key, pa.string()) for key in keys]
    size = sum(layout.row_group(at).total_byte_size for at in range(layout.num_row_groups))
    categorical = _written_as_categories(schema, layout.metadata or {})
    return _Part(path, pa.schema(fields), schema.names, keys, layout.num_rows, size, categorical)


def _written_as_categories(schema: pa.Schema, metadata: Mapping[bytes, bytes]) -> dict[str, bool]:
    """Arrow restores only categories that are text. The writer's own schema shows the others."""
    found = {
        column["field_name"]: column["metadata"]["ordered"]
        for column in (schema.pandas_metadata or {}).get("columns", ())
        if column["pandas_type"] == "categorical" and "field_name" in column
    }
    if packed := metadata.get(b"ARROW:schema"):
        written = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(packed)))
        found |= {f.name: f.type.ordered for f in written if pa.types.is_dictionary(f.type)}
    return found


def _common_schema(parts: list[_Part], name: str) -> pa.Schema:
    first = parts[0]
    for part in parts:
        if odd := sorted({*part.schema.names} ^ {*first.schema.names}):
            raise DataError(
                f"The files in {name} are not one table: only one of {first.path.name} and "
                f"{part.path.name} has the column {odd[0]!r}. Give the path of one data file."
            )
    schema = pa.unify_schemas([part.schema for part in parts], promote_options="permissive")
    return pa.schema(field.with_nullable(True) for field in schema)


def _categories(
    name: str, parts: list[_Part], schema: pa.Schema
) -> dict[str, tuple[pa.Array, bool]]:
    """The values of the categorical columns that Arrow gives plain, so that blocks share them."""
    found = {}
    for column, ordered in parts[0].categorical.items():
        if column in schema.names and not pa.types.is_dictionary(schema.field(column).type):
            pieces = _pieces(name, parts, schema, {}, [schema.names.index(column)])
            values = pa.chunked_array([piece[0].unique() for piece in pieces]).unique().drop_null()
            if column in parts[0].keys:  # the folders' names are in order, but not in the writer's
                found[column] = values, False
            elif not pa.types.is_nested(getattr(values.type, "storage_type", values.type)):
                found[column] = values.sort(), ordered
    return found


def _pieces(
    name: str,
    parts: list[_Part],
    schema: pa.Schema,
    categories: Mapping[str, tuple[pa.Array, bool]],
    places: list[int],
) -> Iterator[pa.Table]:
    wanted = pa.schema(schema.field(place) for place in places)
    with reading_as(_KIND, name):
        for part in parts:
            for table in _tables_of(part, wanted.names):
                table = table.cast(wanted)
                for column in categories.keys() & wanted.names:
                    values, ordered = categories[column]
                    codes = pc.index_in(table[column].combine_chunks(), values)
                    coded = pa.DictionaryArray.from_arrays(codes, values, ordered=ordered)
                    table = table.set_column(wanted.names.index(column), column, coded)
                yield table


def _tables_of(part: _Part, wanted: list[str]) -> Iterator[pa.Table]:
    distinct = unique_names(part.stored)[0]
    stored = dict(zip(distinct, part.stored, strict=True))
    asked = list(dict.fromkeys(stored[name] for name in wanted if name in stored))
    # Asked for a repeated name, Arrow gives every column that has it.
    given = [new for name in asked for new, old in stored.items() if old == name]
    with pq.ParquetFile(part.path, buffer_size=2**18, pre_buffer=False) as parquet:
        for batch in parquet.iter_batches(block_rows(len(wanted)), columns=asked):
            batch.validate(full=True)
            columns = dict(zip(given, batch.columns, strict=True))
            for key, value in part.keys.items():
                columns[key] = pa.repeat(pa.scalar(value, pa.string()), len(batch))
            yield pa.table({name: columns[name] for name in wanted})

"""Opening a file or a table as a `Dataset`."""

import os
from dataclasses import fields
from typing import Any

import pandas as pd
import pyarrow as pa

from regreport.data.dataset import Dataset
from regreport.data.sources import delimited, workbooks
from regreport.data.sources.streams import File, Options, reading_as
from regreport.data.sources.tables import KeptTable, describe
from regreport.errors import DataError
from regreport.files import expanded

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat")
_FORMS = {
    **dict.fromkeys(TEXT_SUFFIXES, "text"),
    # A real workbook has a signature. Without one, it is text that was named to open in Excel.
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "text"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".sav", ".zsav"), "sav"),
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    **dict.fromkeys((".xpt", ".xpt5", ".xpt8"), "xport"),
}
_SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD***": "xport",
}
SUFFIXES = tuple(_FORMS)
READING_OPTIONS = {field.name for field in fields(Options)}


def open_dataset(data: Any, **reading: Any) -> Dataset:
    """Open a file's path or a pandas, Polars, Arrow or Dask table.

    `reading` are the `Options`. Any that do not apply are ignored, so a spec serves all formats.
    """
    if isinstance(data, Dataset):
        return data
    options = Options(**reading)
    if isinstance(data, str | os.PathLike):
        dataset = _open_file(os.fsdecode(data), options)
        dataset.path = expanded(data).absolute()
        return dataset
    if isinstance(data, pd.DataFrame):
        return KeptTable(describe("a DataFrame", data, options.decimal), data)
    kind = type(data)
    if hasattr(kind, "__dask_graph__") and hasattr(kind, "iterrows"):
        # Dask is optional and slow to import.
        from regreport.data.sources.cluster import ClusterTable

        return ClusterTable(data, options.decimal)
    if hasattr(kind, "__arrow_c_stream__") and not hasattr(kind, "dtype"):
        name = "a Polars DataFrame" if kind.__module__.startswith("polars") else "an Arrow table"
        with reading_as("a table", name):
            table = pa.table(data)
        return KeptTable(describe(name, table, options.decimal), table)
    advice = "Call its collect() first." if hasattr(kind, "collect") else "Try pd.DataFrame(data)."
    raise DataError(
        "The data must be a file's path or a pandas, Polars, Arrow or Dask table, "
        f"not {kind.__name__}. {advice}"
    )


def _open_file(typed: str, options: Options) -> Dataset:
    if "://" in typed:
        raise DataError(f"{typed} is an address, not a file. Download it, and give its path.")
    try:
        path = expanded(typed)
        file = File(path)
        if not (file.parts and file.parts[0].is_file()):
            raise DataError(
                f"{typed} is not a file, nor a folder of Parquet files. "
                "Give the path of one data file."
            )
        with file.parts[0].open("rb") as stream:
            start = stream.read(16)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise DataError(f"Cannot open {typed}: {reason}. Check the path.") from None
    if not start:
        raise DataError(f"{file.name} is empty. Check that the export finished.")

    signed = (form for signature, form in _SIGNATURES.items() if start.startswith(signature))
    form = "parquet" if path.is_dir() else next(signed, _FORMS.get(path.suffix.lower()))
    if form is None:
        raise DataError(f"{file.name} is not a kind of file that can be read: {' '.join(SUFFIXES)}")
    with file.unchanged():
        if form == "text":
            return delimited.read(file, options)
        if form == "workbook":
            return workbooks.read(file, options)
        # The libraries behind the other readers are slow to import.
        if form == "parquet":
            from regreport.data.sources import parquet

            return parquet.read(file, options)
        from regreport.data.sources import labelled

        return labelled.read(form, file, options)

"""SPSS, Stata and SAS files, with their labels and declared missing codes."""

import codecs
import io
import re
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyreadstat

from regreport.data.dataset import Column, Dataset
from regreport.data.sources.dates import format_name, with_dates
from regreport.data.sources.parsing import Parser
from regreport.data.sources.spelling import name_of
from regreport.data.sources.streams import File, Options, choose_table, reading_as
from regreport.data.sources.tables import KeptTable, describe
from regreport.errors import DataError
from regreport.files import catalogs_of

_KINDS = {
    "sav": "an SPSS file",
    "por": "an SPSS portable file",
    "dta": "a Stata file",
    "sas7bdat": "a SAS file",
    "xport": "a SAS transport file",
}
_BYTES_AS_THEY_ARE = "ISO-8859-1"
"""ReadStat knows only its system's encodings, so one that the user names is decoded here."""
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")
_RECORD = 80  # bytes, in a transport file

Decode = Callable[[Any], Any]


def read(form: str, file: File, options: Options) -> Dataset:
    encoding = None if form == "por" else options.encoding
    decode = _decoder(encoding)
    frame, declared, notes = _contents(form, file, encoding, options.sheet)
    stored_names = list(frame.columns)
    texts = {name for name in stored_names if declared.readstat_variable_types[name] == "string"}
    for stored in texts if encoding else ():
        frame[stored] = frame[stored].map(decode)
    displays = declared.original_variable_types
    value_labels = declared.variable_value_labels
    if form in ("sas7bdat", "xport"):
        formats = _catalog(file, encoding)
        value_labels = {name: formats.get(format_name(displays[name]), {}) for name in stored_names}

    frame.columns = list(map(decode, stored_names))
    description = describe(file.name, frame, options.decimal)
    columns, values, fixed = {}, {}, {}
    for place, (name, column) in enumerate(description.columns.items()):
        stored, series = stored_names[place], frame.iloc[:, place]
        column = _as_declared(column, stored, declared, value_labels.get(stored, {}), decode)
        if stored not in texts:
            column, series = with_dates(form, displays[stored], column, series)
        elif column.value_labels or column.missing_texts:
            fixed[name] = Parser("text")  # as a number, "01" would lose its label
        columns[name], values[name] = column, series
    notes += description.notes
    return KeptTable(
        replace(description, columns=columns, fixed=fixed, notes=notes, digest=file.digest()),
        pd.DataFrame(values, copy=False),
    )


def _contents(
    form: str, file: File, encoding: str | None, sheet: str | None
) -> tuple[pd.DataFrame, Any, tuple[str, ...]]:
    """The values as they are stored, what the file declares of them, and notes."""
    # The library's own dates fail on a missing code, and its times wrap round at 24 hours.
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    if encoding:
        settings["encoding"] = _BYTES_AS_THEY_ARE
    if form == "sav":
        # The codes stay, to be named in the audit. Stata's and SAS's .a to .z are simply empty.
        settings["user_missing"] = True
    notes: tuple[str, ...] = ()
    with _reading(_KINDS[form], file.name), file.path.open("rb") as stream:
        source: BinaryIO = stream
        if form == "sav":
            _check_variables(stream)
        elif form == "xport":
            source, notes = _one_data_set(stream.read(), file.name, sheet)
        frame, declared = getattr(pyreadstat, f"read_{form}")(source, **settings)
    return frame, declared, notes


def _as_declared(
    column: Column, stored: str, declared: Any, labels: Mapping[Any, str], decode: Decode
) -> Column:
    is_text = declared.readstat_variable_types[stored] == "string"
    missing = [(span["lo"], span["hi"]) for span in declared.missing_ranges.get(stored, ())]
    measure = declared.variable_measure.get(stored)
    return replace(
        column,
        label=name_of(decode(declared.column_names_to_labels.get(stored))) or None,
        value_labels={
            decode(code).strip() if is_text else float(code): name_of(decode(label))
            for code, label in labels.items()
            if isinstance(code, str) == is_text and name_of(label)
        },
        missing_ranges=() if is_text else tuple(missing),
        missing_texts=tuple(str(decode(low)).strip() for low, _ in missing) if is_text else (),
        measure=measure if measure in ("nominal", "ordinal", "scale") else None,
    )


def _decoder(encoding: str | None) -> Decode:
    if not encoding:
        return lambda value: value
    try:
        b" ".decode(encoding, "replace")
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}. Try encoding='cp1252'.") from None

    def decode(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # A text that was cut to its column's width may end in half a character, which is dropped.
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        return decoder.decode(value.encode(_BYTES_AS_THEY_ARE, "replace"))

    return decode


@contextmanager
def _reading(kind: str, name: str) -> Iterator[None]:
    with reading_as(kind, name):
        try:
            yield
        except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
            if not re.search("codec|encoding|character set", str(error)):
                raise
            raise DataError(
                f"Some text in {name} is not in the encoding that the file declares. Name the "
                "right one, as in encoding='cp1252'. If only a few bytes are wrong, name the "
                "file's own, as in encoding='utf-8', and they are replaced."
            ) from error


def _one_data_set(raw: bytes, name: str, asked: str | None) -> tuple[BinaryIO, tuple[str, ...]]:
    """ReadStat would take a transport file's later data sets for more rows of the first."""
    starts = [found for found in _MEMBER.finditer(raw) if found.start() % _RECORD == 0]
    if len(starts) < 2:
        return io.BytesIO(raw), ()
    spans = {}
    for found, end in zip(starts, [*(each.start() for each in starts[1:]), len(raw)], strict=True):
        at = found.start() + 2 * _RECORD + len("SAS     ")
        member = raw[at : at + (8 if found[1] == b"ER" else 32)]
        spans[member.decode("latin-1").strip()] = slice(found.start(), end)
    chosen = choose_table(list(spans), name, asked, "data set")
    stream = io.BytesIO(raw[: starts[0].start()] + raw[spans[chosen]])
    return stream, (f"The data are from the data set {chosen!r}.",)


def _check_variables(stream: BinaryIO) -> None:
    """Refuse the damage to an SPSS dictionary on which ReadStat would crash the interpreter.

    Each 8 bytes of a row have a record, whose width is 0 for a number, the length of a text, or
    -1 where a text goes on. Value labels follow, and name their variables by record.
    """
    order = "<" if stream.read(176)[64:68] in (b"\2\0\0\0", b"\3\0\0\0") else ">"

    def integers(count: int) -> tuple[int, ...]:
        return struct.unpack(f"{order}{count}i", stream.read(4 * count))

    widths: list[int] = []
    labelled: list[int] = []
    while (record := integers(1)[0]) in (2, 3, 4):
        if record == 2:
            width, has_label, missing = integers(7)[:3]
            widths.append(width)
            label = (max(integers(1)[0], 0) + 3) // 4 * 4 if has_label else 0
            stream.seek(label + 8 * abs(missing), 1)
        elif record == 3:
            for _ in range(integers(1)[0]):
                stream.seek(stream.read(9)[8] // 8 * 8 + 7, 1)
        else:
            labelled += integers(min(integers(1)[0], len(widths)))
    starts = {place for place, width in enumerate(widths, 1) if width != -1}
    needed = sum(max((width + 7) // 8, 1) for width in widths if width != -1)
    if needed > len(widths) or not starts.issuperset(labelled):
        raise ValueError("its list of variables is inconsistent")
    stream.seek(0)


def _catalog(file: File, encoding: str | None) -> dict[str, dict[Any, str]]:
    """Each SAS format's value labels, by its name."""
    for path in filter(Path.is_file, catalogs_of(file.path)):
        with _reading("a SAS catalog", path.name):
            declared = pyreadstat.read_sas7bcat(path, encoding=encoding and _BYTES_AS_THEY_ARE)[1]
        return {format_name(name): labels for name, labels in declared.value_labels.items()}
    return {}

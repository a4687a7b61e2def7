"""Dates, durations, encodings and the structure of binary files. All the tables are simulated."""

import datetime
import pickle
import struct
from types import SimpleNamespace

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from numpy import nan
from pandas.testing import assert_frame_equal

from regreport.data.sources import open_dataset, streams, tables
from regreport.errors import AmbiguousDataError, DataError
from tests.data import frames

WRITERS = {
    ".sav": pyreadstat.write_sav,
    ".dta": pyreadstat.write_dta,
    ".xpt": pyreadstat.write_xport,
}
SECONDS = [271.0, 0.5, 93_600.0, nan]


def whole(dataset):
    return pd.concat(dataset.map("Reading", list(dataset.columns), lambda block: block))


def same(dataset, expected):
    frames.same(whole(dataset), expected, exact=False)


def formatted(tmp_path, suffix, display, values, **declared):
    path = tmp_path / f"data{suffix}"
    frame = pd.DataFrame({"x": values}, dtype=float)
    WRITERS[suffix](frame, path, variable_format={"x": display}, **declared)
    return open_dataset(path)


def days_between(first, last):
    return (datetime.date.fromisoformat(last) - datetime.date.fromisoformat(first)).days


SPSS_APRIL = days_between("1582-10-14", "2021-04-01") * 86_400
SAS_APRIL = days_between("1960-01-01", "2021-04-01")


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "date"),
    [
        (".sav", "EDATE10", SPSS_APRIL, "2021-04-01"),
        (".sav", "MOYR8", SPSS_APRIL, "2021-04-01"),
        (".sav", "DATETIME20", SPSS_APRIL + 3_661, "2021-04-01 01:01:01"),
        (".xpt", "MONYY7.", SAS_APRIL, "2021-04-01"),
        (".xpt", "DATETIME20.", SAS_APRIL * 86_400 + 60, "2021-04-01 00:01"),
        (".xpt", "TOD8.", SAS_APRIL * 86_400 + 60, "2021-04-01 00:01"),
        (".dta", "%tdDD/NN/CCYY", SAS_APRIL, "2021-04-01"),
        (".dta", "%tc", SAS_APRIL * 86_400_000 + 500, "2021-04-01 00:00:00.5"),
        (".dta", "%tw", 61 * 52 + 2, "2021-01-15"),
        (".dta", "%tm", 61 * 12 + 3, "2021-04-01"),
        (".dta", "%tq", 61 * 4 + 1, "2021-04-01"),
        (".dta", "%th", -1, "1959-07-01"),
    ],
)
def test_formats_show_dates_and_an_impossible_one_is_empty(tmp_path, suffix, display, stored, date):
    dataset = formatted(tmp_path, suffix, display, [stored, 9e14, nan, stored])
    same(dataset, {"x": pd.to_datetime([date, None, None, date])})
    assert not dataset.columns["x"].duration


def test_codes_among_dates_are_empty(tmp_path):
    never = SPSS_APRIL + 86_400
    values = [SPSS_APRIL, -9, never]
    dataset = formatted(tmp_path, ".sav", "ADATE10", values, missing_ranges={"x": [never]})
    same(dataset, {"x": pd.to_datetime(["2021-04-01", None, None])})


def sheet_of(path, display, values):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["id", *range(len(values))])
        sheet.write("B1", "x")
        sheet.write_column("B2", values, book.add_format({"num_format": display}))
    return open_dataset(path)


def test_durations_are_seconds_in_every_source(tmp_path):
    frame = pd.DataFrame({"id": range(4), "x": pd.to_timedelta(SECONDS, unit="s")})
    frame.to_parquet(tmp_path / "data.parquet")
    frame.to_csv(tmp_path / "data.csv", index=False)
    days = [*(seconds / 86_400 for seconds in SECONDS[:3]), None]
    given = [
        frame,
        frame.astype(object),
        frame.convert_dtypes(dtype_backend="pyarrow"),
        frame.assign(x=["0:04:31", "00:00:00.5", "26:00:00", "n/a"]),
        pl.from_pandas(frame),
        dd.from_pandas(frame),
        tmp_path / "data.parquet",
        tmp_path / "data.csv",
        sheet_of(tmp_path / "clock.xlsx", "h:mm:ss", days),
        sheet_of(tmp_path / "elapsed.xlsx", "[h]:mm:ss", days),
        formatted(tmp_path, ".sav", "DTIME12", SECONDS),
        formatted(tmp_path, ".xpt", "TIME8.", SECONDS),
        formatted(tmp_path, ".dta", "%tcHH:MM:SS", [1_000 * seconds for seconds in SECONDS]),
    ]
    for dataset in map(open_dataset, given):
        assert [name for name, column in dataset.columns.items() if column.duration] == ["x"]
        assert whole(dataset).x.tolist() == pytest.approx(SECONDS, nan_ok=True)


def test_a_zero_among_a_sheets_dates_is_empty(tmp_path):
    dataset = sheet_of(tmp_path / "data.xlsx", "yyyy-mm-dd", [44_287, 0, 44_287.5])
    dates = pd.to_datetime(["2021-04-01 00:00", None, "2021-04-01 12:00"])
    same(dataset, {"id": [0, 1, 2], "x": dates})


def test_spss_measurement_levels(tmp_path):
    levels = {"a": "nominal", "b": "ordinal", "c": "scale"}
    frame = pd.DataFrame(1.0, range(2), list("abcd"))
    pyreadstat.write_sav(frame, tmp_path / "data.sav", variable_measure=levels)
    columns = open_dataset(tmp_path / "data.sav").columns
    assert {name: column.measure for name, column in columns.items()} == levels | {"d": None}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("encoding", ["latin-1", "mac_roman", "cp850"])
def test_wrong_bytes_ask_for_any_of_pythons_encodings(tmp_path, suffix, encoding):
    path = tmp_path / f"data{suffix}"
    frame = pd.DataFrame({"town": ["MQlaga", "Vigo"]})
    WRITERS[suffix](frame, path, column_labels=["MQlaga or not"])
    path.write_bytes(path.read_bytes().replace(b"MQl", "Mál".encode(encoding)))
    with pytest.raises(DataError, match="encoding="):
        open_dataset(path)
    dataset = open_dataset(path, encoding=encoding)
    same(dataset, {"town": ["Málaga", "Vigo"]})
    assert dataset.columns["town"].label == "Málaga or not"
    same(open_dataset(path, encoding="utf_8"), {"town": ["M\ufffdlaga", "Vigo"]})
    with pytest.raises(DataError, match="no encoding 'klingon'"):
        open_dataset(path, encoding="klingon")


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_asks_which_data_set(tmp_path, version):
    frames = {
        "VISITS": pd.DataFrame({"a": [1.0, 2.0]}),
        "SITES": pd.DataFrame({"b": ["u"], "c": 3}),
    }
    path, saved = tmp_path / f"data.xpt{version}", []
    for name, frame in frames.items():
        pyreadstat.write_xport(frame, path, table_name=name, file_format_version=version)
        saved.append(path.read_bytes())
    path.write_bytes(saved[0] + saved[1][3 * 80 :])  # the library's header is there once
    with pytest.raises(AmbiguousDataError) as caught:
        open_dataset(path)
    for choice, frame in zip(caught.value.questions[0].choices, frames.values(), strict=True):
        same(open_dataset(path, **choice.options), frame)


def test_a_sas_format_finds_its_labels_whatever_its_width(tmp_path, monkeypatch):
    (tmp_path / "formats.sas7bcat").touch()
    catalog = SimpleNamespace(value_labels={"GRADE.": {1: "Low"}})  # no library writes one
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, catalog))
    assert formatted(tmp_path, ".xpt", "GRADE12.", [1, 2]).columns["x"].value_labels == {1: "Low"}


def test_a_locked_workbook_says_so(tmp_path):
    """The least of a compound file ([MS-CFB]) with the stream that holds an encrypted workbook."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, child):
        text = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", text, len(text), kind, 1, free, free, child, end, 0)

    header = struct.pack("<8s16x5H6x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<118I", 0, 1, 1, 0, 4096, end, 0, end, 0, 0, *[free] * 108)
    allocation = struct.pack("<128I", 0xFFFFFFFD, end, *[free] * 126)
    directory = entry("Root Entry", 5, 1) + entry("EncryptedPackage", 2, free)
    (tmp_path / "data.xlsx").write_bytes(header + allocation + directory.ljust(512, b"\0"))
    with pytest.raises(DataError, match="has a password"):
        open_dataset(tmp_path / "data.xlsx")


@pytest.fixture(params=["kept", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(streams, "KEPT_BYTES", 10)
        monkeypatch.setattr(tables, "BLOCK_ROWS", 2)


@pytest.mark.usefixtures("either_way")
def test_parquet_categories(tmp_path):
    frame = pd.DataFrame(
        {
            "depot": pd.Categorical([30, 10, None, 20, 10]),
            "grade": pd.Categorical([2.5, 1.0, 1.0, 4.0, 4.0], ordered=True),
            "size": pd.Categorical(list("LSSML"), list("SML"), ordered=True),
        }
    )
    frame.to_parquet(tmp_path / "data.parquet", row_group_size=3)
    assert_frame_equal(whole(open_dataset(tmp_path / "data.parquet")), frame)
    pl.DataFrame({"size": list("LSSML")}, {"size": pl.Enum(list("SML"))}).write_parquet(
        tmp_path / "data.parquet"
    )
    assert_frame_equal(whole(open_dataset(tmp_path / "data.parquet")), frame[["size"]])


@pytest.mark.usefixtures("either_way")
def test_repeated_names_in_parquet(tmp_path):
    pq.write_table(pa.table([[1, 2], [3, 4], [5, 6]], ["x", "y", "x"]), tmp_path / "data.parquet")
    dataset = open_dataset(tmp_path / "data.parquet")
    same(dataset, {"x": [1, 2], "y": [3, 4], "x.1": [5, 6]})
    assert list(dataset.map("Reading", ["x.1"], lambda block: block["x.1"].sum())) == [11]


def test_a_folder_from_dask_has_its_parts_in_order_and_no_index(tmp_path):
    frame = pd.DataFrame({"x": range(24)})
    dd.from_pandas(frame, npartitions=12).to_parquet(tmp_path / "parts")
    same(open_dataset(tmp_path / "parts"), frame)


@pytest.mark.usefixtures("either_way")
def test_a_partitioned_folder(tmp_path):
    frame = pd.DataFrame(
        {"x": [1.5, 2, 3, 4], "week": [2, 2, 10, 10], "zone": ["A/B c", "NA", "A/B c", None]}
    )
    folder = tmp_path / "parcels"
    frame.to_parquet(folder, partition_cols=["week", "zone"])
    dataset = pickle.loads(pickle.dumps(open_dataset(folder)))
    for stray in ("_SUCCESS", "report.pdf", ".part.parquet"):
        (folder / stray).touch()
    same(dataset, frame)
    assert list(dataset.map("Counting", ["week"], len)) in ([4], [2, 2])
    before = dataset.fingerprint()
    assert open_dataset(folder).fingerprint() == before
    (folder / "week=10").rename(folder / "week=11")
    assert open_dataset(folder).fingerprint() != before

    frame[["x"]].to_parquet(folder / "other.parquet")
    with pytest.raises(DataError, match="not one table"):
        open_dataset(folder)
    (folder / "_delta_log").mkdir()
    with pytest.raises(DataError, match="Delta"):
        open_dataset(folder)

"""Tables in memory, on a cluster and in binary files."""

import datetime
import pickle
import tracemalloc
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from distributed import Client, LocalCluster, get_worker
from numpy import nan
from pandas.testing import assert_frame_equal

from regreport.data.dataset import Column
from regreport.data.sources import open_dataset, streams, tables
from regreport.errors import AmbiguousDataError, DataError, RegreportError
from tests.data.frames import COPIES_ON_WRITE, same


def blocks(dataset, columns=None):
    return list(dataset.map("Reading", columns or list(dataset.columns), lambda block: block))


def check(data, expected, **options):
    same(pd.concat(blocks(open_dataset(data, **options))), expected)


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "y": [1.5, 2.25, nan, 4.0, 5.5, 0.1],
            "x": [1.0, 2.0, 3.0, 5.0, 8.0, 2.0],
            "region": ["NA", "NA", "EU", "None", "EU", "Asia"],
        }
    )


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
    ".parquet": lambda frame, path: frame.set_axis(list("abcdef")).to_parquet(path),
    ".sav": pyreadstat.write_sav,
    ".zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    ".dta": pyreadstat.write_dta,
    ".xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(frame, tmp_path, suffix):
    path = tmp_path / f"données 調査{suffix}"
    WRITERS[suffix](frame, path)
    path = path.rename(path.with_suffix(suffix.upper()))
    check(pickle.loads(pickle.dumps(open_dataset(path))), frame)


@pytest.mark.parametrize(("real", "named"), [(".xlsx", ".csv"), (".csv", ".xls"), (".sav", "")])
def test_a_mislabelled_file_is_read_as_what_it_is(frame, tmp_path, real, named):
    WRITERS[real](frame, tmp_path / f"data{real}")
    check((tmp_path / f"data{real}").rename(tmp_path / f"data{named}"), frame)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".sav", ".dta"])
def test_a_truncated_file_is_refused(frame, tmp_path, suffix):
    path = tmp_path / f"data{suffix}"
    WRITERS[suffix](frame, path)
    path.write_bytes(path.read_bytes()[:-90])
    with pytest.raises(DataError, match="cut short"):
        open_dataset(path)


@pytest.mark.parametrize("suffix", WRITERS)
def test_damaged_files_raise_only_our_errors(frame, tmp_path, suffix):
    path = tmp_path / f"data{suffix}"
    WRITERS[suffix](frame, path)
    original, random = path.read_bytes(), np.random.default_rng(8)
    scraps = [*(bytes([byte]) for byte in b'",;\t\n\r %(-.\0\xff'), b"Total", b"1e999", b"1.234"]
    refused = 0
    for _ in range(120 if suffix == ".csv" else 30):
        damaged = bytearray(original)
        for at in random.integers(len(original), size=random.integers(1, 6)):
            damaged[at : at + 1] = scraps[random.integers(len(scraps))]
        path.write_bytes(damaged[: random.choice([len(damaged), random.integers(len(damaged))])])
        try:
            blocks(open_dataset(path))
        except RegreportError:
            refused += 1
    assert refused > 0


def test_an_spss_dictionary_that_would_crash_the_library_is_refused(frame, tmp_path):
    path = tmp_path / "data.sav"
    pyreadstat.write_sav(frame, path)
    damaged = bytearray(path.read_bytes())
    damaged[180] = 61  # the first variable becomes a long text, with no records to hold it
    path.write_bytes(damaged)
    with pytest.raises(DataError, match="inconsistent"):
        open_dataset(path)


def test_what_is_not_data_is_refused(tmp_path, frame):
    (tmp_path / "notes.pdf").write_text("%PDF")
    for data, cause in [
        (tmp_path / "absent.csv", "Cannot open"),
        (tmp_path, "not a file"),
        (tmp_path / "notes.pdf", r"\.parquet"),
        (np.ones((3, 3)), "not ndarray"),
        (frame.y, "not Series"),
        (pl.LazyFrame({"a": [1]}), "collect"),
        (frame[:0], "no rows"),
        (pd.DataFrame(), "no columns"),
    ]:
        with pytest.raises(DataError, match=cause):
            open_dataset(data)
    with pytest.raises(DataError, match="Did you mean 'region'"):
        blocks(open_dataset(frame), ["regoin"])


def test_a_workbook_as_people_keep_it(tmp_path):
    rows = [
        [],
        [None, "Shares by shop"],
        [],
        [None, "shop", "share", 2024, 1.5, "opened"],
        [None, "A", 0.082, 1.234, "1.234", datetime.date(2024, 1, 5)],
        [None, "B ", "12%", "2,75", "0,75", datetime.datetime(2024, 1, 6, 9, 30)],
        [],
        [None, "C", "#DIV/0!", "1.500", 7, None],
        [None, "Total", 0.202, 1503.984, 1241.75],
    ]
    expected = {
        "shop": ["A", "B", "C"],
        "share": [0.082, 0.12, nan],
        "2024": [1.234, 2.75, 1500],
        "1.5": [1234, 0.75, 7],
        "opened": pd.to_datetime(["2024-01-05 00:00", "2024-01-06 09:30", None]),
    }
    path = workbook(tmp_path / "data.xlsx", Shops=rows)
    check(path, expected)
    check(path, expected, header_row=4)


def test_choosing_a_sheet(tmp_path):
    rows = [["a", "b"], [1, 2], [3, 4], [5, 7]]
    expected = {"a": [1, 3, 5], "b": [2, 4, 7]}
    notes = [["Read me"], ["Source", "A panel"]]
    check(workbook(tmp_path / "one.xlsx", Notes=notes, Data=rows, Blank=[]), expected)
    path = workbook(tmp_path / "two.xlsx", Old=[*rows, [0, 0]], New=rows)
    with pytest.raises(AmbiguousDataError) as caught:
        open_dataset(path)
    options = [choice.options for choice in caught.value.questions[0].choices]
    assert options == [{"sheet": "Old"}, {"sheet": "New"}]
    check(path, expected, sheet="new")
    with pytest.raises(DataError, match="Did you mean 'New'"):
        open_dataset(path, sheet="Neww")


def test_spss_declarations_are_handed_over_and_not_applied(tmp_path):
    frame = pd.DataFrame({"q1": [1.0, 9.0, 98.0], "area": ["01", "02", "99"]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "data.sav",
        column_labels={"q1": "How was it?"},
        variable_value_labels={"q1": {1: "Poor", 9: "Refused"}, "area": {"01": "North"}},
        missing_ranges={"q1": [{"lo": 97, "hi": 99}, 9], "area": ["99"]},
    )
    dataset = open_dataset(tmp_path / "data.sav")
    check(dataset, frame)
    assert list(dataset.columns.values()) == [
        Column("q1", "How was it?", {1: "Poor", 9: "Refused"}, ((97, 99), (9, 9))),
        Column("area", None, {"01": "North"}, (), ("99",)),
    ]


def test_statas_lettered_gaps_are_empty(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"q1": pd.Series([1, "a", 2], dtype=object)}),
        tmp_path / "data.dta",
        variable_value_labels={"q1": {1: "Poor", "a": "Refused"}},
        missing_user_values={"q1": ["a"]},
    )
    dataset = open_dataset(tmp_path / "data.dta")
    check(dataset, {"q1": [1, nan, 2]})
    assert dataset.columns["q1"].value_labels == {1: "Poor"}


def test_every_kind_of_pandas_column():
    given = {
        "nullable": (pd.array([1, None, 3], "Int64"), [1, nan, 3]),
        "arrow": (pd.array([1.5, None, 3], "float64[pyarrow]"), [1.5, nan, 3]),
        "arrow text": (pd.array(["a ", None, "b"], pd.ArrowDtype(pa.string())), ["a", None, "b"]),
        "truth": (pd.array([True, None, False], "boolean"), [1, nan, 0]),
        "objects": (np.array([1.234, None, Decimal("2.5")]), [1.234, nan, 2.5]),
        "as text": (["1.234", " 2", ""], [1.234, 2, nan]),
        "mixed": (np.array([1.0, "Refused", 2.5], object), ["1", "Refused", "2.5"]),
        "sparse": (pd.arrays.SparseArray([1.0, nan, 2.0]), [1, nan, 2]),
        "period": (pd.period_range("2024Q1", periods=3, freq="Q"), ["2024Q1", "2024Q2", "2024Q3"]),
        "ordered": (pd.Categorical(list("lhl"), list("lh"), ordered=True),) * 2,
        "nothing": ([None] * 3, [nan] * 3),
    }
    frames = (
        pd.DataFrame({name: pair[side] for name, pair in given.items()}, ["r", "r", "s"])
        for side in (0, 1)
    )
    check(*frames)


def test_column_labels_become_distinct_text():
    frame = pd.DataFrame([[1, 2, 3, 4]], columns=[0, " a ", "a", ("q", 1)])
    check(frame, {"0": [1], "a": [2], "a.1": [3], "q 1": [4]})


def test_a_frame_is_a_snapshot_and_not_a_copy(frame):
    expected = frame.copy()
    dataset = open_dataset(frame)
    frame.loc[0, ["y", "region"]] = [99, "Moon"]
    frame.columns = ["a", "b", "c"]
    for block in blocks(dataset) if COPIES_ON_WRITE else ():
        block.iloc[0, 1] = -1
    check(dataset, expected)
    assert dataset.fingerprint() == open_dataset(expected).fingerprint()
    assert dataset.fingerprint() != open_dataset(expected.assign(x=0)).fingerprint()

    large = pd.DataFrame(np.zeros((200_000, 30)))
    tracemalloc.start()
    dataset = open_dataset(large)
    shuffled = sorted(dataset.columns)  # as text, so 10 comes before 2
    sizes = list(dataset.map("Counting", shuffled, len))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == [50_000] * 4
    snapshots = 0 if COPIES_ON_WRITE else 1
    assert peak < large.memory_usage().sum() * (snapshots + 1 / 40)


def test_polars_and_arrow(frame):
    check(pl.from_pandas(frame), frame)
    check(pa.Table.from_pandas(frame), frame)
    check(pa.RecordBatch.from_pandas(frame), frame)
    levels = pl.Series(["low", None, "high"], dtype=pl.Enum(["low", "high"]))
    table = pl.DataFrame({"e": levels, "b": [True, None, False], "d": [Decimal("0.07")] * 3})
    ordered = pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True)
    check(table, {"e": ordered, "b": [1, nan, 0], "d": [0.07] * 3})


def test_a_large_parquet_file_streams_in_the_same_blocks(frame, tmp_path, monkeypatch):
    path = tmp_path / "data.parquet"
    frame.to_parquet(path, row_group_size=3)
    monkeypatch.setattr(tables, "BLOCK_ROWS", 2)
    kept = open_dataset(path)
    monkeypatch.setattr(streams, "KEPT_BYTES", 10)
    streamed = pickle.loads(pickle.dumps(open_dataset(path)))
    pairs = zip(blocks(kept, ["region", "y"]), blocks(streamed, ["region", "y"]), strict=True)
    for one, other in pairs:
        assert_frame_equal(one, other)
    assert kept.fingerprint() == streamed.fingerprint()
    path.unlink()
    check(kept, frame)
    with pytest.raises(DataError, match="changed or moved"):
        blocks(streamed)


def test_dask_partitions_are_worked_on_where_they_are(frame):
    def summarise(block):
        return get_worker().address, block.spend.sum(), block.region.tolist()

    frame["spend"] = ["1.000", "2.000", "3.000", "0,25", "1", "NA"]
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **settings) as cluster, Client(cluster):
        dataset = pickle.loads(pickle.dumps(open_dataset(dd.from_pandas(frame, npartitions=3))))
        places, sums, regions = zip(
            *dataset.map("Sums", ["spend", "region"], summarise), strict=True
        )
        assert set(places) == {worker.worker_address for worker in cluster.workers.values()}
        assert sums == (3000, 3000.25, 1)
        assert regions == (["NA", "NA"], ["EU", "None"], ["EU", "Asia"])
        assert dataset.fingerprint() != open_dataset(dd.from_pandas(frame[1:])).fingerprint()

"""All the options at once, from every kind of source. The survey is simulated."""

import dask.dataframe as dd
import pandas as pd
import pyreadstat
import pytest
from distributed import Client, LocalCluster, get_worker

import regreport as rr
from regreport.data.design.coder import Coder
from regreport.data.sources import streams, tables
from regreport.data.terms import Rows
from tests.simulated import MARCH, RATINGS

EVERYTHING = {
    "response": "overall",
    "predictors": [*RATINGS, "region"],
    "groups": {"Service": ["speed", "staff"]},
    "include": ["range"],
    "transform": {"price": "quadratic"},
    "weights": "wgt",
    "cluster": "store",
    "by": "wave",
    "resamples": 100,
}


STORES = MARCH.assign(
    store=MARCH.id % 61, wave=MARCH.id % 2 + 1, price=MARCH.price.mask(MARCH.id % 9 == 0)
)


def results(data, missing):
    analysis = rr.Analysis(data, missing=missing, **EVERYTHING)
    assert "segments" in [section.name for section in analysis.report().document.sections]
    importance = analysis.importance(intervals=True).table
    return analysis.fit().table, importance, analysis.segments().table


def assert_same(found, expected):
    for first, second in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(first, second, rtol=1e-6)


def test_curves_and_a_series_are_the_same_streamed_or_in_partitions(tmp_path, monkeypatch):
    days = pd.date_range("2022-01-01", periods=len(STORES))
    data = STORES.assign(day=days).sample(frac=1, random_state=0).reset_index(drop=True)
    options = {"predictors": RATINGS, "errors": "newey_west", "by": "wave", "resamples": 50}
    options["transform"] = {"price": "quadratic", "speed": "spline", "staff": "log"}

    def tables_of(source):
        analysis = rr.Analysis(source, "overall", **options)
        return analysis.fit().table, analysis.fit().dfbetas(), analysis.segments().table

    expected = tables_of(data)
    assert_same(tables_of(dd.from_pandas(data, npartitions=3)), expected)
    data.to_parquet(tmp_path / "days.parquet", row_group_size=90)
    monkeypatch.setattr(streams, "KEPT_BYTES", 10)
    monkeypatch.setattr(tables, "BLOCK_ROWS", 70)
    assert_same(tables_of(tmp_path / "days.parquet"), expected)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".parquet"])
def test_all_options_combine_from_any_file(tmp_path, monkeypatch, suffix):
    expected = results(STORES, "impute")
    path = tmp_path / f"stores{suffix}"
    {
        ".csv": lambda: STORES.to_csv(path, index=False),
        ".xlsx": lambda: STORES.to_excel(path, index=False),
        ".sav": lambda: pyreadstat.write_sav(STORES, path),
        ".parquet": lambda: STORES.to_parquet(path, row_group_size=90),
    }[suffix]()
    if suffix == ".parquet":
        monkeypatch.setattr(streams, "KEPT_BYTES", 10)
        monkeypatch.setattr(tables, "BLOCK_ROWS", 70)
    assert_same(results(path, "impute"), expected)


def test_all_options_combine_on_a_cluster_whose_workers_keep_the_rows(monkeypatch):
    expected = {missing: results(STORES, missing) for missing in ("listwise", "impute")}
    code, outcomes = Coder.run, []

    def run(self, work, block):
        get_worker()  # raises anywhere else
        found = code(self, work, block)
        outcomes.extend(found)
        return found

    monkeypatch.setattr(Coder, "run", run)
    frame = dd.from_pandas(STORES, npartitions=3)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=1, protocol="tcp://", **settings) as cluster, Client(cluster):
        for missing in expected:
            assert_same(results(frame, missing), expected[missing])

        # Only resampling's capped sample comes back.
        outcomes.clear()
        monkeypatch.setattr("regreport.stats.inference.row_source.SAMPLE_ROWS", 100)
        rr.Analysis(frame, **EVERYTHING | {"by": None}).report()
        fetched = sum(len(found.index) for found in outcomes if isinstance(found, Rows))
        assert 0 < fetched < 150

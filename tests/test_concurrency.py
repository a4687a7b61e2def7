"""Threads, processes and Cancel change no result."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import regreport as rr
from regreport.progress import Cancelled, Monitor, checkpoint, monitored, parallel_map
from tests.document.cases import document, edge
from tests.stats.oracles import correlated


def results(_=None):
    analysis = rr.Analysis(correlated(0, 70_000, predictors=31), "y", resamples=20)
    return [
        analysis.importance(intervals=True).table.to_csv(),
        analysis.subsets(best=2).table.to_csv(),
        analysis.fit().table.to_csv(),
    ]


@pytest.fixture(scope="module")
def expected():
    return results()


@pytest.mark.parametrize("threads", [1, 5])
def test_results_do_not_depend_on_the_number_of_threads(monkeypatch, expected, threads):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    with threadpool_limits(threads, "blas"):
        before = threadpool_info()
        assert results() == expected
        assert threadpool_info() == before


def test_calls_from_several_threads(expected):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(results, range(3))) == [expected] * 3


def test_calls_from_worker_processes(expected):
    method = "fork" if sys.platform == "linux" else "spawn"
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(results).get(timeout=120) == expected


def test_cancel_stops_the_work_and_spoils_nothing():
    analysis, cancel, seen = rr.Analysis(correlated(1, predictors=24), "y"), threading.Event(), []
    analysis.fit()

    def update(label, done, total):
        seen.append(total)
        cancel.set()

    with monitored(Monitor(update, cancel)), pytest.raises(Cancelled):
        analysis.importance()
    assert len(seen) == 1
    assert analysis.importance().table["theil_share"].sum() == pytest.approx(1)


def test_threads_stop_when_their_results_are_no_longer_wanted(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    started, stopped = threading.Event(), threading.Event()

    def work(chunk):
        if chunk == 0:
            return started.wait(30)
        started.set()
        try:
            while not stopped.wait(0.01):
                checkpoint()
        finally:
            stopped.set()

    results = parallel_map("Waiting", work, [0, 1])
    next(results)
    results.close()
    heeded = stopped.wait(30)
    stopped.set()
    assert heeded


def test_composing_can_be_cancelled():
    cancel = threading.Event()
    cancel.set()
    document("demo")  # nothing is left to compute, so only composition can notice
    with monitored(Monitor(print, cancel)), pytest.raises(Cancelled):
        edge("demo").report()

import json
import operator
import os
import socket
import unicodedata
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import regreport as rr
from regreport import batch
from regreport.batch import workers
from regreport.batch.filenames import output_paths, safe_name
from regreport.data.sources import delimited

QUICK = {"resamples": 0, "report": {"sections": "findings", "date": "2024-03-09"}}
SIZES = {"North": 80, "../South": 90, "CON": 100, "Tiny": 2}


def survey():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(sum(SIZES.values()), 2)), columns=["a", "b"])
    y = data.a + rng.normal(size=len(data))
    return data.assign(y=y, region=np.repeat(list(SIZES), list(SIZES.values())))


def test_each_segment_gets_its_own_report_and_a_failure_spoils_none(tmp_path):
    analysis = rr.Analysis(survey(), "y", by="region", **QUICK)
    out = tmp_path / "out"
    out.mkdir()
    (out / "Tiny.json").write_text("last month")
    outcomes = batch.render(analysis, out / "{segment}.json", out / "{segment}/r.html", jobs=2)

    by_name = {outcome.name: outcome for outcome in outcomes}
    assert tuple(by_name) == analysis.segment_names
    assert isinstance(by_name.pop("Tiny").error, rr.DataError)
    assert (out / "Tiny.json").read_text() == "last month"
    assert list(tmp_path.iterdir()) == [out]
    for name, outcome in by_name.items():
        segment = analysis.segment(name)
        assert segment.audit().rows_used == SIZES[name]
        expected = segment.report().render(".json", ".html")
        assert [path.read_bytes() for path in outcome.written] == list(expected.values())


@pytest.fixture(scope="module")
def cluster():
    # Even with no dashboard, the scheduler would take port 8787 for its HTTP server.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_a_scheduler_renders_files_by_segment(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the worker is in another folder
    survey().query("region != 'Tiny'").to_csv("may.csv", index=False)
    spec = rr.Spec.of({"response": "y", "by": "region", **QUICK})
    *done, absent = batch.render(
        spec,
        "out/{file}/{segment}.json",
        files=["may.csv", "absent.csv"],
        scheduler=cluster.scheduler_address,
    )
    assert absent.name == "absent.csv" and isinstance(absent.error, rr.DataError)
    names = {path.name for path in Path("out/may").iterdir()}
    assert names == {"North.json", "_South.json", "_CON.json"}
    north = next(outcome for outcome in done if outcome.name == "may.csv, North")
    expected = rr.Analysis.from_spec(spec, "may.csv").segment("North").report().document
    assert json.loads(north.written[0].read_bytes()) == expected.model_dump(mode="json")


class Fatal:
    """Ends the worker process that unpickles it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_dead_process_or_a_fault_spoils_no_other_job():
    results = dict(workers.in_processes(abs, [-1, Fatal(), "text", -4], processes=1))
    assert (results[0], results[3]) == (1, 4)
    assert isinstance(results[1], batch.WorkerError) and "code 9" in str(results[1])
    assert isinstance(results[2], batch.WorkerError) and "TypeError" in str(results[2])


def test_a_process_that_ran_out_of_memory_is_replaced():
    jobs = [os.getpid, partial(bytearray, 2**60), os.getpid]
    results = dict(workers.in_processes(operator.call, jobs, processes=1))
    assert "Memory ran out" in str(results[1]) and results[0] != results[2]


def test_a_dead_dask_worker_spoils_no_other_job(cluster):
    def work(job):
        return job or os._exit(9)

    cluster.scheduler.allowed_failures = 0
    results = dict(workers.on_scheduler(work, [1, 0, 3], cluster.scheduler_address))
    assert (results[0], results[2]) == (1, 3)
    assert isinstance(results[1], batch.WorkerError)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(rr.SpecError, match=address):
            list(workers.on_scheduler(abs, [1], address))


@pytest.mark.parametrize(
    ("outputs", "options", "words"),
    [
        (["r.pdf"], {}, "needs the same"),
        (["{segment}.pdf", "r.pdf"], {}, "needs the same"),
        (["{segment}.pdf"], {"files": ["a.csv", "b.csv"]}, "2 data files"),
        (["{file}.pdf"], {}, "come from a file"),
        (["{file}.pdf"], {"files": []}, "empty"),
        (["{segment}.pdf"], {"jobs": 0}, "1 or more"),
        (["new/{segment}.doc"], {}, "format"),
    ],
)
def test_a_batch_that_makes_no_sense_is_refused(outputs, options, words, tmp_path):
    analysis = rr.Analysis(survey(), "y", by="region")
    with pytest.raises(rr.RegreportError, match=words):
        batch.render(analysis, *(tmp_path / output for output in outputs), **options)
    assert not list(tmp_path.iterdir())


TRICKS = ["..", ".", "/", "\\", "~", "C:", "con", "COM¹", " ", "\n", "\0", "{segment}", "a", "A"]
TRICKS += ["é", "e\u0301", "ß", "SS", "_", "長" * 60, ".pdf"]
NAMES = st.lists(st.sampled_from(TRICKS), max_size=3).map("".join)
DEVICES = {"CON", "PRN", "AUX", "NUL", "COM¹"}


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(NAMES, min_size=2, max_size=6), st.sampled_from(["{segment}.pdf", "{segment}/r.pdf"])
)
def test_no_name_leaves_the_folder_or_takes_anothers_file(names, pattern):
    paths = [path for (path,) in output_paths([pattern], [{"segment": name} for name in names])]
    assert len({unicodedata.normalize("NFC", str(path)).upper() for path in paths}) == len(names)
    for path in paths:
        assert PureWindowsPath(path).parts == path.parts
        assert len(path.parts) == len(Path(pattern).parts) and not path.is_absolute()
        assert path.suffix == ".pdf"
        for part in path.parts:
            assert part[-1] not in ". " and part.isprintable() and len(part.encode()) < 255
            assert part.split(".")[0].strip().upper() not in DEVICES


def test_ordinary_names_are_kept_and_win_a_clash():
    assert [safe_name(name) for name in ("2025 Q1", "Αθήνα", "R&D")] == ["2025 Q1", "Αθήνα", "R&D"]
    (altered,), (plain,) = output_paths(["{segment}.pdf"], [{"segment": "a/b"}, {"segment": "a_b"}])
    assert plain.name == "a_b.pdf" and altered.name.startswith("a_b-")


def test_a_worker_reads_a_file_once_a_batch(tmp_path, monkeypatch):
    def in_this_process(work, jobs, _):
        yield from enumerate(map(work, jobs))

    opened, read = [], delimited.read
    monkeypatch.setattr("regreport.batch.run.in_processes", in_this_process)
    monkeypatch.setattr(delimited, "read", lambda *given: opened.append(given) or read(*given))
    spec = rr.Spec.of({"data": tmp_path / "data.csv", "response": "y", "by": "region", **QUICK})
    reports = []
    for sign in (1, -1):  # next month's file has the same path
        data = survey().query("region != 'Tiny'")
        data.assign(y=sign * data.y).to_csv(spec.data, index=False)
        outcomes = batch.render(spec, tmp_path / "{segment}.json")
        reports.append(json.loads(outcomes[0].written[0].read_bytes())["sections"])
    assert len(opened) == 4  # to plan each batch, and to make its three reports
    assert reports[0] != reports[1]

import errno
import stat
from pathlib import Path

import pytest

import regreport as rr
from regreport import files
from regreport.cli import run


def test_a_full_disk_leaves_every_earlier_file_as_it_was(tmp_path, monkeypatch):
    paths = [tmp_path / "report.html", tmp_path / "report.pdf"]
    files.write_files(dict.fromkeys(paths, b"old"))
    synced = []

    def fill_up(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "fsync", fill_up)
    with pytest.raises(rr.OutputError, match=r"report\.pdf: No space left"):
        files.write_files(dict.fromkeys(paths, b"new"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")


def refuse(monkeypatch, method, name):
    """Have a method of `Path` fail on this file, as it does on Windows if the file is open."""
    real = getattr(Path, method)

    def guarded(*args):
        if any(isinstance(arg, Path) and arg.name == name for arg in args):
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*args)

    monkeypatch.setattr(Path, method, guarded)


def test_a_locked_file_is_found_before_any_is_replaced(tmp_path, monkeypatch):
    paths = [tmp_path / "report.html", tmp_path / "report.pdf"]
    files.write_files(dict.fromkeys(paths, b"old"))
    with monkeypatch.context() as patch, pytest.raises(rr.OutputError, match=r"report\.pdf"):
        refuse(patch, "open", "report.pdf")
        files.write_files(dict.fromkeys(paths, b"new"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")


def test_a_swap_that_fails_late_names_what_was_written(tmp_path, monkeypatch):
    refuse(monkeypatch, "replace", "report.pdf")
    with pytest.raises(rr.OutputError, match=r"report\.html was already written"):
        files.write_files({tmp_path / "report.html": b"new", tmp_path / "report.pdf": b"new"})
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_a_check_refuses_what_a_write_would_and_leaves_nothing(tmp_path):
    files.check_writable([tmp_path / "report.pdf"])
    files.check_folder(tmp_path)
    for path in (tmp_path, tmp_path / "absent" / "report.pdf"):
        with pytest.raises(rr.OutputError):
            files.check_writable([path])
    with pytest.raises(rr.OutputError, match="absent"):
        files.check_folder(tmp_path / "absent")
    assert not list(tmp_path.iterdir())


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "report.html"
    path.touch(mode=0o600)
    before = stat.S_IMODE(path.stat().st_mode)
    files.write_files({path: b"new"})
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", before)


def test_a_pdf_with_no_room_for_temporary_files_is_an_output_error(tmp_path, monkeypatch):
    report = rr.demo().report(sections="data")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(rr.OutputError, match="temporary files"):
        report.render(".pdf")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A spec and one of every kind of input. Returns those inputs."""
    monkeypatch.chdir(tmp_path)
    rr.datasets.collinearity().assign(part=1).to_parquet("data", partition_cols=["part"])
    contents = {
        "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        "house.pptx": "slides",
        "formats.sas7bcat": "labels",
        "house/html/report.html.j2": '{% include "html/top.html" %}',
        "house/html/top.html": "<p>Top</p>",
    }
    for name, text in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    report = {"logo": "logo.svg", "slide_template": "house.pptx", "templates": "house"}
    options = {"data": "data", "response": "y", "predictors": ["x1", "x2"]}
    rr.Spec.of(options | {"report": report | {"sections": ["data"]}}).save("spec.toml")
    return [*map(Path, contents), *Path("data").glob("*/*.parquet")]


def test_no_output_replaces_an_input(project):
    analysis = rr.Analysis.from_spec("spec.toml").replace(seed=3)
    report = analysis.report()
    before = {path: path.read_bytes() for path in (*project, Path("spec.toml"))}
    for number, path in enumerate(before):
        link = Path(f"link{number}.json")
        link.hardlink_to(path)
        with pytest.raises(rr.OutputError, match="is an input"):
            report.save(link)
    for path in project:
        with pytest.raises(rr.OutputError, match="is an input"):
            analysis.spec.save(Path("house", "..", path))
    assert {path: path.read_bytes() for path in before} == before

    analysis.spec.save("spec.toml")
    assert rr.Spec.load("spec.toml").seed == 3
    for _ in range(2):  # an earlier report is no input, wherever it is
        report.save("data/report.json", "house/report.json")


def test_data_stay_protected_when_they_are_passed_on_or_replaced(tmp_path):
    frame = rr.datasets.collinearity()
    frame.to_excel(path := tmp_path / "may.xlsx", index=False)
    first = rr.Analysis(path, "y")
    first.spec.save(tmp_path / "spec.toml")
    for other in (
        rr.Analysis(first.dataset, "y"),
        rr.Analysis.from_spec(tmp_path / "spec.toml", frame),
    ):
        for save in (other.spec.save, other.report(sections="data").save):
            with pytest.raises(rr.OutputError, match="is an input"):
                save(path)


def test_the_command_reads_a_folder_and_keeps_its_spec_and_record(project, capsys):
    assert run(["render", "spec.toml", "-o", "first.json"]) == 0
    (record,) = Path(".regreport").iterdir()
    Path("data.json").hardlink_to("spec.toml")
    for output in (str(record), "{file}.json"):
        assert run(["render", "spec.toml", "-o", output]) == 5
        assert "is an input" in capsys.readouterr().err

"""A saved report is reproducible, holds no local path, and is only ever replaced whole."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pypdf
import pytest

import regreport as rr
from regreport.render import SUFFIXES


def unpacked(content):
    if content.startswith(b"%PDF"):
        yield "".join(
            page.extract_text() for page in pypdf.PdfReader(BytesIO(content)).pages
        ).encode()
    if not is_zipfile(BytesIO(content)):
        yield content
        return
    with ZipFile(BytesIO(content)) as package:
        for name in package.namelist():
            yield from unpacked(package.read(name))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_report_names_its_data_but_no_local_path(analysis, contents, suffix):
    text = re.sub(rb"\s", b"", b"".join(unpacked(contents[suffix])))
    assert analysis.report().document.provenance.data_sha256.encode() in text
    for private in ("private-folder", Path(rr.__file__).parents[1].as_posix(), "site-packages"):
        assert private.encode() not in text


def test_another_process_writes_the_same_bytes(spec_path, contents, tmp_path):
    outputs = [
        word for suffix in (".html", ".pdf", ".docx", ".json") for word in ("-o", f"r{suffix}")
    ]
    different = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "NUMBA_NUM_THREADS": "3"}
    different["OPENBLAS_NUM_THREADS"] = "1"
    command = [sys.executable, "-m", "regreport", "render", spec_path, *outputs]
    subprocess.run(command, cwd=tmp_path, env=os.environ | different, check=True)
    assert {path.suffix: path.read_bytes() for path in tmp_path.iterdir()} == {
        suffix: contents[suffix] for suffix in (".html", ".pdf", ".docx", ".json")
    }


def test_a_kill_in_mid_write_leaves_the_last_report(spec_path, tmp_path):
    (tmp_path / "r.json").write_text("last month")
    paused = (
        "import regreport.cli, regreport.files;"
        "regreport.files.fsync = lambda _: (print('writing', flush=True), input());"
        "regreport.cli.main()"
    )
    command = [
        sys.executable,
        "-c",
        paused,
        "render",
        spec_path,
        "--sections",
        "data",
        "-o",
        "r.json",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        said = run.stdout.readline()
        run.kill()
    assert said.strip() == b"writing"
    assert (tmp_path / "r.json").read_text() == "last month"


def test_two_renders_to_one_path_leave_one_of_them_whole(analysis, tmp_path):
    path = tmp_path / "r.json"
    reports = [analysis.report(sections="data"), analysis.report(sections="regression")]
    whole = [report.render(".json")[".json"] for report in reports]

    # Windows replaces no file that is open, and opens none that is being replaced.
    clashes = (rr.OutputError, PermissionError) if os.name == "nt" else ()

    def save_and_read(report):
        with suppress(*clashes):
            report.save(path)
            return path.read_bytes()

    with ThreadPoolExecutor(2) as pool:
        seen = set(pool.map(save_and_read, reports * 20)) - {None}
    assert seen and seen <= set(whole)
    assert list(tmp_path.iterdir()) == [path]

"""The examples in the manual of version 0.1.0 still run.

`examples/` holds that manual's code blocks, page by page. Never edit them to make a test pass.
"""

import shlex
import shutil
import subprocess
from pathlib import Path

import nbformat
import pyreadstat
import pytest
from distributed import LocalCluster
from jupyterlab.labapp import LabApp

import regreport as rr
from regreport.cli import run
from tests.examples import PAGES, ROOT, examples, run_python
from tests.notebook.driver import isolated

HERE = Path(__file__).parent
FROZEN = sorted(HERE.glob("examples/*.md"))
# The README's lines that install the package are left to `.ci/run`.
SHELL = {
    f"{page.stem}-{number}": block
    for page in FROZEN
    for number, block in enumerate(examples(page, "sh"), 1)
    if "pip install" not in block
}
SCHEDULER = "tcp://127.0.0.1:8786"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for name, value in isolated(tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    "page", [page for page in FROZEN if examples(page, "python")], ids=lambda page: page.stem
)
def test_the_python_runs(page):
    today = examples(PAGES[page.name], "python") if page.name in PAGES else []
    frozen = examples(page, "python")
    if today[: len(frozen)] != frozen:  # otherwise test_docs.py runs this very script
        run_python(page)


def survey(seed):
    """Simulated, with the manual's names for its columns."""
    data = rr.datasets.survey(300, seed).query("region in ['North', 'South']")
    ratings = ["network_reliability", "value_for_money", "problem_resolution", "app_ease"]
    names = {name: f"q11_{number}" for number, name in enumerate(ratings, 1)}
    names |= {"recommend": "q8", "weight": "wgt", "region": "region"}
    return data[list(names)].rename(columns=names)


def write_the_files_that_the_commands_name():
    for name in ("data", "waves", "brand", "notebooks"):
        Path(name).mkdir()
    for seed, name in enumerate(["survey.sav", "data/may.sav", "waves/june.sav"], 1):
        pyreadstat.write_sav(survey(seed), name)
    survey(4).to_csv("june.csv", index=False)
    (spec,) = examples(HERE / "examples/automation.md", "toml")
    Path("spec.toml").write_text(spec)
    shutil.copy(HERE / "files/logo.svg", "brand")
    shutil.copy(ROOT / "notebooks/report.ipynb", "notebooks")
    cell = nbformat.v4.new_code_cell("import regreport as rr\nrr.demo().correlations()")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "analysis.ipynb")


def exit_code(words):
    if words[0] != "regreport":
        return subprocess.run(words).returncode
    if SCHEDULER not in words:
        return run(words[1:])
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=1, protocol="tcp://", **settings) as own:
        return run([own.scheduler_address if word == SCHEDULER else word for word in words[1:]])


def files():
    return {path for path in Path().rglob("*.*") if path.parts[0] != ".regreport"}


@pytest.mark.parametrize("block", SHELL)
def test_each_command_runs_and_writes_its_files(block, monkeypatch):
    monkeypatch.setattr(LabApp, "launch_instance", lambda arguments: None)
    write_the_files_that_the_commands_name()
    for line in SHELL[block].splitlines():
        before = files()
        assert exit_code(shlex.split(line, comments=True)) == 0, line
        assert files() > before, line

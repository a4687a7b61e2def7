import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell

import regreport as rr
from tests.notebook.driver import isolated


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with the simulated survey in it, and a Jupyter of its own."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    for name, value in isolated(tmp_path).items():
        monkeypatch.setenv(name, value)
    rr.datasets.survey(300).to_csv("survey.csv", index=False)
    return work


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell.instance()
    yield shell
    shell.reset()
    InteractiveShell.clear_instance()

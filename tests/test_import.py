"""Importing the package changes nothing outside it, and any public name may be used first."""

import pickle
import subprocess
import sys

import pytest

import regreport as rr


def printed(code, given=b""):
    command = [sys.executable, "-X", "utf8", "-c", code]
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode().splitlines()


def test_an_import_sets_no_environment_variable():
    code = "import os; old = dict(os.environ); from regreport import *; print(os.environ == old)"
    assert printed(code) == ["True"]


def test_the_command_starts_before_numpy_loads():
    assert printed("import regreport.cli, sys; print('numpy' in sys.modules)") == ["False"]


def test_names_resolve_on_first_use():
    assert printed("import regreport; print(regreport.document.blocks.Document.__name__)") == [
        "Document"
    ]
    assert set(rr.__all__) <= set(dir(rr))
    with pytest.raises(AttributeError, match="Analyses"):
        _ = rr.Analyses


def test_a_pickled_result_shows_itself_in_a_new_process():
    result = rr.demo().correlations()
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    assert printed(code, pickle.dumps(result)) == repr(result).splitlines()

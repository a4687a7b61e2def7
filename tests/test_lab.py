"""`regreport lab` as an ordinary user types it, with no Jupyter configuration at all."""

import json
import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest
from jupyterlab.labapp import LabApp

from regreport.cli import run
from tests.notebook.driver import isolated

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# Root's Python may lie in a home that no other account can read. In a user namespace the process
# is another user, with no privileges, who owns the same files.
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if IS_ROOT else []


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "survey.csv").write_text("x,y\n1,2\n2,3\n3,5\n")


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("", "regreport.ipynb"),
        ("--port 8890", "regreport.ipynb --port 8890"),
        ("survey.csv --port 8890 -y", "survey-report.ipynb --port 8890 -y"),
        ("--allow-root survey.csv", "survey-report.ipynb --allow-root"),
        ("--port=8890 survey.csv --debug", "survey-report.ipynb --port=8890 --debug"),
        ("--ServerApp.port 8890 survey.csv", "survey-report.ipynb --ServerApp.port 8890"),
    ],
)
def test_flags_go_to_jupyter_wherever_the_data_file_stands(monkeypatch, tmp_path, line, passed):
    calls = []
    monkeypatch.setattr(LabApp, "launch_instance", calls.append)
    assert run(["lab", *shlex.split(line)]) == 0
    notebook, *flags = passed.split()
    assert calls == [[str(tmp_path / notebook), *flags]]


def fetch(server, path, token):
    with closing(HTTPConnection("127.0.0.1", server["port"], timeout=60)) as connection:
        connection.request("GET", path, headers={"Authorization": f"token {token}"})
        response = connection.getresponse()
        return response.status, response.read()


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server["port"])) == 0


def test_it_serves_the_starter_to_its_owner_alone(tmp_path):
    line = "lab survey.csv --no-browser --port 0 --ServerApp.base_url=/mine/"
    line += " --LabApp.extension_manager=readonly"  # the default one would ask PyPI for its list
    log = tmp_path / "server.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(
            [*AS_ORDINARY_USER, sys.executable, "-m", "regreport", *line.split()],
            env=os.environ | isolated(tmp_path / "home"),
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
        )
    try:
        deadline = time.monotonic() + 120
        # As root, Jupyter would stop before it says this.
        while b"Use Control-C" not in log.read_bytes():
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        (record,) = (tmp_path / "home").rglob("jpserver-*.json")
        server = json.loads(record.read_bytes())
        assert server["hostname"] == "localhost"
        while not is_listening(server):  # Jupyter announces itself before it opens the port
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        starter = "/mine/api/contents/survey-report.ipynb"
        status, body = fetch(server, starter, server["token"])
        assert status == 200
        assert 'rr.explore("survey.csv")' in json.loads(body)["content"]["cells"][1]["source"]
        assert fetch(server, starter, "")[0] == 403
        process.terminate()
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()

"""Debian's Firefox, driven over WebDriver BiDi. Playwright sends it commands that it lacks."""

import json
import os
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

from websocket import create_connection

from tests.notebook.driver import PATIENCE

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


def until(found):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (outcome := found()):
        assert time.monotonic() < deadline, "the wait timed out"
        time.sleep(0.1)
    return outcome


@contextmanager
def firefox(profile, downloads):
    profile.mkdir()
    settings = {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "pdfjs.disabled": True,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as browser:
        try:
            record = profile / "WebDriverBiDiServer.json"
            port = json.loads(until(lambda: record.exists() and record.read_text()))["ws_port"]
            address = f"ws://127.0.0.1:{port}/session"
            options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(create_connection(address, PATIENCE / 1000, **options)) as socket:
                yield Tab(socket)
        finally:
            browser.terminate()


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count(1)
        self._send("session.new", capabilities={})
        self._id = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv())).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self._send("browsingContext.navigate", context=self._id, url=address, wait="complete")

    def evaluate(self, script):
        """A plain value, or for an element its reference. None if the script throws."""
        target = {"context": self._id}
        answer = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        found = answer.get("result", {})
        return {"sharedId": found["sharedId"]} if "sharedId" in found else found.get("value")

    def find(self, css, text=""):
        """Wait for an element with this text that is in sight, and scroll to it."""
        script = f"""{{
            const found = [...document.querySelectorAll({json.dumps(css)})].find(own =>
                own.textContent.includes({json.dumps(text)})
                && (own.type === "file" || own.checkVisibility()));
            found?.scrollIntoView({{block: "nearest"}});
            found
        }}"""
        return until(lambda: self.evaluate(script))

    def click(self, css, text=""):
        origin = {"type": "element", "element": self.find(css, text)}
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act({"type": "pointer", "id": "mouse", "actions": moves})

    def type(self, css, text):
        self._send(
            "script.callFunction",
            functionDeclaration="own => own.focus()",
            arguments=[self.find(css)],
            target={"context": self._id},
            awaitPromise=False,
        )
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self._act({"type": "key", "id": "keys", "actions": keys})

    def upload(self, css, path):
        self._send("input.setFiles", context=self._id, element=self.find(css), files=[str(path)])

    def _act(self, source):
        self._send("input.performActions", context=self._id, actions=[source])

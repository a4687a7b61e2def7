"""`regreport lab` on loopback, with its token on and folders of its own, driven by Playwright."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000
"""Milliseconds. The first run ever compiles the kernels, perhaps on a busy machine."""
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_CONFIG = {
    "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True, "open_browser": False},
    "LabApp": {
        "expose_app_in_browser": True,
        "open_browser": False,
        # These would reach out to the internet.
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}


def isolated(home):
    """An environment in which Jupyter and IPython read and write nothing of the user's."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    folders = {name: home / name.lower() for name in names}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    return {name: str(folder) for name, folder in folders.items()} | {"PATH": path}


@contextmanager
def serving(folder, home, *arguments):
    """Yield what Jupyter says of its own server: its port and token."""
    environment = isolated(home)
    config = home / "jupyter_config_dir"
    (config / "jupyter_lab_config.json").write_text(json.dumps(_CONFIG))
    settings = config / "lab" / "user-settings" / "@jupyterlab" / "apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    log = home / "server.log"
    said = partial(log.read_text, encoding="utf-8", errors="replace")
    with log.open("wb") as stream:
        server = subprocess.Popen(
            [sys.executable, "-m", "regreport", "lab", *arguments],
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in said():
            assert server.poll() is None and time.monotonic() < deadline, said()
            time.sleep(0.1)
        # Not by process id: on Windows, a virtual environment's Python starts another.
        (record,) = (home / "jupyter_runtime_dir").glob("jpserver-*.json")
        yield json.loads(record.read_bytes())
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        server.kill()
        server.wait()


@contextmanager
def browsing(server):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.set_default_timeout(PATIENCE)
        yield Lab(page, server)
        browser.close()


class Lab:
    def __init__(self, page, server):
        self.page, self.token = page, server["token"]
        self.address = f"http://127.0.0.1:{server['port']}"
        self.app = page.locator(".rra")
        self.results = self.app.locator(".rra-results:visible:not(.rra-stale)")

    def open(self, notebook):
        self.page.goto(f"{self.address}/lab/tree/{notebook}?token={self.token}")
        self.page.wait_for_function(
            """name => {
                const panel = window.jupyterapp?.shell.currentWidget;
                return panel?.context?.path === name
                    && panel.sessionContext.session?.kernel?.status === 'idle';
            }""",
            arg=notebook,
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, given]) => window.jupyterapp.commands.execute(name, given).then(() => null)",
            [name, arguments],
        )

    def start_app(self):
        self.command("notebook:clear-all-cell-outputs")
        expect(self.app).to_have_count(0)
        self.command("notebook:run-all-cells")
        expect(self.app).to_be_visible()
        self.app.evaluate("app => app.scrollIntoView({block: 'end'})")

    def click(self, text, within=""):
        place = self.app.locator(within) if within else self.app
        place.get_by_role("button", name=text, exact=True).locator("visible=true").click()

    def tab(self, title, view=None):
        self.click(title, ".rra-titles")
        css = f".rra-tab-{title.lower().replace(' ', '-')}"
        expect(self.app.locator(f"{css}:not(.rra-hidden)")).to_be_attached()
        if view:
            self.click(view, css)

    def group(self, page, title):
        """Open a group of options."""
        self.click(page, ".rra-pages")
        header = self.app.locator(".rra-options:visible").get_by_role(
            "button", name=title, exact=True
        )
        expect(header).to_have_attribute("aria-expanded", re.compile("true|false"))
        if header.get_attribute("aria-expanded") == "false":
            header.click()

    def control(self, name):
        """The visible input with this accessible name."""
        return self.app.get_by_label(name, exact=True).locator("visible=true").last

    def choose(self, name, text):
        """ipywidgets writes an entry's spaces as no-break spaces, which has_text passes over."""
        option = self.control(name).locator("option").filter(has_text=text).first
        self.control(name).select_option(option.get_attribute("value"))

    def enter(self, name, text):
        self.control(name).fill(text)
        self.control(name).press("Enter")

    def upload(self, path, name="Upload a data file or a spec"):
        with self.page.expect_file_chooser() as chooser:
            self.click(name)
        chooser.value.set_files(path)

    def checkbox(self, label, within=".rra-predictors"):
        return self.app.locator(f"{within} label", has_text=label).locator("input")

    def settle(self):
        expect(self.app.locator(".rra-working")).to_have_count(0)

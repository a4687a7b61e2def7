"""Time, in the browser, a click in the app until its result is drawn, and Cancel.

    python -m benchmarks.clicks [CLICKS]

It needs Playwright and Chromium. The data are 1,000 simulated rows with 15 predictors.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.notebook.driver import Lab, browsing, serving

PREDICTORS = [f"x{number:02}" for number in range(1, 17)]
TABS = [
    ("Data", "Audit"),
    ("Data", "Correlations"),
    *((title, None) for title in ("Scores", "Importance", "What if", "Selection", "Model")),
]
# From the click until the frame after the watched element has changed and is not dimmed.
TIMED_CLICK = """(target, watched) => new Promise(resolve => {
    const shown = document.querySelector(watched), before = shown.textContent;
    const observer = new MutationObserver(() => {
        if (shown.textContent === before || shown.matches('.rra-stale, .rra-working')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(shown, {subtree: true, childList: true, attributes: true});
    const start = performance.now();
    target.click();
})"""


def write_data(folder: Path) -> None:
    random = np.random.default_rng(7)
    for name, rows, resamples in ("usual", 1_000, '"auto"'), ("long", 20_000, "100000"):
        x = random.normal(size=(rows, len(PREDICTORS))) + random.normal(size=(rows, 1))
        y = x @ np.linspace(0.5, 0, len(PREDICTORS)) + 3 * random.normal(size=rows)
        pd.DataFrame(x, columns=PREDICTORS).assign(y=y).to_csv(folder / f"{name}.csv", index=False)
        spec = f'data = "{name}.csv"\nresponse = "y"\npredictors = {PREDICTORS[:-1]}\n'
        (folder / f"{name}.toml").write_text(f"{spec}resamples = {resamples}\n")


def rest(lab: Lab) -> None:
    lab.page.wait_for_timeout(500)
    lab.settle()
    lab.page.wait_for_timeout(500)


def clicks(lab: Lab, name: str, within: str, count: int) -> list[float]:
    """Each click ticks or unticks one name. The first two warm up."""
    times = []
    for _ in range(count + 2):
        rest(lab)
        watched = ".rra-tab:not(.rra-hidden) .rra-results"
        times.append(lab.checkbox(name, within).evaluate(TIMED_CLICK, watched))
    return times[2:]


def cancels(lab: Lab, count: int) -> tuple[list[float], list[float]]:
    """Until the app says so, and until the work's thread has ended."""
    lab.tab("Importance")
    lab.click("Open", ".rra-pages")
    lab.choose("A file in this folder", "long.toml")
    said, stopped = [], []
    for _ in range(count):
        expect(lab.app.locator(".rra-status")).to_contain_text("Resampling")
        lab.page.evaluate("() => { window.began = performance.now() }")
        said.append(lab.app.locator(".rra-cancel").evaluate(TIMED_CLICK, ".rra-status"))
        stopped.append(lab.page.evaluate(UNTIL_THREADS_END))
        lab.click("Run again")
    return said, stopped


UNTIL_THREADS_END = """async () => {
    const kernel = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const code = 'import threading; [own.join() for own in threading.enumerate() '
        + 'if own.name == "regreport"]';
    await kernel.requestExecute({code, silent: true}).done;
    return performance.now() - window.began;
}"""


def main(count: int = 10) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        write_data(Path(folder))
        with serving(Path(folder), Path(home)) as server, browsing(server) as lab:
            lab.open("regreport.ipynb")
            lab.start_app()
            lab.choose("A file in this folder", "usual.toml")
            rows = {}
            for title, view in TABS:
                lab.tab(title, view)
                times = clicks(lab, PREDICTORS[-1], ".rra-predictors", count)
                rows[f"A predictor, on {view or title}"] = times
            rows["A term, on Model"] = clicks(lab, PREDICTORS[0], ".rra-terms", count)
            rows["Cancel, shown"], rows["Cancel, work ended"] = cancels(lab, count)
    print("| Click | Median | Slowest |\n|---|--:|--:|")
    for name, times in rows.items():
        print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Seeded random clicks, beside a plain record of what the user meant."""

import random
import threading
from pathlib import Path

import pytest

import regreport as rr
from regreport.notebook.app import Explorer, output_tabs, saved_choices, snapshot
from regreport.notebook.app.state import State
from tests.notebook.clicks import box, control, predictors, sent, settled, words

COLUMNS = ["recommend", "coverage", "data_speed", "plan_choice", "value_for_money", "app_ease"]
HELPERS = ["weights", "cluster", "by"]


class User:
    """`meant` is all that was chosen. Nothing but a click on the thing itself changes an entry."""

    def __init__(self, seed, release):
        self.random, self.release = random.Random(seed), release
        ticks, model = COLUMNS[1:], COLUMNS[1:4]
        self.meant = dict.fromkeys(HELPERS) | {
            "response": "recommend",
            "ticks": frozenset(ticks),
            "forced": frozenset(),
            "pairs": frozenset(),
            "model": frozenset(model),
            "intercept": "both",
        }
        self.past, self.jobs = [], {}
        options = {"intercept": "both", "resamples": 0, "report": {"model": model}}
        self.app = Explorer(rr.Analysis("few.csv", "recommend", ticks, **options))
        self.app._ipython_display_()
        self.app.tab.value = "Code"

    def mean(self, **changes):
        if self.meant | changes != self.meant:
            self.past.append(self.meant)
            self.meant = self.meant | changes

    def roles(self):
        """Of two roles with one column, the earlier holds."""
        held = {}
        for role in ("response", *HELPERS):
            held[role] = None if self.meant[role] in held.values() else self.meant[role]
        return held

    def predictors(self):
        return self.meant["ticks"] - {self.meant[role] for role in ("response", *HELPERS)}

    def pick_a_response(self):
        self.app.page.value = "Variables"
        name = self.app.pages["Variables"].response.value = self.random.choice(COLUMNS)
        self.mean(response=name)

    def pick_a_role(self):
        role, name = self.random.choice(HELPERS), self.random.choice([*COLUMNS, *[None] * 6])
        control(self.app, role).widget.value = name or ""
        self.mean(**{role: name})

    def tick(self):
        free = sorted({*COLUMNS} - {self.meant[role] for role in ("response", *HELPERS)})
        name = self.random.choice(free)
        own = box(predictors(self.app), name)
        assert own.value == (name in self.meant["ticks"])
        own.value = not own.value
        self.mean(ticks=self.meant["ticks"] ^ {name})

    def force_a_term(self):
        if free := sorted(self.predictors() - self.meant["forced"]):
            name = control(self.app, "include").adder.value = self.random.choice(free)
            self.mean(forced=self.meant["forced"] | {name})

    def add_a_pair(self):
        if len(self.predictors()) > 1:
            pair = tuple(sorted(self.random.sample(sorted(self.predictors()), 2)))
            pairs = control(self.app, "interactions")
            pairs.sides[0].value, pairs.sides[1].value = pair
            pairs.add.click()
            self.mean(pairs=self.meant["pairs"] | {pair})

    def undo(self):
        self.app.undo.click()
        self.meant = self.past.pop() if self.past else self.meant

    def make_a_mistake(self):
        app, before = self.app, self.app.session.state
        match self.random.randrange(4):
            case 0:
                control(app, "alpha_stay").widget.value = "often"
            case 1:
                control(app, "colors").lines.lines[0].text.value = "reddish"
            case 2:
                control(app, "logo").path.value = "few.csv"
            case 3:
                app.pages["Open"].path.value = f"absent{self.random.random()}.csv"
                app.jobs.listed[-1].worker.wait()
        ended = (job.transient and not job.running for job in app.jobs.listed)
        assert app.notices.refusal.value or any(ended)
        assert app.session.state is before

    def start_a_job(self):
        save_bar, name = self.app.tabs["Report"].save_bar, f"{len(self.jobs)}.pdf"
        save_bar.name.value = name
        self.random.choice([save_bar.save, save_bar.download]).click()
        self.jobs[name] = self.app.jobs.listed[-1], self.app.session.spec, "wanted"

    def cancel_a_job(self):
        if running := self.running():
            name = self.random.choice(running)
            self.jobs[name][0].cancel.click()
            self.jobs[name] = *self.jobs[name][:2], "cancelled"

    def cancel_the_results(self):
        self.app.status.cancel.click()

    def running(self):
        return [name for name, (_, _, fate) in self.jobs.items() if fate == "wanted"]

    def check(self):
        app, meant, predictors = self.app, self.meant, self.predictors()
        spec, state = app.session.spec, app.session.state
        assert {role: getattr(spec, role) for role in self.roles()} == self.roles()
        assert {*spec.predictors} == predictors
        assert {*spec.include} == meant["forced"] & predictors
        assert {*spec.interactions} == {own for own in meant["pairs"] if {*own} <= predictors}
        assert {*spec.report.model} == meant["model"] & predictors
        assert spec.intercept == meant["intercept"] and state.mismatch is None
        # The notebook has them already, though no result has been waited for.
        restored = saved_choices.state_of(saved_choices.by_cell["cell"], State(None, state.choices))
        assert restored.choices == state.choices
        for job, _, _ in map(self.jobs.get, self.running()):
            assert job.widget in app.jobs.widget.children and job.cancel in job.widget.children

    def check_the_files(self):
        self.release.set()
        app = settled(self.app)
        arrived = {own.name: own.content for own in sent(app)}
        arrived |= {path.name: path.read_bytes() for path in Path().glob("*.pdf")}
        assert arrived == {name: self.jobs[name][1].to_toml().encode() for name in self.running()}
        for job, spec, _ in map(self.jobs.get, self.running()):
            assert f"{spec.response} on {len(spec.predictors)} predictor" in words(job.text.value)
            assert spec == app.session.spec or "earlier choices" in job.text.value


CLICKS = [
    *[User.pick_a_response, User.pick_a_role, User.pick_a_role, User.tick, User.tick] * 2,
    *(User.force_a_term, User.add_a_pair, User.undo, User.make_a_mistake),
    *(User.start_a_job, User.start_a_job, User.cancel_a_job, User.cancel_the_results),
]


@pytest.mark.parametrize("seed", range(4))
def test_no_click_destroys_another_choice_or_job(seed, shell, monkeypatch):
    release = threading.Event()

    def held(state, path):
        release.wait(120)
        return state.spec.to_toml().encode()

    monkeypatch.setattr(output_tabs, "_report", held)
    monkeypatch.setattr(saved_choices, "by_cell", {})
    monkeypatch.setattr(snapshot, "update_display", lambda *_, **__: None)
    shell.parent_header = {"metadata": {"cellId": "cell"}, "content": {}}
    rr.datasets.survey(60)[COLUMNS].to_csv("few.csv", index=False)
    user = User(seed, release)
    try:
        for _ in range(100):
            user.random.choice(CLICKS)(user)
            user.check()
        user.check_the_files()
    finally:
        release.set()

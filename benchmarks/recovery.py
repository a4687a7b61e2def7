"""How often recovery's range holds the true rate, in simulated designs whose truth is known.

Usage: python -m benchmarks.recovery [DATA_SETS [SEED]]
"""

import sys

import numpy as np
import pandas as pd

import regreport as rr
from regreport.kernels.factor import triangulate
from regreport.spec import CRITERIA, HEURISTICS
from regreport.stats.analyses.recovery import RELIABLE
from regreport.stats.analyses.selection import choose_all
from regreport.stats.linear.space import LinearSpace

ROWS, TERMS = 500, 10
DESIGNS = {
    "None": [],
    "10, four times": [10] * 4,
    "4, five times": [4] * 5,
    "10, 8, 6, 4, 3, 2": [10, 8, 6, 4, 3, 2],
    "2.5, ten times": [2.5] * 10,
    "4, ten times": [4] * 10,
    "10, ten times": [10] * 10,
}
SHOWN = {"sbc": "SBC", "aic": "AIC", "adj_r2": "Adjusted R²"}


def simulate(effects: list[float], count: int, random: np.random.Generator) -> np.ndarray:
    """(count, rows, the predictors and then the response)."""
    x = random.normal(size=(count, ROWS, TERMS)) + 0.6 * random.normal(size=(count, ROWS, 1))
    y = x[..., : len(effects)] @ np.divide(effects, np.sqrt(ROWS))
    return np.dstack([x, y + random.normal(size=(count, ROWS))])


def true_rates(effects: list[float], count: int, random: np.random.Generator) -> pd.Series:
    """From fresh rows, with nothing planted by the code under test."""
    spec, hits = rr.Spec(response="y"), []
    for _ in range(count // 500):
        rows = simulate(effects, 500, random)
        roots = triangulate(rows - rows.mean(axis=1, keepdims=True))
        space = LinearSpace(roots, np.ones(TERMS, np.int64), np.zeros(TERMS, bool), ROWS, True)
        chosen = choose_all([space], spec.alpha_enter, spec.alpha_stay)[0]
        hits.append((chosen == (np.arange(TERMS) < len(effects))).all(axis=2))
    return pd.Series(np.hstack(hits).mean(axis=1), [*CRITERIA, *HEURISTICS])


def trials(
    effects: list[float], count: int, random: np.random.Generator, responses: int = 4000
) -> pd.DataFrame:
    """A row for each data set and method: what `recovery()` says, and the true rate."""
    truth, tables = true_rates(effects, responses, random), []
    for seed in range(count):
        rows = simulate(effects, 1, random)[0]
        data = pd.DataFrame(rows[:, :-1]).add_prefix("x").assign(y=rows[:, -1])
        result = rr.Analysis(data, "y", seed=seed).recovery()
        best = result.table.index == result.best
        tables.append(result.table.assign(true=truth, verdict=result.verdicts, best=best))
    return pd.concat(tables).assign(
        held=lambda own: own.true.between(own.found_low, own.found_high),
        width=lambda own: own.found_high - own.found_low,
        wrong=lambda own: own.verdict == np.where(own.true >= RELIABLE, "unreliable", "reliable"),
    )


def main(count: int = 150, seed: int = 3) -> None:
    headings = ["Effects", *SHOWN.values(), "Least coverage", "Mean width", "Wrong verdicts"]
    headings += ["Called reliable", "Best / `.best`"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for number, (name, effects) in enumerate(DESIGNS.items()):
        rows = trials(effects, count, np.random.default_rng([seed, number]))
        means = 100 * rows.groupby("method").mean(numeric_only=True)
        ranges = [
            f"{own.true:.0f} ({own.found_low:.0f}–{own.found_high:.0f})"
            for own in means.loc[list(SHOWN)].itertuples()
        ]
        best = rows[rows.best]
        called = 100 * (best.verdict == "reliable").mean()
        print(
            f"| {name} | {' | '.join(ranges)} | {means.held.min():.0f} | {means.width.mean():.0f} "
            f"| {means.wrong.max():.0f} | {called:.0f} "
            f"| {means.true.max():.0f} / {100 * best.true.mean():.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

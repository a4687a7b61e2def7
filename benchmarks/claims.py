"""How often a report's headline names a driver, in simulated data with and without one.

Usage: python benchmarks/claims.py [SAMPLES [WORD]], where WORD picks the kinds that contain it.
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import regreport as rr

NAMES = ["x1", "x2", "x3"]


def table(x, y, **others):
    return pd.DataFrame(x, columns=NAMES).assign(y=y, **others)


def persistent(random, rows, columns, persistence):
    return lfilter([1], [1, -persistence], random.normal(size=(rows + 50, columns)), axis=0)[50:]


def series(random, rows=120, x=1.0, error=1.0, slope=0.0, trend=0.0):
    """`x` and `error` are the autocorrelations of the predictors and of the errors."""
    trends = trend * np.linspace(0, 1, rows)[:, None] * random.uniform(0.5, 1.5, 4)
    drivers = persistent(random, rows, 3, x) + trends[:, :3]
    y = slope * drivers[:, 0] + persistent(random, rows, 1, error)[:, 0] + trends[:, 3]
    return table(drivers, y, month=pd.date_range("2010-01-01", periods=rows, freq="MS"))


def panel(random, units=4, rows=60):
    parts = [series(random, rows) for _ in range(units)]
    return pd.concat(parts, ignore_index=True)


def nested(random, groups=40, size=25, slope=0.0):
    """The first predictor varies within the groups if it drives; the others never do."""
    group = np.repeat(np.arange(groups), size)
    x = random.normal(size=(groups, 3))[group]
    if slope:
        x[:, 0] = random.normal(size=len(group))
    y = slope * x[:, 0] + random.normal(size=groups)[group] + random.normal(size=len(group))
    return table(x, y).assign(unit_id=group + 1)


def uneven(random, rows=400):
    x = random.normal(size=(rows, 3))
    x[:, 0] = np.exp(x[:, 0])
    return table(x, x[:, 0] * random.normal(size=rows))


def outliers(random, rows=200):
    """Two rows are wrong in the first predictor and in the response."""
    values = random.normal(size=(rows, 4))
    values[:2, ::3] *= 20
    return table(values[:, :3], values[:, 3])


def noise(random, rows=200):
    return table(random.normal(size=(rows, 3)), random.normal(size=rows))


def survey(random, rows, slopes):
    x = np.clip(
        np.round(3.5 + 0.5 * random.normal(size=(rows, 1)) + random.normal(size=(rows, 3))), 1, 5
    )
    y = np.clip(np.round(6 + (x - 3.5) @ slopes + 1.5 * random.normal(size=rows)), 0, 10)
    return table(x.astype(int), y.astype(int))


NOTHING_DRIVES = {
    "Plain noise, 200 rows": noise,
    "Random walks, 120 months": series,
    "Random walks, 36 months": lambda r: series(r, 36),
    "Random walks, 4 units by 60 months": panel,
    "AR(1) series at 0.7": lambda r: series(r, x=0.7, error=0.7),
    "Trends with noise": lambda r: series(r, x=0, error=0, trend=6),
    "Nested rows, 40 groups of 25": nested,
    "Nested rows, 10 groups of 50": lambda r: nested(r, 10, 50),
    "Uneven spread": uneven,
    "Outliers": outliers,
}
X1_DRIVES = {
    "Clean survey, 500 rows": lambda r: survey(r, 500, [0.6, 0.3, 0]),
    "Clean survey, 80 rows, weak links": lambda r: survey(r, 80, [0.4, 0.15, 0]),
    "Driven series: random walks, independent errors": lambda r: series(r, error=0, slope=0.5),
    "Driven series: AR(1) at 0.7, errors at 0.5": lambda r: series(r, x=0.7, error=0.5, slope=0.5),
    "Driven series: random walks, drifting errors": lambda r: series(r, slope=1.0),
    "Driven within 40 groups": lambda r: nested(r, slope=0.5),
}


def rate(draw, names, samples):
    named = 0
    for seed in range(samples):
        analysis = rr.Analysis(draw(np.random.default_rng([14, seed])), "y", NAMES, resamples=100)
        said = analysis.report(sections=["findings"]).document.sections[0].headline
        named += any(f"“{name}”" in said for name in names)
    return named / samples


def main(samples=400, word=""):
    for kinds, names in ((NOTHING_DRIVES, NAMES), (X1_DRIVES, ["x1"])):
        for kind, draw in kinds.items():
            if word.casefold() in kind.casefold():
                print(f"| {kind} | {rate(draw, names, int(samples)):.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

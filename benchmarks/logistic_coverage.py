"""How often the 95% intervals of logistic and ordinal shares hold the truth, on simulated data."""

import numpy as np
import pandas as pd

import regreport as rr

SLOPES = np.array([0.8, 0.5, 0.3, 0.15, 0.0, 0.0])
CUTS = {"logistic": [0.5], "ordinal": [-2.5, -1.0, 0.5, 2.0]}
SAMPLES = 300
POPULATION = 50_000
POPULATIONS = 10


def shares(
    family: str, rows: int, seed: int, clustered: bool = False, **asked: bool
) -> pd.DataFrame:
    """If `clustered`, with weights, and with clusters of five rows that are alike."""
    random, store = np.random.default_rng([seed, rows]), np.arange(rows) // (5 if clustered else 1)
    x = random.normal(size=(rows, len(SLOPES))) + 0.8 * random.normal(size=(rows, 1))[store]
    shared = random.random(rows) < 0.5
    noise = np.where(shared, random.logistic(size=rows)[store], random.logistic(size=rows))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=np.digitize(x @ SLOPES + noise, CUTS[family]))
    frame = frame.assign(store=store, w=random.lognormal(0, 0.5, rows))
    design = {"weights": "w", "cluster": "store"} if clustered else {"weights": False}
    return rr.Analysis(frame, "y", ["x*"], family=family, **design).importance(**asked).table


def main() -> None:
    for family in CUTS:
        large = [shares(family, POPULATION, seed).theil_share for seed in range(POPULATIONS)]
        truth = np.mean(large, axis=0)
        for rows, clustered in ((1000, False), (200, False), (1000, True)):
            tables = (
                shares(family, rows, seed, clustered, intervals=True) for seed in range(SAMPLES)
            )
            held = [(t.theil_share_low <= truth) & (truth <= t.theil_share_high) for t in tables]
            design = "weights and clusters" if clustered else "simple"
            print(family, rows, design, np.mean(held, axis=0).round(3), np.mean(held).round(3))


if __name__ == "__main__":
    main()

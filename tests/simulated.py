"""A simulated monthly survey."""

import numpy as np
import pandas as pd

RATINGS = ["price", "speed", "staff", "range"]


def month(seed, rows=400):
    rng = np.random.default_rng(seed)
    scores = 3.3 + 0.5 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4))
    data = pd.DataFrame(scores.round().clip(1, 5).astype(int), columns=RATINGS)
    overall = 0.5 * data.price + 0.3 * data.speed + 0.15 * data.staff + rng.normal(0, 0.7, rows)
    return data.assign(
        id=np.arange(rows) + 1000 * seed,
        region=rng.choice(["North", "South", "Zürich"], rows),
        wgt=rng.uniform(0.5, 2, rows).round(3),
        overall=overall.round().clip(1, 5).astype(int),
    )


def csv(data, **options):
    return data.to_csv(index=False, **options).encode()


MARCH = month(3)

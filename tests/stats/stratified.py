"""A simulated stratified sample, on which R's figures in the tests were computed."""

import numpy as np
import pandas as pd


def stratified(seed=7):
    """Twelve strata of two to four clusters, numbered afresh in each."""
    random = np.random.default_rng(seed)
    area = np.repeat(np.arange(12), np.tile([2, 3, 4], 4))
    site = np.concatenate([np.arange(count) for count in np.bincount(area)])
    cluster = random.permutation(np.repeat(np.arange(len(area)), 12))
    rows = len(cluster)

    def draw():
        of_area, of_site = random.normal(size=12), random.normal(0, 0.5, len(area))
        return of_area[area[cluster]] + of_site[cluster] + random.normal(size=rows)

    frame = pd.DataFrame({"a": draw(), "b": draw(), "c": draw()})
    frame["kind"] = random.choice(["flat", "house", "room"], rows, p=[0.5, 0.3, 0.2])
    frame["y"] = 0.7 * frame.a + 0.3 * frame.b + 0.5 * (frame.kind == "room") + draw()
    return frame.assign(
        area=[f"Area {number}" for number in area[cluster]],
        site=site[cluster],
        w=random.lognormal(0, 0.4, rows),
    )

"""A simulated brand tracker in which some people rate several brands, and return in later waves."""

import numpy as np
import pandas as pd

BRANDS = ["Ash", "Beech", "Cherry"]


def panel(people=400, seed=11, fall=0.0, lead=0.0):
    """In wave 3, Ash's `service` is lower by `fall`. Beech's `price` is higher by `lead`."""
    random = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(people), BRANDS, [1, 2, 3]])
    frame = index.to_frame(False, ["person", "brand", "wave"])
    frame = frame[random.random(len(frame)) < 0.5].reset_index(drop=True)
    person, size = frame["person"].to_numpy(), len(frame)
    mood, weight = random.normal(size=people)[person], random.uniform(0.4, 2.5, people)[person]
    shifts = {
        "service": -fall * ((frame["brand"] == "Ash") & (frame["wave"] == 3)),
        "price": lead * (frame["brand"] == "Beech"),
        "range": 0,
    }
    for name, shift in shifts.items():
        frame[name] = np.clip(
            np.round(4 + shift + 0.6 * mood + 1.2 * random.normal(size=size)), 1, 7
        )
    liking = 7 + (frame[list(shifts)] - 4) @ [0.7, 0.5, 0.1] + 0.5 * mood + random.normal(size=size)
    return frame.assign(
        liking=np.clip(np.round(liking), 0, 10),
        used=1 * (random.random(size) < 0.4),
        weight=weight.round(3),
        area=person % 4,
    )

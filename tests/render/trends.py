"""Simulated trend charts."""

import numpy as np

from regreport.document import charts as c

BRANDS = (
    "Ours",
    "Borealis",
    "Cirrus Air",
    "Delta Blue",
    "Ember",
    "Fjord",
    "Gale",
    "Halo",
    "Isle",
    "Jet",
)


def trend(names=BRANDS, waves=12, focus=True):
    """The first line has a gap before its last point, and the third stops early."""
    rng = np.random.default_rng(4)
    lines = []
    for index, name in enumerate(names):
        y = (rng.normal(10, 14) + rng.normal(0, 3, waves).cumsum()).tolist()
        if index in (0, 2) and waves > 3:
            y[-2 if index == 0 else -1] = None
        low, high = ([v and v + by for v in y] for by in (-5, 5))
        tone = ("muted" if index else "main") if focus else None
        lines.append(c.Line(name=name, x=range(waves), y=y, low=low, high=high, tone=tone))
    ticks = [(at, f"Q{at % 4 + 1} {2020 + at // 4}") for at in range(waves)]
    return c.Lines(
        lines=lines,
        x_axis=c.Axis(ticks=ticks),
        y_axis=c.Axis(title="Net Promoter Score", format="signed"),
    )

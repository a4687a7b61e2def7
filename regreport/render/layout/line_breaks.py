"""Where a headline may break, and how wide to set it so that it breaks well."""

import re
from collections.abc import Callable

PERIOD = re.compile(
    r"\b(?:[QH][1-4]|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [0-9]{4}\b|\bWave [0-9]+\b"
)
"""The name of a wave, which is kept on one line."""
SLACK = 0.04
"""Of a line's width: how far a program's measure of it may differ from ours."""


def two_line_width(text: str, room: float, measure: Callable[[str], float]) -> float:
    """The width that breaks a text of two lines best. Any other text has all the `room`.

    A full stop or a colon is the best place, and then the one nearest the middle. The break is
    never inside a wave's name, nor at a hyphen.
    """
    if measure(text) <= (1 - SLACK) * room:
        return room
    kept = PERIOD.sub(lambda name: name[0].replace(" ", "_"), text)
    choices = []
    for space in re.finditer(" ", kept):
        first, second = text[: space.start()], text[space.end() :]
        least = max(measure(first), measure(second))
        most = min(room, measure(f"{first} {re.split('[ /-]', second)[0]}"))
        if most - least > SLACK * least:
            choices.append((not first.endswith((".", ":")), (least + most) / 2))
    return min(choices)[1] if choices else room

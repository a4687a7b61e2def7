"""Where text may break, and how wide to set a headline so that it breaks well."""

import re
from collections.abc import Callable

PERIOD = re.compile(
    r"\b(?:[QH][1-4]|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [0-9]{4}\b|\bWave [0-9]+\b"
)
"""The name of a wave, which is kept on one line."""
SLACK = 0.04
"""Of a line's width: how far a program's measure of it may differ from ours."""
AT_COMMA = 0.85
"""A break at a comma is as good as another that gives lines of this share of its width."""


def with_whole_periods(text: str) -> str:
    """The text with a no-break space in each wave's name."""
    return PERIOD.sub(lambda name: name[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


def two_line_width(text: str, room: float, measure: Callable[[str], float]) -> float:
    """The width that breaks a text of two lines best. Any other text has all the `room`.

    A full stop or a colon is the best place, and then the one nearest the middle. The break is
    never inside a wave's name, nor at a hyphen.
    """
    if measure(text) <= (1 - SLACK) * room:
        return room
    choices = []
    for space in re.finditer(" ", with_whole_periods(text)):
        first, second = text[: space.start()], text[space.end() :]
        least = max(measure(first), measure(second))
        most = min(room, measure(f"{first} {re.split('[ /-]', second)[0]}"))
        if most - least > SLACK * least:
            width = (least + most) / 2
            cost = width * (AT_COMMA if first.endswith(",") else 1)
            choices.append((not first.endswith((".", ":")), cost, width))
    return min(choices)[2] if choices else room

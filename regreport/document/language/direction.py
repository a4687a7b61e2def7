"""Direction in words. It follows a scale's good end, so 1 = Strongly agree counts as more."""

import math
import re
from collections.abc import Callable

from regreport.data.terms import Scale, Variable
from regreport.document.language.naming import Names, clip
from regreport.document.language.wording import amount, quoted, series

SMALL_SPREAD, LARGE_SPREAD = 0.4, 100
LOG_STEP = 0.1
"""The relative rise by which a logged predictor is described."""
TICKS = frozenset(("selected", "checked", "ticked", "chosen", "mentioned", "quoted", "true"))
"""What survey tools call a box that was ticked. In a sentence these words say nothing."""


def leaning(scale: Scale | None) -> int:
    """-1 if the lowest code is the favourable end, and otherwise 1."""
    return -1 if scale and scale.good_end == "low" else 1


def is_binary(variable: Variable) -> bool:
    return variable.scale is not None and variable.scale.binary


def is_tick(variable: Variable) -> bool:
    scale = variable.scale
    return scale is not None and scale.binary and str(scale.high_label).casefold() in TICKS


def end_label(variable: Variable, side: int = 1) -> str | None:
    """The quoted label of the end that means the most, or with side -1 the least."""
    scale = variable.scale
    if scale is None or is_tick(variable):
        return None
    label = scale.high_label if side * leaning(scale) > 0 else scale.low_label
    return quoted(clip(label, 40)) if label and any(map(str.isalpha, label)) else None


def _end(variable: Variable, side: int = 1) -> str | None:
    """Its label; or its number, on an unlabelled scale where "more" and "higher" would mislead."""
    scale = variable.scale
    if scale and not scale.worded and leaning(scale) < 0:
        return f"{scale.low if side > 0 else scale.high:g}"
    return end_label(variable, side)


def outcome(response: Variable, side: int) -> str:
    """What a driver goes with: side 1 for a positive link, and -1 for a negative one."""
    if response.scale and response.scale.nps:
        return f"a {'higher' if side > 0 else 'lower'} NPS"
    if is_binary(response) and (box := box_of_numbers(response)):
        return f"{'more' if side > 0 else 'fewer'} answers of {box}"
    if is_binary(response):
        return f"a {'higher' if side > 0 else 'lower'} chance of {event(response)}"
    if label := _end(response, side):
        return f"answers nearer {label}"
    if label := _end(response, -side):
        return f"answers further from {label}"
    return "a higher result" if side > 0 else "a lower result"


def effect(
    predictor: Variable, slope: float, spread: float, names: Names, moved: Callable[[float], str]
) -> str:
    """A coefficient as a clause: "each extra point on X goes with a rise of 0.4 in Y".

    `moved` words a change in whatever the slope is of.
    """
    name = names.quote(predictor.name)
    if predictor.logged:
        change = moved(slope * math.log1p(LOG_STEP))
        return f"each rise of {LOG_STEP:.0%} in {name} goes with {change}"
    if is_binary(predictor):
        step = name if is_tick(predictor) else f"{event(predictor)} on {name}"
    elif label := _end(predictor):
        step = f"each point towards {label} on {name}"
    elif label := _end(predictor, -1):
        step = f"each point away from {label} on {name}"
    elif predictor.scale or SMALL_SPREAD <= spread < LARGE_SPREAD:
        step = f"each extra {'point on' if predictor.scale else 'unit of'} {name}"
    else:  # one unit of an income, or of a proportion, is no step that a reader can picture
        power = math.floor(math.log10(spread))
        step, slope = f"each extra {10.0**power:,.{max(0, -power)}f} of {name}", slope * 10.0**power
    return f"{step} goes with {moved(slope * leaning(predictor.scale))}"


def movement(response: Variable, change: float, names: Names) -> str:
    """A change in the response's codes, in the words of its labels; or in its log, as a percent."""
    if response.logged:
        size = amount(100 * abs(math.expm1(change)))
        return f"a {'rise' if change > 0 else 'fall'} of {size}% in {names.response}"
    side, size = (1 if change > 0 else -1) * leaning(response.scale), amount(abs(change))
    if response.scale and response.scale.nps:
        return f"a {'rise' if change > 0 else 'fall'} of {size} points in NPS"
    if is_binary(response):
        points = f"{amount(100 * abs(change))} percentage points"
        return f"a {'rise' if side > 0 else 'fall'} of {points} in {chance_of(response, names)}"
    if label := _end(response, side):
        return f"a move of {size} points towards {label} on {names.response}"
    if label := _end(response, -side):
        return f"a move of {size} points away from {label} on {names.response}"
    unit = " points" if response.scale else ""
    return f"a {'rise' if change > 0 else 'fall'} of {size}{unit} in {names.response}"


def chance_of(response: Variable, names: Names) -> str:
    """What moves, for a yes or no: "the share answering 9 or 10 on “Overall”"."""
    if box := box_of_numbers(response):
        return f"the share answering {box} on {names.response}"
    answer = "" if is_tick(response) else f"{event(response)} on "
    return f"the chance of {answer}{names.response}"


def link(response: Variable, side: int) -> str:
    """The same for a legend."""
    if _end(response) or _end(response, -1):
        return f"Goes with {outcome(response, side)}"
    return "Positive link" if side > 0 else "Negative link"


def event(variable: Variable) -> str:
    assert variable.scale is not None
    if is_tick(variable):
        return "a yes" if leaning(variable.scale) > 0 else "a no"
    code = variable.scale.high if leaning(variable.scale) > 0 else variable.scale.low
    if box := box_of_numbers(variable):
        return f"an answer of {box}"
    return end_label(variable) or f"a {code:g}"


def box_of_numbers(variable: Variable) -> str | None:
    """Such as "9 or 10": points that have no words, and would read oddly as a quoted label."""
    scale = variable.scale
    label = scale.high_label if scale and leaning(scale) > 0 else None
    if label and re.fullmatch(r"\d+( or \d+)*", label):
        return series(label.split(" or "), joiner="or")
    return None

"""An axis: its range, its ticks, and where a value falls on it. Lengths are in pixels."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeGuard

from regreport.document.charts import Axis
from regreport.document.formats import Notation

DIGIT_WIDTH = 7.0
OVERHANG = 16


class Tick(NamedTuple):
    value: float
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")


@dataclass(frozen=True)
class AxisScale:
    """The axis runs from `low` to `high`, with a tick at each multiple of `step`."""

    axis: Axis
    extent: tuple[float, float]
    """The range of the values, without margins."""
    low: float
    high: float
    step: float
    names: tuple[Tick, ...] = ()
    """The named places that there is room for, which then are the ticks."""

    @property
    def title(self) -> str:
        return self.axis.title

    @cached_property
    def ticks(self) -> tuple[Tick, ...]:
        if self.names:
            return self.names
        values = (multiple * self.step for multiple in _multiples(self.low, self.high, self.step))
        return tuple(Tick(value, self.notation(value).write(value)) for value in values)

    @property
    def depth(self) -> int:
        """The most lines in a tick's text."""
        return max((len(tick.lines) for tick in self.ticks), default=1)

    def notation(self, value: float) -> Notation:
        """Just the digits that tell the tick at this value from its neighbours."""
        exponent = math.floor(math.log10(self.step) + 1e-9)
        if self.axis.format.startswith("percent"):
            return Notation(max(0, -exponent - 2), "%")
        if value and not -6 < exponent < 9:
            return Notation(max(0, math.floor(math.log10(abs(value))) - exponent), "e")
        signed = self.axis.format.startswith("signed")
        return Notation(max(0, -exponent) if value else 0, signed=signed)

    def at(self, value: float) -> float:
        """The value's position, from 0 at the low end to 1 at the high end."""
        return (value - self.low) / (self.high - self.low)

    def inside(self, value: float) -> float:
        """The value, kept off the very ends, where Office may round a point out of sight."""
        hair = 1e-6 * (self.high - self.low)
        return min(max(value, self.low + hair), self.high - hair)

    def snapped(self, below: float = 0, above: float = 0) -> Self:
        """The shortest scale with these margins that ends on ticks, as Office's axes must."""
        if self.names:
            return self
        low, high = self.extent
        first = math.floor((low - below * (high - low)) / self.step + 1e-9)
        last = math.ceil((high + above * (high - low)) / self.step - 1e-9)
        # Rounded, as 17 times 0.2 is just above 3.4 and would leave a point at 3.4 off the axis.
        low, high = (float(f"{multiple * self.step:.15g}") for multiple in (first, last))
        return replace(self, low=low, high=high)

    def with_room_below(self, share: float) -> Self:
        """Snapped, with at least this share of its length, under a half, free below the values."""
        least, share = self.extent[0], min(share, 0.45)
        needed = share / (1 - share) * (self.snapped().high - least)
        return self.snapped(below=needed / (self.extent[1] - least))


def is_finite(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def fit_scale(
    axis: Axis,
    values: Iterable[float | None],
    length: float,
    *,
    margins: tuple[float, float] = (0.05, 0.05),
    vertical: bool = False,
) -> AxisScale:
    """A scale that holds the values, with as many round ticks as suit its length.

    The `margins` below and above the values are fractions of their range.
    """
    shown = [value for value in (*values, *axis.covers) if is_finite(value)] or [1.0]
    least, greatest = min(shown), max(shown)
    if greatest - least <= 1e-12 * max(abs(least), abs(greatest)):
        span = abs(greatest) / 2 or 1.0
        least, greatest = least - span * bool(margins[0]), greatest + span
    low, high = least - margins[0] * (greatest - least), greatest + margins[1] * (greatest - least)

    for most in range(min(7, max(4, int(length / (32 if vertical else 44)))), 1, -1):
        power = math.floor(math.log10((high - low) / most))
        power = max(power, 0) if axis.format == "count" else power
        steps = (factor * 10.0**exponent for exponent in (power, power + 1) for factor in (1, 2, 5))
        step = next(step for step in steps if len(_multiples(low, high, step)) <= most)
        scale = AxisScale(axis, (least, greatest), low, high, step)
        longest = max((len(tick.text) for tick in scale.ticks), default=0)
        needed = 14 if vertical else DIGIT_WIDTH * (longest + 1)
        if len(scale.ticks) < 2 or step / (high - low) * length >= needed:
            break
    return scale


def named_scale(
    axis: Axis, values: Iterable[float | None], length: float, size: Callable[[str], float]
) -> AxisScale:
    """A scale for an axis with named places. `size` is the room that a name takes along it.

    Names are set on two lines if more then fit, and are thinned from the last backwards.
    """
    places = sorted(Tick(at, " ".join(name.split())) for at, name in axis.ticks if is_finite(at))
    shown = [v for v in (*values, *axis.covers, *(at for at, _ in places)) if is_finite(v)] or [0.0]
    least, greatest = min(shown), max(shown)

    def fitted(ticks: list[Tick]) -> AxisScale:
        widest = max((size(tick.text) for tick in ticks), default=0)
        # The names at the ends may overhang the axis a little.
        margin = min(max(0.04 * length, widest / 2 - OVERHANG, 12), length / 3)
        unit = (greatest - least) / (length - 2 * margin)
        low, high = least - (margin * unit or 1), greatest + (margin * unit or 1)
        kept: list[Tick] = []
        for tick in reversed(ticks):
            if not kept or (kept[-1].value - tick.value) / (high - low) * length >= widest + 10:
                kept.append(tick)
        return AxisScale(axis, (least, greatest), low, high, high - low, tuple(reversed(kept)))

    stacked = [Tick(at, _in_two_lines(name)) for at, name in places]
    return max(fitted(places), fitted(stacked), key=lambda scale: len(scale.names))


def _in_two_lines(name: str) -> str:
    spaces = [at for at, character in enumerate(name) if character == " "]
    at = min(spaces, key=lambda at: abs(2 * at + 1 - len(name)), default=None)
    return name if at is None else f"{name[:at]}\n{name[at + 1 :]}"


def _multiples(low: float, high: float, step: float) -> range:
    return range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)

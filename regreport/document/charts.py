"""A chart is a kind and its numbers. `render/layout/` decides how each kind is drawn."""

import math
from typing import Annotated, Literal

from pydantic import Field

from regreport.document.formats import Format
from regreport.document.plain import Image, Plain

Tone = Literal["main", "accent", "muted"]
Numbers = tuple[float | None, ...]


class Axis(Plain):
    title: str = ""
    format: Format = "number"
    covers: tuple[float, ...] = ()
    """Values that it must reach besides the data, so that a trivial gap does not look large."""
    ticks: tuple[tuple[float, str], ...] = ()
    """Places and their names, such as waves in time, to show instead of numbers."""


class Guide(Plain):
    """A reference line at a value of one axis."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""
    margin: float = 0
    """Half the width of a shaded band around it, within which a gap means nothing."""

    @property
    def has_band(self) -> bool:
        return 0 < self.margin < math.inf

    @property
    def ends(self) -> tuple[float, float]:
        """The edges of its band."""
        margin = self.margin if self.has_band else 0
        return self.at - margin, self.at + margin


class Bar(Plain):
    label: str
    value: float
    low: float | None = None
    high: float | None = None
    tone: Tone = "main"
    group: str | None = None
    """Neighbours with the same group, such as a tier, are set apart under its name."""


class Bars(Plain):
    """Horizontal bars from the top down, each with its value printed."""

    kind: Literal["bars"] = "bars"
    bars: tuple[Bar, ...]
    axis: Axis
    legend: dict[Tone, str] = Field(default_factory=dict)
    guides: tuple[Guide, ...] = ()


class Series(Plain):
    name: str
    values: Numbers
    low: Numbers | None = None
    high: Numbers | None = None


class Dots(Plain):
    """A row for each label, with a marker and perhaps an interval for each series."""

    kind: Literal["dots"] = "dots"
    labels: tuple[str, ...]
    series: tuple[Series, ...]
    axis: Axis
    guides: tuple[Guide, ...] = ()


class Line(Plain):
    name: str
    x: tuple[float, ...]
    y: Numbers
    marked: int | None = None
    """The position of a point to single out, such as the minimum."""
    low: Numbers | None = None
    high: Numbers | None = None
    """With an interval it is a fitted curve: it has a band around it, and no markers.

    On an axis with `ticks` it is a trend: it has markers, and its name and last value at its end.
    """
    tone: Tone | None = None
    """By default each line has a colour of its own."""


class Lines(Plain):
    kind: Literal["lines"] = "lines"
    lines: tuple[Line, ...]
    x_axis: Axis
    y_axis: Axis
    guides: tuple[Guide, ...] = ()


class Scatter(Plain):
    """Points, which are labelled without overlap if there are labels."""

    kind: Literal["scatter"] = "scatter"
    x: tuple[float, ...]
    y: tuple[float, ...]
    x_axis: Axis
    y_axis: Axis
    labels: tuple[str, ...] | None = None
    tones: tuple[Tone, ...] | None = None
    counts: tuple[int, ...] | None = None
    """How many rows each point stands for, where rows were binned."""
    guides: tuple[Guide, ...] = ()
    diagonal: bool = False
    corners: tuple[str, str, str, str] | None = None
    """Captions for the top left, top right, bottom left and bottom right."""


class Heatmap(Plain):
    """Signed values run from -1 to 1, shares from 0 to 1; marks are 1 for yes and 0 for no."""

    kind: Literal["heatmap"] = "heatmap"
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: tuple[Numbers, ...]
    scale: Literal["signed", "share", "marks"]
    format: Format = "decimal2"


Panel = Annotated[Lines | Scatter, Field(discriminator="kind")]
"""A chart with two axes, which can stand alone or be one of several `Panels`."""


class Panels(Plain):
    """Small charts in a grid, each under its own title."""

    kind: Literal["panels"] = "panels"
    titles: tuple[str, ...]
    panels: tuple[Panel, ...]


class Picture(Plain):
    """An image from elsewhere, such as a notebook's own plot."""

    kind: Literal["picture"] = "picture"
    image: Image


Chart = Annotated[
    Bars | Dots | Lines | Scatter | Heatmap | Panels | Picture, Field(discriminator="kind")
]

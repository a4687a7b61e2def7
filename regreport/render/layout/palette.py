"""The colours, marker shapes and alignments that every format shares, by name."""

from collections.abc import Iterable, Sequence
from colorsys import hls_to_rgb, rgb_to_hls
from typing import Literal, NamedTuple, get_args

from regreport.document.charts import Guide, Tone
from regreport.document.theme import Theme, contrast, legible, mix

Align = Literal["left", "center", "right"]
MarkerShape = Literal["circle", "diamond", "square", "ring", "triangle", "frame"]
LegendShape = MarkerShape | Literal["bar", "rule-x", "rule-y"]
SHAPES: tuple[MarkerShape, ...] = get_args(MarkerShape)
SERIES = tuple(f"series{index}" for index in range(6))
TONES: dict[Tone, str] = {"main": SERIES[0], "accent": SERIES[1], "muted": "muted"}

BAND_OPACITY = 0.18
"""Of the muted colour, in the band around a guide."""

WHITE = "#ffffff"
INK = "#1b2430"
NIGHT = "#111111"
"""The background of a notebook with a dark theme."""


class LegendEntry(NamedTuple):
    shape: LegendShape
    color: str
    text: str


def palette(theme: Theme, paper: str = WHITE) -> dict[str, str]:
    """Hex colours by name, for a background of this colour. Layouts use only the names."""
    main, accent = theme.colors[:2]
    ink = INK if paper == WHITE else "#e8eaed"
    marks = 2.0 if paper == WHITE else 4.5
    on_cover = WHITE if contrast(main, WHITE) >= 3.5 else INK
    colors = {
        name: legible(color, marks, paper)
        for name, color in zip(SERIES, theme.colors, strict=False)
    }
    higher, lower = mark_order(theme.colors)
    for_text = 5.5 if paper == WHITE else 7.5
    return colors | {
        "paper": paper,
        "ink": ink,
        "soft": mix(ink, paper, 0.3),
        "guide": mix(ink, paper, 0.45),
        "muted": mix(ink, paper, 0.6),
        "rule": mix(ink, paper, 0.86),
        "brand": legible(main, for_text, paper),
        "cover": legible(main, 4.5, on_cover),
        "on-cover": on_cover,
        "alert": legible(accent, 5.0, paper),
        "higher": ink if higher is None else legible(theme.colors[higher], for_text, paper),
        "lower": legible(theme.colors[lower], 5.0, paper),
        "wash": mix(paper, colors[SERIES[0]], 0.07),
        "alert-wash": mix(paper, colors[SERIES[1]], 0.1),
        "positive": _deepest_tint(main, paper, ink),
        "negative": _deepest_tint(accent, paper, ink),
    }


def mark_order(colors: Sequence[str]) -> tuple[int | None, int]:
    """Which of a theme's colours go with ▲ and with ▼: as a rule, the first two.

    Red reads as bad news. So a red main colour goes with ▼, and ▲ has the first green or blue,
    or None if there is neither.
    """
    hues = [360 * hue if saturation > 0.25 else None for hue, _, saturation in map(_hls, colors)]
    if hues[0] is None or 20 < hues[0] < 330:
        return 0, 1
    return next((at for at, hue in enumerate(hues) if hue and 75 < hue < 260), None), 0


def _hls(color: str) -> tuple[float, float, float]:
    return rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(color[1:])))


def _deepest_tint(color: str, paper: str, ink: str) -> str:
    """The deepest shade of this hue that ordinary text can still be read on."""
    hue, _, saturation = _hls(color)
    steps = range(40) if paper == WHITE else range(40, 0, -1)
    channels = (hls_to_rgb(hue, step / 40, min(saturation, 0.5)) for step in steps)
    tints = ("#" + bytes(round(255 * part) for part in rgb).hex() for rgb in channels)
    return next(tint for tint in tints if contrast(tint, ink) >= 6.8)


def tint(colors: dict[str, str], shade: float) -> str:
    """The fill of a cell on white paper, for a shade from -1 to 1."""
    return mix(WHITE, colors["positive" if shade > 0 else "negative"], abs(shade))


def series_style(index: int) -> tuple[MarkerShape, str]:
    """A shape and a colour, so that series differ in grey too."""
    return SHAPES[(index + index // len(SERIES)) % len(SHAPES)], SERIES[index % len(SERIES)]


def guide_legend(guides: Iterable[Guide]) -> list[LegendEntry]:
    """Guides are named in the legend, where their names cannot cover any data."""
    named = (guide for guide in guides if guide.label)
    return [LegendEntry("rule-x" if g.axis == "x" else "rule-y", "guide", g.label) for g in named]

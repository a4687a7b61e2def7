"""A Plotly figure's static form, redrawn from its data: Plotly's own needs a browser to run.

A figure with anything that would change its meaning if it were ignored is not redrawn.
"""

import html
import re
from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from regreport.document.blocks import Figure
from regreport.document.charts import Picture
from regreport.document.plain import Image
from regreport.notebook.images import NotKept

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Json = Mapping[str, Any]
Values = np.ndarray[Any, Any]
SIZE, DPI = (7.0, 4.0), 200
_CHARACTERS_ACROSS = 70
_KINDS = ("scatter", "scattergl", "bar", "histogram", "box", "heatmap", "pie")
_UNDRAWN = {"stackgroup", "base", "histnorm", "cumulative", "q1", "x0", "y0", "dx", "dy"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NOTE = "Redrawn from the data of an interactive figure."
_HINT = "only a browser can draw. Show it with fig.show(“png”) to keep it"


def redrawn(figure: Json) -> Figure:
    # matplotlib is slow to import.
    from matplotlib.figure import Figure as Canvas

    layout, canvas = figure.get("layout", {}), Canvas(figsize=SIZE, layout="constrained")
    try:
        traces = [t for t in figure["data"] if t.get("visible", True) is True]
        if not traces or figure.get("frames") or not all(map(_is_plain, traces)):
            raise NotKept(_HINT)
        for (x, y), place in _places(traces, layout, canvas).items():
            own = [trace for trace in traces if _axes_of(trace) == (x, y)]
            shared = {
                f"share{name[0]}": canvas.axes[0]
                for name in (x, y)
                if canvas.axes and layout.get(name, {}).get("matches") == name[0]
            }
            _panel(
                canvas.add_subplot(place, **shared),
                own,
                layout,
                layout.get(x, {}),
                layout.get(y, {}),
            )
        named = {
            n: h for a in canvas.axes for h, n in zip(*a.get_legend_handles_labels(), strict=True)
        }
        if len(named) > 1:
            title = _title(layout.get("legend", {}))
            canvas.legend(
                named.values(), named, title=title, loc="outside right upper", frameon=False
            )
        canvas.savefig(png := BytesIO(), format="png", dpi=DPI)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise NotKept(_HINT) from error
    titles = " ".join(axes.get_title() for axes in canvas.axes)
    notes = [own for own in layout.get("annotations", ()) if _text(own.get("text")) not in titles]
    extras = {"shapes": layout.get("shapes"), "annotations": notes, "images": layout.get("images")}
    lost = [name for name, present in extras.items() if present]
    note = _NOTE + (f" Its {' and '.join(lost)} are not kept." if lost else "")
    title = _title(layout).replace("\\$", "$")
    picture = Picture(image=Image(media_type="image/png", content=png.getvalue()))
    return Figure(finding="", title=title, alt=title or "Figure", chart=picture, note=note)


def _is_plain(trace: Json) -> bool:
    undrawn = any(trace.get(name) not in (None, "", " ") for name in _UNDRAWN)
    filled = trace.get("fill", "none") != "none"
    stepped = trace.get("line", {}).get("shape", "linear") not in ("linear", "spline")
    return trace.get("type", "scatter") in _KINDS and not (undrawn or filled or stepped)


def _axes_of(trace: Json) -> tuple[str, str]:
    return "xaxis" + trace.get("xaxis", "x")[1:], "yaxis" + trace.get("yaxis", "y")[1:]


def _places(traces: list[Json], layout: Json, canvas: Any) -> dict[tuple[str, str], Any]:
    """Each pair of axes in a grid, in the order of the parts of the figure that they take."""
    starts = {
        (x, y): tuple(layout.get(name, {}).get("domain", [0])[0] for name in (x, y))
        for x, y in map(_axes_of, traces)
    }
    pies = sum(trace.get("type") == "pie" for trace in traces)
    if len(set(starts.values())) < len(starts) or (pies and len(traces) > 1):
        raise NotKept(_HINT)
    columns = sorted({left for left, _ in starts.values()})
    rows = sorted({bottom for _, bottom in starts.values()}, reverse=True)
    grid = canvas.add_gridspec(len(rows), len(columns))
    return {pair: grid[rows.index(y), columns.index(x)] for pair, (x, y) in starts.items()}


def _panel(axes: "Axes", traces: list[Json], layout: Json, x: Json, y: Json) -> None:
    def of(*kinds: str) -> list[Json]:
        return [trace for trace in traces if trace.get("type", "scatter") in kinds]

    mode = layout.get("barmode", "group")
    _bars(axes, of("bar"), mode)
    _histograms(axes, of("histogram"), mode)
    _boxes(axes, of("box"))
    for trace in of("scatter", "scattergl"):
        _scatter(axes, trace)
    for trace in of("heatmap"):
        _heatmap(axes, trace)
    for trace in of("pie"):
        labels = _values(trace["labels"])
        totals = pd.Series(_values(trace.get("values", [1] * len(labels)))).groupby(labels).sum()
        axes.pie(totals, labels=[*map(_text, totals.index)], autopct="%.1f%%")
    for name, axis in (("x", x), ("y", y)):
        axes.set(**{f"{name}label": _title(axis)})
        if axis.get("type") == "log":
            axes.set(**{f"{name}scale": "log"})
        if axis.get("autorange") == "reversed":
            getattr(axes, f"{name}axis").set_inverted(True)
    ticks = [label.get_text() for label in axes.get_xticklabels()]
    if len(ticks) * max(map(len, ticks), default=0) > _CHARACTERS_ACROSS:
        axes.tick_params("x", labelrotation=90)
    axes.set_title(_facet(layout, x, y), fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)


def _facet(layout: Json, x: Json, y: Json) -> str:
    """Plotly names a panel by an annotation at the middle of its top edge, or of its row's end."""
    (left, right), (bottom, top) = x.get("domain", (0, 1)), y.get("domain", (0, 1))
    return ", ".join(
        _text(note["text"])
        for note in layout.get("annotations", ())
        if note.get("xref") == note.get("yref") == "paper"
        and (
            np.allclose((note["x"], note["y"]), ((left + right) / 2, top))
            or (note.get("textangle") == 90 and np.isclose(note["y"], (bottom + top) / 2))
        )
    )


def _scatter(axes: "Axes", trace: Json) -> None:
    x, y = _pairs(trace)
    mode, marker = (
        trace.get("mode", "lines+markers" if len(x) < 20 else "lines"),
        trace.get("marker", {}),
    )
    style = _style(trace)
    if "lines" in mode:
        dashes = "-" if trace.get("line", {}).get("dash", "solid") == "solid" else "--"
        style["color"] = axes.plot(x, y, dashes, **style)[0].get_color()
    if "markers" in mode:
        sizes = _values(marker["size"]) if _is_array(marker.get("size")) else None
        area = 16 if sizes is None else 300 * sizes / np.nanmax(sizes)
        if _is_array(marker.get("color")):
            dots = axes.scatter(x, y, area, c=_values(marker["color"]).astype(float))
            axes.figure.colorbar(dots, ax=axes)
        else:
            axes.scatter(x, y, area, **style)
    for at, text in zip(
        zip(x, y, strict=True), _values(trace["text"]) if "text" in mode else (), strict=False
    ):
        axes.annotate(_text(text), at, (0, 4), textcoords="offset points", ha="center", size=8)
    _errors(axes, trace, x, y)


def _errors(axes: "Axes", trace: Json, x: Values, y: Values) -> None:
    for name in "xy":
        if (error := trace.get(f"error_{name}")) and error.get("visible", True):
            lengths = [_values(error.get("arrayminus", error["array"])), _values(error["array"])]
            options: dict[str, Any] = {f"{name}err": lengths}
            axes.errorbar(x, y, fmt="none", ecolor="#444444", linewidth=1, **options)


def _bars(axes: "Axes", traces: list[Json], mode: str) -> None:
    if not traces:
        return
    horizontal = traces[0].get("orientation") == "h"
    pairs = [_pairs(trace)[:: -1 if horizontal else 1] for trace in traces]
    # Converting names and dates here puts lines in the same panel on the same axis.
    axis = axes.yaxis if horizontal else axes.xaxis
    axis.update_units(every := np.concatenate([at for at, _ in pairs]))
    gaps = np.diff(np.unique(axis.convert_units(every)))
    side_by_side = len(traces) if mode == "group" else 1
    width = 0.8 * (gaps.min() if len(gaps) else 1) / side_by_side
    ends: dict[tuple[Any, ...], float] = {}
    for number, (trace, (names, lengths)) in enumerate(zip(traces, pairs, strict=True)):
        at = axis.convert_units(names) + width * (number % side_by_side - (side_by_side - 1) / 2)
        lengths, starts = np.nan_to_num(lengths.astype(float)), []
        for place, length in zip(at, lengths, strict=True):
            pile = (place, mode != "stack" and length < 0, mode == "overlay" and number)
            starts.append(ends.get(pile, 0))
            ends[pile] = starts[-1] + length
        (axes.barh if horizontal else axes.bar)(at, lengths, width, starts, **_style(trace))
        _errors(axes, trace, *(at, starts + lengths)[:: -1 if horizontal else 1])


def _histograms(axes: "Axes", traces: list[Json], mode: str) -> None:
    """Only plain counts along the x axis, in bins that may differ from Plotly's."""
    if any("y" in trace for trace in traces):
        raise NotKept(_HINT)
    if traces:
        samples = [pd.Series(_values(trace["x"])).dropna() for trace in traces]
        places: Any = [sample.to_numpy() for sample in samples]
        if not pd.api.types.is_float_dtype(samples[0]):
            counts = [sample.value_counts(sort=False) for sample in samples]
            places = [(own.index, own.to_numpy()) for own in counts]
        else:
            edges = np.histogram_bin_edges(
                np.concatenate(places), traces[0].get("nbinsx") or "sturges"
            )
            places = [((edges[1:] + edges[:-1]) / 2, np.histogram(own, edges)[0]) for own in places]
        bars: list[Json] = [
            {**t, "x": list(x), "y": list(y)} for t, (x, y) in zip(traces, places, strict=True)
        ]
        _bars(axes, bars, mode)


def _boxes(axes: "Axes", traces: list[Json]) -> None:
    samples: list[tuple[str, Any]] = []
    horizontal = any(trace.get("orientation") == "h" or "y" not in trace for trace in traces)
    for trace in traces:
        along, across = "xy" if horizontal else "yx"
        values = pd.Series(_values(trace[along]), dtype=float)
        names = _values(trace[across]) if across in trace else np.full(len(values), "")
        for name, own in values.groupby(names, sort=False):
            label = "\n".join(
                dict.fromkeys(filter(None, (str(name), _text(trace.get("name", "")))))
            )
            samples.append((label, own.dropna()))
    if samples:
        labels, data = zip(*samples, strict=True)
        axes.boxplot(
            data, tick_labels=labels, orientation="horizontal" if horizontal else "vertical"
        )


def _heatmap(axes: "Axes", trace: Json) -> None:
    cells = axes.imshow(_values(trace["z"]).astype(float), origin="lower", aspect="auto")
    axes.figure.colorbar(cells, ax=axes)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name in trace:
            labels = [f"{v:g}" if isinstance(v, float) else str(v) for v in _values(trace[name])]
            every = len(labels) // 25 + 1
            axis.set_ticks(range(0, len(labels), every), labels[::every])


def _pairs(trace: Json) -> tuple[Values, Values]:
    x, y = (_values(trace[name]) if name in trace else None for name in "xy")
    counted = np.arange(len(_values(trace.get("x", trace.get("y")))))
    return counted if x is None else x, counted if y is None else y


def _is_array(value: object) -> bool:
    return isinstance(value, list | dict)


def _values(array: Any) -> Values:
    """Numbers, dates or names, from a list or from Plotly's packed bytes."""
    if isinstance(array, dict):
        shape = [int(size) for size in str(array.get("shape", -1)).split(",")]
        return np.frombuffer(b64decode(array["bdata"]), array["dtype"]).reshape(shape).astype(float)
    if not any(isinstance(value, str) for value in array):
        return np.array(array, dtype=float)
    if all(value is None or _DATE.match(str(value)) for value in array):
        return np.asarray(pd.to_datetime(array, format="ISO8601").tz_localize(None))
    return np.array([_text(value) for value in array])


def _style(trace: Json) -> dict[str, Any]:
    color = trace.get("marker", {}).get("color") or trace.get("line", {}).get("color")
    own = {"color": color} if re.fullmatch(r"#[0-9a-fA-F]{6}", str(color)) else {}
    return own | {"label": _text(trace.get("name", ""))}


def _title(owner: Json) -> str:
    title = owner.get("title", "")
    return _text(title.get("text", "") if isinstance(title, dict) else title)


def _text(label: object) -> str:
    """Without Plotly's tags, and with dollars that matplotlib will not take for mathematics."""
    bare = re.sub(r"</?(?:b|i|em|sup|sub|span|a)\b[^<>]*>", "", str(label).replace("<br>", " "))
    return html.unescape(bare).replace("$", "\\$")

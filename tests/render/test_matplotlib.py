"""Charts on matplotlib axes."""

import subprocess
import sys

import matplotlib
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from regreport.document.theme import Theme
from regreport.render.matplotlib_axes import draw
from tests.render import specimen

LABELS = (r"$\notmath$", *specimen.long_labels(2, 176), *specimen.DRIVERS[:3])


@pytest.mark.parametrize("chart", specimen.charts(LABELS)[:-1], ids=lambda chart: chart.kind)
def test_every_chart_fits_its_own_figure_whatever_the_users_settings(chart):
    with matplotlib.rc_context({"font.size": 30, "figure.autolayout": True, "axes.grid": True}):
        before = dict(matplotlib.rcParams.copy())
        ax = draw(chart, Theme())
        assert ax._repr_png_().startswith(b"\x89PNG")
        assert dict(matplotlib.rcParams.copy()) == before
    whole, used = ax.figure.bbox_inches, ax.figure.get_tightbbox()
    assert whole.padded(0.01).contains(*used.min)
    assert whole.padded(0.01).contains(*used.max)


def test_bars_are_drawn_to_their_values_on_the_callers_axes():
    ax = Figure().add_subplot()
    assert draw(specimen.bars(("$x$", "b"), (0.4, -0.2)), Theme(), ax) is ax
    assert [(bar.get_x(), bar.get_width()) for bar in ax.patches] == [(0, 0.4), (0, -0.2)]
    (label,) = [
        text for text in ax.findobj(Text) if text.get_text() == "$x$" and text.get_visible()
    ]
    assert not label.get_parse_math()


def test_lines_are_drawn_in_the_datas_units_and_the_themes_colour():
    chart = specimen.lines()
    ax = draw(chart, Theme(colors=("#800000", *Theme().colors[1:])))
    assert tuple(ax.lines[0].get_ydata()) == chart.lines[0].y
    assert ax.lines[0].get_color() == "#800000"
    assert ax.get_ylim()[0] < min(chart.lines[0].y) < 0


def test_drawing_never_imports_pyplot():
    code = (
        "import sys, regreport.render.matplotlib_axes; sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

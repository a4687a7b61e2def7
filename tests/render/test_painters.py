"""Every format paints every kind of chart, and loads its libraries only when it is used."""

import subprocess
import sys
from types import SimpleNamespace
from typing import get_args

import pytest

from regreport.document import charts
from regreport.render import SUFFIXES, pages, render
from tests.render import specimen


def test_the_specimen_has_every_kind_of_chart():
    kinds = get_args(get_args(charts.Chart)[0])
    assert {type(chart) for chart in specimen.charts()} == set(kinds)


@pytest.mark.parametrize("suffix", [suffix for suffix in SUFFIXES if suffix != ".json"])
def test_no_format_skips_a_kind_of_chart_that_it_does_not_know(suffix):
    figure = specimen.figure(specimen.lines())
    unknown = figure.model_copy(update={"chart": SimpleNamespace(kind="pie")})
    document = specimen.document(figure)
    section = document.sections[0].model_copy(update={"blocks": (unknown,)})
    with pytest.raises(AssertionError, match="pie"):
        render(document.model_copy(update={"sections": (section,)}), [suffix])


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_no_template_skips_a_layout_that_it_does_not_know(suffix, monkeypatch):
    monkeypatch.setattr(pages, "SvgPlots", lambda *_: SimpleNamespace(kind="pie"))
    with pytest.raises(NotImplementedError, match="pie"):
        render(specimen.document(specimen.figure(specimen.lines())), [suffix])


def test_importing_the_package_loads_no_rendering_library():
    code = "from regreport import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "regreport.render" in loaded
    assert not {"typst", "fontTools", "pptx", "xlsxwriter", "matplotlib"} & set(loaded)

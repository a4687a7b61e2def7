"""Results show themselves with the report's own blocks."""

from contextlib import suppress

import pytest
from matplotlib.figure import Figure as Canvas
from pydantic import TypeAdapter

import regreport as rr
from regreport.document.blocks import MIME_TYPE, Block, Table
from regreport.document.views import blocks_of
from tests.document.cases import SLIPS, blocks, document, edge, section, sentences

RESULTS = {
    "audit": lambda a: a.audit(),
    "correlations": lambda a: a.correlations(),
    "fit": lambda a: a.fit(),
    "empty fit": lambda a: a.fit([]),
    "collinearity": lambda a: a.fit().collinearity(centered=True),
    "subsets": lambda a: a.subsets(best=2),
    "best subsets": lambda a: a.subsets(best=3, criterion="aic"),
    "criterion": lambda a: a.select("sbc"),
    "steps": lambda a: a.select("forward"),
    "compare": lambda a: a.compare(),
    "importance": lambda a: a.importance(),
    "one order": lambda a: a.importance(order="*"),
    "intervals": lambda a: a.importance(intervals=True),
    "alternatives": lambda a: a.other_measures(),
    "dominance": lambda a: a.dominance(),
    "stability": lambda a: a.stability(),
    "recovery": lambda a: a.recovery(),
    "segments": lambda a: a.segments(),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_displays_in_three_forms(name):
    result = RESULTS[name](edge("segments"))
    bundle = result._repr_mimebundle_()
    assert bundle["text/plain"] == repr(result)
    assert "<table" in bundle["text/html"]
    assert bundle[MIME_TYPE]["version"] == 1
    restored = TypeAdapter(tuple[Block, ...]).validate_python(bundle[MIME_TYPE]["blocks"])
    assert restored == blocks_of(result)
    if name not in ("audit", "empty fit"):
        ax = Canvas().subplots()
        assert result.plot(ax) is ax


@pytest.mark.parametrize(
    "name",
    [
        "one predictor",
        "noise",
        "exact fit",
        "wider than long",
        "matrix",
        "all forced",
        "categories",
    ],
)
def test_whatever_exists_at_an_edge_displays(name):
    results = []
    for compute in RESULTS.values():
        with suppress(rr.RegreportError):
            results.append(compute(edge(name)))
    assert len(results) >= 4
    for result in results:
        prose = "\n".join(line for block in blocks_of(result) for line in sentences(block))
        assert not SLIPS.findall(prose)
        assert "nan" not in repr(result).split()


@pytest.mark.parametrize(
    ("result", "name"),
    [("fit", "regression"), ("intervals", "importance"), ("compare", "selection")],
)
def test_a_result_shows_the_tables_of_its_section(result, name):
    shown = [own for own in blocks_of(RESULTS[result](edge("demo"))) if isinstance(own, Table)]
    assert shown
    assert all(table in blocks(section(document("demo"), name), Table) for table in shown)


def test_a_huge_table_displays_its_head():
    text = repr(edge("demo").subsets())
    assert "The first 30 of 4,095 models" in text
    assert len(text) < 10_000


def test_a_result_without_a_figure_says_so():
    with pytest.raises(rr.UndefinedError, match="no figure to plot"):
        edge("demo").audit().plot()


def test_a_report_displays_its_front_pages():
    report = edge("demo").report()
    text = report._repr_mimebundle_()["text/plain"]
    for part in report.document.sections:
        assert (part.headline in text) != part.appendix

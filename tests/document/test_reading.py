"""What a client reads: no advice meant for the analyst, and no chart that misleads."""

import pandas as pd

from regreport.document.blocks import Figure, Table
from regreport.document.language.naming import names_of
from regreport.errors import UndefinedError
from regreport.render.layout.exhibits import lay_out
from regreport.render.layout.plots import scale_of
from tests.document.cases import (
    analysis,
    blocks,
    document,
    edge,
    linear,
    ratings,
    section,
    table,
    words,
)


def only(name, frame, **options):
    return analysis(frame, **options).report(sections=name).document.sections[0]


def test_an_error_is_quoted_by_its_cause_alone():
    names = names_of(edge("exact fit").correlations().problem)
    error = UndefinedError("'y' is made of 'x1' and 'x2'.", "Leave one out.")
    assert str(error) == "'y' is made of 'x1' and 'x2'. Leave one out."
    assert names.reworded(error) == "“y” is made of “x1” and “x2”."
    assert "leave them out" not in words(*document("exact fit").sections)


def test_segments_left_out_for_one_reason_share_a_sentence():
    frame = linear([1, 0.5]).assign(part=["a"] * 135 + ["b"] * 135 + ["c", "d", "e"] * 10)
    said = words(only("segments", frame, by="part"))
    assert "“c”, “d” and “e” are left out. Each has 10 usable rows" in said


def test_the_importance_headline_says_whether_the_measures_agree():
    assert only("importance", linear([0.3, 1, 0])).headline == "Every measure puts “x2” first"
    wide = section(document("wide factor"), "importance")
    assert wide.headline == "The measures disagree on first place: “x1” or “shop”"


def test_the_criteria_are_plotted_around_their_best_sizes():
    frame = linear([2] * 6 + [0] * 4)
    figure = blocks(only("selection", frame, resamples=0), Figure)[1]
    chosen = analysis(frame).compare().table["size"]
    sbc = figure.chart.panels[figure.chart.titles.index("Schwarz’s SBC")].lines[0]
    assert sbc.x == tuple(range(4, 11))
    assert sbc.x[sbc.marked] == chosen["sbc"] == 6
    assert "Models with fewer than four terms fit worse" in figure.note


def test_the_strongest_of_the_kept_terms_are_the_ones_named():
    said = words(only("selection", linear([0.4, 0.4, 0.4, 1, 2, 3]), resamples=0))
    assert "Every method keeps “x6”, “x5”, “x4” and three others" in said


def test_ratings_that_differ_by_chance_stay_near_the_middle_of_the_map():
    frame = ratings([0.6, 0.3, 0.2], n=60)
    frame["x2"], frame["x3"] = (frame["x1"].sample(frac=1, random_state=s).array for s in (1, 2))
    frame.loc[frame["x2"].idxmin(), "x2"] += 1
    chart = blocks(only("priorities", frame), Figure)[0].chart
    across = scale_of(chart, "x", 600)
    assert len(set(chart.x)) == 2
    assert all(0.45 < across.at(x) < 0.55 for x in chart.x)


def test_one_predictor_gets_no_exhibit_that_compares_terms():
    report = document("one predictor")
    assert {"selection", "stability"}.isdisjoint(part.name for part in report.sections)
    assert [part.name for part in report.sections if blocks(part, Figure)] == ["residuals"]


def test_no_remark_trails_after_the_tables_to_get_a_slide_of_its_own():
    report = document("two predictors")
    for name, remark in (("selection", "removes no term"), ("regression", "also the chosen one")):
        assert remark in words(section(report, name))
        assert isinstance(section(report, name).blocks[-1], Table)


def test_two_level_drivers_are_called_level_and_drawn_so():
    frame = linear([1, 0.3])
    frame = pd.concat([frame, frame.rename(columns={"x1": "x2", "x2": "x1"})[1:]])
    said = words(only("findings", frame))
    assert "have about equal shares of that, 50% each" in said
    assert "The drivers hold about equal shares" in said
    assert "With the other held equal" in said
    assert lay_out(blocks(only("importance", frame), Figure)[0].chart).scale.low <= 0


def test_a_category_is_correlated_as_itself_and_not_with_its_own_siblings():
    correlations = section(document("categories"), "correlations")
    closest = table(correlations, "Each predictor")["Closest predictor"]
    assert closest[["kind: b", "kind: c"]].tolist() == ["x1", "x1"]
    assert " vs " not in words(correlations)


def test_a_driver_left_out_of_several_segments_gets_one_note():
    frame = linear([1, 0.5, 0.5]).assign(part=lambda f: f.index % 3)
    frame.loc[frame["part"] > 0, "x3"] = 1
    note = blocks(only("segments", frame, by="part"), Table)[0].note
    assert "A dash marks" in note
    assert note.count("“x3”") == 1


def test_the_audit_has_no_column_or_table_with_nothing_in_it():
    assert not blocks(section(document("matrix"), "data"), Table)
    assert "Rows lost" not in table(section(document("imputed"), "data"), "How each")
    assert table(section(document("listwise"), "data"), "How each").at["x2", "Rows lost"] == 100


def test_a_hebrew_label_does_not_turn_round_the_figure_after_it():
    said = words(only("findings", linear([1, 0.5, 0]), labels={"x2": "שירות"}))
    assert "“שירות”\N{LEFT-TO-RIGHT MARK} (" in said
    assert "“x1”\N{LEFT-TO-RIGHT MARK}" not in said

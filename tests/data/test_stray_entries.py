"""A stray cell, row or repeat is told from real data. The surveys are simulated."""

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from tests.simulated import MARCH, csv


def test_a_replicated_design_is_not_a_repeated_file():
    design = pd.DataFrame([(a, b) for a in range(6) for b in range(6)] * 2, columns=["a", "b"])
    design["y"] = design.a + np.random.default_rng(0).normal(size=72)
    assert not rr.Analysis(design, "y").audit().findings
    (finding,) = rr.Analysis(pd.concat([design] * 3), "y").audit().findings
    assert "3 times" in finding.text


def test_a_lone_nine_belongs_to_a_battery_that_runs_to_ten():
    where = {"region": ["North", "West"]}
    assert rr.Analysis(rr.datasets.survey(300), "recommend", where=where).audit().rows_used


@pytest.mark.parametrize("stray", ["Satisifed", "99"])
def test_a_stray_cell_does_not_turn_a_text_rating_into_categories(stray):
    words = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
    data = MARCH.assign(staff=[stray, *(words[point - 1] for point in MARCH.staff[1:])])
    with pytest.raises(rr.AmbiguousDataError, match=stray) as asked:
        rr.Analysis(data, "overall", ["staff"]).fit()
    estimates = {
        choice.label: rr.Analysis(data, "overall", ["staff"], **choice.options).fit().table.estimate
        for choice in asked.value.questions[0].choices
    }
    (missing,) = (own for label, own in estimates.items() if label.endswith("is missing"))
    categories = estimates["The values are categories"]
    assert stray == "99" or next(iter(estimates)) == '"Satisifed" is 4'
    assert missing["staff"] == pytest.approx(np.polyfit(MARCH.staff[1:], MARCH.overall[1:], 1)[0])
    assert len(categories) == 6


@pytest.mark.parametrize("spelling", ["North.", "\uff2eorth"])
def test_a_full_stop_or_a_wide_letter_makes_no_new_category(spelling):
    clean = MARCH.assign(region=["North", *MARCH.region[1:]])
    typed = MARCH.assign(region=[spelling, *MARCH.region[1:]])
    first, second = (rr.Analysis(data, "overall", ["region"]).fit() for data in (clean, typed))
    pd.testing.assert_frame_equal(first.table, second.table)


@pytest.mark.parametrize("summary", [pd.DataFrame.mean, lambda data: data.sum().round()])
def test_an_unlabelled_summary_row_is_not_a_case(tmp_path, summary):
    data = pd.DataFrame(np.random.default_rng(0).normal(1, 1, (40, 3)), columns=["a", "b", "y"])
    data.insert(0, "id", range(40))
    (tmp_path / "data.csv").write_bytes(csv(pd.concat([data, summary(data).to_frame().T])))
    assert rr.Analysis(tmp_path / "data.csv", "y").audit().rows_read == 40

"""What the report says that a driver could gain, and when it says nothing."""

import numpy as np
import pandas as pd
import pytest

from regreport.document.blocks import Figure
from regreport.document.language import gains
from regreport.document.sections import NotApplicable, what_if_section
from tests.document.cases import SLIPS, analysis, blocks, linear, only, ratings, words


def bars(section):
    return {bar.label: bar for bar in blocks(section, Figure)[0].chart.bars}


def test_the_headline_is_the_largest_gain_and_not_the_largest_slope():
    frame = ratings([0.9, 0.5, 0], means=[5.3, 2.5, 3])
    section, table = only("what_if", frame), analysis(frame).what_if().table
    gain = table.change["x2"]
    assert section.headline.startswith(
        f"A one-point improvement in “x2” goes with a rise of {gain:.2f}"
    )
    assert [bar.tone for bar in bars(section).values()] == ["main", "main", "muted"]
    for name, bar in bars(section).items():
        assert [bar.value, bar.low, bar.high] == pytest.approx(table.loc[name].tolist()[:3])
    assert "is larger than from any other" in words(section) and not SLIPS.search(words(section))


def test_gains_that_cannot_be_told_apart_are_said_to_be_so():
    assert "could match it" in words(only("what_if", ratings([0.4, 0.4, 0])))


def test_a_clear_negative_link_is_lowered_unless_its_good_end_is_declared():
    frame = ratings([0.3, -0.6, 0.2])
    section = only("what_if", frame)
    assert section.headline.startswith("One point less on “x2” goes with a rise")
    lowered = analysis(frame).what_if({"x2": -1}).table.change["Total"]
    assert bars(section)["x2 (lowered)"].value == pytest.approx(lowered)
    declared = only("what_if", frame, good_end={"x2": "high"})
    assert "“x1”" in declared.headline and bars(declared)["x2"].value < 0


def test_a_response_that_may_be_meant_to_fall_has_no_gains_until_that_is_declared():
    frame = ratings([-0.6, -0.3, 0])
    section = only("what_if", frame)
    assert section.headline.startswith("One point more on “x1” goes with a fall")
    assert "gain" not in words(section)
    assert bars(only("what_if", frame, good_end={"y": "low"}))["x1"].value > 0.4


def test_a_yes_no_driver_is_said_with_its_percentages():
    frame = ratings([0.6, 0.3, 0])
    frame[["x1", "x2", "x3"]] = 1 * (frame[["x1", "x2", "x3"]] > 3)
    now = frame["x1"].mean()
    expected = f"Raising “x1” from {now:.0%} to {now + (1 - now) / 4:.0%} goes with a rise"
    assert only("what_if", frame).headline.startswith(expected)


def branded():
    frame = ratings([0.6, 0.4, 0.3], n=600).assign(brand=np.tile(["Ours", "Theirs"], 300))
    ours = frame.index[frame["brand"] == "Ours"]
    frame.loc[ours[3:], "x3"] = 5
    return frame


def test_a_focus_moves_its_own_rows_and_nothing_rests_on_a_few_of_them():
    section = only("what_if", branded(), by="brand", report={"focus": "ours"})
    own = analysis(branded(), by="brand").what_if(segment="Ours").table
    assert section.headline.startswith("For Ours, a one-point improvement in “x1”")
    assert bars(section)["x1"].value == pytest.approx(own.change["x1"])
    sliders = blocks(section, Figure)[0].simulator.sliders
    assert list(bars(section)) == [slider.label for slider in sliders] == ["x1", "x2"]
    assert "Too few cases could move on “x3”" in words(section)


def test_a_link_that_only_tells_brands_apart_gives_no_gain():
    frame = ratings([0, 0.3, 0], n=600).assign(brand=np.tile(["Ours", "Theirs"], 300))
    frame["x1"] = (frame["x1"] + np.where(frame["brand"] == "Ours", 1, -1)).clip(1, 5)
    frame["y"] += 2.0 * (frame["brand"] == "Ours")
    section = only("what_if", frame, by="brand")
    assert "“x2”" in section.headline and bars(section)["x1"].tone == "muted"
    assert "within each brand" in words(section)


def test_a_sample_of_a_large_file_gives_the_room_to_move(monkeypatch):
    monkeypatch.setattr(gains, "MOST_ROWS", 500)
    frame = ratings([0.6, 0.3, 0], n=2000)
    section, exact = only("what_if", frame), analysis(frame).what_if().table.change["x1"]
    assert 0 < abs(bars(section)["x1"].value - exact) < 0.02
    assert "from a random sample of" in words(section)


@pytest.mark.parametrize(
    ("frame", "reason"), [(ratings([0, 0, 0]), "No driver was found"), (linear([1, 0]), "a scale")]
)
def test_nothing_is_claimed_of_noise_or_of_numbers_without_a_scale(frame, reason):
    model = analysis(frame)
    with pytest.raises(NotApplicable, match=reason):
        what_if_section.write(model._problem, model.spec.report)


def test_the_result_shows_itself():
    model = analysis(branded(), by="brand")
    assert "Average “y”: predicted change in points" in repr(model.what_if())
    shown = " ".join(repr(model.what_if({"x1": 1, "x2": -0.5})).split())
    assert "The scenario: “x1” +1 and “x2” −0.5." in shown and "Theirs" in shown


def test_the_simulator_counts_a_bad_outcome_as_the_data_do():
    frame = ratings([0.6, 0.3, 0]).assign(y=lambda own: 1 * (own["y"] < 3))
    simulator = blocks(only("what_if", frame, good_end={"y": "low"}), Figure)[0].simulator
    assert simulator.outcome.startswith("Percentage with a 1")
    assert simulator.level == pytest.approx(100 * frame["y"].mean())
    assert simulator.sliders[0].changes[-1] < 0


@pytest.mark.parametrize("centre, is_capped", [(2.5, False), (4.6, True)])
def test_the_findings_say_why_a_gain_falls_well_short_of_the_slope(centre, is_capped):
    random = np.random.default_rng(3)
    answers = np.clip(np.round(random.normal(centre, 1, (600, 3))), 1, 5)
    overall = answers @ [0.6, 0.2, 0.1] + random.normal(0, 0.6, 600)
    frame = pd.DataFrame(answers, columns=["x1", "x2", "x3"]).assign(y=overall.round().clip(1, 5))
    said = words(only("findings", frame))
    assert "Size of the link" in said
    assert ("The attainable gain is smaller" in said) == is_capped

"""What a report says of segments."""

import pandas as pd

from regreport.document.blocks import Table
from tests.document.cases import (
    blocks,
    document,
    linear,
    only,
    section,
    table,
    words,
)


def test_segments_name_only_the_real_difference():
    segments = section(document("segments"), "segments")
    assert segments.headline == "“Coverage where you live” matters more for North than for East"
    assert "for North, against" in words(segments)
    assert "untested" in section(document("no resampling"), "segments").headline


def test_thin_and_noisy_segments_are_named_and_get_no_shares():
    segments = section(document("thin segments"), "segments")
    assert "“tiny” is left out. It has 10 usable rows" in words(segments)
    assert "In “noise” the drivers explain no more than chance" in words(segments)
    assert list(table(section(document("thin segments"), "importance"), "Theil share in")) == [
        "Total",
        "big",
    ]


def test_segments_left_out_for_one_reason_share_a_sentence():
    frame = linear([1, 0.5]).assign(part=["a"] * 135 + ["b"] * 135 + ["c", "d", "e"] * 10)
    said = words(only("segments", frame, by="part"))
    assert "“c”, “d” and “e” are left out. Each has 10 usable rows" in said


def test_the_reason_for_having_no_segments_uses_the_labels():
    frame = linear([1, 0.5]).assign(part=lambda f: f.index % 2, y=lambda f: f.index % 2 + 2.5)
    labels = {"y": "Spend", "part": "Plan"}
    said = words(only("segments", frame, by="part", labels=labels, family="linear"))
    assert "No value of “Plan” can be analysed on its own." in said
    assert "“Spend”" in said and "'y'" not in said


def test_a_driver_left_out_of_several_segments_gets_one_note():
    frame = linear([1, 0.5, 0.5]).assign(part=lambda f: f.index % 3)
    frame.loc[frame["part"] > 0, "x3"] = 1
    note = blocks(only("segments", frame, by="part"), Table)[0].note
    assert "A dash marks" in note
    assert note.count("“x3”") == 1


def test_every_driver_that_differs_is_named_before_the_rest_are_put_down_to_chance():
    first, second = linear([1, 1, 1, 0, 0, 0, 0]), linear([0, 0, 0, 1, 1, 1, 0], seed=1)
    frame = pd.concat([first.assign(part="a"), second.assign(part="b")], ignore_index=True)
    said = words(only("segments", frame, by="part"))
    before, _ = said.split("For one of the seven drivers, the gaps are within what chance")
    assert "Also differ:" in before
    assert all(f"x{number}" in before for number in range(1, 7))

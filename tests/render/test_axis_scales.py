"""Axes hold their values, and their ticks are true."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreport.document import charts as c
from regreport.render.layout.axis_scales import fit_scale

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


@seeded
@given(
    st.lists(
        st.floats(-1e3, 1e3).filter(lambda x: not 0 < abs(x) < 1e-280), min_size=1, max_size=4
    ),
    st.integers(-12, 12),
    st.sampled_from(["number", "percent"]),
)
def test_a_scale_holds_its_values_and_its_ticks_say_where_they_are(values, power, format):
    values = [value * 10.0**power for value in values]
    across = fit_scale(c.Axis(format=format), values, 300)
    assert all(0 <= across.at(value) <= 1 for value in values)
    assert across.ticks
    for value, text in across.ticks:
        read = float(text.replace("−", "-").replace(",", "").replace("%", "e-2"))
        assert read == pytest.approx(value, rel=1e-9, abs=0)
        assert -1e-6 <= across.at(value) <= 1 + 1e-6


def test_counts_have_whole_ticks():
    assert [tick.text for tick in fit_scale(c.Axis(format="count"), [1, 2], 600).ticks] == [
        "1",
        "2",
    ]


@pytest.mark.parametrize(
    ("values", "ends"), [((0, 1), (0, 1)), ((0, 0.27), (0, 0.3)), ((-12, 31), (-20, 40))]
)
def test_a_snapped_scale_ends_on_the_nearest_ticks_that_hold_its_values(values, ends):
    scale = fit_scale(c.Axis(), values, 280).snapped()
    assert (scale.low, scale.high) == pytest.approx(ends)
    assert (scale.ticks[0].value, scale.ticks[-1].value) == pytest.approx(ends)

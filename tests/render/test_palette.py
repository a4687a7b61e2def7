"""Any brand's colours stay legible."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreport.document.theme import Theme, contrast, legible
from regreport.render.layout.palette import NIGHT, WHITE, mark_order, palette

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


colors = st.binary(min_size=3, max_size=3).map(lambda rgb: "#" + rgb.hex())


def test_contrast_is_wcags():
    assert contrast("#000000", WHITE) == pytest.approx(21)
    assert contrast("#767676", WHITE) == pytest.approx(4.54, abs=0.005)  # the palest grey to pass
    assert legible("#14466b") == "#14466b"


@seeded
@given(colors, colors, st.sampled_from([WHITE, NIGHT]))
def test_text_is_legible_in_any_brand(main, accent, paper):
    shades = palette(Theme(colors=(main, accent, *Theme().colors[2:])), paper)
    pairs = [("brand", "paper"), ("alert", "paper"), ("soft", "wash"), ("on-cover", "cover")]
    for text, background in [*pairs, ("ink", "positive"), ("ink", "negative")]:
        assert contrast(shades[text], shades[background]) >= 4.5


@pytest.mark.parametrize(
    ("colors", "order"),
    [
        (("#14466b", "#d9822b", "#5fa8d3"), (0, 1)),
        (("#333333", "#c8102e"), (0, 1)),
        (("#c8102e", "#d9822b", "#5fa8d3"), (2, 0)),
        (("#e60000", "#d9822b", "#777777"), (None, 0)),
    ],
)
def test_a_rise_is_never_marked_in_a_red_main_colour(colors, order):
    assert mark_order(colors) == order

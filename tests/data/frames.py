"""Comparing frames alike under pandas 2 and pandas 3."""

import pandas as pd
from pandas.testing import assert_frame_equal

COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def same(found, expected, *, exact=True):
    """By value. The readers give dates in microseconds, and pandas 2 makes nanoseconds."""
    expected = pd.DataFrame(expected)
    expected = expected.astype(dict.fromkeys(expected.select_dtypes("datetime"), "M8[us]"))
    assert_frame_equal(found, expected, check_dtype=False, check_exact=exact)

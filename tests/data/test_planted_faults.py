"""Any fault in a simulated survey gives the clean result, or a question that reaches it."""

import numpy as np
import pytest

import regreport as rr
from tests.data.planted import FAULTS, clean_survey, is_read_right, planted


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_a_planted_fault_is_read_right_or_asked_about(fault, seed):
    assert is_read_right(planted(fault, seed))


def test_clean_surveys_are_read_as_they_are_and_hardly_ever_stop():
    stops = 0
    for seed in range(200):
        survey = clean_survey(np.random.default_rng(seed))
        try:
            assert survey.analysis().fit().criteria["r2"] == pytest.approx(survey.r2(), abs=1e-9)
        except rr.AmbiguousDataError:
            stops += 1
    assert stops < 2

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.data.dataset import Column
from regreport.errors import SpecError
from tests.data.coding_helpers import Blocks, coded, design_of, record_of, scores, survey

FRAME, _ = survey()
RATING = (FRAME.y + np.arange(len(FRAME)) % 4 - 1).clip(0, 10)
EXPECTED = pd.cut(RATING, [-1, 6, 8, 10], labels=[-100, 0, 100]).astype(float)
ENDS = ("Not at all likely", "Extremely likely")
NUMBERED = [f"0 - {ENDS[0]}", *map(str, range(1, 10)), f"10 - {ENDS[1]}"]


def nps_of(values, labels=None, recode="nps", **options):
    data = Blocks([FRAME.assign(y=values)], Column("y", value_labels=labels or {}))
    design = design_of(data, recode={"y": recode}, **options)
    assert design.response.scale.nps
    return coded(design).y


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (RATING, None),
        (RATING.clip(1), None),
        (RATING + 1, None),
        (RATING + 1, {1: ENDS[0], 11: ENDS[1]}),
        (11 - RATING, {1: ENDS[1], 11: ENDS[0]}),
        (RATING + 1, dict(enumerate(NUMBERED, 1))),
        (11 - RATING, {11 - n: str(n) for n in range(11)}),
        (RATING.map(dict(enumerate(NUMBERED))), None),
        (EXPECTED, None),
        (EXPECTED.map({-100: "Detractor", 0: "Passive", 100: "Promoter"}), None),
    ],
)
def test_every_coding_of_the_question_gives_the_same_score(values, labels):
    assert nps_of(values, labels).tolist() == EXPECTED.tolist()


@pytest.mark.parametrize(
    ("shift", "code", "labels"),
    [(0, 99, None), (0, -1, None), (1, 12, dict(enumerate([*NUMBERED, "Vet ikke"], 1)))],
)
def test_a_non_answer_is_no_detractor_and_no_promoter(shift, code, labels):
    gaps = np.arange(len(FRAME)) % 9 == 0
    assert nps_of((RATING + shift).mask(gaps, code), labels).tolist() == EXPECTED[~gaps].tolist()


@pytest.mark.parametrize("values", [FRAME.cost, RATING * 10, RATING - 5, RATING.clip(1, 7) + 0.5])
def test_other_scales_are_refused(values):
    with pytest.raises(SpecError, match="NPS needs a rating from 0 to 10"):
        nps_of(values)


def test_the_same_table_by_hand_is_an_nps_too():
    table = {"0-6": -100, "7, 8": 0, "9 10": 100}
    assert nps_of(RATING, recode=table).tolist() == EXPECTED.tolist()


def test_the_model_stays_linear_without_detractors():
    analysis = rr.Analysis(FRAME.assign(y=RATING)[RATING > 6], "y", recode={"y": "nps"})
    assert analysis._problem.model.family == "linear"
    assert record_of(analysis._prepared.design(), "y").coding.startswith("NPS: promoters 100")


def test_a_list_is_a_key_unless_it_is_an_answer_itself():
    def recoded(values, table):
        frame = FRAME[["y"]].assign(x=np.resize(values, len(FRAME)))
        return scores(frame, recode={"x": table})[: len(values)]

    assert recoded([1, 2, 3, 4, 5], {"1,2,3": 0, "3": 1, "4;5": 2}) == [0, 0, 1, 2, 2]
    assert recoded(["a", "b", "c"], {"a, b": 1, "c": 0}) == [1, 1, 0]
    assert recoded(["a", "b", "a, b"], {"a, b": 2, "a": 1, "b": 0}) == [1, 0, 2]
    with pytest.raises(SpecError, match="no row has it"):
        recoded(["a", "b", "c"], {"a, bb": 1, "c": 0})


@pytest.mark.parametrize(
    "options",
    [{"by": "care", "recode": {"care": "top2"}}, {"strata": "care", "recode": {"care": {1: 2}}}],
)
def test_a_recode_that_would_do_nothing_is_refused(options):
    with pytest.raises(SpecError, match="cannot be applied to 'care'"):
        design_of(FRAME, **options)

"""Random mixes of the tracker's options: each gives a whole report, or a clear error."""

import random
import warnings

import numpy as np
import pytest

import regreport as rr
from regreport.document.blocks import Document
from tests.document.cases import SLIPS, words

RESPONSE = "recommend_{brand}"
VALUE, SERVICE = "value_for_money_{brand}", "customer_service_{brand}"
SECTIONS = [
    "findings",
    "scores",
    "trend",
    "competitors",
    "priorities",
    "what_if",
    "segments",
    "data",
]
# Each list holds alternatives, of which a mix takes one or, as often, none.
CHOICES = [
    [{"by": "brand"}, {"by": "region"}, {"by": "brand", "report": {"focus": "Alder"}}],
    [{"report": {"focus": "Brio", "min_base": 30}, "by": "brand"}, {"report": {"deck": "full"}}],
    [
        {"wave": "interview_date"},
        *({"wave": "interview_date", "period": p} for p in ("week", "year")),
    ],
    [{"recode": {RESPONSE: box}} for box in ("nps", "top2", "bottom3")],
    [{"family": "ordinal"}, {"family": "linear"}],
    [{"weights": "weight"}, {"weights": "weight", "weight_kind": "precision"}],
    [
        {"strata": "region"},
        {"cluster": "respondent_id"},
        {"errors": "robust"},
        {"errors": "newey_west"},
    ],
    [{"missing": "impute"}],
    [{"transform": {VALUE: kind}} for kind in ("quadratic", "spline", "log")],
    [
        {"interactions": [[VALUE, SERVICE]]},
        {"groups": {"Deal": [VALUE, SERVICE]}},
        {"include": VALUE},
    ],
    [{"good_end": {RESPONSE: "low"}}, {"reverse": SERVICE}, {"categorical": SERVICE}],
    [{"where": {"region": "North"}}, {"confidence": 0.8}, {"where": {"brand": "Alder"}}],
]


def mix(seed):
    pick = random.Random(seed)
    size = (
        pick.choice([20, 150, 300, 600]),
        pick.randint(2, 5),
        pick.randint(3, 5),
        pick.randint(1, 5),
    )
    frame = rr.datasets.tracker(*size, seed=seed)
    gaps = np.random.default_rng(seed).random(frame.shape) < pick.choice([0, 0.03, 0.15])
    gaps[:, 0] = False
    options = {"weights": False, "resamples": pick.choice([0, 20])}
    for alternatives in CHOICES:
        options |= pick.choice(alternatives) if pick.random() < 0.5 else {}
    return frame.mask(gaps), options


def check(seed, *suffixes):
    frame, options = mix(seed)
    before = frame.copy()
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            analysis = rr.Analysis(frame, RESPONSE, ["*_{brand}"], **options)
            report = analysis.report(sections=SECTIONS)
            files = report.render(".json", *suffixes)
            scores = analysis.scores().table
            # A driver has no score where all its answers are imputed.
            due = (scores["variable"] == RESPONSE) | ("missing" not in options)
            assert scores["score"][due].notna().all()
    except rr.RegreportError as error:
        assert len(str(error).split()) > 8  # a cause, and what to do
        return str(error)
    finally:
        assert frame.equals(before)
    assert Document.model_validate_json(files[".json"]) == report.document
    assert not SLIPS.findall(words(*report.document.sections[:-1])), options
    return None


@pytest.mark.parametrize("seed", [*range(12), 376, 417, 632])
def test_a_mix_gives_a_report_or_a_clear_error(seed):
    check(seed, ".html")

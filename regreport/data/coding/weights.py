"""A column that looks like survey weights, though the spec does not name it as such."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.coding.entry import Entry, is_survey
from regreport.data.coding.questions import Guess
from regreport.data.coding.trends import ScoredSample, standardised
from regreport.errors import Choice, Question
from regreport.spec import Spec

LOOKS_LIKE_WEIGHTS = "looks like survey weights"
_BY_CHANCE = 0.001
_MOST_TESTED = 12


def is_named_as_weights(name: str) -> bool:
    return vocabulary.name_kind(name) == "weight"


def find_weights(
    candidates: Sequence[Entry], sample: ScoredSample, spec: Spec, unweighted: bool
) -> tuple[list[str], list[Guess]]:
    """The columns to leave out as weights, and the doubts. `unweighted` is `weights=False`.

    A name alone does not tell, since a parcel has a weight too. Survey weights average about 1,
    or else stand beside ratings and explain nothing themselves.
    """
    survey = is_survey(sample.entries.values())
    left_out, guesses = [], []
    for entry in candidates:
        name, profile, named = entry.name, entry.answers.profile, is_named_as_weights(entry.name)
        if not entry.scoring or entry.scale or not 0 <= profile.low < profile.high:
            continue
        # A filter can move the mean some way from 1, so a column that is named so has leeway.
        off_one = _distance_from_one(entry, sample) if named or survey else math.inf
        normalised = off_one < ((2 if survey else 1.02) if named else 1.002)
        if not ((named and survey) or off_one < 1.25):
            continue
        explains, changes_slopes = _tests(name, sample.scores(entry), sample)
        explains |= not (named or normalised)  # nothing else speaks against its being a predictor
        explains &= name in sample.entries and not unweighted
        changes_slopes &= spec.weights is None and not unweighted
        choices = [Choice("Leave it out, and use no weights", {"weights": False})]
        if spec.weights is not None:
            choices = [Choice("Leave it out", {"predictors": sample.predictors_but(name)})]
        if explains:
            choices.insert(1 if normalised else 0, Choice("It is a predictor", {"numeric": [name]}))
        if changes_slopes:
            choices.insert(1, Choice("Weight the cases by it", {"weights": name}))
        if normalised or not explains:
            left_out.append(name)
        if changes_slopes or (explains and normalised):
            text = f"{name!r} looks like survey weights, but the option weights does not name it."
            question = Question(text, tuple(choices))
            guesses.append(Guess((name,), question, rival_is_likelier=changes_slopes))
    return left_out, guesses


def _distance_from_one(entry: Entry, sample: ScoredSample) -> float:
    """The factor by which the mean differs from 1, if there are fractions on both sides of 1."""
    profile, weights = entry.answers.profile, sample.scores(entry)
    if profile.whole or not profile.low < 1 < profile.high or not np.nansum(weights):
        return math.inf
    return math.exp(abs(math.log(np.nanmean(weights))))


def _tests(name: str, weights: Floats, sample: ScoredSample) -> tuple[bool, bool]:
    """Whether the column explains the response, and whether the slopes change with it.

    The second is DuMouchel and Duncan's test of whether weighting matters beyond chance.
    """
    response = sample.scores(sample.entries[sample.response])
    used = ~np.isnan(response + weights)
    others = sample.ranks(without=[name, sample.response])[:, used]
    if used.sum() < 3 * len(others) + 10:
        return False, False
    y, w = standardised(response[used]), standardised(weights[used])
    strongest = others[np.argsort(-np.abs(others @ y))[:_MOST_TESTED]]
    base = np.vstack([np.ones(len(y)), others])
    return _adds(w[None], base, y), _adds(strongest * w, np.vstack([base, w]), y)


def _adds(added: Floats, base: Floats, y: Floats) -> bool:
    """A score test that is robust to uneven spread, which weights often bring."""
    if not len(added):
        return False
    both = np.vstack([added, y]).T
    left = both - base.T @ np.linalg.lstsq(base.T, both)[0]
    scores = left[:, :-1] * left[:, -1:]
    explained = scores @ np.linalg.lstsq(scores, np.ones(len(y)))[0]
    return bool(chdtrc(len(added), explained.sum()) < _BY_CHANCE)

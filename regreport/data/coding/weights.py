"""A column that looks like survey weights, though the spec does not name it as such."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import chdtrc

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.coding.entry import Entry, is_survey
from regreport.data.coding.questions import Guess
from regreport.data.coding.trends import Witnesses, standardised
from regreport.errors import Choice, Question
from regreport.spec import Spec

LOOKS_LIKE_WEIGHTS = "looks like survey weights"
_BY_CHANCE = 0.001
_MOST_TESTED = 12


def is_named_as_weights(name: str) -> bool:
    return vocabulary.name_kind(name) == "weight"


def find_weights(
    candidates: Sequence[Entry], witnesses: Witnesses, spec: Spec, declined: bool
) -> Iterator[tuple[str, bool, Guess | None]]:
    """For each column that may be weights: its name, whether it is left out, and any doubt.

    A name alone does not tell, since a parcel has a weight too. Survey weights average about 1,
    or else stand beside ratings and explain nothing themselves.
    """
    survey = is_survey(witnesses.entries.values())
    for entry in candidates:
        name, profile, named = entry.name, entry.answers.profile, is_named_as_weights(entry.name)
        if not entry.scoring or entry.scoring.scale or not 0 <= profile.low < profile.high:
            continue
        straddles_one = not profile.whole and profile.low < 1 < profile.high
        if not ((named and (survey or straddles_one)) or (survey and straddles_one)):
            continue
        weights = witnesses.scores(entry)
        mean = float(np.nanmean(weights)) if not np.isnan(weights).all() else 0.0
        # A filter can move the mean of weights some way from 1.
        leeway = (2 if survey else 1.25) if named else 1.002
        normalised = straddles_one and 1 / leeway < mean < leeway
        if not (normalised or (named and survey)):
            continue
        explains, bends = _tests(name, weights, witnesses)
        explains &= name in witnesses.entries and not declined
        bends &= spec.weights is None and not declined
        left_out = normalised or not explains
        choices = [Choice("Leave it out, and use no weights", {"weights": False})]
        if spec.weights is not None:
            others = [n for n in witnesses.entries if n not in (name, spec.response)]
            choices = [Choice("Leave it out", {"predictors": others})]
        if explains:
            choices.insert(left_out, Choice("It is a predictor", {"numeric": [name]}))
        if bends:
            choices.insert(1, Choice("Weight the cases by it", {"weights": name}))
        doubtful = bends or (explains and left_out)
        text = f"{name!r} looks like survey weights, but the option weights does not name it."
        question = Question(text, tuple(choices))
        yield (
            name,
            left_out,
            Guess((name,), question, rival_is_likelier=bends) if doubtful else None,
        )


def _tests(name: str, weights: Floats, witnesses: Witnesses) -> tuple[bool, bool]:
    """Whether the column explains the response, and whether the slopes change with it.

    The second is DuMouchel and Duncan's test of whether weighting matters beyond chance.
    """
    response = witnesses.scores(witnesses.entries[witnesses.response])
    used = ~np.isnan(response + weights)
    others = witnesses.ranks(without=[name, witnesses.response])[:, used]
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

"""Forward, backward and stepwise selection, on a whole stack of data sets at once."""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.progress import checkpoint
from regreport.spec import Heuristic
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.model import ModelSpace, Stepper


class SelectionStep(NamedTuple):
    """One step of each data set that has not yet stopped."""

    terms: Ints
    entered: Bools
    f: Floats
    log_p: Floats
    loss: Floats
    parameters: Ints


def walk(
    space: ModelSpace, stepper: Stepper, method: Heuristic, alpha_enter: float, alpha_stay: float
) -> tuple[Bools, list[SelectionStep]]:
    """The free terms that each data set ends with, (B, terms), and the steps on the way."""
    widths = space.widths
    members = np.full((len(space.base_loss), len(widths)), method == "backward")
    seen, steps = [members.copy()], []
    active = np.arange(len(members) if len(widths) else 0)
    kinds = [(width, widths == width) for width in sorted({*widths.tolist()})]
    log_enter, log_stay = np.log(alpha_enter), np.log(alpha_stay)
    while len(active):
        checkpoint()
        current = members[active]
        f, df = stepper.tests(current, active)
        testable = (df > 0) & ~np.isnan(f)
        if method == "forward":
            removes = np.zeros(len(active), bool)
            terms, log_p = _extreme(f, df, kinds, testable & ~current, strongest=True)
        else:
            terms, log_p = _extreme(f, df, kinds, testable & current, strongest=False)
            removes = log_p > log_stay
        if method == "stepwise":
            strongest, entry_log_p = _extreme(f, df, kinds, testable & ~current, strongest=True)
            terms, log_p = (
                np.where(removes, terms, strongest),
                np.where(removes, log_p, entry_log_p),
            )
        (moving,) = (removes if method == "backward" else removes | (log_p <= log_enter)).nonzero()
        if not len(moving):
            break
        terms, active, entered = terms[moving], active[moving], ~removes[moving]
        members[active, terms] = entered
        steps.append(
            SelectionStep(
                terms=terms,
                entered=entered,
                f=f[moving, terms],
                log_p=log_p[moving],
                loss=stepper.loss_after(moving, terms, entered),
                parameters=space.parameters(members[active]),
            )
        )
        if method == "stepwise":
            returned = (np.array(seen)[:, active] == members[active]).all(axis=2).any(axis=0)
            seen.append(members.copy())
            active = active[~returned]
    return members, steps


def _extreme(
    f: Floats, df: Floats, kinds: list[tuple[int, Bools]], eligible: Bools, *, strongest: bool
) -> tuple[Ints, Floats]:
    """Each model's eligible term with the smallest or largest p, and that p's log.

    Terms of one width rank on F, so only each width's best needs a p-value. `kinds` has each
    width, and which terms have it.
    """
    sign, models = 1.0 if strongest else -1.0, np.arange(len(f))
    terms, signed_log_p, signed_f = np.zeros(len(f), np.int64), np.full(len(f), np.inf), sign * f
    for width, has_width in kinds:
        among = eligible & has_width
        best = np.where(among, signed_f, -np.inf).argmax(axis=1)
        at = models, best
        candidate = sign * f_log_p_value(f[at], width, df[at])
        better = among[at] & (candidate < signed_log_p)
        terms[better], signed_log_p[better] = best[better], candidate[better]
    return terms, sign * signed_log_p

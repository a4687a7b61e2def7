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
    while len(active):
        checkpoint()
        current = members[active]
        f, df = stepper.tests(current, active)
        testable = (df > 0) & ~np.isnan(f)
        removable = testable & current & (method != "forward")
        weakest, weakest_log_p = _extreme(f, df, widths, removable, strongest=False)
        enterable = testable & ~current & (method != "backward")
        strongest, strongest_log_p = _extreme(f, df, widths, enterable, strongest=True)
        removes = weakest_log_p > np.log(alpha_stay)
        moving = np.flatnonzero(removes | (strongest_log_p <= np.log(alpha_enter)))
        if not len(moving):
            break
        terms = np.where(removes, weakest, strongest)[moving]
        active, entered = active[moving], ~removes[moving]
        members[active, terms] = entered
        steps.append(
            SelectionStep(
                terms=terms,
                entered=entered,
                f=f[moving, terms],
                log_p=np.where(removes, weakest_log_p, strongest_log_p)[moving],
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
    f: Floats, df: Floats, widths: Ints, eligible: Bools, *, strongest: bool
) -> tuple[Ints, Floats]:
    """Each model's eligible term with the smallest or largest p, and that p's log.

    Terms of one width rank on F, so only each width's best needs a p-value.
    """
    sign = 1 if strongest else -1
    terms, signed_log_p = np.zeros(len(f), np.int64), np.full(len(f), np.inf)
    for width in sorted({*widths[eligible.any(axis=0)].tolist()}):
        among = eligible & (widths == width)
        models = np.flatnonzero(among.any(axis=1))
        best = np.where(among, sign * f, -np.inf)[models].argmax(axis=1)
        candidate = sign * f_log_p_value(f[models, best], width, df[models, best])
        better = candidate < signed_log_p[models]
        terms[models[better]], signed_log_p[models[better]] = best[better], candidate[better]
    return terms, sign * signed_log_p

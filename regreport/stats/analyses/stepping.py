"""Forward, backward and stepwise selection, on a whole stack of data sets at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.steps import SPANNED, StepwiseFits
from regreport.progress import checkpoint
from regreport.spec import Heuristic
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.linear.space import Family

# From the models' members, each term's F and its error df: the same two, from another test.
Retest = Callable[[Bools, Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Step:
    """One step of each data set that has not yet stopped. SSEs are in the kernels' unit."""

    models: Ints
    terms: Ints
    entered: Bools
    f: Floats
    log_p: Floats
    sse: Floats
    parameters: Ints


def walk(
    family: Family,
    method: Heuristic,
    alpha_enter: float,
    alpha_stay: float,
    retest: Retest | None = None,
) -> tuple[Bools, list[Step]]:
    """The free terms that each data set ends with, (B, terms), and the steps on the way."""
    widths = family.widths
    members = np.full((len(family.triangles), len(widths)), method == "backward")
    seen = [members.copy()]
    fits, steps = StepwiseFits(family.triangles, widths), []
    active = np.arange(len(members) if len(widths) else 0)
    while len(active):
        checkpoint()
        current = members[active]
        saved, with_term = fits.toggles(current, active)
        df = family.yardstick.n - family.parameters(current)[:, None] - widths * ~current
        with np.errstate(all="ignore"):
            f = saved / widths / (with_term / df)
        if retest is not None:
            f, df = retest(current, f, df)
        # With more columns than rows, the error or its degrees of freedom can run out.
        testable = (df > 0) & (saved + with_term > SPANNED**2) & ~np.isnan(f)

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
            Step(
                models=active,
                terms=terms,
                entered=entered,
                f=f[moving, terms],
                log_p=np.where(removes, weakest_log_p, strongest_log_p)[moving],
                sse=with_term[moving, terms] + saved[moving, terms] * ~entered,
                parameters=family.parameters(members[active]),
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

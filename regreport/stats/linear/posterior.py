"""True models that could have given the data, drawn from a posterior that uses no selection method.

Terms that are forced, or beyond doubt in the full model, are in every draw with a flat prior. Of
the doubtful terms, none matters with probability one half; otherwise each number of them is
equally likely. Their coefficients have Zellner's g-prior, with g equally likely to be 4, 16, 64
and so on. The data thus say how many weak effects there are and how weak, and a lucky estimate is
shrunk. With the certain terms apart, one huge effect cannot make all the others look like noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.steps import StepwiseFits
from regreport.progress import checkpoint
from regreport.stats.inference.distributions import f_log_p_value
from regreport.stats.linear.space import LinearSpace

BEYOND_DOUBT = 1e-6
NEGLIGIBLE = 1.0
"""An effect under one standard error is planted as none: fitting it would worsen predictions."""
FEWEST_SCALES = 4
DRAWS_PER_CHAIN = 32


class Truths(NamedTuple):
    """B true models."""

    members: Bools
    """(B, terms)"""
    signals: Floats
    """(B, columns): the predictors' triangle times the coefficients."""
    noise: Floats
    """(B,): standard deviations."""


class Posterior:
    """From one triangle, centred if there is an intercept."""

    def __init__(self, root: Floats, widths: Ints, forced: Bools, n: float, intercept: bool):
        space = LinearSpace(root[None], widths, forced, n, intercept)
        full = np.ones((1, len(space.widths)), bool)
        saved, sse = StepwiseFits(space.triangles, space.widths).toggles(full)
        df = n - widths.sum() - intercept
        log_p = f_log_p_value(saved / space.widths / (sse / df), space.widths, df)
        certain = space.with_forced(log_p[0] < np.log(BEYOND_DOUBT))
        # The terms that are in every draw are the forced ones of this space.
        self.doubtful = LinearSpace(root[None], widths, certain, n, intercept)
        strongest = df * (self.doubtful.triangles[0, -1, -1] ** -2 - 1)
        count = max(FEWEST_SCALES, int(np.log2(1 + max(strongest, 0)) / 2) + 1)
        self.scales = np.exp2(2.0 * np.arange(1, count + 1))  # the values of g
        self.root, self.widths, self._df = root, widths, n - self.doubtful.base_parameters

    def log_evidence(self, sse: Floats, columns: Ints) -> Floats:
        """Bayes factors against no doubtful term, with each g along a new last axis."""
        g = self.scales
        unexplained = (1 + g * sse[..., None]) / (1 + g)
        return -(columns[..., None] * np.log1p(g) + self._df * np.log(unexplained)) / 2

    def log_density(self, sse: Floats, columns: Ints, size: Ints) -> Floats:
        """Of models of `size` doubtful terms, up to a constant."""
        p = len(self.doubtful.widths)
        ways = gammaln(p + 1) - gammaln(size + 1) - gammaln(p - size + 1)
        evidence = np.logaddexp.reduce(self.log_evidence(sse, columns), axis=-1)
        return evidence - ways - np.log(p) * (size > 0)

    def models(self, count: int, random: np.random.Generator) -> Bools:
        """Draws of the doubtful terms, by rejection-free Metropolis chains.

        Each step toggles a term in proportion to its chance of being accepted, and a model
        weighs as much as the time that an ordinary chain would have waited there.
        """
        widths, p = self.doubtful.widths, len(self.doubtful.widths)
        if not p:
            return np.zeros((count, 0), bool)
        chains, warm_up = max(4, min(count // DRAWS_PER_CHAIN, 64)), 3 * p
        triangles = np.repeat(self.doubtful.triangles, chains, axis=0)
        members, each = np.ones((chains, p), bool), np.arange(chains)
        density = self.log_density(triangles[:, -1, -1] ** 2, members @ widths, members.sum(axis=1))
        fits, visited, waits = StepwiseFits(triangles, widths), [], []
        for _ in range(warm_up + 4 * p + 30):
            checkpoint()
            saved, with_term = fits.toggles(members)
            change = 1 - 2 * members.astype(np.int64)
            neighbours = self.log_density(
                np.nan_to_num(with_term + saved * members, nan=1.0),
                (members @ widths)[:, None] + change * widths,
                members.sum(axis=1, keepdims=True) + change,
            )
            rates = np.minimum(neighbours - density[:, None], 0)
            visited.append(members.copy())
            waits.append(-np.logaddexp.reduce(rates, axis=1))
            toggled = _pick(rates, random)
            members[each, toggled] ^= True
            density = neighbours[each, toggled]
        log_weights = np.concatenate(waits[warm_up:])
        weights = np.exp(log_weights - log_weights.max())
        return random.choice(np.concatenate(visited[warm_up:]), count, p=weights / weights.sum())

    def truths(self, models: Bools, random: np.random.Generator) -> Truths:
        """Coefficients and noise for these draws of the doubtful terms."""
        members = self.doubtful.with_forced(models)
        basis, tiers = self._basis(members)
        effects = self.root[:-1, -1] @ basis

        base_sse = self.doubtful.base_loss[0, 0]
        sse = (np.sum(effects**2 * (tiers == 2), axis=1) + self.root[-1, -1] ** 2) / base_sse
        g = self.scales[_pick(self.log_evidence(sse, models @ self.doubtful.widths), random)]
        noise = np.sqrt(base_sse * (1 + g * sse) / (1 + g) / random.chisquare(self._df, len(g)))
        kept = np.where(tiers == 1, (g / (1 + g))[:, None], tiers == 0)
        # Drawn before the rotation, so that the signs which QR happens to give play no part.
        errors = np.einsum("bi,bij->bj", random.standard_normal(effects.shape), basis)
        drawn = kept * effects + np.sqrt(kept) * noise[:, None] * errors
        return self._without_negligible(models, np.einsum("bij,bj->bi", basis, drawn), noise)

    def _without_negligible(self, models: Bools, signals: Floats, noise: Floats) -> Truths:
        """Drop negligible effects, least first; the signal is projected on the other terms."""
        triangles = np.repeat(self.root[None], len(models), axis=0)
        triangles[:, :-1, -1] = signals
        widths = self.doubtful.widths
        space = LinearSpace(triangles, self.widths, self.doubtful.forced, np.inf, False)
        models, unit = models.copy(), space.base_loss / noise[:, None] ** 2
        fits, active = StepwiseFits(space.triangles, widths), np.flatnonzero(models.any(axis=1))
        while len(active):
            saved, _ = fits.toggles(models[active], active)
            sizes = np.where(models[active], saved * unit[active] / widths, np.inf)
            dropping = sizes.min(axis=1) < NEGLIGIBLE
            active = active[dropping]
            models[active, sizes[dropping].argmin(axis=1)] = False
        members = self.doubtful.with_forced(models)
        basis, tiers = self._basis(members)
        effects = np.einsum("bi,bij->bj", signals, basis) * (tiers < 2)
        return Truths(members, np.einsum("bij,bj->bi", basis, effects), noise)

    def _basis(self, members: Bools) -> tuple[Floats, Ints]:
        """Orthonormal columns by tier, and their tiers: 0 in every draw, 1 in this, 2 left out."""
        tiers = np.repeat(2 - members - self.doubtful.forced, self.widths, axis=1)
        order = np.argsort(tiers, axis=1, kind="stable")
        return np.linalg.qr(self.root[:-1, order].transpose(1, 0, 2)).Q, np.sort(tiers, axis=1)


def _pick(log_weights: Floats, random: np.random.Generator) -> Ints:
    """One place in each row, in proportion to its weight."""
    return (log_weights + random.gumbel(size=log_weights.shape)).argmax(axis=1)

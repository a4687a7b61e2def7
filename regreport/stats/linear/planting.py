"""Simulated responses for given predictors, made from their factor and not from rows."""

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import SpecError
from regreport.kernels.factor import Factor, triangulate
from regreport.kernels.reorder import whitened
from regreport.kernels.steps import SPANNED
from regreport.stats.linear.scenarios import scenarios
from regreport.stats.linear.space import LinearSpace
from regreport.stats.model import ModelSpace, Planted
from regreport.stats.problem import Problem


class Planter:
    """Plants each of the `scenarios` in turn in a problem's predictors."""

    def __init__(self, problem: Problem, factor: Factor) -> None:
        self._problem, self._both = problem, problem.spec.intercept == "both"
        root, widths, forced = factor.about(means=problem.intercept), problem.widths, problem.forced
        if self._both:  # the intercept is planted or left out like any term, and is the first
            root = factor.with_constant()
            widths, forced = np.append(1, widths), np.append(False, forced)
        self._root, self._order = _canonical(root, widths, fixed=int(self._both))
        self._widths, self._forced = widths[self._order], forced[self._order]
        self._centred = problem.intercept and not self._both
        truths = scenarios(self._root, self._widths, self._forced, problem.n, self._centred)
        self._members, self._signals, self._noise = map(np.array, zip(*truths, strict=True))

    def __call__(self, start: int, stop: int) -> Planted:
        n, widths, forced = self._problem.n, self._widths, self._forced
        random = np.random.default_rng([self._problem.spec.seed, 1, start])
        turns = np.arange(start, stop) % len(self._members)
        members, signals, noise = self._members[turns], self._signals[turns], self._noise[turns]
        roots = with_responses(self._root[:-1, :-1], signals, noise, n - self._centred, random)
        if not self._both:
            space = LinearSpace(roots, widths, forced, n, self._centred)
            return Planted(turns, members, self._order, [space])
        members[:, 0] |= ~members.any(axis=1)  # the smallest model on offer has an intercept
        return Planted(turns, members, self._order, _both_spaces(roots, widths[1:], forced[1:], n))


def planted_in(
    predictors: Floats, coefficients: Floats, noise: float, random: np.random.Generator
) -> list[ModelSpace]:
    """For (rows, columns) of predictors and B sets of coefficients, each led by the intercept."""
    (n, p), root = predictors.shape, Factor.of(predictors.T).with_constant()
    signals = coefficients @ root.T
    least = 10 * SPANNED * np.linalg.norm(signals, axis=1).max() / np.sqrt(n)
    if noise < least:
        raise SpecError(
            f"Beside these coefficients, noise of {noise:g} would be lost in rounding. "
            f"Give at least {2 * least:.1g}, or smaller coefficients."
        )
    roots = with_responses(root, signals, np.full(len(signals), noise), n, random)
    return _both_spaces(roots, np.ones(p, np.int64), np.zeros(p, bool), n)


def normal_samples(
    populations: list[Floats], count: int, n: int, random: np.random.Generator
) -> ModelSpace:
    """`count` samples from each population, a triangle that mixes standard normal variables.

    By Bartlett's decomposition the centred factor of n normal rows is a random triangle times
    the population's. Every population gets the same random triangles.
    """
    p = len(populations[0]) - 1
    each = np.arange(p + 1)
    standard = np.triu(random.standard_normal((count, p + 1, p + 1)))
    standard[:, each, each] = np.sqrt(random.chisquare(n - 1 - each, (count, p + 1)))
    roots = np.concatenate([standard @ population for population in populations])
    return LinearSpace(roots, np.ones(p, np.int64), np.zeros(p, bool), n, True)


def with_responses(
    predictors: Floats, signals: Floats, noise: Floats, n: float, random: np.random.Generator
) -> Floats:
    """Triangles of the predictors and each of B responses: a signal plus normal noise.

    `signals` is (B, columns), each the triangle of `predictors` times coefficients. Rotating the
    rows leaves normal noise as it was, so each column's direction gets one normal draw, and all
    the other directions add up to one chi-square.
    """
    count, columns = signals.shape
    triangles = np.zeros((count, columns + 1, columns + 1))
    triangles[:, :-1, :-1] = predictors
    triangles[:, :-1, -1] = signals + noise[:, None] * random.standard_normal(signals.shape)
    triangles[:, -1, -1] = noise * np.sqrt(random.chisquare(n - columns, count))
    return triangles


def _both_spaces(roots: Floats, widths: Ints, forced: Bools, n: float) -> list[ModelSpace]:
    """With an intercept, and then without."""
    return [LinearSpace.of_constant(roots, widths, forced, n, own) for own in (True, False)]


def _canonical(root: Floats, widths: Ints, fixed: int) -> tuple[Floats, Ints]:
    """The same models in a triangle that units, reference levels and column order do not change.

    The same seed then plants the same models. Terms after the `fixed` first are sorted by their
    fit alone, and a wide term is rotated to the axes of its overlap with everything else.
    """
    unit = whitened(root / np.linalg.norm(root, axis=0), widths)
    blocks = np.split(unit[:, :-1], widths.cumsum()[:-1], axis=1)
    response, rotated = unit[:, -1], []
    for block in blocks:
        overlap = block.T @ unit
        axes = block @ np.linalg.eigh(overlap @ overlap.T).eigenvectors
        rotated.append(axes * np.copysign(1, response @ axes))
    fits = np.array([np.sum((response @ block) ** 2) for block in blocks])
    order = np.append(np.arange(fixed), fixed + np.argsort(-fits[fixed:].round(12), kind="stable"))
    triangle = triangulate(np.column_stack([*(rotated[term] for term in order), response]))
    return triangle * np.copysign(1, triangle.diagonal())[:, None], order

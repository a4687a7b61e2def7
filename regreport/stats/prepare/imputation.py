"""Multiple imputation of missing predictors under a joint normal model.

A Gibbs sampler alternates between the parameters given the completed rows and the missing values
given the parameters, so the imputations carry the uncertainty of both. Values are not rounded to
their scale, nor a categorical's columns to 0 and 1: rounding would bias the regression.
Each segment and wave has means of its own, or the gaps between them would shrink.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import count

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.phrases import Sentence
from regreport.data.terms import Rows, Variable
from regreport.kernels.gibbs import redraw
from regreport.progress import checkpoint, parallel_map, quietly, track
from regreport.stats.inference.row_source import Imputations
from regreport.stats.inference.variance import unit_totals
from regreport.stats.prepare.group_means import GroupMeans, crossed
from regreport.stats.prepare.redundancy import REDUNDANT

IMPUTATIONS = 20
CHAINS = 2
BURN_IN = 100
SPACING = 20
MOST_CELLS = 20_000_000
FEWEST_ANSWERS = 20
FEW_UNITS = 40


def unimputable(rows: Rows, variables: Sequence[Variable]) -> dict[str, str]:
    """Why some variables are set aside: imputation would invent them, or hide a copy."""
    owners = [variable for variable in variables if not variable.parents for _ in variable.columns]
    values = rows.values[: len(owners)]
    answers = np.isfinite(values).sum(axis=1)
    needed = min(values.shape[1], max(FEWEST_ANSWERS, len(owners) + 2))
    few = (
        "{x} was answered in only {given:,} of {rows:,} rows, too few to impute from, so it is "
        "left out."
    )
    reasons: dict[str, str] = {
        owner.name: Sentence(few, x=owner.mention, given=given, rows=values.shape[1])
        for owner, given in zip(owners, answers, strict=True)
        if given < needed and given < 0.8 * values.shape[1]
    }
    matrix = pd.DataFrame(values[:, :10_000].T).corr(min_periods=FEWEST_ANSWERS).to_numpy()
    for later, earlier in np.argwhere(np.tril(np.abs(matrix), -1) > 1 - 1e-12):
        copy, original = owners[later], owners[earlier]
        if not (copy.levels or copy.curved) and original.name not in reasons:
            why = Sentence(REDUNDANT, x=copy.mention, others=original.mention)
            reasons.setdefault(copy.name, why)
    return reasons


def usable_columns(variables: Sequence[Variable], set_aside: Collection[str]) -> Bools:
    """Of the predictors, and then the response. An interaction needs both its parents."""
    usable = [all(own.name not in set_aside for own in v.parents or [v]) for v in variables]
    return np.append(np.repeat(usable, [len(variable.columns) for variable in variables]), True)


def impute(rows: Rows, usable: Bools, seed: int) -> Imputations:
    """Draw the missing cells of the `usable` columns. Those of the others get a placeholder."""
    missing = np.isnan(rows.values)
    observed = np.ma.array(rows.values, mask=missing)
    centre, spread = observed.mean(axis=1).filled(0), observed.std(axis=1).filled(0)
    modelled = usable & (np.ma.ptp(observed, axis=1).filled(0) > 0)
    standard = ((observed - centre[:, None])[modelled] / spread[modelled, None]).filled(0)
    gaps = missing[modelled]
    cells = np.nonzero(missing)
    if not gaps.any():
        return Imputations(rows, (cells[0], cells[1]), centre[None, cells[0]])
    groupings = [rows.segments, rows.waves]
    if rows.segments is not None and rows.waves is not None:
        groupings.append(crossed([rows.segments, rows.waves]))
    cells_shown = max((len(np.unique(own)) for own in groupings if own is not None), default=0)
    units = rows.strata if rows.clusters is None else rows.clusters
    # Where units are few, the mean of a row's neighbours would give its own value away.
    few = max(FEW_UNITS, 2 * len(standard), 4 * cells_shown)
    if units is not None and len(np.unique(units)) > few:
        standard = np.vstack([standard, _cluster_levels(standard, gaps, units)])
    else:
        groupings.append(units)
    varied = [own for own in groupings if own is not None and np.any(own != own[0])]

    drawn = modelled[cells[0]]
    draws = np.tile(centre[cells[0]], (IMPUTATIONS, 1))
    weights = rows.weights_or_ones
    draws[:, drawn] += _draws(standard, gaps, weights, varied, seed) * spread[cells[0][drawn]]
    return Imputations(rows, (cells[0], cells[1]), draws)


def _cluster_levels(standard: Floats, gaps: Bools, clusters: np.ndarray) -> Floats:
    """The mean of the cluster's other answers, for the response and each column with gaps.

    Imputing from these keeps rows of one cluster alike, as the observed ones are.
    """
    wanted = np.append(gaps[:-1].any(axis=1), True)
    numbers = pd.factorize(clusters)[0]
    sums, counts = (
        unit_totals(part, numbers)[:, numbers] - part
        for part in (standard[wanted], (~gaps[wanted]).astype(float))
    )
    return sums / np.maximum(counts, 1)


def _prior(standard: Floats, gaps: Bools) -> tuple[float, Floats]:
    """A number of imaginary rows, in which one common factor drives all columns, and their scatter.

    With fewer complete rows than columns the likelihood has no maximum, and the sampler would
    drift to exact relations among the imputed values. The prior fades as complete rows come in.
    """
    size, modelled = len(standard), len(gaps)
    complete = np.count_nonzero(~gaps.any(axis=0))
    prior_rows = modelled / (1 + complete / (2 * modelled)) ** 2
    answered = (~gaps).astype(float)
    pairwise = standard[:modelled] @ standard[:modelled].T / (answered @ answered.T + 1)
    np.fill_diagonal(pairwise, 0)
    strengths, directions = np.linalg.eigh(pairwise)
    loadings = np.zeros(size)
    loadings[:modelled] = np.clip(directions[:, -1] * np.sqrt(abs(strengths[-1])), -0.9, 0.9)
    return prior_rows, prior_rows * (np.outer(loadings, loadings) + np.diag(1 - loadings**2))


def _draws(
    standard: Floats, gaps: Bools, weights: Floats, groupings: Sequence[Ints], seed: int
) -> Floats:
    """(imputations, missing cells), the cells column by column."""
    prior = _prior(standard, gaps)
    weights = weights * weights.sum() / (weights @ weights)  # they now sum to Kish's n
    chains = [
        _chain(standard, gaps, weights, groupings, prior, np.random.default_rng([seed, 0, number]))
        for number in range(CHAINS)
    ]
    draws: list[Floats] = []
    for turn in track("Imputing", range(-BURN_IN // SPACING, IMPUTATIONS // CHAINS)):
        with quietly():
            drawn = list(parallel_map("Imputing", next, chains))
        if turn >= 0:  # past the burn-in
            draws += drawn
    return np.array(draws)


def _chain(
    standard: Floats,
    gaps: Bools,
    weights: Floats,
    groupings: Sequence[Ints],
    prior: tuple[float, Floats],
    generator: np.random.Generator,
) -> Iterator[Floats]:
    """The missing cells after every `SPACING` sweeps."""
    at_column, at_row = (np.ascontiguousarray(part) for part in np.nonzero(gaps))
    size, cases, scales = len(standard), weights.sum(), np.sqrt(weights)
    rows = np.ascontiguousarray((standard * scales).T)
    prior_rows, prior_scatter = prior
    groups = GroupMeans(groupings, gaps, weights, size) if groupings else None
    df = max(cases - 1 + prior_rows, size + 1) - np.arange(size)
    if groups:  # `rows` then holds the deviations from the groups' means
        groups.redraw(rows, np.zeros(size), np.zeros((size, size)), generator)
        df += groups.count
    for sweep in count(1):
        checkpoint()
        mean = scales @ rows / cases
        # The columns are standardised, so little cancels.
        squares = rows.T @ rows - cases * np.outer(mean, mean) + prior_scatter
        scatter = np.linalg.cholesky(squares + groups.scatter() if groups else squares)
        # Bartlett's factor of a Wishart draw of the precision matrix.
        bartlett = np.tril(generator.standard_normal((size, size)), -1)
        np.fill_diagonal(bartlett, np.sqrt(generator.chisquare(df)))
        root = np.linalg.solve(scatter.T, bartlett)
        mean += np.linalg.solve(root.T, generator.standard_normal(size)) / np.sqrt(cases)
        if groups:
            groups.redraw(rows, mean, np.linalg.inv(root), generator)
        noise = generator.standard_normal(len(at_row))
        redraw(rows, scales, at_row, at_column, mean, root @ root.T, noise)
        if sweep % SPACING == 0:
            drawn = rows[at_row, at_column] / scales[at_row]
            yield drawn + groups.at(at_row, at_column) if groups else drawn

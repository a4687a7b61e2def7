"""Weighted means in domains, and their differences, with design-based variances.

A domain is a segment, a wave, both, or everyone. Every array of results is (1 + segments,
1 + waves, measures), and place 0 of the first two axes is the total. Variances are by Taylor
linearisation, so they allow for a cluster, such as a respondent, being in several domains.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows
from regreport.stats.inference.distributions import barnard_rubin_df
from regreport.stats.inference.row_source import RowSource
from regreport.stats.inference.sampling import SamplingDesign

Measure = Callable[[Floats], Floats]
"""From a block's values to (measures, rows). It must pickle."""


class Estimates(NamedTuple):
    """NaN where a domain is empty, or has nothing to be compared with."""

    value: Floats
    variance: Floats
    df: Floats


class Bases(NamedTuple):
    """Each is (1 + segments, 1 + waves)."""

    cases: Floats
    units: Floats
    """Clusters, or else cases."""
    kish: Floats


class _Totals(NamedTuple):
    """Sums for each pair of a domain and a group of rows, sorted by domain and then by group."""

    domains: Ints
    groups: Ints
    sums: Floats
    """(anything, pairs)"""

    @classmethod
    def of(cls, domains: Ints, groups: Ints, values: Floats) -> "_Totals":
        order = np.lexsort((groups, domains))
        domains, groups = domains[order], groups[order]
        starts = np.flatnonzero(np.append(True, (np.diff(domains) != 0) | (np.diff(groups) != 0)))
        if not len(order):
            return cls(domains, groups, values)
        sums = values.take(order, axis=1)
        if len(starts) < len(order):
            sums = np.add.reduceat(sums, starts, axis=1)
        return cls(domains[starts], groups[starts], sums)

    @classmethod
    def joined(cls, parts: Iterable["_Totals"]) -> "_Totals":
        return cls.of(*(np.concatenate(own, axis=-1) for own in zip(*parts, strict=True)))


class _Block(NamedTuple):
    """A block's sums. In each, the weights come first and the weighted measures follow."""

    by_stratum: _Totals
    counts: _Totals
    """Cases and squared weights."""
    squares: _Totals | None
    """Where rows are the units: each row's sums times its weight, and then squared."""
    by_cluster: _Totals | None
    cluster_strata: _Totals | None
    """Only its keys matter: each cluster, with its stratum in the place of the domain."""


def _summed(
    measure: Measure,
    centre: Floats,
    waves: int,
    sampling: SamplingDesign,
    frequencies: bool,
    rows: Rows,
) -> _Block:
    size = len(rows.index)
    nowhere, weights = np.zeros(size, np.int64), rows.weights_or_ones
    cells = nowhere if rows.segments is None else (rows.segments + 1) * (waves + 1)
    cells = cells if rows.waves is None else cells + rows.waves + 1
    strata = sampling.strata_of(rows)
    plain = np.vstack([np.ones(size), measure(rows.values) - centre])
    weighted = plain * weights
    counts = np.array([weights, weights] if frequencies else [np.ones(size), weights**2])
    by_stratum, counted = _Totals.of(cells, strata, weighted), _Totals.of(cells, nowhere, counts)
    if rows.clusters is not None:
        homes = _Totals.of(strata, rows.clusters, counts[:0])
        return _Block(by_stratum, counted, None, _Totals.of(cells, rows.clusters, weighted), homes)
    of_case = plain if frequencies else weighted
    squares = np.vstack([weighted * of_case[0], weighted * of_case])
    return _Block(by_stratum, counted, _Totals.of(cells, strata, squares), None, None)


class Domains:
    """The sums of one complete data set, from which any mean or difference follows."""

    def __init__(
        self,
        blocks: list[_Block],
        shape: tuple[int, int],
        sampling: SamplingDesign,
        centre: Floats,
    ) -> None:
        self._shape, self._size, self._centre = shape, shape[0] * shape[1], centre
        strata, counts, squares, clusters, homes = (
            None if own[0] is None else _Totals.joined(own) for own in zip(*blocks, strict=True)
        )
        assert strata is not None and counts is not None
        self._strata, self._counts = self._with_margins(strata), self._with_margins(counts)
        self._sums = self._by_domain(self._strata.domains, self._strata.sums)
        correction = sampling.corrections
        # A stratum's total enters with a negative factor, which centres its units on their mean.
        self._grouped = [(self._strata, (1 - correction))]
        self._clusters = self._rows = None
        if clusters is not None and homes is not None:
            ids, first = np.unique(homes.groups, return_index=True)
            numbered = clusters._replace(groups=ids.searchsorted(clusters.groups))
            self._clusters = self._with_margins(numbered)
            self._grouped.append((self._clusters, correction[homes.domains[first]]))
        elif squares is not None:
            squares = self._with_margins(squares)
            own = self._by_domain(squares.domains, squares.sums * correction[squares.groups])
            self._rows = np.split(own, 2)

    def _with_margins(self, cells: _Totals) -> _Totals:
        """Rows with no segment or no wave, which had place 0, count only in the totals."""
        segment, wave = np.divmod(cells.domains, self._shape[1])
        margins = [
            (np.ones(len(wave), bool), 0 * wave),
            (segment > 0, cells.domains - wave),
            (wave > 0, wave),
            ((segment > 0) & (wave > 0), cells.domains),
        ]
        return _Totals.joined(
            _Totals(domains[kept], cells.groups[kept], cells.sums[:, kept])
            for kept, domains in margins
        )

    def _by_domain(self, domains: Ints, values: Floats) -> Floats:
        """(anything, every domain), from values that are sorted by domain."""
        found, starts = np.unique(domains, return_index=True)
        summed = np.zeros((len(values), self._size))
        if len(found):
            summed[:, found] = np.add.reduceat(values, starts, axis=1)
        return summed

    @cached_property
    def bases(self) -> Bases:
        cases, squares = self._by_domain(self._counts.domains, self._counts.sums)
        units = cases
        if self._clusters is not None:
            units = np.bincount(self._clusters.domains, minlength=self._size).astype(float)
        kish = self._sums[0] ** 2 / np.where(squares > 0, squares, np.inf)
        return Bases(*(own.reshape(self._shape) for own in (cases, units, kish)))

    @cached_property
    def _df(self) -> Floats:
        strata = np.bincount(self._strata.domains, minlength=self._size)
        df = self.bases.units.ravel() - strata
        return np.where(df > 0, df, np.nan)

    def _products(self, partners: Ints | None) -> Floats:
        """Over the units, each domain's (weight, total) times its partner's, or else its own.

        The result is (2, 2, measures, domains).
        """
        products = np.zeros((2, 2, len(self._sums) - 1, self._size))
        for totals, factors in self._grouped:
            domains, left, right = totals.domains, totals.sums * factors[totals.groups], totals.sums
            if partners is not None:
                keys = domains * len(factors) + totals.groups
                wanted = partners[domains] * len(factors) + totals.groups
                found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
                both = np.flatnonzero(keys[found] == wanted)
                domains, left, right = domains[both], left[:, both], right[:, found[both]]
            for i, ours in enumerate((left[:1], left[1:])):
                for j, theirs in enumerate((right[:1], right[1:])):
                    products[i, j] += self._by_domain(domains, ours * theirs)
        return products

    @cached_property
    def _row_products(self) -> Floats | float:
        """The same for rows that are units. Each is in a domain and in the totals over it."""
        if self._rows is None:
            return 0.0
        crossed, squared = self._rows
        weights = np.broadcast_to(crossed[:1], crossed[1:].shape)
        return np.array([[weights, crossed[1:]], [crossed[1:], squared[1:]]])

    @cached_property
    def _own_products(self) -> Floats:
        return self._products(None) + self._row_products

    def means(self) -> Estimates:
        mean, gradient = _ratio(self._sums)
        variance = _form(gradient, self._own_products, gradient)
        return self._shaped(mean + self._centre, variance, self._df)

    def differences(self, partners: Ints) -> Estimates:
        """Each domain's mean less that of a domain that shares no row with it; -1 for none.

        `partners` is (1 + segments, 1 + waves), and holds positions in such an array when flat.
        """
        partners = partners.ravel()
        mean, gradient = _ratio(self._sums)
        variance = _form(gradient, self._own_products, gradient)
        covariance = _form(gradient, self._products(partners), gradient[..., partners])
        difference = np.where(partners < 0, np.nan, mean - mean[:, partners])
        df = _welch_df(variance, self._df, variance[:, partners], self._df[partners])
        variance = variance + variance[:, partners] - 2 * covariance
        return self._shaped(difference, np.where(partners < 0, np.nan, variance), df)

    def gaps(self) -> Estimates:
        """Each segment's mean less that of all other rows, in total and in each wave."""
        wholes = np.arange(self._size) % self._shape[1]
        rest = self._sums[:, wholes] - self._sums
        cases = self.bases.cases.ravel()
        rest[0, cases[wholes] == cases] = 0
        (mean, gradient), (other, other_gradient) = _ratio(self._sums), _ratio(rest)
        own, crossed = self._own_products, self._products(wholes) + self._row_products
        rest_products = own[..., wholes] - crossed - crossed.swapaxes(0, 1) + own
        variance = _form(gradient, own, gradient)
        other_variance = _form(other_gradient, rest_products, other_gradient)
        covariance = _form(gradient, crossed - own, other_gradient)
        # The segment's own clusters may be in the rest too, which has no more units than cases.
        other_df = np.minimum(self._df[wholes], cases[wholes] - cases - 1)
        df = _welch_df(variance, self._df, other_variance, np.where(other_df > 0, other_df, np.nan))
        return self._shaped(mean - other, variance + other_variance - 2 * covariance, df)

    def _shaped(self, value: Floats, variance: Floats, df: Floats) -> Estimates:
        arrays = np.broadcast_arrays(value, variance.clip(0), df)
        return Estimates(*(own.T.reshape(*self._shape, -1) for own in arrays))


def _ratio(sums: Floats) -> tuple[Floats, Floats]:
    """The means, and their gradients in the weight and in the total."""
    weight = np.where(sums[:1] > 0, sums[:1], np.nan)
    mean = sums[1:] / weight
    return mean, np.array([-mean, np.ones_like(mean)]) / weight


def _form(left: Floats, products: Floats, right: Floats) -> Floats:
    return np.einsum("imd,ijmd,jmd->md", left, products, right)


def _welch_df(first: Floats, first_df: Floats, second: Floats, second_df: Floats) -> Floats:
    """So that a small domain is not credited with a large one's degrees of freedom."""
    first, second = first.clip(1e-150), second.clip(1e-150)
    part = first / (first + second)
    return 1 / (part**2 / first_df + (1 - part) ** 2 / second_df)


def estimate_domains(
    source: RowSource,
    sampling: SamplingDesign,
    measure: Measure,
    typical: Floats,
    ask: Callable[[Domains], Mapping[str, Estimates]],
) -> tuple[dict[str, Estimates], Bases]:
    """What `ask` estimates, pooled over any imputations by Rubin's rules.

    `typical` is a row of values. The sums are centred on it, which keeps their precision.
    """
    design, centre = source.design, measure(typical[:, None])
    shape = 1 + len(design.segments), 1 + len(design.waves)
    work = partial(_summed, measure, centre, len(design.waves), sampling, source.frequencies)
    answers = []
    for imputation in range(sampling.imputations):
        domains = Domains(list(source.map("Scores", work, imputation)), shape, sampling, centre)
        answers.append(ask(domains))
    return {name: _pooled([own[name] for own in answers]) for name in answers[0]}, domains.bases


def _pooled(estimates: list[Estimates]) -> Estimates:
    if (count := len(estimates)) == 1:
        return estimates[0]
    values, variances, df = (np.array(own) for own in zip(*estimates, strict=True))
    within, between = variances.mean(axis=0), values.var(axis=0, ddof=1) * (1 + 1 / count)
    pooled_df = barnard_rubin_df(within, between, df.mean(axis=0), count)
    # A measure with no gaps, such as the response, keeps the design's degrees of freedom.
    complete = between <= 1e-12 * within
    return Estimates(values.mean(axis=0), within + between, np.where(complete, df[0], pooled_df))

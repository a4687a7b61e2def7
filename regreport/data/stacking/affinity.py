"""What the answers show about a pairing: a brand's response goes best with its own ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from regreport.arrays import Floats
from regreport.data.coding.cells import Factored, read_block
from regreport.data.coding.sample import Draw, Sampler
from regreport.data.dataset import Dataset

Pair = tuple[int, int]
"""The places of a brand among the response's, and among the predictors'."""

CLEAR = 3.0
"""Standard errors."""
_BY_CHANCE = 0.005
"""How often codes that are right may be doubted, over all the brands."""
_FEWEST_CASES = 30
_LEAST_LIKENESS = 0.6
"""How far a pair must be from the level of different brands toward that of the same brand."""


@dataclass(frozen=True)
class Affinity:
    """The correlation of each brand's response with an index of each brand's predictors."""

    correlations: Floats
    """NaN where too few people answered both, or the answers are not numbers."""
    errors: Floats
    presumed: Sequence[Pair]

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        responses: Sequence[str],
        predictors: Sequence[Mapping[str, str]],
        presumed: Sequence[Pair],
    ) -> Self:
        """`predictors` has each brand's columns by question. `presumed` pairs weight the index."""
        questions = list(dict.fromkeys(question for own in predictors for question in own))
        columns = [*responses, *(column for own in predictors for column in own.values())]
        ranks = _sampled_ranks(dataset, list(dict.fromkeys(columns)))
        y = ranks[list(responses)].to_numpy().T
        x = np.stack(
            [
                ranks.reindex(columns=[own.get(q) for q in questions]).to_numpy()
                for own in predictors
            ]
        )
        rated, x = ~np.isnan(x).all(axis=2), np.nan_to_num(x)
        links = {(r, p): np.nan_to_num(y[r]) @ x[p] for r, p in presumed}
        correlations, cases = np.full((2, len(y), len(x)), np.nan)
        for r, response in enumerate(y):
            # A brand's own presumed pair is left out of its weights, lest it confirm itself.
            others = [link for (brand, _), link in links.items() if brand != r]
            index = x @ sum(others, np.zeros(len(questions)))
            correlations[r], cases[r] = _correlations(response, np.where(rated, index, np.nan))
        return cls(correlations, 1 / np.sqrt(np.maximum(cases, 1)), presumed)

    def favours(self, pair: Pair) -> bool:
        """Whether each of the two goes better with the other than with any third."""
        own = self.correlations[pair]
        rivals = np.append(self.correlations[pair[0]], self.correlations[:, pair[1]])
        return bool(own > 0 and not (rivals > own).any())

    def supports(self, pair: Pair) -> bool:
        """Whether it is favoured, in data that do tell one brand from another."""
        same, different = self._levels[pair[0]]
        return self.favours(pair) and bool(same - different > CLEAR * self.errors[pair])

    def confirms(self, pair: Pair) -> bool:
        """Whether it is favoured, and clearly closer than two different brands are."""
        own, (same, different) = self.correlations[pair], self._levels[pair[0]]
        margin = max(CLEAR * self.errors[pair], _LEAST_LIKENESS * (same - different))
        return self.favours(pair) and bool(own - different > margin)

    def contradicts(self, pair: Pair, errors: float) -> bool:
        """Whether it is less close than a brand is to itself, by so many standard errors."""
        own, (same, different) = self.correlations[pair], self._levels[pair[0]]
        margin = errors * self.errors[pair]
        shortfall = same - own > max(margin, _LEAST_LIKENESS * (same - different))
        return bool(shortfall and same - different > margin)

    def better(self, pair: Pair) -> int | None:
        """The predictors' brand that goes clearly better with this response, if there is one."""
        row, errors = self.correlations[pair[0]], self.errors[pair[0]]
        lead = np.nan_to_num((row - row[pair[1]]) / np.hypot(errors, errors[pair[1]]))
        best, clear = int(lead.argmax()), max(CLEAR, -ndtri(_BY_CHANCE / self.correlations.size))
        return best if lead[best] > clear and self.favours((pair[0], best)) else None

    @cached_property
    def _levels(self) -> list[tuple[float, float]]:
        """For each response: the usual correlation within other brands, and between two brands."""
        between = self.correlations.copy()
        for pair in self.presumed:
            between[pair] = np.nan
        within = (
            np.array([self.correlations[pair] for pair in self.presumed if pair[0] != r])
            for r in range(len(between))
        )
        return [(_median(own), _median(between)) for own in within]


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _sampled_ranks(dataset: Dataset, columns: Sequence[str]) -> pd.DataFrame:
    """Standardised ranks, which an undeclared code such as 99 hardly disturbs."""
    sampler = Sampler(len(columns))
    for draw in dataset.map("Pairing the brands", columns, Draw.of):
        sampler.add(draw)
    sample = sampler.frame()
    numbers = pd.DataFrame(
        {
            name: cells.spread(cells.numbers(), np.nan) if isinstance(cells, Factored) else cells
            for name, cells in read_block(sample).items()
        }
    )
    ticks = numbers.columns[numbers.nunique() == 1]  # a box is ticked, or else its cell is empty
    numbers[ticks] = numbers[ticks].notna().astype(float)
    ranks = numbers.rank()
    return (ranks - ranks.mean()) / ranks.std()


def _correlations(y: Floats, indexes: Floats) -> tuple[Floats, Floats]:
    """Of `y` with each row of `indexes`, on the cases that have both; and those cases."""
    both = ~np.isnan(indexes + y)
    cases = both.sum(axis=1)
    ours, theirs = (np.where(both, values, 0) for values in (y, indexes))
    with np.errstate(divide="ignore", invalid="ignore"):
        ours, theirs = ((v - (v.sum(axis=1) / cases)[:, None]) * both for v in (ours, theirs))
        found = (ours * theirs).sum(axis=1) / np.sqrt(
            (ours**2).sum(axis=1) * (theirs**2).sum(axis=1)
        )
    return np.where(cases >= _FEWEST_CASES, found, np.nan), cases

"""Where the other columns put each of a battery's words, by reciprocal averaging."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.coding.entry import Entry
from regreport.data.coding.scheme import category_values
from regreport.data.coding.trends import MOST_COVARIATES, NON_ANSWER_SLACK, ScoredSample

Order = Literal["clear", "unclear", "none"]
"""Whether the words lie along one line, beyond what chance would give."""

_ROUNDS = 3
_POINT_SLACK, _END_SLACK = 0.06, 0.2
"""In standard deviations: how unevenly a scale's points may lie. An end takes all beyond it."""


@dataclass(frozen=True)
class Positions:
    spelling: Mapping[str, str]
    """By folded word."""
    means: Mapping[str, float]
    """Of what the other columns predict for an item, over the cases that chose the word."""
    precisions: Mapping[str, float]
    rows: Mapping[str, int]
    order: Order

    def _line(self, scores: Mapping[str, float]) -> tuple[float, float]:
        """The chi-square that a straight line through the scored words explains, and leaves."""
        scored = [word for word in self.means if word in scores]
        precisions = np.array([self.precisions[word] for word in scored])
        if not precisions.sum():
            return 0.0, 0.0
        x, y = np.array([(scores[word], self.means[word]) for word in scored]).T
        slack = np.where((x == x.min()) | (x == x.max()), _END_SLACK, _POINT_SLACK)
        weights = precisions / (1 + precisions * slack**2)
        x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
        explained = (weights @ (x * y)) ** 2 / ((weights @ x**2) or 1)
        return float(explained), float(weights @ y**2 - explained)

    def misfit(self, scores: Mapping[str, float]) -> float:
        """The chi-square of evenly spaced scores. Words without one should be about average."""
        gaps = [word for word in self.means if word not in scores and self.precisions[word]]
        variances = {word: 1 / self.precisions[word] + 2 * NON_ANSWER_SLACK**2 for word in gaps}
        return self._line(scores)[1] + sum(self.means[word] ** 2 / variances[word] for word in gaps)

    def agreement(self, scores: Mapping[str, float]) -> float:
        """The correlation of the scores with the positions."""
        explained, left = self._line(scores)
        return math.sqrt(explained / ((explained + left) or 1))

    def dip_penalty(self, order: Sequence[str]) -> float:
        """What speaks against an order in which the counts dip, as on most scales they do not."""
        counts = [self.rows[word] for word in order]
        dips = (
            min(max(counts[:place]), max(counts[place + 1 :])) / count
            for place, count in enumerate(counts[1:-1], 1)
        )
        return sum(4 * math.log(dip) for dip in dips if dip > 1)


def _choices(entry: Entry, sample: ScoredSample, words: list[str]) -> Ints:
    """Each row's position among the words, or their number where it chose none."""
    own = [entry.answers.label(value).casefold() for value in category_values(entry.answers)]
    places = np.array([*(words.index(word) for word in own), len(words)])
    return places[np.nan_to_num(sample.scores(entry), nan=-1).astype(np.intp)]


def goes_with(entry: Entry, covariate: Floats, sample: ScoredSample) -> bool:
    """Whether the categories differ on the covariate, clearly and by enough to matter."""
    counts, sums = sample.levels(entry).totals(covariate)
    chi_square, df = (sums**2 / np.maximum(counts, 1)).sum(), len(counts) - 1
    return bool(chi_square > max(df + 7 * math.sqrt(df), df + 0.04 * counts.sum()))


def estimate_positions(
    battery: Sequence[Entry], sample: ScoredSample, known: Mapping[str, float] | None = None
) -> list[Positions]:
    """From the `known` scores of some of the words, or else from the leading singular vectors.

    There may be a second result. Where some people favour both extremes, or keep saying "don't
    know", that habit can set the words further apart than their order does.
    """
    spelling, rows = {}, dict[str, int]()
    for entry in battery:
        for value, count in entry.answers.counts.items():
            label = entry.answers.label(value)
            spelling[label.casefold()] = label
            rows[label.casefold()] = rows.get(label.casefold(), 0) + count
    words = list(spelling)
    items = [_choices(entry, sample, words) for entry in battery[:MOST_COVARIATES]]
    others = sample.ranks(without=[entry.name for entry in battery])
    counts = np.array([np.bincount(item, minlength=len(words) + 1)[:-1] for item in items])
    weights = counts.sum(axis=0)
    starts, order = _leading_directions(items, others, counts)
    if known:
        centre = np.mean(list(known.values()))
        starts = [np.array([known.get(word, centre) for word in words])]

    results: list[Positions] = []
    first = np.zeros(len(words))
    for scores in starts:
        for _ in range(_ROUNDS):
            means, precisions = _averaged(items, others, counts, scores)
            means = means - first * (weights @ (means * first)) / ((weights @ first**2) or 1)
            scores = means if means.any() else scores
        first = means
        # The favourable end is taken to go with the response, or else with the other columns, or
        # else to be the end that most people are near.
        total = sum(np.append(scores, 0)[item] for item in items)
        guides = others[:1] if sample.entries[sample.response].scoring else others
        leaning = guides.sum(axis=0) @ total if len(others) else -weights @ scores**3
        signed = -means if leaning < 0 and not known else means
        by_word = (dict(zip(words, each.tolist(), strict=True)) for each in (signed, precisions))
        results.append(Positions(spelling, next(by_word), next(by_word), rows, order))
    return results


def _leading_directions(
    items: Sequence[Ints], others: Floats, counts: Ints
) -> tuple[list[Floats], Order]:
    """The scorings that best tell the covariates apart, and whether they show an order."""
    size = counts.shape[1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    scaled = []
    for item, share, count in zip(items, shares, counts, strict=True):
        indicators = ((item == np.arange(size)[:, None]) - share[:, None]) * (item < size)
        scaled.append(indicators / np.sqrt(np.maximum(count, 1))[:, None])
    blocks = []
    for place, own in enumerate(scaled):
        # A few neighbours are enough to start from, and keep the work linear in the items.
        near = [scaled[(place + step) % len(items)] for step in range(1, min(len(items), 4))]
        covariates = np.vstack([others, *(each * math.sqrt(len(items[0])) for each in near)])
        blocks.append(covariates @ own.T)
    z = np.vstack(blocks)
    if not z.size:
        return [np.zeros(size)], "unclear"
    _, singular, directions = np.linalg.svd(z, full_matrices=False)
    directions = directions / np.sqrt(np.maximum(counts.sum(axis=0), 1))
    by_chance = math.sqrt(len(z)) + math.sqrt(size - 1) + 1.5
    clear = np.count_nonzero(singular > by_chance)
    starts = list(directions[: 2 if clear > 1 else 1])
    # Categories that are asked twice, as brands are, agree word by word and not along one line.
    if clear > 2 and singular[2] > 0.7 * singular[0]:
        return starts, "none"
    return starts, "clear" if clear else "unclear"


def _averaged(
    items: Sequence[Ints], others: Floats, counts: Ints, scores: Floats
) -> tuple[Floats, Floats]:
    """Predict each scored item from all else, and average the predictions by the word chosen."""
    size = len(scores)
    centred = [scores - count @ scores / max(count.sum(), 1) for count in counts]
    scored = np.array([np.append(own, 0)[item] for own, item in zip(centred, items, strict=True)])
    spreads = np.sqrt((scored**2).mean(axis=1, keepdims=True))
    columns = np.vstack([scored / np.where(spreads > 0, spreads, 1), others])
    # The ridge keeps the regressions steady when there are few rows for so many columns.
    inverse = np.linalg.inv(columns @ columns.T + 2 * len(columns) * np.eye(len(columns)))
    sums, precisions = np.zeros(size), np.zeros(size)
    grand_mean = np.average(scores, weights=counts.sum(axis=0) + 1e-9)
    for place, item in enumerate(items):
        predicted = columns[place] - inverse[place] @ columns / inverse[place, place]
        # Its mean over a word is `strength` times the word's standard score, plus noise.
        strength = min(max(float(predicted @ columns[place]) / len(item), 1e-9), 0.98)
        noise = max(float(predicted @ predicted) / len(item) - strength**2, 1e-9)
        offset = counts[place] @ scores / max(counts[place].sum(), 1) - grand_mean
        position = predicted / strength + offset / (spreads[place, 0] or 1)
        weight = strength**2 / noise
        sums += weight * np.bincount(item, position, size + 1)[:size]
        precisions += weight * counts[place]
    return sums / np.where(precisions > 0, precisions, 1), precisions

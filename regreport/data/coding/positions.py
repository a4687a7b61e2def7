"""Where the other columns put each of a battery's words, by reciprocal averaging."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.coding.entry import Entry
from regreport.data.coding.scoring import category_values
from regreport.data.coding.trends import MOST_WITNESSES, NON_ANSWER_SLACK, Witnesses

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

    @property
    def words(self) -> list[str]:
        return list(self.means)

    def mean(self, word: str) -> float:
        return self.means[word]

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
        gaps = [word for word in self.means if word not in scores]
        _, left = self._line(scores)
        return left + sum(
            self.means[word] ** 2 / (1 / self.precisions[word] + 2 * NON_ANSWER_SLACK**2)
            for word in gaps
            if self.precisions[word]
        )

    def agreement(self, scores: Mapping[str, float]) -> float:
        """The correlation of the scores with the positions."""
        explained, left = self._line(scores)
        return math.sqrt(explained / ((explained + left) or 1))

    def raggedness(self, order: Sequence[str]) -> float:
        """What speaks against an order in which the counts dip, as on most scales they do not."""
        counts = [self.rows[word] for word in order]
        dips = (
            min(max(counts[:place]), max(counts[place + 1 :])) / count
            for place, count in enumerate(counts[1:-1], 1)
        )
        return sum(4 * math.log(dip) for dip in dips if dip > 1)


def _choices(entry: Entry, witnesses: Witnesses, words: list[str]) -> Ints:
    """Each row's position among the words, or their number where it chose none."""
    own = [entry.answers.label(value).casefold() for value in category_values(entry.answers)]
    places = np.array([*(words.index(word) for word in own), len(words)])
    return places[np.nan_to_num(witnesses.scores(entry), nan=-1).astype(np.intp)]


def goes_with(entry: Entry, witness: Floats, witnesses: Witnesses) -> bool:
    """Whether the categories differ on the witness, clearly and by enough to matter."""
    counts, sums = witnesses.levels(entry).totals(witness)
    chi_square, df = (sums**2 / np.maximum(counts, 1)).sum(), len(counts) - 1
    return bool(chi_square > max(df + 7 * math.sqrt(df), df + 0.04 * counts.sum()))


def estimate_positions(
    battery: Sequence[Entry], witnesses: Witnesses, known: Mapping[str, float] | None = None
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
    items = [_choices(entry, witnesses, words) for entry in battery[:MOST_WITNESSES]]
    others = witnesses.ranks(without=[entry.name for entry in battery])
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
        guides = others[:1] if witnesses.entries[witnesses.response].scoring else others
        leaning = guides.sum(axis=0) @ total if len(others) else -weights @ scores**3
        signed = -means if leaning < 0 and not known else means
        by_word = (dict(zip(words, each.tolist(), strict=True)) for each in (signed, precisions))
        results.append(Positions(spelling, next(by_word), next(by_word), rows, order))
    return results


def _leading_directions(
    items: Sequence[Ints], others: Floats, counts: Ints
) -> tuple[list[Floats], Order]:
    """The scorings that best tell the witnesses apart, and whether they show an order."""
    size = counts.shape[1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    indicators = [
        ((item == np.arange(size)[:, None]) - share[:, None]) * (item < size)
        for item, share in zip(items, shares, strict=True)
    ]
    scaled = [
        own / np.sqrt(np.maximum(count, 1))[:, None]
        for own, count in zip(indicators, counts, strict=True)
    ]
    blocks = []
    for place, own in enumerate(scaled):
        # A few neighbours are enough to start from, and keep the work linear in the items.
        near = [scaled[(place + step) % len(items)] for step in range(1, min(len(items), 4))]
        blocks.append(
            np.vstack([others, *(each * math.sqrt(len(items[0])) for each in near)]) @ own.T
        )
    z = np.vstack(blocks)
    if not z.size:
        return [np.zeros(size)], "unclear"
    _, singular, directions = np.linalg.svd(z, full_matrices=False)
    directions = directions / np.sqrt(np.maximum(counts.sum(axis=0), 1))
    by_chance = math.sqrt(len(z)) + math.sqrt(size - 1) + 1.5
    clear = np.count_nonzero(singular > by_chance)
    # Categories that are asked twice, as brands are, agree word by word and not along one line.
    nominal = clear > 2 and singular[2] > 0.7 * singular[0]
    return list(
        directions[: min(max(clear, 1), 2)]
    ), "none" if nominal else "clear" if clear else "unclear"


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
    for place, item in enumerate(items):
        predicted = columns[place] - inverse[place] @ columns / inverse[place, place]
        # Its mean over a word is `strength` times the word's standard score, plus noise.
        strength = min(max(float(predicted @ columns[place]) / len(item), 1e-9), 0.98)
        noise = max(float(predicted @ predicted) / len(item) - strength**2, 1e-9)
        offset = counts[place] @ scores / max(counts[place].sum(), 1) - np.average(
            scores, weights=counts.sum(axis=0) + 1e-9
        )
        position = predicted / strength + offset / (spreads[place, 0] or 1)
        weight = strength**2 / noise
        sums += weight * np.bincount(item, position, size + 1)[:size]
        precisions += weight * counts[place]
    return sums / np.where(precisions > 0, precisions, 1), precisions

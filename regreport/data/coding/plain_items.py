"""The items of a battery that is plainly sound, which then need no tests of their own.

Most columns of a survey are such items, and one look at all of them costs far less than testing
each for codes at its ends and for categories.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.data.coding.entry import Entry
from regreport.data.coding.trends import CLEAR_Z, ScoredSample

_FEWEST_ITEMS = 6
_LEAST_CORRELATION = 0.2


def plain_items(entries: Sequence[Entry], sample: ScoredSample) -> set[str]:
    """Bare ratings that end alike, go with each other, and follow the trend to their ends."""
    batteries: dict[float, list[str]] = defaultdict(list)
    for entry in entries:
        answers, profile = entry.answers, entry.answers.profile
        bare = entry.scoring and answers.bare
        low, high = profile.low, profile.high
        unbroken = profile.whole and len(answers.rows) == high - low + 1
        on_scale = 4 <= high <= 10 and low >= (0 if high == 10 else 1)
        if bare and unbroken and on_scale and entry.name != sample.response:
            batteries[high].append(entry.name)
    large = (names for names in batteries.values() if len(names) >= _FEWEST_ITEMS)
    return {name for names in large for name in _sound(names, sample)}


def _sound(names: Sequence[str], sample: ScoredSample) -> list[str]:
    cells = [sample.cells[name] for name in names]
    if not all(isinstance(column, np.ndarray) for column in cells):
        return []
    scores = np.array(cells)
    given = ~np.isnan(scores)
    scores[~given] = 0
    means = scores.sum(axis=1, keepdims=True) / given.sum(axis=1, keepdims=True).clip(1)
    centred = (scores - means) * given
    halo = _unit(centred.sum(axis=0) - centred)
    correlations = (_unit(centred) * halo).mean(axis=1)
    members = correlations > max(_LEAST_CORRELATION, CLEAR_Z / sample.rows**0.5)
    response = np.nan_to_num(sample.response_ranks)
    aligned = np.sign(centred @ response)[:, None] * response
    used = given & members[:, None]
    points = scores[used].astype(np.intp)
    if not (used.any() and all(_rises_to_ends(points, each[used]) for each in (halo, aligned))):
        return []
    return [name for name, member in zip(names, members, strict=True) if member]


def _unit(rows: Floats) -> Floats:
    return rows / np.sqrt((rows**2).mean(axis=1, keepdims=True)).clip(1e-300)


def _rises_to_ends(points: Ints, covariate: Floats) -> bool:
    """Whether no outer step of the covariate's means falls by more than a standard error."""
    counts, sums = np.bincount(points), np.bincount(points, covariate)
    counts, sums = counts[counts > 0], sums[counts > 0]
    steps = np.diff(sums / counts) / np.sqrt(1 / counts[1:] + 1 / counts[:-1])
    return len(steps) > 2 and bool(min(steps[0], *steps[-2:]) > -1)

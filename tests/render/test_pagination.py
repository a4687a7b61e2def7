"""Splitting rows over slides, and a wide table into parts."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from regreport.render.layout.pagination import paginate, split_columns


@pytest.mark.parametrize("seed", range(20))
def test_runs_are_as_few_and_as_even_as_brute_force_finds(seed):
    sizes = np.random.default_rng(seed).integers(1, 20, 8).tolist()
    every = ((0, *cuts, 8) for count in range(8) for cuts in combinations(range(1, 8), count))
    options = [(len(cuts) - 1, max(sum(sizes[a:b]) for a, b in pairwise(cuts))) for cuts in every]
    runs = paginate(sizes, 30)
    assert [index for run in runs for index in run] == list(range(8))
    fullest = max(sum(sizes[index] for index in run) for run in runs)
    assert (len(runs), fullest) == min(option for option in options if option[1] <= 30)


def test_each_part_repeats_the_stub_and_a_column_too_wide_for_any_has_its_own():
    assert split_columns([10, 5, 5, 90, 5], stub=1, room=25) == [[0, 1, 2], [0, 3], [0, 4]]

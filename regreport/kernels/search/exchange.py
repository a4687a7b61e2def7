"""Good models to start a search from: forward and backward paths, with swaps at every step.

This sweeps the cross-product matrix, which is quick and loses digits. It only proposes models;
their SSEs are computed from the factor before anything is pruned by them.
"""

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.lanes import (
    LANES,
    cell,
    entry,
    inner,
    int64,
    padded_rows,
    read,
    splat,
    write,
)
from regreport.kernels.search.incumbents import Incumbents, blank_limits, offer, set_limits

# Past this much work a path makes no more swaps.
MOST_WORK = 1_000_000_000
LONGEST_TABU = 4
# With a score and at most this many terms, branch and bound finds the best sooner than swaps.
FEW_TERMS = 60


def propose(
    triangles: Floats,
    starts: Ints,
    sizes: Ints,
    score: Floats,
    incumbents: Incumbents,
    steps: int,
    seed: int,
) -> Ints:
    """Offer the models along a path, and their neighbours, as incumbents; return the work done.

    With seed 0 the path goes straight up and down. With another it wanders, around the best size
    if there is a score, and a term that has just moved is tabu for a few steps, to escape local
    optima.
    """
    n, p = triangles.shape[1], len(sizes)
    work = np.zeros(len(triangles), np.int64)
    room = blank_limits(n), np.zeros(p, np.bool_), np.zeros(p, np.int64), padded_rows(n + 2, n)
    _follow_paths(triangles, starts, sizes, score, incumbents, steps, seed, work, *room)
    return work


@inner
def _sweep(swept: Floats, n: int, first: int, stop: int) -> None:
    """Move columns into the model or out of it. Row n keeps a copy of the diagonal."""
    for k in range(first, stop):
        inverse = 1.0 / cell(swept, k, k)
        for i in range(n):
            if i != k:
                entry = cell(swept, k, i)
                for v in range(0, n, LANES):
                    write(swept, i, v, read(swept, i, v) - entry * inverse * read(swept, k, v))
        for i in range(n):
            swept[i, k] = swept[k, i] = cell(swept, k, i) * abs(inverse)
            swept[n, i] = cell(swept, i, i)
        swept[k, k] = swept[n, k] = -inverse


@inner
def _change(swept: Floats, n: int, first: int, stop: int) -> float:
    """What sweeping a term does to the SSE; for a wide term, a guess from its single columns."""
    change = 0.0
    for j in range(first, stop):
        change -= cell(swept, n - 1, j) * cell(swept, n - 1, j) / cell(swept, n, j)
    return change


@inner
def _gains_without(swept: Floats, n: int, first: int, stop: int) -> None:
    """Put in row n + 1 what each column would take off the SSE, were this term dropped."""
    for v in range(0, n, LANES):
        product, square = read(swept, n - 1, v), read(swept, n, v)
        for i in range(first, stop):
            link = read(swept, i, v) * (1.0 / cell(swept, n, i))
            product -= link * cell(swept, n - 1, i)
            square -= link * read(swept, i, v)
        write(swept, n + 1, v, product * product / square)


@inner
def _cross_product(swept: Floats, triangles: Floats, b: int) -> None:
    n = triangles.shape[1]
    for i in range(n):
        for j in range(n):
            swept[i, j] = triangles[b, i, j] if j >= i else 0.0
    for i in range(n - 1, -1, -1):  # row i needs only the factor's rows up to i
        for k in range(i + 1):
            swept[n + 1, k] = cell(swept, k, i)
        for v in range(0, n, LANES):
            products = splat(0.0)
            for k in range(i + 1):
                products += cell(swept, n + 1, k) * read(swept, k, v)
            write(swept, i, v, products)
        swept[n, i] = cell(swept, i, i)


@entry
def _follow_paths(
    triangles: Floats,
    starts: Ints,
    sizes: Ints,
    score: Floats,
    incumbents: Incumbents,
    steps: int,
    seed: int,
    works: Ints,
    limits: Floats,
    member: Bools,
    tabu_until: Ints,
    swept: Floats,
) -> None:
    p, n, full = len(sizes), triangles.shape[1], score.shape[2] - 1
    scored, zero = incumbents.values.shape[1] == 1, int64(0)
    swapping = seed != 0 or not scored or p > FEW_TERMS
    for b in range(len(triangles)):
        set_limits(incumbents, b, score, limits, zero, full + 1)
        _cross_product(swept, triangles, b)
        for term in range(p):
            member[term], tabu_until[term] = False, 0
        size, work, random, centre, best = zero, n * n * n // 4, seed, 0, np.inf
        for step in range(steps):
            shrinking = step >= p
            if seed:
                random = random * 6364136223846793005 + 1442695040888963407
                if not scored:
                    centre = 2 * full * (step if 2 * step < steps else steps - step) // steps
                aim = centre + ((random >> 40) % 9 - 4) * full // p
                shrinking = size == full or (size > aim and size > 0)
            chosen, other, least = -1, -1, np.inf
            for term in range(p):
                if member[term] == shrinking and tabu_until[term] <= step:
                    change = _change(swept, n, starts[term], starts[term + 1]) / sizes[term]
                    if chosen < 0 or change < least:
                        chosen, least = term, change
            if seed and chosen >= 0:
                tabu_until[chosen] = step + 1 + (random >> 50) % LONGEST_TABU

            before, undoing = np.inf, False
            for _ in range(p):  # make that move, and then swaps for as long as they gain
                for term in (chosen, other):
                    if term >= 0:
                        _sweep(swept, n, starts[term], starts[term + 1])
                        work += n * (12 + n // 4) * (starts[term + 1] - starts[term])
                        size += -sizes[term] if member[term] else sizes[term]
                        member[term] = not member[term]
                sse = abs(cell(swept, n - 1, n - 1))
                if sse < cell(limits, 0, full - size):
                    work += offer(incumbents, b, score, limits, member, size, sse)
                value = score[b, 0, size] * sse + score[b, 1, size]
                if value < best:
                    centre, best = size, value
                if undoing or not swapping or work > MOST_WORK:
                    break
                if other >= 0 and not sse < before:  # a wide term's guess was wrong
                    undoing = True
                    continue
                chosen, before, least = -1, sse, sse * (1 - 1e-9)
                for leaving in range(p):
                    if not member[leaving] or tabu_until[leaving] > step:
                        continue
                    first, stop = starts[leaving], starts[leaving + 1]
                    without = sse + _change(swept, n, first, stop)
                    _gains_without(swept, n, first, stop)
                    work += 6 * n
                    for entering in range(p):
                        if member[entering] or sizes[entering] != sizes[leaving]:
                            continue
                        after, width = without, starts[entering + 1] - starts[entering]
                        for j in range(width):
                            after -= cell(swept, n + 1, starts[entering] + j)
                        if after < least and tabu_until[entering] <= step:
                            chosen, other, least = leaving, entering, after
                        if (
                            sse <= after < cell(limits, 0, full - size)
                            and stop - first + width == 2
                        ):
                            member[leaving], member[entering] = False, True
                            work += offer(incumbents, b, score, limits, member, size, after)
                            member[leaving], member[entering] = True, False
                if chosen < 0:
                    break
        works[b] = work

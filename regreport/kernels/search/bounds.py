"""Which of a node's children can still hold a model that is good enough.

Dropping the columns D raises the SSE by the maximum of 2 u'b - u'Au over u on D. Take a diagonal
ceiling C with M = C - A positive semi-definite. Then u'Mu lies above its tangent at any guess v,
the maximum separates by column, and

    rise(D) >= sum over D of h_j, less v'Mv,    h_j = (b + Mv)_j² / C_j.

This is the dual of the perspective relaxation. It holds for every v and is tight when v is near
the best u, so a node takes its parent's guess and improves it in a few steps. A ceiling holds for
all descendants, whose A is smaller; it is lowered again only where much work remains.
"""

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.lanes import (
    LANES,
    cell,
    inner,
    int64,
    larger,
    leading,
    leading_zeros,
    less_flags,
    precedes,
    read,
    shifted,
    smaller,
    sort_keys,
    splat,
    total,
    trailing_zeros,
    write,
)
from regreport.kernels.search.nodes import CEILING, DIAGONAL, GUESS, MATRIX, SLOPE

# Rows of the scratch matrix. The knapsack reads to the left of its row, into the one before.
SHARE, STEP, COST, KEY, RANK, GOAL, INFINITE, KNAPSACK, SCRATCH_ROWS = range(9)
# Rows of the index matrix: the node's term for each column, the sorted columns, and where the
# first r units of size end among those.
TERM, ORDER, END, INDEX_ROWS = range(4)
# What a stacked node keeps for each column: its term and, in a term's last column, the fewest and
# the most units of size that its child's models may shed.
STACKED_TERM, FEWEST, MOST, CHILD_ROWS = range(4)

# Allows for rounding in v'Mv, which can dwarf the SSE.
ROUNDING = 1e-14
# A node's guess is improved GUESSES times. If more than OPEN_SIZES sizes are unpruned after the
# first EARLY_GUESSES, the node's ceiling is lowered, to within PRECISION.
GUESSES = 5
EARLY_GUESSES = 2
OPEN_SIZES = 9
PRECISION = 0.1


@inner
def _lower_ceiling(stack: Floats, spare: int, free: int, scratch: Floats, fresh: bool) -> int:
    """Make the ceiling a multiple of A's diagonal, if that is lower; return the work done.

    The multiple is found by bisection, each upper end proven by Cholesky in the rows from `spare`.
    """
    for j in range(free):
        scratch[STEP, j] = 1.0 / np.sqrt(cell(stack, DIAGONAL, j))
    gershgorin, inherited, looseness = 0.0, 0.0, 0.0
    for j in range(free):
        row_sum = 0.0
        for i in range(free):
            row_sum += abs(cell(stack, MATRIX + j, i)) * cell(scratch, STEP, i)
        row_sum *= cell(scratch, STEP, j)
        ratio = np.inf if fresh else cell(stack, CEILING, j) / cell(stack, DIAGONAL, j)
        gershgorin = row_sum if row_sum > gershgorin else gershgorin
        inherited = ratio if ratio > inherited else inherited
        looseness += 1.0 / ratio
    low, high, work = 1.0, gershgorin if gershgorin < inherited else inherited, 2 * free * free
    while high - low > PRECISION * (high - 0.9):
        middle, definite = 0.5 * (low + high), True
        for i in range(free):
            for v in range(0, i + 1, LANES):
                write(stack, spare + i, v, read(stack, MATRIX + i, v))
            stack[spare + i, i] = (1.0 - middle) * cell(stack, DIAGONAL, i)
        for k in range(free - 1, -1, -1):
            if not cell(stack, spare + k, k) < 0:
                definite = False
                break
            inverse = 1.0 / cell(stack, spare + k, k)
            for v in range(0, k, LANES):
                multiples = read(stack, spare + k, v) * inverse
                for i in range(v, k):
                    row = read(stack, spare + i, v)
                    write(stack, spare + i, v, row - multiples * cell(stack, spare + k, i))
            work += 30 + k * (k + 16) // 10
        low, high = (low, middle) if definite else (middle, high)
    if high * looseness < free:
        for v in range(0, free, LANES):
            write(stack, CEILING, v, read(stack, DIAGONAL, v) * high)
    return work


@inner
def _sort(scratch: Floats, row: int, index: Ints, free: int, starts: Ints, sizes: Ints) -> None:
    """Order the columns by a row, which for a wide term becomes its sum per unit of size."""
    first = 0 if starts[len(sizes)] > len(sizes) else free
    while first < free:
        term = cell(index, TERM, first)
        stop, whole = first + starts[term + 1] - starts[term], 0.0
        for j in range(first, stop):
            whole += cell(scratch, row, j)
        for j in range(first, stop):
            scratch[row, j] = whole / sizes[term] if row == SHARE else whole
        first = stop
    for v in range(0, free, LANES):
        write(scratch, KEY, v, sort_keys(read(scratch, row, v), v))
    for v in range(0, free, LANES):
        keys, ranks = read(scratch, KEY, v), splat(0.0)
        for i in range(free):
            ranks += precedes(splat(cell(scratch, KEY, i)), keys)
        write(scratch, RANK, v, ranks)
    for i in range(free):
        index[ORDER, np.uint64(np.int64(cell(scratch, RANK, i)))] = i


@inner
def branch(
    stack: Floats,
    children: Ints,
    target: int,
    own: int,
    index: Ints,
    free: int,
    sse: float,
    limits: Floats,
    short: int,
    fewest: int,
    most: int,
    fresh: bool,
    starts: Ints,
    sizes: Ints,
    scratch: Floats,
) -> tuple[int, int]:
    """Bound the node on top of the stack, whose models may shed `fewest` to `most` units of size.

    Terms are sorted by cost; a child drops one, may drop those before it, and keeps the rest. The
    node is copied to row `target` in that order, as far as its last live child, and described in
    `children` from row `own`. That many columns are returned, and the work done.
    `short` is how far the node's size is from the full model's.
    """
    wide = starts[len(sizes)] > len(sizes)
    for v in range(0, most + 1, LANES):
        write(scratch, GOAL, v, read(limits, 0, short + v))
    for shed in range(fewest):
        scratch[GOAL, shed] = -np.inf
    for shed in range(most + 1, (most | (LANES - 1)) + 1):
        scratch[GOAL, shed] = -np.inf
    work, base = 0, sse
    for guess in range(GUESSES):
        if guess == 0 if fresh else guess == EARLY_GUESSES and most - fewest >= OPEN_SIZES:
            work += _lower_ceiling(stack, target, free, scratch, fresh)
        base = sse
        for v in range(0, free, LANES):
            ceilings, guesses = read(stack, CEILING, v), read(stack, GUESS, v)
            even, odd = ceilings * guesses, splat(0.0)
            for i in range(1, free, 2):
                even -= read(stack, MATRIX + i - 1, v) * cell(stack, GUESS, i - 1)
                odd -= read(stack, MATRIX + i, v) * cell(stack, GUESS, i)
            if free & 1:
                even -= read(stack, MATRIX + free - 1, v) * cell(stack, GUESS, free - 1)
            slack = even + odd
            tilted = read(stack, SLOPE, v) + slack
            best = tilted / ceilings
            write(scratch, STEP, v, best)
            write(scratch, SHARE, v, best * tilted)
            base -= total(leading(guesses * (slack + ROUNDING * ceilings * guesses), free - v))
        _sort(scratch, int64(SHARE), index, free, starts, sizes)
        work += 120 + free * (6 + free // 4)
        bound, position, first, last = base, -1, most + 1, 0
        for shed in range(1, most + 1):
            position += 1
            if wide:
                term = cell(index, TERM, cell(index, ORDER, position))
                position += starts[term + 1] - starts[term] - sizes[term]
            column = cell(index, ORDER, position)
            bound += cell(scratch, SHARE, column)
            index[END, np.uint64(shed)] = column
            goal = cell(scratch, GOAL, shed)
            hopeful = not bound >= goal
            scratch[GOAL, np.uint64(shed)] = goal if hopeful else -np.inf
            first, last = shed if hopeful and shed < first else first, shed if hopeful else last
        if last == 0:
            return 0, work
        fewest, most = first, last
        # Move towards the best u for the middle size, by shrinking steps, as the choice of D flips.
        edge = splat(cell(scratch, KEY, cell(index, END, (fewest + most + 1) >> 1)))
        pace = 1.0 / (1.5 + 0.7 * guess)
        for v in range(0, free, LANES):
            best = read(scratch, STEP, v) * (1.0 - precedes(edge, read(scratch, KEY, v)))
            write(stack, GUESS, v, (1.0 - pace) * read(stack, GUESS, v) + pace * best)

    for v in range(0, free, LANES):
        slopes, diagonal = read(stack, SLOPE, v), read(stack, DIAGONAL, v)
        write(scratch, COST, v, slopes * slopes / diagonal)
        # Of two near-duplicates each looks free to drop, and no bound sees what both would cost.
        # Weighting the cost by the squared variance inflation settles such terms early.
        write(scratch, STEP, v, slopes * slopes * diagonal)
    _sort(scratch, int64(STEP), index, free, starts, sizes)
    # The least bound for each size among the earlier terms is a knapsack, grown a term at a time.
    for v in range(0, most + 1, LANES):
        write(scratch, KNAPSACK, v, splat(np.inf))
    scratch[KNAPSACK, 0] = base
    stop, needed = 0, 0
    while stop < free:
        j, size, width = cell(index, ORDER, stop), 1, 1
        if wide:
            term = cell(index, TERM, j)
            size, width = sizes[term], starts[term + 1] - starts[term]
        share = cell(scratch, SHARE, j) * size
        floor = splat(sse + cell(scratch, COST, j))
        first, last = 0, -1
        for v in range(most & -LANES, -1, -LANES):
            least = read(scratch, KNAPSACK, v)
            if size == 1:  # reading across two fresh writes would stall
                bounds = shifted(read(scratch, KNAPSACK, v - LANES), least) + share
            else:
                bounds = read(scratch, KNAPSACK, v - size) + share
            write(scratch, KNAPSACK, v, smaller(bounds, least))
            flags = less_flags(larger(bounds, floor), read(scratch, GOAL, v))
            first = v + trailing_zeros(flags) if flags else first
            last = v + 63 - leading_zeros(flags) if flags and last < 0 else last
        stop += width
        children[own + FEWEST, np.uint64(stop - 1)] = first - size
        children[own + MOST, np.uint64(stop - 1)] = last - size
        needed = stop if last >= 0 else needed

    for j in range(needed):
        column = cell(index, ORDER, j)
        children[np.uint64(own + STACKED_TERM), j] = cell(index, TERM, column)
        for row in range(MATRIX):
            stack[np.uint64(target + row), j] = cell(stack, row, column)
        for i in range(needed):
            entry = cell(stack, MATRIX + column, cell(index, ORDER, i))
            stack[np.uint64(target + MATRIX + j), i] = entry
    return needed, work + 100 + 20 * free + needed * needed

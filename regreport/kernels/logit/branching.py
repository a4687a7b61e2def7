"""Branch and bound for every model whose deviance is under a limit for its size.

A node is a model, and the terms that may still be dropped from it. Dropping never lowers the
deviance, so a lower bound on a model's deviance holds for all of its descendants.

The bounds come from duality, and need no converged fit. Any probabilities that satisfy a model's
score equations have an entropy of at most half its deviance. One Newton step, applied to the
probabilities and not to the log odds, satisfies those equations exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.lanes import (
    LANES,
    entry,
    inner,
    int64,
    larger,
    less_flags,
    load,
    padded_rows,
    splat,
    total,
)
from regreport.kernels.logit.deviance import Scratch, combine, gap_odds, scratch_for
from regreport.kernels.logit.newton import converge

OUT, FREE, KEPT = 0, 1, 2
ROUGH = 0.5
"""A node's fit stops this near to its deviance: its bounds hold wherever it stops."""
MOST_FOUND = 64


class Nodes(NamedTuple):
    """A stack, whose last node is searched first."""

    states: np.ndarray
    """OUT, FREE or KEPT for each term."""
    starts: Floats
    bounds: Floats


class _Room(NamedTuple):
    places: Ints
    """Where each term's columns start in the node's model."""
    order: Ints
    bounds: Floats
    moves: Floats
    """For each term, the change in the coefficients that drops it."""
    directions: Floats
    trial: Floats
    change: Floats


@inner
def _entropy_gain(change: Floats, own: Scratch) -> tuple[float, bool]:
    """A lower bound on the moved probabilities' entropy less the comparisons' loss; if it holds.

    It uses (1 + u) ln(1 + u) <= u + u²/2 - u³/6 + u⁴/3, which holds for u >= -1.
    """
    gain, reach = splat(0.0), splat(0.0)
    for i in range(len(change) // LANES):
        miss, move, variance = load(own.miss, i), load(change, i), load(own.variance, i)
        hit = 1.0 - miss
        reach = larger(reach, larger(hit * move, 0.0 - miss * move))
        series = 0.5 + move * ((hit - miss) * (1 / 6) + move * (1 / 3 - hit * miss))
        gain += (load(own.residual, i) - variance * move) * load(own.log_odds, i)
        gain -= variance * move * move * series
    return total(gain), less_flags(splat(1.0), reach) == 0


@inner
def _lower_bound(
    design: Floats, totals: Floats, k: int, loss: float, share: float, move: Floats,
    room: _Room, own: Scratch,
) -> float:  # fmt: skip
    """From Newton's step and this share of a move; -inf if a probability leaves its range."""
    trial = room.trial
    for place in range(k):
        trial[place] = own.step[place] + share * move[place]
    combine(design, own.columns, k, trial, room.change)
    gain, holds = _entropy_gain(room.change, own)
    for level in range(1, len(totals) - 1):
        odds = gap_odds(own.coefficients, level)
        moved = odds + odds * (1 + odds) * (trial[level] - trial[level - 1])
        holds &= moved > 0
        entropy = (1 + moved) * math.log1p(moved) - moved * math.log(moved)
        gain += totals[level] * (entropy - math.log1p(odds))
    return loss + 2 * gain if holds else -math.inf


@inner
def _dropping(first: int, width: int, k: int, move: Floats, room: _Room, own: Scratch) -> float:
    """Set the move that takes a term's coefficients to zero, and return Wald's chi-square."""
    directions, wald = room.directions, 0.0
    for place in range(k):
        move[place] = 0.0
    for column in range(width):
        at = first + column
        for place in range(k):
            directions[column, place] = own.matrix[at, place]
        for earlier in range(column):
            overlap = directions[earlier, at] / directions[earlier, first + earlier]
            for place in range(k):
                directions[column, place] -= overlap * directions[earlier, place]
        left = own.coefficients[at] + own.step[at] + move[at]
        multiple = left / directions[column, at]
        wald += left * multiple
        for place in range(k):
            move[place] -= multiple * directions[column, place]
    return wald


@inner
def _highest(limits: Floats, smallest: int, largest: int) -> float:
    highest = -math.inf
    for size in range(smallest, largest + 1):
        highest = max(highest, limits[size])
    return highest


@entry
def _descend(
    design: Floats, weights: Floats, totals: Floats, starts: Ints, sizes: Ints, limits: Floats,
    nodes: Nodes, count: int, budget: int, found: np.ndarray, room: _Room, own: Scratch,
) -> tuple[int, int, int]:  # fmt: skip
    """Returns the numbers of nodes left, of models found and of nodes fitted."""
    terms, finds, fitted = len(sizes), 0, 0
    state = found[len(found) - 1]  # the last row is scratch
    while count and fitted < budget and finds < len(found) - 1:
        count -= 1
        k, size, kept = int64(0), int64(0), int64(0)
        for column in range(starts[0]):
            own.columns[k] = column
            k += 1
        for term in range(terms):
            state[term], room.places[term] = nodes.states[count, term], k
            if state[term] != OUT:
                size += sizes[term]
                kept += sizes[term] * (state[term] == KEPT)
                for column in range(starts[term], starts[term + 1]):
                    own.columns[k] = column
                    k += 1
        bound = nodes.bounds[count]
        if bound >= _highest(limits, kept, size):
            continue
        fitted += 1
        loss, gain = converge(design, weights, totals, k, nodes.starts[count], ROUGH, own)
        bound = max(bound, _lower_bound(design, totals, k, loss, 0.0, own.step, room, own))
        if bound < limits[size]:
            for term in range(terms):
                found[finds, term] = state[term]
            finds += 1
        if bound >= _highest(limits, kept, size - 1):
            continue

        # The dearest term is dropped first, because that child has the most descendants.
        free = 0
        for term in range(terms):
            if state[term] == FREE:
                first, width = room.places[term], starts[term + 1] - starts[term]
                room.bounds[term] = _dropping(first, width, k, room.moves[term], room, own)
                place = free
                while place and room.bounds[room.order[place - 1]] < room.bounds[term]:
                    room.order[place] = room.order[place - 1]
                    place -= 1
                room.order[place] = term
                free += 1
        for place in range(free):
            term = room.order[place]
            move, limit = room.moves[term], _highest(limits, kept, size - sizes[term])
            own_bound, share = bound, 1.0
            # A bound is worth its pass over the rows only if Wald's estimate says that it prunes.
            while own_bound < limit < loss - gain + room.bounds[term] * share * (2 - share):
                dual = _lower_bound(design, totals, k, loss, share, move, room, own)
                own_bound = max(own_bound, dual)
                if dual > -math.inf or share < 0.1:
                    break
                share /= 2
            if own_bound < limit:
                for other in range(terms):
                    nodes.states[count, other] = state[other]
                nodes.states[count, term], nodes.bounds[count] = OUT, own_bound
                for at in range(k):
                    moved = own.coefficients[at] + own.step[at] + move[at]
                    nodes.starts[count, own.columns[at]] = moved
                count += 1
            state[term] = KEPT
            kept += sizes[term]
    return count, finds, fitted


def whole_tree(terms: int, start: Floats) -> Nodes:
    return Nodes(np.full((1, terms), FREE, np.int8), start[None], np.zeros(1))


def descend(
    design: Floats,
    weights: Floats,
    totals: Floats,
    widths: Ints,
    sizes: Ints,
    limits: Floats,
    nodes: Nodes,
    budget: int,
) -> tuple[Nodes, np.ndarray, int]:
    """Fit up to `budget` nodes. Returns those left, the models found, and the number fitted.

    The terms' columns are the last of the design. A model's size is the sum of its terms' `sizes`.
    Every model under its limit is found, and so are a few that are just over it.
    """
    terms, size, count = len(widths), len(design), len(nodes.bounds)
    spare = terms * (terms + 1) // 2
    stack = Nodes(
        *(np.concatenate([part, np.empty((spare, *part.shape[1:]), part.dtype)]) for part in nodes)
    )
    room = _Room(
        places=np.zeros(terms, np.int64),
        order=np.zeros(terms, np.int64),
        bounds=np.zeros(terms),
        moves=np.zeros((terms, size)),
        directions=np.zeros((widths.max(), size)),
        trial=np.zeros(size),
        change=padded_rows(1, design.shape[1])[0],
    )
    starts = size - widths.sum() + np.append(0, widths.cumsum())
    found = np.zeros((MOST_FOUND + 1, terms), np.int8)
    left, finds, fitted = _descend(
        design, weights, totals, starts, sizes, limits, stack, count, budget, found, room,
        scratch_for(design),
    )  # fmt: skip
    return Nodes(*(part[:left] for part in stack)), found[:finds] != OUT, fitted

"""Depth-first branch and bound that can stop when its budget is spent, and be taken up again.

A task is a subtree, written as a state for each term. What is left of an interrupted task comes
back as smaller tasks, which any thread can start from the factor alone.
"""

import numpy as np
from numpy.typing import NDArray

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.lanes import cell, entry, inner, int64, padded_rows
from regreport.kernels.search.bounds import (
    CHILD_ROWS,
    FEWEST,
    INDEX_ROWS,
    INFINITE,
    MOST,
    SCRATCH_ROWS,
    STACKED_TERM,
    TERM,
    branch,
)
from regreport.kernels.search.incumbents import Incumbents, blank_limits, offer, set_limits
from regreport.kernels.search.nodes import MATRIX, blank_basis, drop, factor_work, from_factor

Tasks = NDArray[np.int8]
OUT, KEPT, FREE = range(3)
# What is counted for each triangle.
WORK, BEGUN, LEFT_OVER, COUNTS = range(4)
# What is remembered of each node on the path.
_ROW, _NEEDED, _NEXT, _SHORT, _DROPPED, _PATH_FIELDS = range(6)
NODE_WORK = 150
# A path that outgrows a stack of this many numbers ends its call as if the budget were spent.
STACK_CELLS = 1 << 22


def descend(
    triangles: Floats,
    starts: Ints,
    sizes: Ints,
    score: Floats,
    incumbents: Incumbents,
    tasks: Tasks,
    budget: int,
    counts: Ints,
) -> Tasks:
    """Work through the tasks for each triangle, until its count of work reaches the budget.

    `incumbents` and `counts` are updated. The tasks that the last triangle has left are returned.
    """
    p, n = len(sizes), triangles.shape[1]
    stacked = n + np.cumsum(np.sort(np.diff(starts))[::-1]).sum() + (p + 2) * MATRIX
    stacked = min(stacked, max(STACK_CELLS // n, 3 * (n + MATRIX)))
    scratch = padded_rows(SCRATCH_ROWS, n)
    scratch[INFINITE] = np.inf
    left = np.empty((stacked, p), np.int8)
    _descend(
        *(triangles, starts, sizes, score, incumbents, tasks, budget, counts, left),
        stack=padded_rows(stacked, n),
        basis=blank_basis(n),
        scratch=scratch,
        limits=blank_limits(n),
        path=np.zeros((p + 1, _PATH_FIELDS), np.int64),
        path_sse=np.zeros(p + 1),
        index=np.zeros((INDEX_ROWS, n), np.int64),
        children=np.zeros(((p + 1) * CHILD_ROWS, n), np.int64),
        columns=np.zeros(n, np.int64),
        member=np.zeros(p, np.bool_),
    )
    return np.concatenate([left[: counts[-1, LEFT_OVER]], tasks[counts[-1, BEGUN] :]])


@inner
def _list_columns(starts: Ints, member: Bools, index: Ints, free: int, columns: Ints) -> int:
    """List a model's fixed columns, then the `free` ones in `index`; return how many are fixed."""
    fixed = column = 0
    for j in range(free):
        member[cell(index, TERM, j)] = False
    for term in range(len(member)):
        if member[term]:
            for kept in range(starts[term], starts[term + 1]):
                columns[fixed] = kept
                fixed += 1
    for j in range(free):
        term = cell(index, TERM, j)
        column = column + 1 if member[term] else starts[term]
        columns[fixed + j], member[term] = column, True
    return fixed


@entry
def _descend(
    triangles: Floats,
    starts: Ints,
    sizes: Ints,
    score: Floats,
    incumbents: Incumbents,
    tasks: Tasks,
    budget: int,
    counts: Ints,
    left: Tasks,
    stack: Floats,
    basis: Floats,
    scratch: Floats,
    limits: Floats,
    path: Ints,
    path_sse: Floats,
    index: Ints,
    children: Ints,
    columns: Ints,
    member: Bools,
) -> None:
    p, n, full = len(sizes), triangles.shape[1], score.shape[2] - 1
    zero = int64(0)
    for b in range(len(triangles)):
        set_limits(incumbents, b, score, limits, zero, full + 1)
        work, begun, left_over = counts[b, WORK], 0, 0
        depth, allowed = -1, budget
        free = short = fewest = most = target = zero
        sse = -1.0
        while depth >= 0 or (begun < len(tasks) and work < allowed):
            if depth < 0:
                depth = free = short = fewest = most = zero
                target, sse = n + MATRIX, -1.0
                for term in range(p):
                    state = cell(tasks, begun, term)
                    member[term] = state != OUT
                    short += sizes[term] * (state == OUT)
                    most += sizes[term] * (state == FREE)
                    for _ in range((starts[term + 1] - starts[term]) * (state == FREE)):
                        index[TERM, free] = term
                        free += 1
                begun += 1

            fresh, needed = sse < 0, zero
            if fresh:
                fixed = _list_columns(starts, member, index, free, columns)
                sse = from_factor(triangles, b, columns, fixed, free, basis, stack)
                work += factor_work(n, fixed, free)
            if sse < cell(limits, 0, short):
                work += offer(incumbents, b, score, limits, member, full - short, sse)
            if most > 0:
                needed, spent = branch(
                    stack, children, target, depth * CHILD_ROWS, index, free, sse, limits,
                    short, fewest, most, fresh, starts, sizes, scratch,
                )  # fmt: skip
                work += spent
            path[depth, _ROW], path[depth, _NEEDED], path[depth, _NEXT] = target, needed, 0
            path[depth, _SHORT], path[depth, _DROPPED], path_sse[depth] = short, -1, sse

            while depth >= 0:  # on to the next live child, of this node or an ancestor
                if cell(path, depth, _DROPPED) >= 0:
                    member[cell(path, depth, _DROPPED)] = True
                own, stop, needed = depth * CHILD_ROWS, path[depth, _NEXT], path[depth, _NEEDED]
                if stop == needed:
                    depth -= 1
                    continue
                term = most = -1
                while most < 0:
                    free, term = stop, cell(children, own + STACKED_TERM, stop)
                    stop += starts[term + 1] - starts[term]
                    most = cell(children, own + MOST, stop - 1)
                member[term], path[depth, _DROPPED], path[depth, _NEXT] = False, term, stop
                source, fewest = cell(path, depth, _ROW), cell(children, own + FEWEST, stop - 1)
                target = source + MATRIX + needed
                if target + MATRIX + free > len(stack):
                    allowed = 0
                if work >= allowed:
                    for other in range(p):
                        left[left_over, other] = KEPT if member[other] else OUT
                    for j in range(free):
                        left[left_over, cell(children, own + STACKED_TERM, j)] = FREE
                    left_over += 1
                    continue
                sse = drop(stack, source, stop, stop - free, path_sse[depth])
                work += NODE_WORK + (stop - free) * stop * stop // 4
                for j in range(free):
                    index[TERM, j] = cell(children, own + STACKED_TERM, j)
                short = cell(path, depth, _SHORT) + sizes[term]
                depth += 1
                break
        counts[b, WORK], counts[b, BEGUN], counts[b, LEFT_OVER] = work, begun, left_over

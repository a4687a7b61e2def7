"""The best subsets of each size, or by a score, with proof where the budget allows it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.reorder import contiguous, term_starts, whitened
from regreport.kernels.search.descent import BEGUN, COUNTS, FREE, LEFT_OVER, WORK, Tasks, descend
from regreport.kernels.search.exchange import propose
from regreport.kernels.search.incumbents import Incumbents, merged, no_incumbents, refit
from regreport.progress import parallel_map, quietly, track

# Budgets are for each triangle, in a count of operations that is meant to be near processor cycles.
DEFAULT_BUDGET = 30_000_000_000
RESAMPLE_BUDGET = 30_000_000
# One triangle is searched in rounds of this many bundles of tasks, however many threads there are.
BUNDLES = 8
FIRST_SLICE = 6_000_000
LONGEST_SLICE = 120_000_000
# The most that a chunk of many triangles can take, if every one of them is hard.
CHUNK_WORK = 1_000_000_000
SMALL_NODE_WORK = 500
# Past this many terms a search that does not end soon is unlikely to end at all.
PROVABLE_TERMS = 75
# Such a search is given up after this much work, if a task still has this share of the terms open
# and no better model has turned up since a third of the work was done.
PATIENCE = 6_000_000_000
WIDE_OPEN = 0.97
# A bundle gets at least this much work for each incumbent, so that merging them costs little.
MERGE_WORK = 1000
LABEL = "Searching subsets"


@dataclass(frozen=True)
class BestSubsets:
    """Models as [triangle, bucket, place], best first; an empty place has an infinite SSE.

    `work` is how much of its budget each triangle used.
    """

    members: Bools
    sse: Floats
    proven: Bools
    work: Ints


def best_subsets(
    triangles: Floats,
    widths: Ints,
    *,
    keep: int = 1,
    by: Literal["terms", "columns"] = "terms",
    score: tuple[Floats, Floats] | None = None,
    budget: float = DEFAULT_BUDGET,
) -> BestSubsets:
    """The `keep` models of least SSE for each number of terms, or of columns.

    With `score=(slope, offset)`, each (B, m + 1) and the slopes positive, only the `keep` models
    of least `slope[columns] * SSE + offset[columns]` are found. An infinite offset bars a size.
    """
    widths = contiguous(widths, np.int64)
    count, p = len(triangles), len(widths)
    if widths.sum() + 1 != triangles.shape[1]:  # the kernels do not check bounds
        raise ValueError("The widths must add up to the triangles' columns, less the response.")
    if not (np.isfinite(triangles).all() and triangles.diagonal(0, 1, 2)[:, :-1].all()):
        raise ValueError("The search needs finite triangles of full rank.")
    bucket_sizes = widths if by == "columns" else np.ones_like(widths)
    sizes = bucket_sizes if score is None else widths
    lines = np.empty((count, 2, sizes.sum() + 1))
    lines[:, 0], lines[:, 1] = (1.0, 0.0) if score is None else score
    # The bound works column by column, and is far tighter when a term's columns do not overlap.
    search = _Search(whitened(triangles, widths), widths, sizes, lines)
    incumbents = no_incumbents(count, lines.shape[2] if score is None else 1, keep, p)

    budget = int(min(budget, 2**62))
    opening = min(budget, FIRST_SLICE if count == 1 else LONGEST_SLICE)
    refitting = incumbents.sse[0].size * triangles.shape[1] ** 3 // 4
    most = min(opening, 2**p * SMALL_NODE_WORK) + 2 * p * search.step_work + refitting
    step = max(1, min(CHUNK_WORK // most, max(count // 16, FIRST_SLICE // most)))
    chunks = [slice(first, first + step) for first in range(0, count, step)]
    whole = np.full((1, p), FREE, np.int8)

    def begin(chunk: slice) -> tuple[Ints, Tasks]:
        return search.run(chunk, _part(incumbents, chunk), whole, opening, steps=2 * p)

    parts, rests = zip(*parallel_map(LABEL, begin, chunks), strict=True)
    counts = np.concatenate(parts).T
    work = counts[WORK]
    proven = (counts[BEGUN] == 1) & (counts[LEFT_OVER] == 0)
    for b in np.flatnonzero(~proven & (work < budget)):
        own, tasks = slice(b, b + 1), rests[0] if count == 1 else whole
        spent, proven[b] = search.finish(own, _part(incumbents, own), tasks, budget - work[b])
        work[b] += spent
    members, sse = _in_order(incumbents) if score is None else _in_buckets(incumbents, bucket_sizes)
    return BestSubsets(members, sse, proven, work)


@dataclass(frozen=True)
class _Search:
    """`sizes` is what each term adds to a model's size; `lines`, the score's slope and offset."""

    triangles: Floats
    widths: Ints
    sizes: Ints
    lines: Floats

    @property
    def step_work(self) -> int:
        """The work of a step with its swaps, along a path of proposals."""
        return 7 * self.triangles.shape[1] ** 2 * int(self.widths.mean())

    def run(
        self,
        chunk: slice,
        incumbents: Incumbents,
        tasks: Tasks,
        budget: int,
        steps: int,
        seed: int = 0,
    ) -> tuple[Ints, Tasks]:
        """Propose and search; return the counts, and the tasks that the last triangle has left."""
        triangles = self.triangles[chunk]
        problem = (triangles, term_starts(self.widths), self.sizes, self.lines[chunk], incumbents)
        counts = np.zeros((len(triangles), COUNTS), np.int64)
        if steps:
            counts[:, WORK] = propose(*problem, steps, seed) + refit(*problem)
        tasks = descend(*problem, contiguous(tasks, np.int8), int(budget), counts)
        counts[:, WORK] += refit(*problem)
        return counts, tasks

    def finish(
        self, own: slice, incumbents: Incumbents, tasks: Tasks, budget: int
    ) -> tuple[int, bool]:
        """Search on in rounds; return the work, and whether every task was done.

        Bundles learn of each other's finds only between rounds, so threads change nothing. As the
        proof may never end, a share of the work goes to further proposals.
        """
        spent = wandered = improved = 0
        shortest = max(FIRST_SLICE, MERGE_WORK * incumbents.sse.size)

        def is_stalled() -> bool:
            terms = len(self.widths)
            if terms <= PROVABLE_TERMS or spent <= max(PATIENCE, 3 * improved):
                return False
            return bool((tasks == FREE).sum(axis=1).max() >= WIDE_OPEN * terms)

        def allowances() -> Iterator[int]:
            while len(tasks) and spent < budget and not is_stalled():
                allowance = min(max(shortest, spent // BUNDLES), LONGEST_SLICE)
                yield min(allowance, (budget - spent) // BUNDLES + 1)

        def work_on(job: tuple[Tasks, int, int, int]) -> tuple[Incumbents, Ints, Tasks]:
            copy = Incumbents._make(part.copy() for part in incumbents)
            return copy, *self.run(own, copy, *job)

        for number, allowance in enumerate(track(LABEL, allowances()), 1):
            jobs = [(tasks[k::BUNDLES], allowance, 0, 0) for k in range(min(BUNDLES, len(tasks)))]
            steps = max(2 * len(self.widths), allowance // self.step_work)
            walk, spare = steps * self.step_work, budget - spent - len(jobs) * allowance
            share = 1 / 8 if len(self.widths) <= PROVABLE_TERMS else 2 / 3
            for k in range(BUNDLES):
                if wandered + walk <= share * spent and (k + 1) * walk <= spare:
                    wandered += walk
                    jobs.insert(0, (tasks[:0], 0, steps, number * BUNDLES + k))
            best, rests = incumbents, []
            with quietly():
                for table, counts, rest in parallel_map(LABEL, work_on, jobs):
                    best = merged(best, table)
                    spent += int(counts[0, WORK])
                    rests.append(rest)
            if not np.array_equal(np.sort(best.codes), np.sort(incumbents.codes)):
                improved = spent
            for part, new in zip(incumbents, best, strict=True):
                part[:] = new
            turns = np.concatenate([np.arange(len(rest)) for rest in rests])
            tasks = np.concatenate(rests)[np.argsort(turns, kind="stable")]
        return spent, not len(tasks)


def _part(incumbents: Incumbents, chunk: slice) -> Incumbents:
    return Incumbents._make(part[chunk] for part in incumbents)


def _in_order(incumbents: Incumbents) -> tuple[Bools, Floats]:
    if incumbents.sse.shape[2] == 1:
        return incumbents.members, incumbents.sse
    order = np.argsort(incumbents.sse, kind="stable")
    members = np.take_along_axis(incumbents.members, order[..., None], axis=2)
    return members, np.take_along_axis(incumbents.sse, order, axis=2)


def _in_buckets(incumbents: Incumbents, sizes: Ints) -> tuple[Bools, Floats]:
    """Spread each triangle's one list over buckets by size."""
    count, _, keep, p = incumbents.members.shape
    b, place = np.nonzero(np.isfinite(incumbents.sse[:, 0]))
    models, errors = incumbents.members[b, 0, place], incumbents.sse[b, 0, place]
    buckets = sizes.sum() + 1
    cells = b * buckets + models @ sizes
    order = np.lexsort((errors, cells))
    cells = cells[order]
    places = np.arange(len(cells)) - np.searchsorted(cells, cells)
    members = np.zeros((count * buckets, keep, p), np.bool_)
    sse = np.full((count * buckets, keep), np.inf)
    members[cells, places], sse[cells, places] = models[order], errors[order]
    return members.reshape(count, buckets, keep, p), sse.reshape(count, buckets, keep)

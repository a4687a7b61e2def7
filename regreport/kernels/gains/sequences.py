"""The gains of the terms along given orderings: one factorisation each, eight at a time."""

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.gains.pairs import MEASURES
from regreport.kernels.lanes import LANES, entry, inner, load, log2, splat, store, vectors
from regreport.kernels.reorder import orthogonalise, term_starts

_NO_PRODUCTS = np.empty((0, 0, 0))


def cross_products(triangles: Floats, tolerance: float) -> Floats:
    """R'R for each triangle, or an empty array if SSEs could be off by more than `tolerance`."""
    products = triangles.transpose(0, 2, 1) @ triangles
    inflation = _worst_inflation(triangles, products, np.empty(triangles.shape[1]))
    return products if inflation * np.finfo(np.float64).eps < tolerance else _NO_PRODUCTS


def ordering_cost(n: int, *, accurate: bool) -> float:
    """The vector operations that one ordering of n columns takes, roughly."""
    return (n**3 * (2.0 if accurate else 0.1) + 8.0 * n * n + 200.0 * n) / LANES


def summed_gains(triangles: Floats, products: Floats, widths: Ints, orderings: Ints) -> Floats:
    """Kruskal's weights, bits and SSE gains, summed over the orderings, as (B, 3, p)."""
    n = triangles.shape[1]
    sums = np.zeros((len(triangles), MEASURES, len(widths)))
    work = vectors(2 * (n + 4) ** 2)
    owners, columns = np.empty(LANES, np.int64), np.empty((LANES, n), np.int64)
    _sum_gains(work, owners, columns, triangles, products, term_starts(widths), orderings, sums)
    return sums


@entry
def _worst_inflation(triangles: Floats, products: Floats, row: Floats) -> float:
    """The largest sum of variance inflation factors, the response's included, of any triangle."""
    n, worst = len(row), 0.0
    for b in range(len(triangles)):
        total = 0.0
        for i in range(n):
            for k in range(i, n):
                row[k] = 1.0 if k == i else 0.0
            for j in range(i, n):
                entry = row[j] / triangles[b, j, j]
                total += entry * entry * products[b, i, i]
                for k in range(np.uint64(j + 1), np.uint64(n)):
                    row[k] -= entry * triangles[b, j, k]
        if not total <= worst:
            worst = total
    return worst


@inner
def _cholesky(work: Floats, products: Floats, owners: Ints, columns: Ints) -> None:
    """Factor the permuted cross-products as LDL', and leave what each column explains in work[:n].

    Row i of L is at (i + 1) * stride. Four rows are finished together, two columns a step, so that
    each load feeds several products. Rows past the last are scratch, and are never read back.
    """
    n = columns.shape[1]
    stride = (n + 2) | 1
    scaled = (n + 4) * stride  # the four rows in hand, as LD
    for top in range(0, n, 4):
        rows = 4 if top + 4 <= n else n - top
        for lane in range(LANES):
            owner = np.uint64(owners[lane])
            for r in range(rows):
                column, at = np.uint64(columns[lane, top + r]), np.uint64(scaled + r * stride)
                for j in range(np.uint64(top + r + 1)):
                    work[at + j, lane] = products[owner, column, np.uint64(columns[lane, j])]
        a, b, c, d = scaled, scaled + stride, scaled + 2 * stride, scaled + 3 * stride
        for j in range(0, top, 2):
            left, right = (j + 1) * stride, (j + 2) * stride
            a0, b0, c0, d0 = (
                load(work, a + j),
                load(work, b + j),
                load(work, c + j),
                load(work, d + j),
            )
            k = j + 1
            a1, b1, c1, d1 = (
                load(work, a + k),
                load(work, b + k),
                load(work, c + k),
                load(work, d + k),
            )
            for k in range(j):
                u, v = load(work, left + k), load(work, right + k)
                x, y = load(work, a + k), load(work, b + k)
                a0, a1, b0, b1 = a0 - x * u, a1 - x * v, b0 - y * u, b1 - y * v
                x, y = load(work, c + k), load(work, d + k)
                c0, c1, d0, d1 = c0 - x * u, c1 - x * v, d0 - y * u, d1 - y * v
            v = load(work, right + j)
            store(work, a + j, a0)
            store(work, b + j, b0)
            store(work, c + j, c0)
            store(work, d + j, d0)
            store(work, a + j + 1, a1 - a0 * v)
            store(work, b + j + 1, b1 - b0 * v)
            store(work, c + j + 1, c1 - c0 * v)
            store(work, d + j + 1, d1 - d0 * v)
        for r in range(rows):
            i, own = top + r, scaled + r * stride
            row = (i + 1) * stride
            for k in range(i):
                store(work, row + k, load(work, own + k) * load(work, k))
            a0, b0, c0, d0 = (
                load(work, a + i),
                load(work, b + i),
                load(work, c + i),
                load(work, d + i),
            )
            for k in range(i):
                u = load(work, row + k)
                a0, b0 = a0 - load(work, a + k) * u, b0 - load(work, b + k) * u
                c0, d0 = c0 - load(work, c + k) * u, d0 - load(work, d + k) * u
            store(work, a + i, a0)
            store(work, b + i, b0)
            store(work, c + i, c0)
            store(work, d + i, d0)
            store(work, i, 1.0 / load(work, own + i))
    own = scaled + (n - 1) % 4 * stride
    for k in range(n - 1):
        store(work, k, load(work, own + k) * load(work, n * stride + k))
    store(work, n - 1, load(work, own + n - 1))


@entry
def _sum_gains(
    work: Floats,
    owners: Ints,
    columns: Ints,
    triangles: Floats,
    products: Floats,
    starts: Ints,
    orderings: Ints,
    sums: Floats,
) -> None:
    n, count, p = triangles.shape[1], orderings.shape[0], orderings.shape[1]
    items = len(triangles) * count
    for first in range(0, items, LANES):
        for lane in range(LANES):
            item = first + lane if first + lane < items else first
            owners[lane], at, ordering = item // count, 0, item % count
            for position in range(p):
                term = orderings[ordering, position]
                for column in range(starts[term], starts[term + 1]):
                    columns[lane, at] = column
                    at += 1
            columns[lane, at] = at
        if len(products):
            _cholesky(work, products, owners, columns)
        else:
            orthogonalise(work, triangles, owners, columns)
            for k in range(n - 1):
                slope = load(work, k * n + n - 1)
                store(work, k, load(work, k * n + k) * slope * slope)
            store(work, n - 1, load(work, n * n - 1))
        sse = splat(0.0)
        for k in range(n - 1, -1, -1):
            sse += load(work, k)
            store(work, k, sse)
            store(work, n + k, log2(sse))
        for lane in range(LANES):
            if first + lane < items:
                owner, at, ordering = owners[lane], 0, (first + lane) % count
                for position in range(p):
                    term = orderings[ordering, position]
                    stop = at + starts[term + 1] - starts[term]
                    gain = work[at, lane] - work[stop, lane]
                    sums[owner, 0, term] += gain / work[at, lane]
                    sums[owner, 1, term] += work[n + at, lane] - work[n + stop, lane]
                    sums[owner, 2, term] += gain
                    at = stop

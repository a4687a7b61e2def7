import numba
import numpy as np
import pytest

from regreport.kernels.enumeration import all_sse
from regreport.kernels.search import rounds
from regreport.kernels.search.rounds import best_subsets
from regreport.progress import Cancelled, Monitor, monitored
from tests.kernels.designs import KINDS, rounding, sse_of, triangle_of


def singles(p):
    return np.ones(p, np.int64)


def random_widths(random):
    p = random.integers(1, 15)
    return random.choice([1, 1, 1, 2, 3, 7], p) if random.random() < 0.6 else singles(p)


def totals(sizes):
    """Each subset's total size, in the order of `all_sse`."""
    result = np.zeros(1, np.int64)
    for size in sizes:
        result = np.append(result, result + size)
    return result


def listed(found, b, sse, sizes, tolerance):
    """The masks of the models found, after checking that the table describes them truly."""
    filled = np.isfinite(found.sse[b])
    masks = found.members[b][filled] @ (1 << np.arange(len(sizes)))
    assert len(set(masks)) == len(masks)
    assert (found.members[b][filled] @ sizes == np.nonzero(filled)[0]).all()
    assert (np.sort(found.sse[b]) == found.sse[b]).all()
    np.testing.assert_allclose(found.sse[b][filled], sse[masks], rtol=tolerance)
    return masks


def check_table(triangles, widths, keep, by):
    found = best_subsets(triangles, widths, keep=keep, by=by)
    assert found.proven.all()
    sizes = widths if by == "columns" else singles(len(widths))
    buckets = totals(sizes)
    for b, triangle in enumerate(triangles):
        sse, tolerance = all_sse(triangle, widths), rounding(triangle)
        listed(found, b, sse, sizes, tolerance)
        expected = np.full((sizes.sum() + 1, keep), np.inf)
        for bucket, row in enumerate(expected):
            best = np.sort(sse[buckets == bucket])[:keep]
            row[: len(best)] = best
        np.testing.assert_allclose(found.sse[b], expected, rtol=tolerance + 1e-12)


@pytest.fixture(params=["proposals", "no proposals", "rounds", "short stack"])
def route(request, monkeypatch):
    """The proposals are nearly always right, and would hide a bound that prunes too much."""
    if request.param != "proposals":
        run = rounds._Search.run
        monkeypatch.setattr(rounds._Search, "run", lambda *a, steps=0: run(*a[:5], steps=0))
    if request.param == "short stack":
        monkeypatch.setattr("regreport.kernels.search.descent.STACK_CELLS", 0)
    if request.param == "rounds":
        monkeypatch.setattr(rounds, "FIRST_SLICE", 20_000)
        monkeypatch.setattr(rounds, "LONGEST_SLICE", 50_000)
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)


@pytest.mark.parametrize("kind", KINDS)
def test_best_of_each_size_equals_enumeration(kind, route):
    random = np.random.default_rng(KINDS.index(kind))
    for seed in range(12):
        widths = random_widths(random)
        m = widths.sum()
        rows = random.choice([m + 12, 5 * m + 20])
        triangles = np.array([triangle_of(kind, m, [seed, b], rows) for b in range(1 + seed % 2)])
        check_table(
            triangles, widths, random.choice([1, 2, 6]), random.choice(["terms", "columns"])
        )


@pytest.mark.parametrize("kind", KINDS)
def test_best_by_score_equals_enumeration(kind, route):
    random = np.random.default_rng(KINDS.index(kind))
    for seed in range(12):
        widths, keep = random_widths(random), random.choice([1, 3, 20])
        m, by = widths.sum(), random.choice(["terms", "columns"])
        n, k = 4 * m + 20, np.arange(1.0, m + 2)
        triangle = triangle_of(kind, m, seed, n)
        variance = triangle[-1, -1] ** 2 / (n - m - 1)
        slopes = np.array([np.exp(2 * k / n), n ** (k / n), 1 / (n - k), k * 0 + 1 / variance])
        offsets = np.array([0 * k, np.where(k == 1, np.inf, 0), 0 * k, 2 * k - n])
        found = best_subsets(
            np.array([triangle] * 4), widths, keep=keep, by=by, score=(slopes, offsets)
        )
        assert found.proven.all()
        sse, columns, tolerance = all_sse(triangle, widths), totals(widths), rounding(triangle)
        sizes = widths if by == "columns" else singles(len(widths))
        for b in range(4):
            values = slopes[b, columns] * sse + offsets[b, columns]
            got = np.sort(values[listed(found, b, sse, sizes, tolerance)])
            expected = np.sort(values[np.isfinite(values)])[:keep]
            np.testing.assert_allclose(got, expected, rtol=tolerance, atol=n * tolerance * (b == 3))


@pytest.mark.parametrize("kind", ["ratings", "noise", "twins"])
def test_twenty_terms_and_a_very_wide_one(kind):
    check_table(triangle_of(kind, 20, seed=1)[None], singles(20), 3, "terms")
    widths = np.array([1] * 5 + [50] + [1] * 6)
    check_table(triangle_of(kind, 61, seed=1)[None], widths, 2, "columns")


def test_many_triangles():
    check_table(
        np.array([triangle_of("ratings", 6, seed) for seed in range(300)]), singles(6), 1, "terms"
    )


@pytest.mark.parametrize("kind", ["ratings", "half-true", "noise", "beal", "orthogonal"])
def test_fifty_terms_are_proven(kind):
    found = best_subsets(triangle_of(kind, 50, seed=2, n=1000)[None], singles(50))
    assert found.proven[0]
    assert (np.diff(found.sse[0, :, 0]) < 1e-15).all()


def test_near_duplicates_do_not_swamp_the_search():
    triangle = triangle_of("ratings", 40, seed=8, n=500)
    triangle[:, 1:12:2] = triangle[:, 0:12:2] + 0.01 * triangle[:, 1:12:2]
    assert best_subsets(triangle[None], singles(40), budget=2e8).proven[0]


def test_a_spent_budget_gives_good_models_without_proof():
    triangles = np.array([triangle_of("ratings", 35, seed, n=300) for seed in range(10)])
    best = best_subsets(triangles, singles(35))
    found = best_subsets(triangles, singles(35), budget=0)
    assert best.proven.all()
    assert not found.proven.any()
    assert np.isclose(found.sse, best.sse, rtol=1e-10).mean() > 0.95


def test_a_search_without_proof_keeps_improving_its_proposals():
    triangles = triangle_of("noise", 90, seed=6, n=130)[None]
    first, later = (best_subsets(triangles, singles(90), budget=budget) for budget in (0, 1e9))
    assert not later.proven[0]
    assert (later.sse <= first.sse).all()
    assert (later.sse[0, 20:50] < first.sse[0, 20:50]).any()


@pytest.mark.parametrize(("p", "keep"), [(10, 300), (17, 2001)])
def test_long_lists(p, keep, monkeypatch):
    monkeypatch.setattr("regreport.kernels.search.incumbents.REFIT_SLICE", 100_000)
    check_table(triangle_of("ratings", p, seed=7)[None], singles(p), keep, "terms")


def test_a_stalled_search_stops_early_with_the_same_models(monkeypatch):
    triangles, budget = triangle_of("ratings", 140, seed=1, n=2000)[None], 1.5e10
    early = best_subsets(triangles, singles(140), budget=budget)
    monkeypatch.setattr(rounds, "PATIENCE", budget)
    whole = best_subsets(triangles, singles(140), budget=budget)
    assert not whole.proven[0] and early.work[0] < 0.75 * whole.work[0]
    assert (early.members == whole.members).all()


def test_two_hundred_terms_stop_within_the_budget():
    triangle, budget = triangle_of("ratings", 200, seed=3), 1e9
    found = best_subsets(triangle[None], singles(200), keep=2, budget=budget)
    assert not found.proven[0]
    assert found.work[0] < 1.1 * budget
    assert np.isfinite(found.sse[0, 1:-1]).all()
    expected = sse_of(triangle, singles(200), found.members[0, 90, 1])
    assert found.sse[0, 90, 1] == pytest.approx(expected, rel=1e-12)


def test_threads_change_nothing_in_a_search_cut_short(monkeypatch):
    triangles, results = triangle_of("ratings", 70, seed=4)[None], []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(best_subsets(triangles, singles(70), keep=3, budget=2e8))
    assert not results[0].proven[0]
    assert results[0].work == results[1].work
    np.testing.assert_array_equal(results[0].members, results[1].members)


@pytest.mark.parametrize("entry", [0.0, np.nan])
def test_a_singular_or_undefined_triangle_is_never_called_proven(entry):
    triangle = triangle_of("noise", 4, seed=0)
    triangle[1, 1] = entry
    with pytest.raises(ValueError, match="full rank"):
        best_subsets(triangle[None], singles(4))


def test_cancel_stops_a_long_search():
    monitor = Monitor(lambda label, done, total: done == 2 and monitor.cancel.set())
    with monitored(monitor), pytest.raises(Cancelled):
        best_subsets(triangle_of("ratings", 100, seed=5)[None], singles(100))

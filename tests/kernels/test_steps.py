import numpy as np
import pytest

from regreport.kernels.steps import StepwiseFits


def sse_of(triangle, widths, members):
    columns = triangle[:, np.append(np.repeat(members, widths), True)]
    return np.linalg.qr(columns, mode="r")[-1, -1] ** 2


@pytest.mark.parametrize("twins", [1.0, 1e-3, 1e-7])
@pytest.mark.parametrize("noise", [1.0, 1e-6])
def test_a_long_walk_agrees_with_a_fresh_fit_of_every_neighbour(twins, noise):
    rng, widths = np.random.default_rng(0), np.array([1, 3, 1, 1, 2, 1, 1])
    x = rng.normal(size=(3, 60, widths.sum()))
    x[..., 4] = x[..., 0] + twins * x[..., 4]
    x[..., 9] = x[..., 2] - x[..., 5] + twins * x[..., 9]
    y = x[..., :5].sum(axis=2, keepdims=True) + noise * rng.normal(size=(3, 60, 1))
    data = np.concatenate([x, y], axis=2)
    triangles = np.linalg.qr(data / np.linalg.norm(data, axis=1, keepdims=True), mode="r")
    fits, members = StepwiseFits(triangles, widths), np.zeros((3, len(widths)), bool)
    alone = np.eye(len(widths), dtype=bool)
    for _ in range(150):
        members ^= rng.random(members.shape) < 0.2
        asked = np.flatnonzero(rng.random(3) < 0.7)
        for b, saved, with_term in zip(asked, *fits.toggles(members[asked], asked), strict=True):
            kept = np.array([sse_of(triangles[b], widths, members[b] | one) for one in alone])
            lost = np.array([sse_of(triangles[b], widths, members[b] & ~one) for one in alone])
            # A fresh fit is itself only as good as the data's conditioning allows.
            tolerance = 1e-13 / min(twins, noise)
            np.testing.assert_allclose(with_term, kept, rtol=tolerance)
            np.testing.assert_allclose(with_term + saved, lost, rtol=tolerance)


def test_a_term_that_the_model_spans_cannot_be_tested():
    x = np.random.default_rng(1).normal(size=(9, 4))
    x[:, 2] = x[:, 0] - x[:, 1]
    fits = StepwiseFits(np.linalg.qr(x, mode="r")[None], np.ones(3, np.int64))
    saved, _ = fits.toggles(np.array([[True, True, False]]))
    assert np.isnan(saved[0]).tolist() == [False, False, True]

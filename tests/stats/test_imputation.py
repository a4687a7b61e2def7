import numpy as np
import pandas as pd
import pytest

import regreport as rr
from tests.stats.oracles import correlated

EFFECTS = np.array([0.6, 0.3, 0.0])


def with_gaps(seed, rows=300):
    """A third of each predictor is missing, more often where the response is high."""
    frame = correlated(seed, rows, predictors=3, effects=EFFECTS)
    chance = 1 / (1 + np.exp(0.85 - (frame.y - frame.y.mean()) / frame.y.std()))
    gaps = np.random.default_rng([seed, 1]).random((rows, 3)) < chance.to_numpy()[:, None]
    frame.iloc[:, :3] = frame.iloc[:, :3].mask(gaps)
    return frame


def test_intervals_cover_with_a_third_missing_at_random():
    covered, estimates, listwise = [], [], []
    for seed in range(100):
        analysis = rr.Analysis(with_gaps(seed), "y", missing="impute", seed=seed)
        table = analysis.fit().table.iloc[1:]
        covered.append((table["ci_low"] <= EFFECTS) & (table["ci_high"] >= EFFECTS))
        estimates.append(table["estimate"])
        listwise.append(analysis.replace(missing="listwise").fit().table.at["x0", "estimate"])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)  # 2.8 standard errors
    assert np.mean(estimates, axis=0) == pytest.approx(EFFECTS, abs=0.025)
    assert np.mean(listwise) < EFFECTS[0] - 0.04


def test_every_row_is_used_and_n_pays_for_the_gaps():
    analysis = rr.Analysis(with_gaps(0), "y", missing="impute")
    listwise = analysis.replace(missing="listwise").audit().rows_used
    assert listwise < analysis.audit().effective_n < analysis.audit().rows_used == 300
    assert analysis.fit().criteria["cp"] == pytest.approx(4)
    assert analysis.fit().table.equals(rr.Analysis(with_gaps(0), "y", missing="impute").fit().table)


def test_predictions_use_the_pooled_coefficients():
    fit = rr.Analysis(with_gaps(2), "y", missing="impute").fit()
    new, estimates = with_gaps(3).dropna(), fit.table["estimate"]
    expected = estimates["Intercept"] + new[estimates.index[1:]] @ estimates.iloc[1:]
    np.testing.assert_allclose(fit.predict(new), expected)


def test_complete_data_are_unchanged():
    analysis = rr.Analysis(correlated(0), "y")
    assert analysis.replace(missing="impute").fit().table.equals(analysis.fit().table)


def test_a_copy_and_a_hardly_answered_driver_are_named():
    frame = with_gaps(1)
    frame["copy"] = 2 * frame.x0 + 1
    frame["rare"] = frame.y.where(frame.index < 8) ** 2
    analysis = rr.Analysis(frame, "y", ["x*", "copy", "rare"], missing="impute")
    assert list(analysis.importance().table.index) == ["x0", "x1", "x2"]
    named = {column for finding in analysis.audit().findings for column in finding.columns}
    assert named >= {"copy", "rare"}


def test_no_complete_row_still_gives_sound_coefficients():
    effects = np.r_[0.8, 0.4, np.zeros(22)]
    frame = correlated(2, 800, predictors=24, effects=effects)
    share_missing = np.r_[0.05, 0.05, np.linspace(0.1, 0.85, 22), 0]
    frame = frame.mask(np.random.default_rng(2).random(frame.shape) < share_missing)
    assert frame.dropna().empty
    analysis = rr.Analysis(frame, "y", missing="impute")
    assert analysis.fit().table["estimate"].iloc[1:].tolist() == pytest.approx(effects, abs=0.25)
    assert analysis.importance().table["rank"].iloc[:2].tolist() == [1, 2]
    assert analysis.audit().effective_n > 200


def test_austin_has_a_usable_answer_with_all_its_drivers(shared):
    analysis = rr.Analysis(
        shared / "surveys" / "austin_airport.csv",
        "Overall satisfaction",
        missing_codes={"*": [0]},
        missing="impute",
        by="Quarter",
        resamples=40,
    )
    assert len(analysis.importance().table) == 31
    assert analysis.importance().table["rank"].idxmin() == "Ambience of airport"
    assert analysis.fit().table["vif"].max() < 10
    bases = analysis.segments().bases
    assert list(bases.index) == ["1Q15", "4Q16", "1Q17", "2Q17"]
    assert (bases["p"] < 1e-4).all()


def tracker_with_gaps(rows=4000):
    """x differs by brand and by wave, and dips for one brand in one wave. Half of it is missing."""
    rng = np.random.default_rng(0)
    brand, wave = rng.integers(2, size=rows), rng.integers(1, 4, size=rows)
    x, z = rng.normal(size=(2, rows))
    x += brand + 0.5 * wave - (brand == 1) * (wave == 3)
    full = pd.DataFrame({"y": 0.3 * x + z + rng.normal(size=rows), "x": x, "z": z})
    full = full.assign(brand=brand, wave=wave)
    return full, full.assign(x=full.x.mask(rng.random(rows) < 0.5))


def completed(frame, **options):
    analysis = rr.Analysis(frame, "y", ["x", "z"], missing="impute", **options)
    imputations = analysis._problem.source.imputations
    return np.array([imputations.completed(n).values[0] for n in range(len(imputations.draws))])


@pytest.mark.parametrize("options", [{}, {"interactions": [["x", "z"]]}])
def test_imputation_keeps_the_differences_between_segments_and_waves(options):
    full, gappy = tracker_with_gaps()
    x = pd.Series(completed(gappy, by="brand", wave="wave", **options).mean(axis=0))
    missing, cells = gappy.x.isna(), [full.brand, full.wave]
    errors = (x - full.x)[missing].groupby(cells).mean()
    assert errors.abs().max() < 0.2  # the cells' means span 1.5


def test_few_large_clusters_do_not_narrow_the_imputed_values():
    """In a large cluster, the mean of a row's neighbours mirrors its own value."""
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 1200))
    store = np.arange(1200) % 2
    x += 0.3 * (store == 0)
    frame = pd.DataFrame({"y": 0.3 * x + z + noise, "x": x, "z": z, "store": store})
    missing = rng.random(1200) < 0.4
    drawn = completed(frame.assign(x=frame.x.mask(missing)), cluster="store")[:, missing]
    assert drawn.std() == pytest.approx(1, abs=0.06)

"""Strata in errors, tests and resamples."""

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.data.sources import tables
from regreport.stats.inference import row_source
from regreport.stats.inference.resampling import Batch, Resampler
from tests.stats.stratified import stratified

TERMS = ["a", "b", "c", "kind"]
DESIGN = {"weights": "w", "cluster": "site", "strata": "area"}


def analyse(frame=None, **options):
    return rr.Analysis(stratified() if frame is None else frame, "y", TERMS, **options)


def single_clusters():
    return stratified().query("not (area in ['Area 0', 'Area 3'] and site == 1)")


def single_rows():
    frame = stratified()
    frame.loc[:2, "area"] = ["p", "q", "r"]
    return frame


# With options(survey.lonely.psu = "adjust"), the errors and the p-value of c in
# svyglm(y ~ a + b + c + kind, svydesign(~site, strata = ~area, weights = ~w, nest = TRUE)),
# and with ~1 or weights of 1 where the option is absent.
SVYGLM = [
    (stratified, "cluster weights", [0.18497406, 0.07385714, 0.05791092, 0.08740198], 0.42201379),
    (stratified, "cluster", [0.17153357, 0.07101604, 0.05870283, 0.08142906], 0.37721261),
    (stratified, "weights", [0.11402462, 0.05555379, 0.05148672, 0.04920225], 0.14564729),
    (stratified, "", [0.09721789, 0.04889906, 0.04118201, 0.04671001], 0.11572339),
    (single_clusters, "cluster weights", [0.1877455, 0.0763835, 0.08358611, 0.09076863], 0.2740015),
    (single_rows, "weights", [0.11455478, 0.05561770, 0.05166150, 0.04925363], 0.14607239),
]  # fmt: skip


@pytest.mark.parametrize("block_rows", [50, 1000])
@pytest.mark.parametrize(("data", "roles", "errors", "p"), SVYGLM)
def test_errors_are_svyglms(monkeypatch, block_rows, data, roles, errors, p):
    monkeypatch.setattr(tables, "BLOCK_ROWS", block_rows)
    analysis = analyse(data(), strata="area", **{role: DESIGN[role] for role in roles.split()})
    table = analysis.fit().table
    np.testing.assert_allclose(table.std_error[:4], errors, rtol=1e-6)
    assert table.p["c"] == pytest.approx(p, rel=1e-6)
    kinds = [finding.kind for finding in analysis.audit().findings]
    assert ("singleton_strata" in kinds) == (data is not stratified)


def test_logistic_errors_are_svyglms():
    # svyglm(y > 0 ~ a + b + c + kind, design, family = quasibinomial)
    frame = stratified().assign(y=lambda rows: (rows.y > 0) * 1)
    table = analyse(frame, family="logistic", **DESIGN).fit().table[:4]
    np.testing.assert_allclose(table.estimate, [-1.017339, 0.9021195, 0.1981787, -0.0690667], 1e-6)
    np.testing.assert_allclose(table.std_error, [0.2653515, 0.156408, 0.1058643, 0.1166947], 1e-6)
    assert table.p["b"] == pytest.approx(0.0766815, rel=1e-5)


def test_ordinal_errors_are_svyolrs():
    # svyolr(factor(findInterval(y, c(-1.5, 0, 1.5))) ~ a + b + c + kind, design), whose
    # information matrix is numerical
    frame = stratified().assign(y=lambda rows: np.digitize(rows.y, [-1.5, 0, 1.5]) + 1)
    table = analyse(frame, family="ordinal", **DESIGN).fit().table.loc[["a", "b", "c", "1|2"]]
    np.testing.assert_allclose(table.estimate, [0.9250298, 0.2213529, -0.1310382, -1.170822], 1e-5)
    np.testing.assert_allclose(table.std_error, [0.1140906, 0.0739802, 0.0979624, 0.2007339], 1e-5)


def test_a_file_and_a_dask_table_give_the_same(tmp_path):
    dataframe = pytest.importorskip("dask.dataframe")
    stratified().to_csv(tmp_path / "sample.csv", index=False)
    for data in (tmp_path / "sample.csv", dataframe.from_pandas(stratified(), npartitions=5)):
        errors = analyse(data, **DESIGN).fit().table.std_error[:4]
        np.testing.assert_allclose(errors, SVYGLM[0][2], rtol=1e-6)


@pytest.mark.parametrize("options", [DESIGN, {"strata": "area"}])
@pytest.mark.parametrize("data", [stratified, single_clusters])
def test_each_step_has_the_test_of_its_own_fit(data, options):
    analysis = rr.Analysis(data(), "y", ["a", "b", "c"], alpha_enter=1, **options)
    steps = analysis.select("forward").table
    entered = steps.term.tolist()
    expected = [analysis.fit(entered[: n + 1]).table.p[term] for n, term in enumerate(entered)]
    assert len(expected) == 3
    np.testing.assert_allclose(steps.p, expected, rtol=1e-6)


def test_frequencies_are_repeated_rows():
    frame = stratified().assign(copies=np.arange(432) % 3 + 1)
    weighted = analyse(frame, strata="area", weights="copies", weight_kind="frequency")
    repeated = analyse(frame.loc[frame.index.repeat(frame.copies)], strata="area", weights=False)
    pd.testing.assert_frame_equal(weighted.fit().table, repeated.fit().table)


def test_the_bootstrap_has_the_design_variance_of_a_total():
    frame = single_clusters()
    frame["y"] -= frame.y.mean()
    sample = analyse(frame, cluster="site", strata="area").fit().problem.sample()
    totals = Resampler(sample, 1).bootstrap(Batch(0, 20_000)) @ frame.y.to_numpy()
    sums = frame.groupby(["area", "site"]).y.sum().groupby("area")
    expected = (sums.size() * sums.var()).fillna(sums.sum() ** 2).sum()
    assert totals.var() == pytest.approx(expected, rel=0.04)
    assert abs(totals.mean()) < 0.03 * totals.std()


def test_subsamples_and_folds_take_each_stratums_share():
    frame = stratified()
    resampler = Resampler(analyse(strata="area").fit().problem.sample(), 1)
    members = pd.get_dummies(frame.area).to_numpy(float)
    chosen, share = resampler.subsamples(Batch(0, 2000))
    assert np.abs(chosen @ members - share * members.sum(axis=0)).max() < 1
    np.testing.assert_allclose(chosen.mean(axis=0), share, atol=0.05)
    held_out = resampler.folds(Batch(0, 10))[10:]
    assert (held_out.sum(axis=0) == 1).all()
    assert np.abs(held_out @ members - members.sum(axis=0) / 10).max() < 1


@pytest.mark.parametrize("cluster", [None, "pair"])
def test_a_sample_of_large_data_keeps_small_strata_whole(monkeypatch, cluster):
    monkeypatch.setattr(row_source, "SAMPLE_ROWS", 1000)
    frame = pd.DataFrame(np.random.default_rng(4).normal(size=(8000, 2)), columns=["x", "y"])
    frame = frame.assign(area=np.arange(8000) // 4, pair=np.arange(8000) % 2)
    sample = rr.Analysis(frame, "y", ["x"], strata="area", cluster=cluster).fit().problem.sample()
    assert sample.size == pytest.approx(1000, rel=0.2)
    assert set(np.bincount(sample.strata)) == {4}


def test_the_column_is_no_predictor_unless_named_and_may_be_the_segments():
    frame = stratified().drop(columns=["w", "site"])
    frame.loc[:4, "area"] = None
    analysis = rr.Analysis(frame, "y", strata="area")
    assert analysis.fit().terms == tuple(TERMS)
    assert analysis.audit().dropped == {"the stratum is missing": 5}
    assert "area" in analysis.replace(predictors=["a", "area"]).fit().terms
    segments = analysis.replace(by="area", predictors=["a", "b"], resamples=20).segments()
    assert segments.bases.rows["Area 2"] == (frame.area == "Area 2").sum()


def test_strata_are_not_taken_for_undeclared_clusters():
    assert not analyse(strata="area", weights="w").audit().findings


def test_strata_of_one_case_each_are_refused():
    with pytest.raises(rr.DataError, match="Every stratum of 'row' has only one case"):
        analyse(stratified().assign(row=range(432)), strata="row").fit()


@pytest.mark.parametrize("strata", [2, 12])
def test_imputed_values_follow_their_stratum_and_keep_their_spread(strata):
    random = np.random.default_rng(3)
    area = np.arange(900) % strata
    level = 3.0 * (area % 2)
    frame = pd.DataFrame(random.normal(size=(900, 3)), columns=["x", "z", "y"]).assign(area=area)
    frame["x"] = (frame.x + level).mask(gaps := random.random(900) < 0.3)
    problem = rr.Analysis(frame, "y", strata="area", missing="impute").fit().problem
    errors = problem.source.imputations.draws - level[gaps]
    assert errors.std() == pytest.approx(1, abs=0.12)


def test_the_report_describes_the_strata():
    report = analyse(single_clusters(), resamples=20, **DESIGN).report()
    text = report.document.model_dump_json()
    assert "stratified by “area”, with 12 strata" in text
    assert "the design has 22 degrees of freedom" in text
    assert "In 2 of the 12 strata there is only one group" in text

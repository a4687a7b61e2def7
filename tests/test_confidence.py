"""One confidence level reaches every interval, test and sentence."""

import re

import numpy as np
import statsmodels.formula.api as smf

import regreport as rr
from regreport.document.compose import compose
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.intervals import intervals
from tests.stats.oracles import correlated


def at_level(analysis, level):
    return analysis.replace(confidence=level).fit().problem


def test_the_limits_are_those_of_the_level():
    frame = correlated(1)
    problem = at_level(rr.Analysis(frame, "y", resamples=200), 0.8)
    ours, theirs = fit(problem, problem.names, True), smf.ols("y ~ x0 + x1 + x2 + x3", frame).fit()
    np.testing.assert_allclose(ours.table[["ci_low", "ci_high"]], theirs.conf_int(0.2))
    np.testing.assert_allclose(
        ours.prediction_intervals(frame).iloc[:, 1:],
        theirs.get_prediction(frame).summary_frame(0.2).iloc[:, 2:],
    )
    shares = intervals(problem, None, None)
    below = shares.draws["lmg"] < shares.table["lmg_high"].to_numpy()
    np.testing.assert_allclose(below.mean(axis=0), 0.9)


def test_no_sentence_keeps_the_usual_level():
    frame = correlated(1, 300).assign(wave=[1, 2] * 150)
    frame["y"] = np.exp(frame.y / frame.y.std())  # skewed, for the sentence on residuals
    analysis = rr.Analysis(frame, "y", by="wave", resamples=20)

    def mentions(level, pattern):
        document = compose(at_level(analysis, level), analysis.spec, analysis.dataset)
        return len(re.findall(pattern, document.model_dump_json()))

    usual = r"(Lower|Upper) 95%|95% interval|at 5%|(<|below|near) 0\.05\b"
    assert mentions(0.95, usual) >= 12
    assert mentions(0.8, usual) == 0


def test_a_correlation_matrix_has_the_level_too():
    frame = correlated(2)
    standard = (frame - frame.mean()) / frame.std()
    ours = rr.Analysis.from_correlation(frame.corr(), "y", len(frame), confidence=0.99).fit()
    theirs = smf.ols("y ~ x0 + x1 + x2 + x3", standard).fit().conf_int(0.01)[1:]
    np.testing.assert_allclose(ours.table[["ci_low", "ci_high"]], theirs)
    assert "Lower 99%" in repr(ours)


def test_recovery_has_wider_ranges_at_a_higher_level():
    analysis = rr.Analysis(correlated(1), "y", resamples=60)
    low, high = (analysis.replace(confidence=level).recovery().table for level in (0.8, 0.99))
    assert low.found.equals(high.found)
    assert (high.found_high - high.found_low > low.found_high - low.found_low).all()

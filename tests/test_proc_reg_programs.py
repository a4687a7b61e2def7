"""PROC REG programs, translated as the manual says."""

import numpy as np
import pytest

import regreport as rr


def test_a_proc_reg_program_with_a_range_weight_by_and_output():
    """PROC REG; MODEL y = x1-x3; WEIGHT w; BY g; OUTPUT P= R= H=;"""
    data = rr.datasets.beal()[:80].assign(w=np.linspace(1, 3, 80), g=["a", "b"] * 40)
    analysis = rr.Analysis(data, "y", ["X1-X3"], weights="w", weight_kind="precision", by="g")
    output = analysis.segment("b").fit().diagnostics()
    own = data[data.g == "b"]
    root = np.sqrt(own.w.to_numpy())
    x = np.column_stack([np.ones(40), own[["x1", "x2", "x3"]]]) * root[:, None]
    hat = x @ np.linalg.pinv(x)
    np.testing.assert_allclose(output.leverage, hat.diagonal())
    np.testing.assert_allclose(own.y - output.residual, hat @ (root * own.y) / root)
    with pytest.raises(rr.SpecError, match="no 'x11'"):
        analysis.replace(predictors=["x1-x12"])


def test_proc_regs_sums_of_squares_and_limits(shared):
    """SAS/STAT User's Guide, the fitness data: MODEL ... / SS1 SS2 STB CLB."""
    order = ["RunTime", "Age", "Weight", "RunPulse", "MaxPulse", "RestPulse"]
    analysis = rr.Analysis(shared / "reference/sas_fitness/data.csv", "Oxygen", order)
    fit = analysis.fit()
    first = analysis.importance(order=order).table.lmg * fit.anova.ss["Total"]
    second = fit.table.t**2 * fit.anova.ms["Error"]
    found = [first["Age"], second["Age"], *fit.table.loc["Age", ["beta", "ci_low", "ci_high"]]]
    assert found == pytest.approx([17.76563, 27.74577, -0.22204, -0.43303, -0.02092], abs=5e-6)

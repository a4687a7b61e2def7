"""How much of the response's latest change goes with each driver's own movement."""

from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.stats.analyses.scored import Scored, scored
from regreport.stats.inference.distributions import t_p_value
from regreport.stats.inference.domains import Domains, Estimates, estimate_domains
from regreport.stats.model import ProbabilityModel, Solution
from regreport.stats.problem import Problem, remembered

STEP = 1e-4
"""In the linear predictor, for the slope of the prediction along it."""
_SCORE, _RESIDUAL, _STEEPNESS = -3, -2, -1
"""Their places among `_measures`."""


@remembered
def change_parts(
    problem: Problem, segment: str | None, before: str, after: str
) -> tuple[pd.DataFrame, pd.Series]:
    """By term, and for what is left unexplained: `part`, `low`, `high` and `p`.

    A term's part is the change in its columns' means times the full model's slopes. In a model
    that is not linear, that is scaled by the mean slope of the prediction in the two waves.
    The parts add up to the change in the response's score.
    """
    source, fitted = problem.require_rows("trends"), problem.estimate(problem.names, True)
    design, moments = source.design, problem.model.moments()
    slopes, starts = (
        fitted.coefficients[fitted.intercepts :],
        problem.widths.cumsum() - problem.widths,
    )
    ends = np.array([0.0, 1.0])
    if problem.model.family == "logistic":
        assert isinstance(problem.model, ProbabilityModel)
        ends = np.array(problem.model.levels)
    strongest = int(np.abs(slopes * moments.standard_deviations[:-1]).argmax())
    predict = partial(_predicted_score, fitted.solution, fitted.effects, ends, scored(problem)[0])
    measure = partial(_measures, predict, slopes, starts, strongest)
    row = 1 + design.segments.index(segment) if segment else 0
    earlier, later = (1 + design.waves.index(wave) for wave in (before, after))

    def ask(domains: Domains) -> dict[str, Estimates]:
        partners = np.full(domains.bases.cases.shape, -1)
        partners[row, later] = row * len(partners.T) + earlier
        return {"means": domains.means(), "moves": domains.differences(partners)}

    found, _ = estimate_domains(source, problem.sampling, measure, moments.means, ask)
    steepness = found["means"].value[row, [earlier, later], _STEEPNESS].mean()
    moves, variances, df = (own[row, later] for own in found["moves"])
    terms = slice(len(slopes), len(slopes) + len(starts))
    parts = steepness * moves[terms]
    gradients = moves[: len(slopes), None] * fitted.solution.inverse[fitted.intercepts :]
    gradients = steepness * np.add.reduceat(gradients, starts)
    of_slopes = fitted.variances(np.vstack([gradients, gradients.sum(axis=0)]))[0]
    errors = np.sqrt(np.append(steepness**2 * variances[terms], variances[_RESIDUAL]) + of_slopes)
    parts, df = np.append(parts, moves[_SCORE] - parts.sum()), np.append(df[terms], df[_RESIDUAL])
    margins = problem.confidence.t_critical(df) * errors
    p = t_p_value(parts / np.where(errors > 0, errors, np.nan), df)
    table = pd.DataFrame({"part": parts, "low": parts - margins, "high": parts + margins, "p": p})
    return table.iloc[:-1].set_axis(pd.Index(problem.names, name="term")), table.iloc[-1]


def _predicted_score(
    solution: Solution, effects: Floats, ends: Floats, response: Scored, values: Floats
) -> tuple[Floats, Floats]:
    """The response's score, and its prediction. A logistic model's runs between the two `ends`."""
    predicted = values.copy()
    predicted[-1] = ends[0] + (ends[1] - ends[0]) * solution.predict(values[:-1], effects)[0]
    return response.of(values), response.of(predicted)


def _measures(
    predict: partial[tuple[Floats, Floats]],
    slopes: Floats,
    starts: Ints,
    strongest: int,
    values: Floats,
) -> Floats:
    """The columns, each term's part in the linear predictor, the score, its residual and slope."""
    (score, predicted), raised = predict(values), values.copy()
    raised[strongest] += STEP / (slopes[strongest] or 1)
    steepness = (predict(raised)[1] - predicted) / STEP
    by_term = np.add.reduceat(values[:-1] * slopes[:, None], starts)
    return np.vstack([values[:-1], by_term, score, score - predicted, steepness])

"""How each driver is rated now, for the priority map."""

from statistics import NormalDist

from regreport.stats.problem import Problem


def mean_rating(problem: Problem, term: str) -> tuple[float, float]:
    """The mean of the term's columns, and its standard error on the effective n."""
    moments, columns = problem.model.moments(), problem.columns_of([term])
    deviation = float(moments.standard_deviations[columns].mean())
    return float(moments.means[columns].mean()), deviation / problem.n**0.5


def rating_margin(problem: Problem, error: float, comparisons: int) -> float:
    """Bonferroni's margin, without which one of many equal ratings would often seem low."""
    return NormalDist().inv_cdf(1 - problem.confidence.alpha / 2 / comparisons) * error

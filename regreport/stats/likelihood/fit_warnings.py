"""What the audit says of a logistic or ordinal fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from regreport.data.phrases import Mention, Sentence, Several
from regreport.data.terms import Finding
from regreport.stats.likelihood.fitting import Fitter
from regreport.stats.likelihood.logit_solution import LogitSolution
from regreport.stats.likelihood.response import ResponseLevels
from regreport.stats.problem import Problem

RARE_SHARE = 0.2
EVENTS_PER_COLUMN = 10
FEWEST_EVENTS = 30

_SEPARATES = (
    "{x} predicts {y} perfectly in some or all cases (separation), so the size of its effect has "
    "no upper limit. The estimates shown are held finite by Firth's method."
)
_SEPARATE_TOGETHER = (
    "Together, {x} predict {y} perfectly in some or all cases (separation), so the sizes of their "
    "effects have no upper limit. The estimates shown are held finite by Firth's method."
)
_STALLED = (
    "The fit did not converge: the estimate for {x} was still moving. The estimates shown are "
    "Firth's, and may be unreliable."
)
_RARE = (
    "Only {events:,.0f} of the {cases:,} cases differ from the usual answer to {y}, which is few "
    "for a model with {parameters} parameters. Effects may be overstated, and another sample "
    "could give quite different results."
)
_SAMPLED = (
    "Coefficients and their tests use all {cases:,} cases. Shares, the choice of models and "
    "the checks of fit use a random sample of {size:,}."
)


def of_fit(problem: Problem, fitter: Fitter, fits: Sequence[LogitSolution]) -> Iterator[Finding]:
    """From the full model's fit to each imputation."""
    statuses = [fit.maximum.status for fit in fits]
    if "separated" in statuses:
        imputation = statuses.index("separated")
        causes = list(_separating(problem, fitter, imputation))
        for names in causes or [(_most_moved(problem, fits[imputation]),)]:
            template = _SEPARATES if len(names) == 1 else _SEPARATE_TOGETHER
            text = Sentence(template, x=_mentioned(problem, names), y=problem.response.mention)
            advice = "Merge rare categories, or leave out a predictor that restates the response."
            yield Finding("separation", "warning", text, names, advice)
    elif "stalled" in statuses:
        names = (_most_moved(problem, fits[statuses.index("stalled")]),)
        text = Sentence(_STALLED, x=_mentioned(problem, names))
        yield Finding("not_converged", "serious", text, names, "Check it for extreme values.")


def of_response(problem: Problem, response: ResponseLevels) -> Iterator[Finding]:
    cases, sample = problem.sampling.cases, problem.sample()
    events, columns = cases - response.cases.max(), len(problem.columns)
    if events < RARE_SHARE * cases and events < max(FEWEST_EVENTS, EVENTS_PER_COLUMN * columns):
        facts = {"events": events, "cases": cases, "parameters": columns + len(response.cases) - 1}
        text = Sentence(_RARE, y=problem.response.mention, **facts)
        advice = "Use fewer predictors, or a less extreme split of the response."
        yield Finding("rare_event", "warning", text, (problem.response.name,), advice)
    if not sample.complete:
        yield Finding("sampled_rows", "note", _SAMPLED.format(cases=cases, size=sample.size))


def _separating(problem: Problem, fitter: Fitter, imputation: int) -> Iterator[tuple[str, ...]]:
    """Each term that separates alone. If the rest still do, as few of them as are needed."""

    def separates(names: Sequence[str]) -> bool:
        return bool(names) and fitter.separates(problem.columns_of(names), imputation)

    alone = [name for name in problem.names if separates([name])]
    yield from ((name,) for name in alone)
    rest = [name for name in problem.names if name not in alone]
    if separates(rest):
        for name in rest[::-1]:
            if separates(fewer := [other for other in rest if other != name]):
                rest = fewer
        yield tuple(rest)


def _most_moved(problem: Problem, fit: LogitSolution) -> str:
    deviations = problem.model.moments().standard_deviations[:-1]
    moves = np.abs(fit.whitening.matrix @ fit.maximum.step[fit.cuts :]) * deviations
    return str(np.repeat(problem.names, problem.widths)[moves.argmax()])


def _mentioned(problem: Problem, names: Sequence[str]) -> Several:
    terms = (term for term in problem.terms if term.name in names)
    return Several([Mention(term.name, f"“{term.label}”") for term in terms], 12)

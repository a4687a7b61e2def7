"""The tested drivers, as a report speaks of them. Every sentence on them starts here."""

from dataclasses import dataclass, replace

from regreport.data.terms import Term
from regreport.document.language.direction import leaning
from regreport.document.language.naming import names_of
from regreport.document.parts import finite
from regreport.errors import UndefinedError
from regreport.spec import Measure, ReportSpec
from regreport.stats.analyses.checks.outcome import Checks, checks
from regreport.stats.analyses.checks.retests import term_columns, tests_of
from regreport.stats.analyses.claim_tests import (
    OverallTest,
    checked_test,
    importance_to_report,
    tested_drivers,
)
from regreport.stats.analyses.importance import Importance, directions, leading_measure
from regreport.stats.analyses.intervals import Intervals, intervals
from regreport.stats.inference.distributions import holm
from regreport.stats.problem import Problem, remembered

_SIGNS = {"positive": 1, "negative": -1, "unclear": 0}


@dataclass(frozen=True)
class Driver:
    term: Term
    share: float
    low: float | None
    high: float | None
    tier: int | None
    best_rank: int | None
    clear: bool
    """Whether it passes its Holm-corrected test in the full model, and the checks."""
    direction: int
    """1 or -1 as the scales' labels read, or 0 if it has none."""
    moderated: bool = False
    """Whether it is a parent of an interaction, so that no one size describes its link."""

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def categorical(self) -> bool:
        return any(variable.levels for variable in self.term.variables)

    @property
    def curved(self) -> bool:
        return any(variable.curved for variable in self.term.variables)

    @property
    def interaction(self) -> bool:
        return bool(self.term.variables[0].parents)


@dataclass(frozen=True)
class Claims:
    result: Importance
    measure: Measure
    test: OverallTest
    drivers: tuple[Driver, ...]
    """By rank if the overall test passes, and otherwise in the order of the predictors."""
    leaders: tuple[Driver, ...]
    """The fewest at the top that are all reliably ahead of all the rest; empty if none are."""

    @property
    def problem(self) -> Problem:
        return self.result.problem

    @property
    def checks(self) -> Checks:
        return checks(self.problem)

    @property
    def resampled(self) -> bool:
        return isinstance(self.result, Intervals)

    @property
    def rivals(self) -> tuple[Driver, ...]:
        """Those besides the first that no driver is reliably ahead of."""
        return tuple(driver for driver in self.drivers[1:] if driver.best_rank == 1)

    @property
    def sampled(self) -> str:
        """The mark on every exhibit of shares that are not exact."""
        return "" if self.result.exact else " (sampled)"

    @property
    def clear(self) -> tuple[Driver, ...]:
        return tuple(driver for driver in self.drivers if driver.clear)

    @property
    def aim_known(self) -> bool:
        """Whether the response's good end is the aim, so that advice can be given.

        Unless that is stated, mostly negative links suggest a response to be lowered, like churn.
        """
        response, links = self.problem.response, sum(driver.direction for driver in self.clear)
        understood = response.scale is None or response.scale.good_end is not None
        return response.name in self.problem.spec.good_end or (understood and links >= 0)


def measure_of(problem: Problem, options: ReportSpec) -> Measure:
    return leading_measure(problem) if options.measure == "auto" else options.measure


@remembered
def claims_for(problem: Problem, measure: Measure) -> Claims:
    return claims_of(importance_to_report(problem), measure)


def surviving(claims: Claims) -> Claims:
    """With the shares and links of the refit, where a curve or the segments change the leader."""
    shift = claims.checks.shift
    if shift is None or claims.checks.overturn == "influence":
        return claims
    refit, doubted = shift.refit, claims.checks.verdict.doubted
    passes = holm(tests_of(refit, term_columns(refit)).p) < refit.confidence.alpha
    clear = set(refit.named(passes)) - set(doubted)
    signs = dict(zip(refit.names, directions(refit), strict=True))
    drivers = (
        replace(
            driver,
            share=shift.after[driver.name],
            clear=driver.name in clear,
            direction=_SIGNS[signs.get(driver.name, "unclear")] * _label_sign(driver.term, refit),
        )
        for driver in claims.drivers
    )
    ranked = tuple(sorted(drivers, key=lambda driver: -driver.share))
    return replace(claims, drivers=ranked, leaders=())


def why_no_intervals(problem: Problem) -> str:
    if problem.spec.resamples == 0:
        return "Resampling was switched off."
    try:
        intervals(problem, None, None)
    except UndefinedError as error:
        return names_of(problem).said(error)
    return ""


def claims_of(result: Importance, measure: Measure) -> Claims:
    problem, column = result.problem, f"{measure}_share"
    frame, leaders = tested_drivers(result, measure)
    terms = dict(zip(problem.names, problem.terms, strict=True))
    curves = checks(problem).curves
    # The slope of a line through a curve that turns says nothing of its direction.
    turning = curves.turning if curves else ()
    parents = problem.named(problem.members(problem.interactions) @ problem.needs)
    drivers = {
        name: Driver(
            term=terms[name],
            share=row[column],
            low=finite(row.get(f"{column}_low")),
            high=finite(row.get(f"{column}_high")),
            tier=row.get("tier"),
            best_rank=row.get("rank_low"),
            clear=row["clear"],
            direction=_SIGNS[row["direction"]]
            * _label_sign(terms[name], problem)
            * (name not in turning),
            moderated=name in parents,
        )
        for name, row in frame.to_dict("index").items()
    }
    ahead = tuple(drivers[name] for name in leaders)
    return Claims(result, measure, checked_test(problem), tuple(drivers.values()), ahead)


def _label_sign(term: Term, problem: Problem) -> int:
    """-1 if the labels reverse the sign of the codes, or 0 if a group's scales run both ways."""
    leanings = {leaning(variable.scale) for variable in term.variables}
    return sum(leanings) * leaning(problem.response.scale)

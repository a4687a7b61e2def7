"""What the data allow a report to say about its drivers. Every sentence on them starts here."""

from contextlib import suppress
from dataclasses import dataclass

from regreport.data.terms import Term
from regreport.document.language.direction import leaning
from regreport.document.language.naming import names_of
from regreport.document.parts import finite
from regreport.errors import UndefinedError
from regreport.spec import Measure, ReportSpec
from regreport.stats.inference.distributions import SIGNIFICANCE
from regreport.stats.problem import Problem, remembered
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.claim_tests import OverallTest, overall_test
from regreport.stats.analyses.importance import Importance, importance, leading_measure, ranks
from regreport.stats.analyses.intervals import Intervals, intervals

_SIGNS = {"positive": 1, "negative": -1, "unclear": 0}


@dataclass(frozen=True)
class Driver:
    term: Term
    share: float
    low: float | None
    high: float | None
    tier: int | None
    best_rank: int | None
    worst_rank: int | None
    clear: bool
    """Whether it passes its Holm-corrected test in the full model. Intervals have no say."""
    direction: int
    """1 or -1 as the scales' labels read, or 0 if it has none."""

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def categorical(self) -> bool:
        return any(variable.levels for variable in self.term.variables)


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


def measure_of(problem: Problem, options: ReportSpec) -> Measure:
    return leading_measure(problem) if options.measure == "auto" else options.measure


@remembered
def claims_for(problem: Problem, measure: Measure) -> Claims:
    """With intervals where there is a ranking to put them on, and resampling can work."""
    result = importance(problem, None, None)
    if len(result.table) > 1 and overall_test(problem).passes:
        with suppress(UndefinedError):
            result = intervals(problem, None, None)
    return claims_of(result, measure)


def why_no_intervals(problem: Problem) -> str:
    if problem.spec.resamples == 0:
        return "Resampling was switched off."
    try:
        intervals(problem, None, None)
    except UndefinedError as error:
        return names_of(problem).reworded(error)
    return ""


def claims_of(result: Importance, measure: Measure) -> Claims:
    problem, frame, column = result.problem, result.table, f"{measure}_share"
    if frame[column].isna().any():
        raise UndefinedError(
            f"The effective base of {problem.n:,.0f} is too small to adjust the shares of "
            f"{len(problem.columns)} coefficients.",
            "Choose another measure.",
        )
    test = overall_test(problem)
    frame["clear"] = fit(problem, problem.names, True).term_tests["p_holm"] < SIGNIFICANCE
    if isinstance(result, Intervals):
        frame.update(result.ranking(measure))
    if test.passes:
        frame = frame.iloc[
            ranks(-frame[column].to_numpy(), -frame["theil_bits"].to_numpy()).argsort()
        ]
    terms = dict(zip(problem.names, problem.terms, strict=True))
    drivers = {
        name: Driver(
            term=terms[name],
            share=row[column],
            low=finite(row.get(f"{column}_low")),
            high=finite(row.get(f"{column}_high")),
            tier=row.get("tier"),
            best_rank=row.get("rank_low"),
            worst_rank=row.get("rank_high"),
            clear=row["clear"] and test.passes,
            direction=_SIGNS[row["direction"]] * _turn(terms[name], problem),
        )
        for name, row in frame.to_dict("index").items()
    }
    leaders = result.leaders(measure) if isinstance(result, Intervals) and test.passes else ()
    return Claims(
        result=result,
        measure=measure,
        test=test,
        drivers=tuple(drivers.values()),
        leaders=tuple(drivers[name] for name in leaders) if len(leaders) < len(drivers) else (),
    )


def _turn(term: Term, problem: Problem) -> int:
    """What takes a sign from the codes to the labels; 0 if a group's scales run both ways."""
    leanings = {leaning(variable.scale) for variable in term.variables}
    return sum(leanings) * leaning(problem.response.scale)

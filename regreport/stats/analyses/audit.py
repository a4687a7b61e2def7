"""What was read, what was used, and what a reader should know before trusting the results."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from regreport.data import vocabulary
from regreport.data.phrases import Mention, Sentence
from regreport.data.stacking import Stacked
from regreport.data.stacking.pairing_audit import pairing_findings, pairing_table
from regreport.data.terms import Finding, Ledger
from regreport.errors import UndefinedError
from regreport.result import copied, result
from regreport.stats.analyses.checks.outcome import check_findings, respondents
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.problem import Problem, ProblemResult, remembered

NEAR_COPY = 0.95
CASES_PER_COLUMN = 5
SMALL_BASE = 50
HEAVY_WEIGHT = 10
FEW_CLUSTER_DF = 20
MANY_SINGLETONS = 0.1
MOSTLY_DISTINCT = 0.95
SEVERITIES = ("serious", "warning", "note")


@result
class Audit(ProblemResult):
    """A row per variable: its coding, its missing values and the rows that it alone cost."""

    rows_read: int
    rows_used: int
    effective_n: float
    dropped: Mapping[str, int] = copied()
    """Rows, by the reason."""
    left_out: Mapping[str, str] = copied()
    """Columns that were not taken as predictors, and why."""
    notes: tuple[str, ...]
    """What the reader set aside in the file."""
    findings: tuple[Finding, ...]
    """The most severe first."""
    respondents: int | None
    """How many people gave the rows used, if the data are stacked or each gave several."""

    @property
    def pairing(self) -> pd.DataFrame:
        """Of stacked data: each brand's `response` column, a `predictor` column, and the `reason`.

        What was left out follows, with `used` false. For other data it is empty.
        """
        data = _stacked(self.problem)
        return pd.DataFrame() if data is None else pairing_table(data)


@remembered
def audit(problem: Problem) -> Audit:
    return audit_of(problem, problem.source.design.ledger if problem.source else None)


def audit_of(problem: Problem, ledger: Ledger | None) -> Audit:
    """A correlation matrix has no ledger."""
    ledger = ledger or Ledger(problem.sampling.rows, problem.sampling.rows, {})
    records = [asdict(record) for record in ledger.variables]
    table = pd.DataFrame(records).set_index("name") if records else pd.DataFrame()
    findings = [*ledger.findings, *_model_findings(problem), *_base_findings(problem)]
    findings[:0] = check_findings(problem)
    if data := _stacked(problem):
        predictors = [variable.name for variable in problem.variables]
        findings += pairing_findings(data, predictors, problem.spec.missing == "impute")
        findings += _returning_respondents(problem, data)
    return Audit(
        table=table,
        problem=problem,
        rows_read=ledger.rows_read,
        rows_used=ledger.rows_used,
        effective_n=problem.n,
        dropped=dict(ledger.dropped),
        left_out=dict(ledger.left_out),
        notes=ledger.notes,
        findings=tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))),
        respondents=respondent_count(problem),
    )


def _stacked(problem: Problem) -> Stacked | None:
    data = problem.source and problem.source.design.dataset
    return data if isinstance(data, Stacked) else None


@remembered
def respondent_count(problem: Problem) -> int | None:
    """How many people gave the rows, if the data are stacked or each gave several."""
    data = _stacked(problem)
    if data is None:
        return respondents(problem)
    spec = problem.spec
    if spec.cluster and vocabulary.name_kind(spec.cluster) == "person" and spec.strata is None:
        return problem.sampling.clusters
    return int(problem.require_rows("bases").design.column(data.respondent).nunique())


def _returning_respondents(problem: Problem, data: Stacked) -> Iterator[Finding]:
    """An identifier may repeat because people came back, or because each wave starts from 1."""
    people = respondent_count(problem)
    named = (name for name in data.columns if vocabulary.name_kind(name) == "person")
    name = next(named, data.respondent)
    if not people or name == data.respondent or problem.spec.cluster != data.respondent:
        return
    ids = problem.require_rows("bases").design.column(name)
    if not ids.hasnans and FEW_CLUSTER_DF < ids.nunique() < MOSTLY_DISTINCT * people:
        yield Finding(
            "returning_respondents",
            "warning",
            f"The {people:,} respondents have only {ids.nunique():,} different values of “{name}”. "
            "If the same people answered more than once, the results look more certain than they "
            "are.",
            advice=f"If they did, set cluster={name!r}.",
        )


def _model_findings(problem: Problem) -> Iterator[Finding]:
    for name, reason in problem.set_aside.items():
        if reason:  # a report does not name a predictor that it withholds
            yield Finding("set_aside", "warning", reason, (name,))
    try:
        problem.model.require_error(problem.intercept)
    except UndefinedError as error:
        yield Finding("undefined", "serious", error.reason, advice=" ".join(error.args[1:]))
        return
    yield from problem.model.findings()
    with_response = problem.model.moments().correlations[-1, : problem.main_columns]
    for column in np.flatnonzero(np.abs(with_response) >= NEAR_COPY):
        yield Finding(
            "near_copy",
            "warning",
            Sentence(
                "{x} is almost a copy of the response (correlation {r:.3f}). If it asks the same "
                "thing in other words, it hides the real drivers and should be left out.",
                x=Mention(problem.columns[column], f"“{problem.column_labels[column]}”"),
                r=with_response[column],
            ),
            (problem.columns[column],),
        )


def _base_findings(problem: Problem) -> Iterator[Finding]:
    sampling, columns = problem.sampling, len(problem.columns)
    if sampling.cases > columns + 1 and problem.n < max(SMALL_BASE, CASES_PER_COLUMN * columns):
        base = "base" if problem.n == sampling.cases else "effective base"
        yield Finding(
            "small_base",
            "warning",
            f"The {base} is small: {problem.n:,.0f} cases for {columns} "
            f"{'coefficient' if columns == 1 else 'coefficients'}. Another sample could give "
            "quite different results.",
        )
    cases, kish, heaviest = sampling.cases, sampling.kish, sampling.heaviest
    if kish < cases and (heaviest > HEAVY_WEIGHT or kish < cases / 2):
        yield Finding(
            "extreme_weights",
            "warning",
            f"The weights are extreme: the largest is {heaviest:.1f} times the average, and the "
            f"{cases:,} rows count as {kish:,.0f}. A few respondents can move the results.",
        )
    yield from _design_findings(sampling, columns)


def _design_findings(sampling: SamplingDesign, columns: int) -> Iterator[Finding]:
    strata, unit = sampling.strata, "group" if sampling.clusters else "case"
    if strata and strata.singletons:
        yield Finding(
            "singleton_strata",
            "warning" if strata.singletons > MANY_SINGLETONS * len(strata) else "note",
            f"In {strata.singletons:,} of the {len(strata):,} strata there is only one {unit}. "
            f"Such a {unit} is compared with the whole sample, so standard errors are on the "
            "high side.",
            advice="To avoid that, merge each such stratum with a similar one in the data.",
        )
    if (sampling.clusters or strata) and sampling.error_df(columns) < FEW_CLUSTER_DF:
        testable = sampling.error_df(columns + 1) > 0
        within = f" in {len(strata):,} strata" if strata and len(strata) > 1 else ""
        yield Finding(
            "few_clusters",
            "warning" if testable else "serious",
            f"There are only {sampling.units:,} {unit}s{within} for {columns + 1} parameters, so "
            + ("tests and intervals are rough." if testable else "the model cannot be tested."),
        )

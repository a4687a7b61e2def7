"""Importance in each segment or wave, and which differences between them are real."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from regreport.arrays import Floats
from regreport.data.design.small_cells import protected_segment
from regreport.data.phrases import Sentence
from regreport.data.terms import Finding
from regreport.errors import DataError, SpecError, UndefinedError
from regreport.progress import track
from regreport.result import copied, result
from regreport.spec import Measure
from regreport.stats.analyses.claim_tests import overall_test
from regreport.stats.analyses.importance import importance, importance_space
from regreport.stats.analyses.intervals import intervals
from regreport.stats.inference.distributions import holm
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, ProblemResult, remembered

FEWEST_CASES = 30
CASES_PER_PARAMETER = 2
EXACT_IN_SEGMENTS = 22


@result
class Segments(ProblemResult):
    """A row per segment and term. A term that a segment had to set aside has no row there."""

    bases: pd.DataFrame = copied()
    """By segment: rows, effective_n, r2, and p of the overall test."""
    tests: pd.DataFrame = copied()
    """By term: p and p_holm that its share is the same everywhere, differs, highest, lowest.

    A segment whose overall test fails takes no part: its shares may be only noise.
    """
    skipped: Mapping[str, str] = copied()
    """Why, for each segment that could not be analysed."""
    withheld: int
    """How many more segments are too small for a report to name."""
    findings: tuple[Finding, ...]
    measure: Measure
    by_label: str
    exact: bool

    @property
    def total(self) -> pd.Series:
        """The shares in all the cases together."""
        return importance(self.problem, None, None).table[f"{self.measure}_share"]

    @property
    def compared(self) -> list[str]:
        """The segments whose overall test passes."""
        return self.bases.index[self.bases["p"] < self.problem.confidence.alpha].tolist()


@remembered
def segments(problem: Problem, measure: Measure, min_base: int = 1) -> Segments:
    by, design = problem.spec.by, problem.require_rows("segments").design
    if by is None:
        raise SpecError("There are no segments. Name their column with the option 'by'.")
    space, alpha = importance_space(problem), problem.confidence.alpha
    names, exact = problem.named(~space.forced), space.exact_is_cheap(EXACT_IN_SEGMENTS)
    by_label = problem.spec.labels.get(by) or design.dataset.columns[by].label or by
    shares: dict[str, _Shares] = {}
    bases, skipped, findings = {}, {}, []
    for segment, rows in track("Segments", design.split(), len(design.segments)):
        if segment in design.broken_segments:
            skipped[segment] = "It has data that look broken."
            continue
        if (shown := rows if min_base == 1 else protected_segment(rows, min_base)) is None:
            continue
        try:
            part = reduce(shown, problem.model.family)
            shares[segment] = _shares(part, exact, len(design.segments))
        except (DataError, UndefinedError) as error:
            skipped[segment] = error.reason
            continue
        overall = overall_test(part)
        bases[segment] = (part.sampling.rows, part.n, overall.r2, overall.p)
        findings += [
            Finding(
                "set_aside_in_segment",
                "note",
                Sentence("In {segment}: {reason}", segment=segment, reason=reason),
                (name,),
            )
            for name, reason in part.set_aside.items()
            if name not in problem.set_aside
        ]
    if not shares:
        reason = f"No value of “{by_label}” can be analysed on its own."
        for name, why in list(skipped.items())[:3]:
            reason = Sentence("{before} {segment}: {why}", before=reason, segment=name, why=why)
        raise UndefinedError(reason)

    base_table = pd.DataFrame.from_dict(
        bases, orient="index", columns=["rows", "effective_n", "r2", "p"]
    ).rename_axis("segment")
    explained = {name: shares[name] for name in base_table.index[base_table["p"] < alpha]}
    return Segments(
        table=pd.concat({name: part.table for name, part in shares.items()}, names=["segment"]),
        bases=base_table,
        tests=_tests(names, explained, f"{measure}_share", alpha),
        skipped=skipped,
        withheld=len(design.segments) - len(shares) - len(skipped),
        findings=(*(found for found in design.ledger.findings if by in found.columns), *findings),
        problem=problem,
        measure=measure,
        by_label=by_label,
        exact=exact,
    )


class _Shares(NamedTuple):
    """Kept in place of a segment's result, which would keep its rows in memory."""

    table: pd.DataFrame
    draws: Mapping[str, Floats]


def _shares(part: Problem, exact: bool, sharing: int) -> _Shares:
    cases = part.sampling.cases
    needed = max(FEWEST_CASES, CASES_PER_PARAMETER * (len(part.columns) + 1))
    if cases < needed:
        raise UndefinedError(
            f"It has {cases} usable rows, and needs at least {needed} to be analysed."
        )
    table = importance(part, None, exact).table
    with suppress(UndefinedError):
        resampled = intervals(part, None, exact, sharing)
        return _Shares(resampled.table, resampled.draws)
    return _Shares(table, {})


def _tests(
    names: tuple[str, ...], shares: Mapping[str, _Shares], column: str, alpha: float
) -> pd.DataFrame:
    """Cochran's Q, on the arcsine scale, where a variance hardly depends on the share."""
    estimates = pd.DataFrame({name: part.table[column] for name, part in shares.items()}, names)
    variances = pd.DataFrame(
        {
            name: pd.Series(_angle(part.draws[column]).var(axis=0, ddof=1), part.table.index)
            for name, part in shares.items()
            if part.draws
        },
        names,
        estimates.columns,
        dtype=float,
    )
    angles, precisions = _angle(estimates.astype(float)), 1 / variances.where(variances > 1e-12)
    pooled = (angles * precisions).sum(axis=1) / precisions.sum(axis=1)
    q = (angles.sub(pooled, axis=0) ** 2 * precisions).sum(axis=1)
    df = precisions.count(axis=1) - 1
    p = special.chdtrc(df, q.where(df > 0)).to_numpy()
    compared = estimates.dropna(thresh=2)
    columns = {
        "p": p,
        "p_holm": holm(p),
        "differs": holm(p) < alpha,
        "highest": compared.idxmax(axis=1).reindex(names) if len(compared) else None,
        "lowest": compared.idxmin(axis=1).reindex(names) if len(compared) else None,
    }
    return pd.DataFrame(columns, pd.Index(names, name="term"))


def _angle(shares: Any) -> Any:
    return np.arcsin(np.sqrt(np.minimum(shares, 1)))

"""All the checks together, and what they found, as findings of the audit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from regreport.data import vocabulary
from regreport.data.phrases import Mention, Sentence, Several, counted
from regreport.data.terms import Finding, mentions
from regreport.stats.analyses.checks.between import added_r2, within_segments
from regreport.stats.analyses.checks.curves import Curves, curves
from regreport.stats.analyses.checks.drift import Drift, drift
from regreport.stats.analyses.checks.influence import Influence, influence
from regreport.stats.analyses.checks.nesting import Nesting, nesting
from regreport.stats.analyses.checks.retests import Threat
from regreport.stats.analyses.checks.shares import NOTABLE_MOVE, SURE, Shift
from regreport.stats.analyses.checks.verdict import Verdict, attempt, verdict
from regreport.stats.problem import Problem, remembered

Overturn = Literal["influence", "curve", "segments"]
NOTABLE_AUTOCORRELATION = 0.3


@dataclass(frozen=True)
class Checks:
    """Each is None where its threat was not found, or changes nothing that a client is told."""

    verdict: Verdict
    nesting: Nesting | None
    drift: Drift | None
    influence: Influence | None
    curves: Curves | None
    within: Shift | None
    overturn: Overturn | None
    """The check under which another driver leads, or none does."""

    @property
    def shift(self) -> Shift | None:
        """The shares under that check."""
        found = {"influence": self.influence, "curve": self.curves}.get(self.overturn or "")
        return self.within if self.overturn == "segments" else found.shift if found else None

    def doubted(self, threat: Threat) -> list[str]:
        return [name for name, own in self.verdict.doubted.items() if own == threat]


@remembered
def checks(problem: Problem) -> Checks:
    tested = verdict(problem)
    overturn: Overturn | None = None
    few = attempt(influence, problem)
    if few and _was_hidden(few.shift, problem, tested):
        overturn = "influence"
    elif few and not _moves_a_claim(few, tested):
        few = None
    # A far-off value bends a line, so it is dealt with first.
    bent = None if overturn else attempt(curves, problem)
    if bent and bent.shift.leader in bent.terms and _reveals(bent.shift, tested):
        overturn = "curve"
    within = attempt(within_segments, problem) if tested.passes else None
    if within and not (within.changes_leader or _vanishes(within, problem, tested)):
        within = None
    return Checks(
        verdict=tested,
        nesting=attempt(nesting, problem),
        drift=attempt(drift, problem),
        influence=few,
        curves=bent,
        within=within,
        overturn=overturn or ("segments" if within else None),
    )


def _reveals(shift: Shift, tested: Verdict) -> bool:
    """Whether the refit has a leader that the model as asked does not show."""
    return shift.changes_leader or (shift.leader is not None and not tested.passes)


def _was_hidden(shift: Shift, problem: Problem, tested: Verdict) -> bool:
    """Whether a few rows hid the refit's leader, whose link no other threat accounts for."""
    tied = attempt(nesting, problem) or attempt(drift, problem)
    if shift.leader is None or not _reveals(shift, tested):
        return False
    if tied and not shift.moves[shift.leader] > 0.5 and shift.leader not in tested.clear:
        return False
    robust = shift.refit.with_errors("robust")
    p = np.exp(robust.term_tests(robust.names, True)[1][robust.names.index(shift.leader)])
    return bool(p * len(robust.names) < SURE * problem.confidence.alpha)


def _moves_a_claim(few: Influence, tested: Verdict) -> bool:
    moves = few.shift.moves.abs()
    moved = tested.passes and moves.max() >= 2 * NOTABLE_MOVE
    return moved or "influence" in (tested.failed, *tested.doubted.values())


def _vanishes(within: Shift, problem: Problem, tested: Verdict) -> bool:
    """Whether the links are only differences between the segments."""
    refit = within.refit
    least = refit.term_tests(refit.names, True)[1][~refit.forced].min()
    gone = not least < np.log(problem.confidence.alpha / len(within.after))
    return gone and bool(tested.clear) and added_r2(refit) < added_r2(problem) / 2


def respondents(problem: Problem) -> int | None:
    """How many people gave the rows, if each gave several."""
    column, count = problem.spec.cluster, problem.sampling.clusters
    if column is None and (found := attempt(nesting, problem)):
        column, count = found.column, found.clusters
    several = count is not None and count < problem.sampling.rows
    return count if several and column and vocabulary.name_kind(column) == "person" else None


def check_findings(problem: Problem) -> Iterator[Finding]:
    if (found := attempt(checks, problem)) is None:
        return
    if found.influence:
        yield _influence(problem, found, found.influence)
    if found.curves:
        yield _curve(problem, found.curves)
    if found.within:
        yield _segments(problem, found.within)
    if found.drift:
        yield _drift(problem, found, found.drift)
    if found.nesting:
        yield _nesting(problem, found.nesting)
    if (doubted := found.doubted("uneven_spread")) or found.verdict.failed == "uneven_spread":
        text = Sentence(
            "Some cases vary much more than others, which the usual tests do not allow for.{lost}",
            lost=_lost(problem, doubted),
        )
        yield _finding("uneven_spread", text, tuple(doubted), errors="robust")


def _finding(
    kind: str, text: str, columns: tuple[str, ...], advice: str = "", **options: Any
) -> Finding:
    settings = " and ".join(f"{name}={value!r}" for name, value in options.items())
    advice = advice or f"Set {settings}."
    return Finding(kind, "warning", text, columns, advice, options=options)


def _term(problem: Problem, name: str) -> Mention:
    return Mention(name, f"“{problem.terms[problem.names.index(name)].label}”")


def _column(problem: Problem, name: str) -> Mention:
    declared = problem.require_rows("checks").design.dataset.columns[name].label
    return Mention(name, f"“{problem.spec.labels.get(name) or declared or name}”")


def _lost(problem: Problem, doubted: list[str]) -> str:
    if not doubted:
        return ""
    terms = Several([_term(problem, name) for name in doubted], 3)
    return Sentence(" Allowing for that, no clear link is left for {terms}.", terms=terms)


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _move(problem: Problem, shift: Shift, name: str) -> dict[str, Any]:
    before, after = (_percent(shares[name]) for shares in (shift.before, shift.after))
    return {"term": _term(problem, name), "before": before, "after": after}


def _influence(problem: Problem, found: Checks, few: Influence) -> Finding:
    one, shift = few.rows == 1, few.shift
    if few.far_off:
        template = "{rows} a value far from the rest in {columns}."
    else:
        template = "{rows} far more weight in the results than the rest."
    rows = "One case has" if one else f"{counted(few.rows, 'case')} have" if few.rows else ""
    opening = Sentence(template, rows=rows or "A few cases have", columns=mentions(few.far_off, 3))
    facts = {"opening": opening, "them": "it" if one else "them"}
    doubted = found.doubted("influence")
    if found.overturn != "influence" and (doubted or not found.verdict.passes):
        terms = Several([_term(problem, name) for name in doubted] or ["any predictor"], 3)
        template = "{opening} Without {them}, no clear link is left for {terms}."
        text = Sentence(template, terms=terms, **facts)
    elif len(shift.after) == 1:
        template = "{opening} Without {them}, {term} has a clear link."
        text = Sentence(template, term=_term(problem, shift.after.index[0]), **facts)
    else:
        name = shift.leader if found.overturn == "influence" else None
        text = Sentence(
            "{opening} Without {them}, the share of {term} is {after} and not {before}.",
            **facts,
            **_move(problem, shift, name or shift.moves.abs().idxmax()),
        )
    advice = (
        "Find the rows by cooks_d in fit().diagnostics(). Correct any wrong value, or list it in "
        "missing_codes."
    )
    columns = tuple(variable.name for variable in few.far_off)
    return _finding("influential_rows", text, columns, advice)


def _curve(problem: Problem, bent: Curves) -> Finding:
    shift, name = bent.shift, bent.terms[0]
    template = "The link with {columns} is curved, and the tables fit a straight line. As a curve"
    if shift.moves[name] >= NOTABLE_MOVE:
        template += ", {term} would hold {after} of what is explained, and not {before}."
    else:
        template += ", it would bring what is explained from {straight} to {curved}."
    text = Sentence(
        template,
        columns=mentions(bent.variables),
        straight=_percent(added_r2(problem)),
        curved=_percent(added_r2(shift.refit)),
        **_move(problem, shift, name),
    )
    return _finding("curve", text, tuple(bent.transform), transform=bent.transform)


def _segments(problem: Problem, within: Shift) -> Finding:
    by = str(problem.spec.by)
    template = (
        "The groups of {by} differ in themselves. Within them, the share of {term} is {after} "
        "and not {before}."
        if within.changes_leader
        else "The groups of {by} differ in themselves. Within them, no driver has a clear link."
    )
    text = Sentence(
        template, by=_column(problem, by), **_move(problem, within, within.before.idxmax())
    )
    return _finding("segments_differ", text, (), include=[by], categorical=[by])


def _drift(problem: Problem, found: Checks, order: Drift) -> Finding:
    doubted = found.doubted("time_order")
    text = Sentence(
        "The rows follow {time}, and each period is like the one before. The links were tested "
        "with that allowed for, but the margins of error make no such allowance.{lost}",
        time=Several([_column(problem, name) for name in order.columns]),
        lost=_lost(problem, doubted),
    )
    advice = "Where the series drift, analyse their changes from one period to the next."
    options = {}
    if order.one_series and problem.sampling.errors in ("model", "robust"):
        options, advice = {"errors": "newey_west"}, f"Set errors='newey_west'. {advice}"
    finding = _finding("time_order", text, (), advice, **options)
    grave = doubted or found.verdict.failed == "time_order"
    alike = order.autocorrelation > NOTABLE_AUTOCORRELATION and bool(options)
    return finding if grave or alike else replace(finding, severity="note")


def _nesting(problem: Problem, found: Nesting) -> Finding:
    template = (
        "The {rows:,} rows come from {groups:,} respondents."
        if respondents(problem)
        else "The {rows:,} rows fall into {groups:,} groups by {column}, and are alike within each."
    )
    text = Sentence(
        template + " The key findings allow for that. The other tables do not, and look more "
        "certain than they are.",
        rows=problem.sampling.rows,
        groups=found.clusters,
        column=_column(problem, found.column),
    )
    return _finding("nested_rows", text, (found.column,), cluster=found.column)

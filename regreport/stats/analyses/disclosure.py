"""The problem and the audit as a report may show them. See docs/privacy.md."""

import math
from dataclasses import replace

from regreport.data.design.small_cells import JOINED, protected
from regreport.data.design.stray_answers import StrayAnswers
from regreport.data.names import match_names
from regreport.spec import Spec
from regreport.stats.analyses.audit import Audit, audit_of
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, remembered


def publishable(problem: Problem, min_base: int) -> Problem:
    """The same problem, unless one of its estimates rests on fewer than `min_base` cases."""
    return _refitted(problem, min_base) or problem


@remembered
def _refitted(problem: Problem, min_base: int) -> Problem | None:
    strays = _strays(problem, min_base)
    if problem.source is None or strays is None:
        return None
    design = protected(strays.out_of_labels(), min_base)
    if min_base != design.spec.report.min_base:  # effect plots, which displays share, read it here
        report = design.spec.report.model_copy(update={"min_base": min_base})
        design = replace(design, spec=design.spec.model_copy(update={"report": report}))
    return None if design is problem.source.design else reduce(design)


def public_audit(problem: Problem, min_base: int) -> Audit:
    """Of a publishable problem, without the file's stray text."""
    strays = _strays(problem, min_base)
    return audit_of(problem, None if strays is None else strays.out_of_ledger())


def public_spec(problem: Problem, spec: Spec) -> Spec:
    """Without the stray entries that `missing_codes` and `recode` list, or a rare `reference`."""
    strays = _strays(problem, spec.report.min_base)
    if strays is None:
        return spec
    reference = {
        pattern: typed
        for pattern, typed in spec.reference.items()
        if _reference_is_shown(problem, pattern) and (typed not in strays or "*" in typed)
    }
    return strays.out_of_spec(spec.model_copy(update={"reference": reference}))


def _reference_is_shown(problem: Problem, pattern: str) -> bool:
    """Whether the report names the level that was chosen for each of these columns."""
    shown = {own.name: own.levels[0] for own in problem.variables if own.levels}
    columns = problem.require_rows("reference").design.dataset.columns
    matched = match_names([pattern], columns, "reference")
    chosen = [(name, level) for name, level in problem.spec.reference.items() if name in matched]
    return bool(chosen) and all(shown.get(name) in (own, own + JOINED) for name, own in chosen)


def _strays(problem: Problem, min_base: int) -> StrayAnswers | None:
    if problem.source is None:
        return None
    # One respondent's entry may be repeated in each of their rows.
    rows_each = problem.sampling.cases / problem.sampling.units if min_base > 1 else 1
    return StrayAnswers(problem.source.design, math.ceil(min_base * rows_each))

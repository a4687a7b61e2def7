"""Setting aside predictors that are constant or that others determine."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.arrays import Ints
from regreport.data.interactions import Interaction
from regreport.data.phrases import Mention, Sentence, counted, listed
from regreport.data.terms import Term, Variable, mentions
from regreport.errors import DataError
from regreport.kernels.factor import Factor
from regreport.stats.linear.aliasing import (
    constant_columns,
    correlation_matrix,
    dependent_columns,
    sources_of,
)
from regreport.stats.model import INTERCEPT

_CONSTANT = "{x} does not vary in the rows used, so it is left out."
REDUNDANT = "{x} is an exact function of {others}, so it is left out."
_OVERLAPS = "{x} overlaps in part with {others}, so there is no separate estimate for {lost}."
_ORPHANED = "{x} is left out, because {others} is."
_INCOMPLETE = (
    "{x} has no separate estimate for {lost}, because some combinations of answers do not occur "
    "or other predictors determine them."
)


@dataclass(frozen=True)
class Screened:
    terms: tuple[Term, ...]
    kept: Ints
    """Positions in the factor, the response last."""
    set_aside: Mapping[str, str]


def screen(
    factor: Factor,
    terms: Sequence[Term],
    response: Variable,
    *,
    cases: int,
    intercept: bool,
    forced: Collection[str],
    set_aside: Mapping[str, str],
) -> Screened:
    """Of two predictors that say the same, a forced one stays, or else the finer or the earlier.

    A categorical loses only the levels that the others determine, and a curve only such columns.
    So does an interaction, which comes after its parents, and goes if either of them does.
    """
    owners = [(t, v) for t in terms for v in t.variables for _ in v.columns]
    reasons = dict(set_aside)
    if constant_columns(factor, intercept=True)[-1]:
        raise DataError(
            Sentence(
                "The response {y} has the same value in all {cases:,} rows that can be used, so "
                "there is nothing to explain.",
                y=Mention(response.name, repr(response.name)),
                cases=cases,
            ),
            "Choose another response or other rows.",
        )
    constant = constant_columns(factor, intercept=intercept)
    kept = [c for c, (_, own) in enumerate(owners) if not constant[c] and own.name not in reasons]
    # Finer categoricals go first, so that a coarser one, or a number that they fix, is what goes.
    widths = {own.name: len(own.columns) for term in terms for own in term.variables}
    kept.sort(key=lambda c: (owners[c][0].name not in forced, -widths[owners[c][1].name]))
    interactions = [column for column in kept if owners[column][1].parents]
    kept = [column for column in kept if not owners[column][1].parents]

    overlaps: dict[str, dict[Variable, None]] = {}
    for column, sources in _remove_dependent(factor, kept, cases, intercept):
        term, variable = owners[column]
        wide = variable.levels or variable.curved
        if not (wide and all(owners[source][0] is term for source in sources)):
            makers = (owners[source][1] for source in sorted(sources))
            overlaps.setdefault(variable.name, {}).update(
                {o: None for o in makers if o != variable}
            )

    present = {owners[column][1].name for column in kept}
    if whole := [c for c in interactions if all(p.name in present for p in owners[c][1].parents)]:
        kept += whole
        _remove_dependent(factor, kept, cases, intercept)

    kept.sort()
    screened, start, is_kept = [], 0, set(kept)
    for term in terms:
        variables: list[Variable] = []
        for variable in term.variables:
            own = list(range(start, start := start + len(variable.columns)))
            if isinstance(variable, Interaction):
                gone = (c for c, at in zip(variable.columns, own, strict=True) if at not in is_kept)
                reduced = replace(variable, redundant=variable.redundant.union(gone))
                variables += [reduced] if reduced.columns else []
                if reduced != variable:
                    reasons.setdefault(variable.name, _why_reduced(reduced, present, reasons))
                continue
            others = list(overlaps.get(variable.name, ()))
            lost, why = [], REDUNDANT if others else _CONSTANT
            if stays := is_kept.intersection(own):
                variables.append(_with_columns_kept(variable, own, is_kept, factor))
                lost = [f"“{name}”" for name in variable.levels if name not in variables[-1].levels]
                lost += ["part of its curve"] * variable.curved
                why = _OVERLAPS
            if others or not stays:
                facts = {
                    "x": variable.mention,
                    "others": mentions(others, 12),
                    "lost": listed(lost),
                }
                reasons.setdefault(variable.name, Sentence(why, **facts))
        if variables:
            screened.append(Term(term.name, term.label, tuple(variables)))
    if not screened:
        raise DataError(f"No predictor can be used. {' '.join(list(reasons.values())[:5])}")
    if intercept and any(INTERCEPT in term.columns for term in screened):
        raise DataError(f"A predictor is named {INTERCEPT!r}, as the constant is. Rename it.")
    return Screened(tuple(screened), np.array([*kept, len(owners)]), reasons)


def _why_reduced(
    interaction: Interaction, present: Collection[str], reasons: Mapping[str, str]
) -> str:
    """Empty if a parent is withheld from a report, which must then name neither."""
    x = interaction.mention
    if absent := [parent for parent in interaction.parents if parent.name not in present]:
        named = all(reasons.get(parent.name) for parent in absent)
        return Sentence(_ORPHANED, x=x, others=absent[0].mention) if named else ""
    if not interaction.columns:
        return Sentence("{x} adds nothing to the other predictors, so it is left out.", x=x)
    return Sentence(_INCOMPLETE, x=x, lost=counted(len(interaction.redundant), "coefficient"))


def _remove_dependent(
    factor: Factor, kept: list[int], cases: int, intercept: bool
) -> list[tuple[int, list[int]]]:
    """Take out of `kept` each column that earlier ones determine, and give it with those."""
    removed = []
    while found := _first_dependent(factor, kept, cases, intercept):
        kept.remove(found[0])
        removed.append(found)
    return removed


def _first_dependent(
    factor: Factor, kept: list[int], cases: int, intercept: bool
) -> tuple[int, list[int]] | None:
    """A column that is a function of earlier ones, and those."""
    if not kept:
        return None
    if cases > len(kept) + intercept:
        dependent = dependent_columns(factor.take(np.array(kept)), intercept=intercept)
        if not len(dependent):
            return None
        column, earlier = kept[dependent[0]], kept[: dependent[0]]
        return column, sources_of(factor, earlier, column, intercept=intercept)
    # With so few rows every column is a function of the others, so only copies count.
    matrix = correlation_matrix(factor.about(means=intercept)[:, kept])
    copies = np.argwhere(np.tril(np.abs(matrix), -1) > 1 - 1e-14)
    return (kept[copies[0, 0]], [kept[copies[0, 1]]]) if len(copies) else None


def _with_columns_kept(
    variable: Variable, own: list[int], kept: set[int], factor: Factor
) -> Variable:
    if kept.issuperset(own):
        return variable
    if basis := variable.basis:
        parts = tuple(part for c, part in zip(own, basis.parts, strict=True) if c in kept)
        return replace(variable, basis=replace(basis, parts=parts))
    reference, levels = variable.levels[0], dict(zip(own, variable.levels[1:], strict=True))
    if factor.means[own].sum() > 1 - 1e-12:  # no row has the reference; a dropped level took over
        dropped = [column for column in own if column not in kept]
        reference = levels[max(dropped, key=lambda column: factor.means[column])]
    return replace(variable, levels=(reference, *(levels[c] for c in own if c in kept)))

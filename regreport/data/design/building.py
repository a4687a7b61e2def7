"""From a codebook to a design: the rows that are used, the terms, and the facts of the audit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regreport.arrays import Floats
from regreport.data.coding.answers import Answers, refuse_extremes, stated_missing
from regreport.data.coding.codebook import Codebook
from regreport.data.coding.entry import Entry
from regreport.data.coding.roles import HARDLY_ANSWERED, hardly_answered
from regreport.data.coding.scan import refuse_width
from regreport.data.coding.scheme import Scheme, category_scheme, category_values, scheme_of
from regreport.data.dataset import Dataset
from regreport.data.design import broken, findings, integrity
from regreport.data.design.attrition import Attrition, count_attrition
from regreport.data.design.coded import Design, Parent
from regreport.data.design.coder import Coder, Eligibility
from regreport.data.design.records import record
from regreport.data.design.reference import with_references
from regreport.data.design.transforming import with_transforms
from regreport.data.design.waves import find_waves
from regreport.data.interactions import interaction_name
from regreport.data.names import named_predictors
from regreport.data.ordering import natural_order
from regreport.data.phrases import listed
from regreport.data.terms import Term, Variable, terms_of
from regreport.errors import DataError
from regreport.spec import Spec

WEIGHT_SIZES = (1e-30, 1e30)
MOST_FREQUENCY = 1e9


def build_design(codebook: Codebook, parent: Parent | None = None) -> Design:
    """Settle the rows and the terms. Only dropped rows and transforms take a pass over the data."""
    dataset, spec, entries = codebook.dataset, codebook.spec, codebook.entries
    answers, left_out = codebook.scan.answers, dict(codebook.left_out)
    schemes = {
        name: scheme_of(entry, _label(dataset, name, spec), spec) for name, entry in entries.items()
    }
    response = schemes.pop(spec.response)
    refuse_width(sum(scheme.width for scheme in schemes.values()))

    weights = answers[spec.weights] if spec.weights else None
    eligibility = Eligibility(
        response,
        codebook.scan.filters,
        weights=_weights(weights, spec) if weights else None,
        whole_weights=spec.weight_kind == "frequency",
        cluster=_identifier(dataset, spec.cluster, spec),
        strata=_identifier(dataset, spec.strata, spec),
        by=_segments(answers[spec.by]) if spec.by is not None else None,
    )
    waves = parent.waves if parent else None
    if waves is None and spec.wave is not None:
        gappy = _with_gaps(codebook) if spec.missing == "listwise" else ()
        waves = find_waves(codebook, eligibility, [schemes[n] for n in schemes if n in gappy])
    eligibility = replace(eligibility, wave=waves.scheme if waves else None)
    attrition = _count_rows(codebook, eligibility, schemes)
    inherited = parent.broken_waves if parent else ()
    sound = broken.without_broken(eligibility, entries[spec.response], attrition, inherited)
    if sound is not eligibility:
        eligibility, attrition = sound, _count_rows(codebook, sound, schemes)
    named = named_predictors(spec)
    usable, gaps = attrition.usable, attrition.gaps_when_usable
    judged = [name for name in schemes if spec.missing == "impute" or name not in named]
    if scarce := [n for n in judged if n in gaps and hardly_answered(usable - gaps[n], usable)]:
        left_out |= dict.fromkeys(scarce, HARDLY_ANSWERED)
        schemes = {name: scheme for name, scheme in schemes.items() if name not in scarce}
        attrition = _count_rows(codebook, eligibility, schemes)
    attrition.require_rows()
    levels = {}
    for name in [name for name in schemes if entries[name].scoring is None]:
        schemes[name], levels[name] = _levels_used(entries[name], schemes[name], attrition)
    chosen = with_references(codebook, schemes, in_segment=parent is not None)
    schemes |= chosen
    references = {name: scheme.variable.levels[0] for name, scheme in chosen.items()}
    spec = spec.model_copy(update={"reference": references})
    levels = {name: _moved_first(own, schemes[name].variable) for name, own in levels.items()}
    attrition = replace(attrition, levels=levels)
    terms = terms_of((scheme.variable for scheme in schemes.values()), spec)
    _require_terms(terms, left_out, spec)

    variables = {spec.response: response.variable} | {n: s.variable for n, s in schemes.items()}
    segments = eligibility.by.variable.levels if eligibility.by else ()
    missed = {
        name: _label(dataset, name, spec)
        for name, reason in left_out.items()
        if name in named or reason == HARDLY_ANSWERED
    }
    facts = replace(
        attrition.ledger(),
        variables=tuple(record(entries[n], own, attrition, spec) for n, own in variables.items()),
        left_out=left_out,
        notes=tuple(dataset.notes),
        findings=(
            *(parent.findings if parent else ()),
            *integrity.repeated_rows(dataset, list(answers.values()), spec),
            *integrity.misplaced_row_numbers([entries[name] for name in variables], weights, spec),
            *broken.find(
                eligibility,
                entries[spec.response],
                variables,
                attrition,
                spec.missing == "listwise",
            ),
            *(waves.findings if waves and parent is None else ()),
            *findings.find(codebook, variables, attrition),
            *findings.find_left_out(missed, left_out),
        ),
    )
    required = [name for name in schemes if attrition.gaps_when_usable.get(name)]
    coder = Coder(
        eligibility,
        predictors=tuple(schemes[variable.name] for term in terms for variable in term.variables),
        required=frozenset(required if spec.missing == "listwise" else ()),
        drops_rows=attrition.usable < facts.rows_read,
    )
    values = (
        _values_by_level(answers[spec.by], eligibility.by) if eligibility.by and spec.by else {}
    )
    design = Design(
        dataset,
        spec,
        response.variable,
        terms,
        segments,
        facts,
        coder,
        attrition,
        values,
        codebook,
        waves,
    )
    return with_transforms(design, spec.transform, parent.bases if parent else None)


def _label(dataset: Dataset, name: str, spec: Spec) -> str:
    return spec.labels.get(name) or (dataset.columns[name].label or "").strip() or name


def _weights(answers: Answers, spec: Spec) -> Scheme:
    refuse_extremes(answers)
    name = answers.name
    if answers.texts:
        raise DataError(
            f"The weights in {name!r} must be numbers, but it holds text such as "
            f"{answers.shown(min(answers.texts))}. Correct the data, or list the text in "
            "missing_codes to drop those rows."
        )
    lowest, highest = WEIGHT_SIZES
    if spec.weight_kind == "frequency":
        highest = MOST_FREQUENCY
    if answers.profile.high > 0 and not lowest <= answers.profile.high <= highest:
        raise DataError(
            f"The largest weight in {name!r} is {answers.profile.high:g}, and it must be from "
            f"{lowest:g} to {highest:g}. Check the column, or rescale it."
        )
    recoded = {
        old: new for old, new in answers.recoded.items() if isinstance(new, float) and old != new
    }
    return Scheme(Variable(name, name), answers.missing, recoded)


def _identifier(dataset: Dataset, name: str | None, spec: Spec) -> Scheme | None:
    if name is None:
        return None
    return Scheme(Variable(name, name), stated_missing(dataset.columns[name], spec))


def _segments(answers: Answers) -> Scheme:
    if not answers.answered:
        raise DataError(f"{answers.name!r} is empty, so it gives no segments. Change by.")
    scheme = category_scheme(answers, answers.name)
    levels = scheme.variable.levels
    # pandas sorts categories alphabetically unless it is told their order.
    if answers.texts and list(levels) == sorted(levels):
        return scheme.with_levels(natural_order(dict(enumerate(levels))))
    return scheme


def _values_by_level(answers: Answers, scheme: Scheme) -> dict[int, list[int | float | str]]:
    values: dict[int, list[int | float | str]] = {}
    for answer in answers.rows:
        values.setdefault(int(scheme.scores[answer]), []).append(answers.typed(answer))
    return values


def _with_gaps(codebook: Codebook) -> set[str]:
    columns = (entry.answers for entry in codebook.entries.values())
    return {
        own.name
        for own in columns
        if own.answered < own.profile.rows or (own.many and own.inferred)
    }


def _count_rows(
    codebook: Codebook, eligibility: Eligibility, schemes: Mapping[str, Scheme]
) -> Attrition:
    """Count the rows, from the profiles alone if they show that none is dropped."""
    spec, entries = codebook.spec, codebook.entries
    rows = entries[spec.response].answers.profile.rows
    gappy = _with_gaps(codebook)
    watched = [s for name, s in schemes.items() if entries[name].scoring is None or name in gappy]
    weights = codebook.scan.answers[spec.weights].profile if spec.weights else None
    if (
        gappy
        or any((eligibility.filters, eligibility.cluster, eligibility.strata, eligibility.by))
        or eligibility.wave
        or (weights and (eligibility.whole_weights or weights.numbers < rows or weights.low <= 0))
    ):
        return count_attrition(codebook.dataset, eligibility, watched, spec.missing == "listwise")
    categorical = (entries[scheme.variable.name].answers for scheme in watched)
    cases = {
        answers.name: np.array([answers.counts[v] for v in category_values(answers)], dtype=float)
        for answers in categorical
    }
    return Attrition.of_complete(rows, cases)


def _levels_used(entry: Entry, scheme: Scheme, attrition: Attrition) -> tuple[Scheme, Floats]:
    """The scheme with only the levels that occur in the rows used, and their cases.

    The reference comes first: the first level of a declared order, or else the most frequent.
    """
    answers, cases = entry.answers, attrition.levels[entry.name]
    kept = np.flatnonzero(cases).tolist()
    ordered = answers.declared_order or (answers.labels and not answers.texts)
    if not ordered or findings.are_tiny(cases[kept])[0]:
        kept.insert(0, kept.pop(int(cases[kept].argmax())))
    scheme = scheme.with_levels(kept)
    if len(kept) == 1:  # it becomes a constant column, and is reported as one
        scheme = replace(scheme, variable=replace(scheme.variable, levels=()))
    return scheme, cases[kept]


def _moved_first(cases: Floats, variable: Variable) -> Floats:
    return np.append(cases[variable.usual_place], np.delete(cases, variable.usual_place))


def _require_terms(terms: Sequence[Term], left_out: Mapping[str, str], spec: Spec) -> None:
    reasons = {name: f"{name!r} ({reason})" for name, reason in left_out.items()}
    interactions = set(map(interaction_name, spec.interactions))
    for name in spec.include:
        if name not in interactions and not any(term.name == name for term in terms):
            why = listed([reasons[column] for column in spec.groups.get(name, [name])])
            raise DataError(f"include names {name!r}, but {why} cannot be used. Change include.")
    if not terms:
        why = f": {listed(list(reasons.values()))} cannot be used" if left_out else ""
        raise DataError(f"There are no predictors{why}. Check the data, or name other predictors.")

"""The audit: what was read, what was used, and how each variable was coded."""

from regreport.document.blocks import Block, Heading, Table
from regreport.document.language.bases import cases_noun, is_discounted, rows_noun, scope
from regreport.document.language.naming import clip, column_label, names_of
from regreport.document.language.wording import (
    agree,
    amount,
    capital,
    count,
    quoted,
    sentences,
    series,
)
from regreport.document.parts import (
    Headings,
    TableColumn,
    columns_of,
    remarks,
    table,
    text,
    warnings,
)
from regreport.document.sections import Draft
from regreport.spec import ReportSpec
from regreport.stats.analyses.audit import Audit
from regreport.stats.analyses.disclosure import public_audit
from regreport.stats.problem import Problem

MOST_LEFT_OUT = 12
GAP_COLUMNS: Headings = {"missing": ("Missing", "count"), "cost": ("Rows lost", "count")}
WEIGHT_KINDS = {
    "sampling": "sampling weights",
    "precision": "precision weights, as with SAS’s WEIGHT",
    "frequency": "frequencies, as with SAS’s FREQ",
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    return describe(public_audit(problem, options.min_base))


def describe(result: Audit) -> Draft:
    problem, read, used = result.problem, result.rows_read, result.rows_used
    rows = rows_noun(problem)
    people = f", from {result.respondents:,} respondents" if result.respondents else ""
    if problem.source is None:
        headline = f"The data are the correlations among {used:,} cases"
    elif used == read:
        headline = f"All {read:,} {rows} were used{people}"
    else:
        headline = f"{used:,} of the {read:,} {rows} were used{people}"
    said = names_of(problem).said
    grave = [said(finding) for finding in result.findings if finding.severity != "note"]
    blocks: list[Block] = [text(_design(result)), *warnings("Warnings", grave)]
    if result.dropped:
        steps = ["Read", *(f"Left out: {reason}" for reason in result.dropped), "Used"]
        counts = [read, *result.dropped.values(), used]
        last = {len(steps) - 1}
        columns = [
            TableColumn(capital(rows), steps, strong=last),
            TableColumn("Number", counts, "count", last),
        ]
        blocks.append(table(f"From the {rows} read to the {rows} used", columns))
    if len(result.pairing):
        blocks.append(_pairing(result))
    if len((variables := _variables(result)).header) > 1 or problem.spec.groups:
        blocks.append(variables)
    notes = [said(finding) for finding in result.findings if finding.severity == "note"]
    if listed := remarks([*result.notes, *notes, *_left_out(result)]):
        blocks += [Heading(text="Notes on reading the data"), *listed]
    return Draft(headline, blocks)


def _design(result: Audit) -> str:
    problem, spec, sampling = result.problem, result.problem.spec, result.problem.sampling
    if problem.source is None:
        return (
            "A correlation matrix has no rows, means or units. The report therefore has no "
            "intercept, uncentred condition indices, residuals or resampling."
        )
    data, interactions = problem.source.design.dataset, len(problem.interactions)
    terms = [count(len(problem.terms) - interactions, "predictor")]
    terms += [count(interactions, "interaction")] if interactions else []
    return sentences(
        f"The analysis relates {names_of(problem).response} to "
        f"{series(terms)}, and every model uses the same {cases_noun(problem)}.",
        bool(spec.where) and f"Rows were filtered ({scope(problem)}).",
        bool(spec.weights)
        and f"{quoted(column_label(problem, spec.weights or ''))} holds "
        f"{WEIGHT_KINDS[spec.weight_kind]}.",
        sampling.lightest < sampling.heaviest
        and f"They run from {amount(sampling.lightest)} to {amount(sampling.heaviest)} times "
        "their mean.",
        bool(data.stacked_by)
        and f"The data were stacked, to give a rating for each respondent and each "
        f"{data.stacked_by} that they were asked about.",
        _clusters(problem),
        sampling.strata is not None
        and f"The sample is stratified by {quoted(column_label(problem, spec.strata or ''))}, "
        f"with {len(sampling.strata):,} {agree(len(sampling.strata), 'stratum', 'strata')} here.",
        sampling.imputed and f"Missing answers were imputed {sampling.imputations} times.",
        is_discounted(problem)
        and f"The {sampling.cases:,} {cases_noun(problem)} are worth {result.effective_n:,.0f} "
        "independent, complete and equally weighted ones: the effective base.",
        not result.findings and "The audit found nothing to flag.",
    )


def _clusters(problem: Problem) -> str | None:
    cluster, sampling = problem.spec.cluster, problem.sampling
    if cluster is None:
        return None
    if cluster == problem.require_rows("clusters").design.dataset.respondent:
        several = sampling.clusters != sampling.rows
        return "Tests and intervals allow for one respondent giving several." if several else None
    label = quoted(column_label(problem, cluster))
    return f"The {rows_noun(problem)} fall in {sampling.clusters:,} clusters by {label}."


def _pairing(result: Audit) -> Table:
    frame = result.pairing
    reasons = [
        capital(reason) if used else f"Left out: {reason}"
        for used, reason in zip(frame["used"], frame["reason"], strict=True)
    ]
    columns = [
        TableColumn(capital(str(frame.index.name)), map(clip, frame.index)),
        TableColumn("Response", map(clip, frame["response"])),
        TableColumn("First predictor", map(clip, frame["predictor"])),
        TableColumn("Paired by", reasons),
    ]
    paired = frame["predictor"].any()
    return table("How the columns were paired for stacking", columns if paired else columns[:2])


def _variables(result: Audit) -> Table:
    problem, frame, whole = result.problem, result.table, names_of(result.problem).whole
    own = [variable.name for variable in (problem.response, *problem.variables)]
    listed = frame.index.tolist() or own
    given = frame["label"].to_dict() if len(frame) else {}
    labels = [whole.get(name) or clip(given[name]) for name in listed]
    columns = [TableColumn("Column", map(clip, listed))]
    if labels != listed:
        columns = [
            TableColumn("Variable", labels),
            *(columns if max(map(len, listed)) <= 40 else []),
        ]
    if len(frame):
        columns.append(TableColumn("Read as", [capital(coding) for coding in frame["coding"]]))
    transformed = [each for each in (*problem.variables, problem.response) if each.basis]
    if problem.source is not None:
        analysed = (*problem.columns, problem.response.name)
        means = dict(zip(analysed, problem.model.moments().means.tolist(), strict=True))
        for each in transformed:
            means[each.name] = float(each.in_own_units(means[each.columns[0]]))
        columns.append(TableColumn("Mean", [means.get(name) for name in listed], "number"))
    gaps = frame.reindex(columns=list(GAP_COLUMNS))
    gaps = gaps.loc[:, gaps.any()]
    columns += columns_of(gaps, GAP_COLUMNS)
    groups = [
        f"{quoted(whole[term.name])} is a group of "
        f"{series((quoted(whole[variable.name]) for variable in term.variables), 8)}."
        for term in problem.terms
        if term.name in problem.spec.groups
    ]
    note = sentences(
        "The response is first." if listed[0] == own[0] else None,
        problem.source is not None and f"Means are of the {cases_noun(problem)} used.",
        any(each.logged for each in transformed) and "That of a logged variable is geometric.",
        "cost" in gaps
        and "Missing answers are also counted in rows that were left out. Rows "
        "lost are those left out for that variable’s sake alone.",
        *groups,
    )
    return table("How each variable was read", columns, note=note)


def _left_out(result: Audit) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.left_out.items():
        by_reason.setdefault(reason, []).append(quoted(clip(name, 40)))
    return [
        f"Not used as {'a predictor' if len(names) == 1 else 'predictors'}: "
        f"{series(names, MOST_LEFT_OUT)} ({reason.rstrip('.')})."
        for reason, names in by_reason.items()
    ]

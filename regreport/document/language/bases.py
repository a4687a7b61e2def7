"""Which cases a result rests on, in words."""

from regreport.data.design.stray_answers import recoded_as
from regreport.document.language.naming import column_label, names_of
from regreport.document.language.wording import series
from regreport.stats.analyses.audit import respondent_count
from regreport.stats.problem import Problem


def base(problem: Problem) -> str:
    """The line under a figure."""
    spec, sampling = problem.spec, problem.sampling
    if problem.source is None:
        return f"Base: the correlations among {sampling.cases:,} cases."
    parts = [counted_cases(problem)]
    if kind := sampling.weight_kind:
        parts.append(f"from {sampling.rows:,} rows" if kind == "frequency" else "weighted")
    if sampling.imputed:
        parts.append("with missing answers imputed")
    effective = f" (effective base {problem.n:,.0f})" if is_discounted(problem) else ""
    chosen = f"; {scope(problem)}" if spec.where else ""
    logged = f" {names_of(problem).response} is analysed on a log scale." * problem.response.logged
    return f"Base: {', '.join(parts)}{effective}{chosen}.{logged}"


def counted_cases(problem: Problem) -> str:
    """Such as "1,962 ratings from 327 respondents", or "250 cases"."""
    sampling, people = problem.sampling, respondent_count(problem)
    if people == sampling.cases:
        return f"{people:,} respondents"
    if people:
        return f"{sampling.cases:,} {rows_noun(problem)} from {people:,} respondents"
    clustered = "" if sampling.clusters is None else f" in {sampling.clusters:,} groups"
    return f"{sampling.cases:,} cases{clustered}"


def rows_noun(problem: Problem) -> str:
    """What the rows are called where they are counted apart from the respondents."""
    return "ratings" if problem.source and problem.source.design.dataset.stacked_by else "rows"


def cases_noun(problem: Problem) -> str:
    """What the cases are called, so that nobody takes several ratings for several people."""
    return rows_noun(problem) if respondent_count(problem) else "cases"


def units_noun(problem: Problem) -> str:
    """What was sampled."""
    if respondent_count(problem):
        return "respondents"
    return "clusters" if problem.sampling.clusters else "cases"


def sample_note(problem: Problem, subject: str) -> str:
    """Empty unless the data are so large that work on rows uses a sample of them."""
    sample = problem.sample()
    if sample.complete:
        return ""
    return f"{subject} use a random sample of {sample.size:,} {cases_noun(problem)}."


def is_discounted(problem: Problem) -> bool:
    """Whether the effective base is worth stating beside the number of cases."""
    return round(problem.n) != problem.sampling.cases


def scope(problem: Problem) -> str:
    """The filter, such as "Region: North or East"; empty if there is none."""
    filters = []
    for name, allowed in problem.spec.where.items():
        declared = problem.source and problem.source.design.dataset.columns.get(name)
        labels = declared.value_labels if declared else {}
        words = (
            _value_name(problem, name, value) or labels.get(value, str(value)) for value in allowed
        )
        values = series(dict.fromkeys(words), 6, "or")
        filters.append(f"{column_label(problem, name)}: {values}")
    return "; ".join(filters)


def _value_name(problem: Problem, column: str, value: object) -> str:
    """The name that `recode` gives a value, which spares quoting what someone typed."""
    new = recoded_as(problem.spec, column, value)
    return new if isinstance(new, str) else ""

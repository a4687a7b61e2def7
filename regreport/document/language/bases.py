"""Which cases a result rests on, in words."""

import numpy as np

from regreport.arrays import Floats
from regreport.document.language.naming import column_label
from regreport.document.language.wording import series
from regreport.stats.problem import Problem, sample_of


def base(problem: Problem) -> str:
    """The line under a figure."""
    spec, tally = problem.spec, problem.tally
    if problem.source is None:
        return f"Base: the correlations among {tally.cases:,} cases."
    parts = [f"{tally.cases:,} cases"]
    if tally.clusters is not None:
        parts[0] += f" in {tally.clusters:,} clusters"
    if spec.weights is not None:
        parts.append(f"from {tally.rows:,} rows" if spec.weight_kind == "frequency" else "weighted")
    if len(problem.factors) > 1:
        parts.append("with missing answers imputed")
    effective = f" (effective base {problem.n:,.0f})" if is_discounted(problem) else ""
    chosen = f"; {scope(problem)}" if spec.where else ""
    return f"Base: {', '.join(parts)}{effective}{chosen}."


def sample_note(problem: Problem, subject: str) -> str:
    """Empty unless the data are so large that work on rows uses a sample of them."""
    sample = sample_of(problem)
    if sample.complete:
        return ""
    return f"{subject} use a random sample of {sample.values[0].shape[1]:,} cases."


def spreads(problem: Problem) -> Floats:
    """Each column's standard deviation in the cases used, the response last."""
    return np.linalg.norm(problem.factor.root, axis=0) / np.sqrt(problem.factor.weight)


def is_discounted(problem: Problem) -> bool:
    return round(problem.n) != problem.tally.cases


def scope(problem: Problem) -> str:
    """The filter, such as "Region: North or East"; empty if there is none."""
    filters = []
    for name, allowed in problem.spec.where.items():
        declared = problem.source and problem.source.design.dataset.columns.get(name)
        labels = declared.value_labels if declared else {}
        values = series((labels.get(value, str(value)) for value in allowed), 6, "or")
        filters.append(f"{column_label(problem, name)}: {values}")
    return "; ".join(filters)

"""The tables that the user has in the notebook."""

from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython


def notebook_variables() -> dict[str, Any]:
    """The user's own variables, without IPython's `_` and the like."""
    shell = get_ipython()
    variables = dict(shell.user_ns) if shell else {}
    return {name: value for name, value in variables.items() if not name.startswith("_")}


def notebook_tables() -> dict[str, Any]:
    """pandas, Polars, Dask and Arrow tables, known by name so that none has to be imported."""
    return {
        name: value
        for name, value in notebook_variables().items()
        if isinstance(value, pd.DataFrame) or type(value).__name__ in ("DataFrame", "Table")
    }


def variable_holding(data: Any) -> str | None:
    return next((name for name, value in notebook_variables().items() if value is data), None)

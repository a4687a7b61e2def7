"""The choices that a cell's app last had, so that running the cell again does not lose them."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from regreport import demo
from regreport.notebook.app.data_source import DEMO, Source, notebook_tables
from regreport.notebook.app.session import State
from regreport.spec import Spec

KEY = "regreport"
Record = dict[str, Any]
by_cell: dict[str, Record] = {}
"""The records made in this kernel, by cell id. They are newer than the saved notebook's."""


def record_of(state: State) -> Record | None:
    if state.source is None or not state.spec.response:
        return None
    return {"spec": state.spec.to_toml(), "table": state.source.expression}


def state_of(record: Record, current: State) -> State:
    """The record comes from a file, so its table is looked up by name and never evaluated."""
    spec, table = Spec.from_toml(str(record.get("spec"))), str(record.get("table"))
    source = current.source
    if spec.data is not None:
        source = Source(spec.data)
    elif table == DEMO:
        source = Source(demo(), DEMO)
    elif table in (tables := notebook_tables()):
        source = Source(tables[table], table)
    return State(source, spec.replace(data=source and source.path))


def recall(cell: str) -> Record | None:
    """From this kernel, or else from the cell's output in the notebook as it was last saved."""
    if cell in by_cell:
        return by_cell[cell]
    # The path may be relative to the server's root, but the kernel starts in the notebook's folder.
    name = Path(os.environ.get("JPY_SESSION_NAME", ""))
    with suppress(OSError, ValueError, LookupError, TypeError):
        notebook = json.loads((name if name.is_file() else Path(name.name)).read_bytes())
        for saved in notebook["cells"]:
            for output in saved.get("outputs", ()) if saved.get("id") == cell else ():
                if record := output.get("metadata", {}).get(KEY):
                    return dict(record)
    return None

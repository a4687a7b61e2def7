"""The choices that a cell's app had, so that running the cell again does not lose them."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from regreport import demo
from regreport.errors import RegreportError
from regreport.notebook import APP_KEY
from regreport.notebook.app.choices import Choices
from regreport.notebook.app.data_source import DEMO, Source
from regreport.notebook.app.namespace import notebook_tables
from regreport.notebook.app.state import State
from regreport.spec import Spec

Record = dict[str, Any]
"""`spec` is the TOML in force, which the exporters read too, and `table` the data's variable.

`choices` is there if more was chosen than is in force, `untouched` if nothing was clicked, and
`earlier` holds the records of earlier runs of the cell that were neither restored nor forgotten.
"""
by_cell: dict[str, Record] = {}
"""The records made in this kernel, by cell id. They are newer than the saved notebook's."""


def record_of(state: State) -> Record | None:
    choices, spec = state.choices, state.spec
    if state.source is None or not spec.response:
        return None
    record: Record = {"spec": spec.to_toml(), "table": state.source.expression}
    if choices != Choices(spec):
        record["choices"] = {
            "spec": choices.spec.to_toml(),
            "unticked": sorted(choices.unticked),
            "exclusive": sorted(choices.exclusive),
            "focus_of": choices.focus_of,
            "no_intercept": choices.no_intercept,
        }
    return record


def state_of(record: Record, current: State) -> State:
    """The record comes from a file, so its table is looked up by name and never evaluated."""
    chosen, table = record.get("choices") or record, str(record.get("table"))
    spec, source = Spec.from_toml(str(chosen.get("spec"))), current.source
    if spec.data is not None:
        source = Source(spec.data)
    elif table == DEMO:
        source = Source(demo(), DEMO)
    elif table in (tables := notebook_tables()):
        source = Source(tables[table], table)
    choices = Choices(
        spec.replace(data=source and source.path),
        frozenset(chosen.get("unticked", ())),
        frozenset(chosen.get("exclusive", ())),
        chosen.get("focus_of"),
        bool(chosen.get("no_intercept")),
    )
    return State(source, choices)


def summary_of(record: Record) -> str:
    try:
        spec = Spec.from_toml(str(record.get("spec")))
    except RegreportError as error:
        return str(error)
    summary = State(None, Choices(spec)).summary
    return f"{summary}, in {spec.data.name}" if spec.data else summary


def recall(cell: str) -> list[Record]:
    """The cell's records, the newest first."""
    record = dict(by_cell[cell] if cell in by_cell else _saved(cell))
    earlier = [own for own in record.pop("earlier", ()) if isinstance(own, dict)]
    is_own = record.get("spec") and not record.get("untouched")
    return [record, *(own for own in earlier if own != record)] if is_own else earlier


def _saved(cell: str) -> Record:
    """From the cell's output in the notebook as it was last saved."""
    # The path may be relative to the server's root, but the kernel starts in the notebook's folder.
    name = Path(os.environ.get("JPY_SESSION_NAME", ""))
    with suppress(OSError, ValueError, LookupError, TypeError):
        notebook = json.loads((name if name.is_file() else Path(name.name)).read_bytes())
        for saved in notebook["cells"]:
            for output in saved.get("outputs", ()) if saved.get("id") == cell else ():
                if record := output.get("metadata", {}).get(APP_KEY):
                    return dict(record)
    return {}

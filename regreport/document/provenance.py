"""What a report records so that it can be made again. Files are named without their folders."""

import platform
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel

from regreport.data.dataset import Dataset
from regreport.document.blocks import Provenance
from regreport.spec import FORMAT_VERSION, Spec
from regreport.stats.analyses.disclosure import public_spec
from regreport.stats.problem import Problem

PACKAGES = ("regreport", "numpy", "scipy", "pandas", "numba")
IN_MEMORY = "Supplied as a table, not as a file"
WITHHELD = "\n# Entries that few cases have are withheld from this spec.\n"
_EMBEDDED_IMAGE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")


def provenance_of(given: Spec, dataset: Dataset, problem: Problem) -> Provenance:
    spec = public_spec(problem, given)
    options: dict[str, Any] = {"version": FORMAT_VERSION} | spec.options() | _file_names(spec)
    if "report" in options:
        options["report"] |= _file_names(spec.report)
    return Provenance(
        data_name=dataset.name if Path(dataset.name).suffix else IN_MEMORY,
        data_sha256=dataset.fingerprint(),
        # A picture in the commentary would fill pages with its code.
        spec=_EMBEDDED_IMAGE.sub("…", tomli_w.dumps(options, multiline_strings=True))
        + ("" if spec == given else WITHHELD),
        versions=versions(),
    )


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in PACKAGES} | {"Python": platform.python_version()}


def _file_names(options: BaseModel) -> dict[str, str]:
    return {name: value.name or "." for name, value in options if isinstance(value, Path)}

"""Comparing each run of a spec with the last, so that a broken export replaces no report."""

import datetime
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from regreport.analysis import Analysis
from regreport.batch.changes import compare
from regreport.batch.outline import Outline
from regreport.cli.messages import warn
from regreport.errors import DataError, OutputError
from regreport.files import make_folder, protect, write_files
from regreport.spec import Spec


@contextmanager
def after_last_run(
    analysis: Analysis,
    spec_path: Path,
    usual_data: Path | None,
    outputs: Sequence[str],
    *,
    accept: bool,
    strict: bool,
) -> Iterator[None]:
    """Compare the data with the spec's last good data, and keep their outline if all goes well."""
    spec = analysis.spec
    record = _record_path(spec_path, spec)
    protect([record], outputs)
    outline = Outline.of(analysis)
    outline.date = spec.report.date or datetime.date.today()
    if not accept and (good := _recall(record) or _first_baseline(usual_data, spec)):
        warn(compare(good, outline, strict=strict))
    yield
    try:
        protect([*spec.inputs(), *outputs], [record])
        make_folder(record.parent)
        write_files({record: outline.model_dump_json().encode()})
    except OutputError as error:
        warn([f"The next run cannot be compared with this one, so give it --baseline. {error}"])


def _record_path(spec_path: Path, spec: Spec) -> Path:
    """Each way of reading the data has its own record, so an edited spec starts afresh."""
    unread = {"data", "report", "labels", "resamples", "seed", "family"}
    reading = spec.model_dump_json(exclude=unread, exclude_defaults=True)
    digest = hashlib.sha256(reading.encode()).hexdigest()[:8]
    return spec_path.parent / ".regreport" / f"{spec_path.stem[:50]}-{digest}.json"


def _recall(record: Path) -> Outline | None:
    with suppress(OSError, ValidationError):  # there is none, or it is another version's
        return Outline.model_validate_json(record.read_bytes())
    return None


def _first_baseline(usual: Path | None, spec: Spec) -> Outline | None:
    """The file that the spec was written for, if another takes its place."""
    if not (usual and spec.data and usual.exists()) or usual.resolve() == spec.data.resolve():
        return None
    try:
        return Outline.of_baseline(usual, spec)
    except DataError:  # it may be replaced because it is broken
        warn([f"The data were not compared with {usual.name}, which cannot be used."])
        return None

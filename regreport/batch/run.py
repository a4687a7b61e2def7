"""A report for each segment or each data file."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from uuid import UUID, uuid4

from regreport.analysis import Analysis
from regreport.batch.changes import compare
from regreport.batch.filenames import PLACEHOLDER, fixed_folder, output_paths
from regreport.batch.guards import audit_warnings
from regreport.batch.outline import Outline
from regreport.batch.workers import in_processes, on_scheduler
from regreport.errors import OutputError, RegreportError, SpecError
from regreport.files import PathLike, check_folder, make_folder, protect, write_files
from regreport.progress import track
from regreport.report import check_targets
from regreport.spec import Spec


@dataclass(frozen=True)
class Outcome:
    """What became of one report: its files, or else the error."""

    name: str
    written: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()
    error: RegreportError | None = None


@dataclass(frozen=True)
class _SharedData:
    """A data set that several jobs share. A worker caches it by `key`, which survives pickling."""

    given: Analysis | Spec = field(compare=False)
    key: UUID = field(default_factory=uuid4)


@dataclass(frozen=True)
class _Job:
    name: str
    source: _SharedData
    segment: str | None
    suffixes: tuple[str, ...]
    strict: bool
    changes: tuple[str, ...]


@dataclass(frozen=True)
class _Rendered:
    contents: list[bytes]
    warnings: tuple[str, ...]


def render(
    source: Analysis | Spec | PathLike,
    *outputs: PathLike,
    files: Iterable[PathLike] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    strict: bool = False,
    baseline: PathLike | None = None,
) -> list[Outcome]:
    """Write a report for each `{segment}` or `{file}`, or both, that the outputs' names hold.

    Parameters
    ----------
    source : Analysis, Spec or the path of a spec
    *outputs : path
        One for each format, such as `"out/{segment}.pdf"`.
    files : paths, optional
        Data files, in place of the source's own.
    jobs : int, optional
        The number of processes; by default one for each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then make the reports.
    strict : bool
        Fail a report whose audit has a serious finding.
    baseline : path, optional
        A good data file, with which each file is compared.

    Returns
    -------
    list of Outcome
        One for each report. A report that fails raises nothing: its outcome holds the error.
    """
    if isinstance(source, str | os.PathLike):
        source = Spec.load(source)
    spec = source if isinstance(source, Spec) else source.spec
    patterns = [os.fspath(output) for output in outputs]
    sources: list[tuple[Path | None, Analysis | Spec]] = [(spec.data, source)]
    if files is not None:
        sources = [(Path(file), spec.replace(data=file)) for file in files]
    keys = _placeholders(patterns, spec, [file for file, _ in sources])
    if jobs is not None and (jobs < 1 or scheduler):
        raise SpecError("Give either a number of jobs, 1 or more, or a scheduler.")
    for pattern in patterns:
        check_targets([Path(pattern).name])
    for folder in set(map(fixed_folder, patterns)):
        make_folder(folder)
        check_folder(folder)

    good = Outline.of_baseline(baseline, spec) if baseline else None
    suffixes = tuple(Path(pattern).suffix for pattern in patterns)
    planned, names, unplanned = [], [], []
    for file, each in sources:
        try:
            segments, changes = _inspect(each, "segment" in keys, good, strict)
        except RegreportError as error:
            if keys == ["segment"]:
                raise
            unplanned.append(Outcome(str(file), error=error))
            continue
        shared = _SharedData(_portable(each))
        for segment in segments:
            shown = {"file": str(file), "segment": str(segment)}
            name = ", ".join(shown[key] for key in keys)
            planned.append(_Job(name, shared, segment, suffixes, strict, changes))
            stems = shown | {"file": file.stem if file else ""}
            names.append({key: stems[key] for key in keys})
    targets = output_paths(patterns, names)
    inputs = [*spec.inputs(), *(file for file, _ in sources if file)]
    inputs += [Path(baseline)] if baseline else []
    protect(inputs, [path for paths in targets for path in paths])

    outcomes = {}
    with closing(
        on_scheduler(_render, planned, scheduler)
        if scheduler
        else in_processes(_render, planned, jobs)
    ) as results:
        for index, result in track("Reports", results, len(planned)):
            outcomes[index] = _written(planned[index].name, targets[index], result)
    return [outcomes[index] for index in sorted(outcomes)] + unplanned


def _placeholders(patterns: Sequence[str], spec: Spec, files: Sequence[Path | None]) -> list[str]:
    """Which of file and segment the batch runs over."""
    used = {frozenset(PLACEHOLDER.findall(pattern)) for pattern in patterns}
    keys = sorted(frozenset().union(*used))
    if not files:
        raise SpecError("The list of data files is empty.")
    if len(files) > 1 and "file" not in keys:
        raise SpecError(
            f"There are {len(files)} data files, so each output needs {{file}} in its name, "
            "as in 'out/{file}.pdf'."
        )
    if not keys or len(used) > 1:
        raise SpecError(
            "Every output of a batch needs the same of {segment} and {file} in its name, "
            "as in 'out/{segment}.pdf'."
        )
    if "segment" in keys and spec.by is None:
        raise SpecError("{segment} needs the option 'by', the column that names the segments.")
    if "file" in keys and None in files:
        raise SpecError("{file} needs data that come from a file.")
    return keys


def _portable(source: Analysis | Spec) -> Analysis | Spec:
    """With absolute paths, as a cluster's workers have working folders of their own."""
    if isinstance(source, Analysis):
        return source

    def absolute(options: Iterable[tuple[str, object]]) -> dict[str, Path]:
        return {name: v.absolute() for name, v in options if isinstance(v, Path)}

    return source.replace(**absolute(source), report=absolute(source.report))


def _opened(source: Analysis | Spec) -> Analysis:
    return Analysis.from_spec(source) if isinstance(source, Spec) else source


def _inspect(
    source: Analysis | Spec, by_segment: bool, good: Outline | None, strict: bool
) -> tuple[Sequence[str | None], tuple[str, ...]]:
    """A file's segments and its differences from the baseline, found once for all its reports."""
    if not by_segment and good is None:
        return [None], ()
    analysis = _opened(source)
    changes = compare(good, Outline.of(analysis), strict=strict) if good else ()
    return analysis.segment_names if by_segment else [None], changes


@lru_cache(maxsize=1)
def _whole(source: _SharedData) -> Analysis:
    """A worker reads a file once for all the segments that it is given."""
    return _opened(source.given)


def _render(job: _Job) -> _Rendered:
    source, segment = job.source, job.segment
    analysis = _opened(source.given) if segment is None else _whole(source).segment(segment)
    warnings = audit_warnings(analysis, strict=job.strict) + job.changes
    contents = analysis.report().render(*job.suffixes)
    return _Rendered([contents[suffix] for suffix in job.suffixes], warnings)


def _written(name: str, paths: tuple[Path, ...], result: _Rendered | RegreportError) -> Outcome:
    if isinstance(result, RegreportError):
        return Outcome(name, error=result)
    try:
        for path in paths:
            make_folder(path.parent)
        write_files(dict(zip(paths, result.contents, strict=True)))
    except OutputError as error:
        return Outcome(name, warnings=result.warnings, error=error)
    return Outcome(name, paths, result.warnings)

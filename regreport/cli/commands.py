"""The commands: demo, render, study and lab."""

import glob
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import click

import regreport as rr
from regreport import batch
from regreport.batch.changes import compare
from regreport.batch.filenames import is_pattern
from regreport.batch.guards import audit_warnings, check_outputs
from regreport.batch.outline import Outline
from regreport.cli.exits import Exit, say
from regreport.cli.flags import Command, flags_of, options_from
from regreport.cli.last_run import after_last_run
from regreport.cli.messages import explain, warn, with_flags
from regreport.data.phrases import counted
from regreport.errors import AmbiguousDataError, DataError, SpecError
from regreport.files import check_writable, expanded, protect
from regreport.spec import ReportSpec, Spec

ANALYSIS_FLAGS = flags_of(Spec)
REPORT_FLAGS = flags_of(ReportSpec)


def output_option(**settings: Any) -> Any:
    return click.option(
        "-o",
        "--output",
        "outputs",
        multiple=True,
        metavar="FILE",
        help="A file to write: .html, .pdf, .pptx, .xlsx or .json. Repeat it for more.",
        **settings,
    )


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="regreport")
def regreport() -> None:
    """Which predictors belong in a regression, how much each matters, and a report that says so."""


@regreport.command(cls=Command, params=[*REPORT_FLAGS])
@output_option(default=["demo.html", "demo.pdf"], show_default=True)
def demo(outputs: Sequence[str], **typed: Any) -> None:
    """Report on a simulated customer survey."""
    _save(rr.demo, outputs, typed)


@regreport.command(cls=Command, params=[*ANALYSIS_FLAGS, *REPORT_FLAGS])
@click.argument("sources", nargs=-1, metavar="[SPEC.toml] [DATA]...")
@output_option()
@click.option("--save-spec", metavar="FILE", help="Write the options as a TOML spec.")
@click.option("--strict", is_flag=True, help="Write nothing if the audit has a serious finding.")
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A good file to compare the data with. By default, the spec's last run.",
)
@click.option("--no-baseline", is_flag=True, help="Accept the data without comparing them.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="A batch's processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Run a batch on this Dask scheduler.")
def render(
    sources: Sequence[str],
    outputs: Sequence[str],
    save_spec: str | None,
    strict: bool,
    baseline: Path | None,
    no_baseline: bool,
    jobs: int | None,
    scheduler: str | None,
    **typed: Any,
) -> Exit:
    """Analyse a data file, or run a spec, and write the report.

    Flags override the spec. With {file} or {segment} in the outputs' names, there is a report for
    each data file or for each value of --by.

    \b
      regreport render survey.sav --response q8 --predictors "q11_*" region -o report.pdf
      regreport render spec.toml --data june.csv --strict -o june.pdf -o june.pptx
      regreport render spec.toml --by region -o "out/{segment}.pdf"
    """
    spec_paths = [expanded(source) for source in sources if source.lower().endswith(".toml")]
    named = [source for source in sources if not source.lower().endswith(".toml")]
    if len(spec_paths) > 1:
        raise SpecError("Give one spec at a time.")
    if not outputs and not save_spec:
        raise SpecError("Name the file to write, as in: -o report.pdf")
    spec_file = Spec.load(spec_paths[0]) if spec_paths else None
    files = _data_files([*named, *filter(None, [typed.pop("data")])])
    if not files and not (spec_file and spec_file.data):
        raise SpecError("Name the data file or a spec straight after `regreport render`.")
    spec = _overridden(spec_file, typed | {"data": files[0] if files else None})
    inputs = [*spec.inputs(), *files, *filter(None, [baseline])]
    if save_spec:
        if not save_spec.lower().endswith(".toml"):
            raise SpecError(f"The name of a spec ends in .toml, and {save_spec} does not.")
        protect(inputs, [save_spec])
        check_writable([save_spec])
    if no_baseline:
        baseline = None

    usual = spec_file.data if spec_file else None
    repeats = spec_file and len(files) <= 1 and not baseline and spec.correlation_n is None

    def guarded(analysis: rr.Analysis) -> AbstractContextManager[None]:
        return after_last_run(
            analysis, spec_paths[0], usual, outputs, accept=no_baseline, strict=strict
        )

    code = Exit.OK
    try:
        if outputs and (len(files) > 1 or scheduler or is_pattern(outputs)):
            with guarded(rr.Analysis.from_spec(spec)) if repeats else nullcontext():
                outcomes = batch.render(
                    spec,
                    *outputs,
                    files=files or None,
                    jobs=jobs,
                    scheduler=scheduler,
                    strict=strict,
                    baseline=baseline,
                )
                code = _summarise(outcomes, spec_file)
        elif outputs:
            check_outputs(outputs, inputs)
            analysis = rr.Analysis.from_spec(spec)
            with guarded(analysis) if repeats else nullcontext():
                if baseline:
                    good = Outline.of_baseline(baseline, spec)
                    warn(compare(good, Outline.of(analysis), strict=strict))
                warn(with_flags(audit_warnings(analysis, strict=strict), analysis.audit().findings))
                analysis.report().save(*outputs)
            _announce(outputs)
    except AmbiguousDataError as error:
        raise DataError(explain(error, spec_file)) from None
    if save_spec:
        spec.save(save_spec)
        _announce([save_spec])
    return code


@regreport.group()
def study() -> None:
    """Rerun a paper's experiment on simulated data."""


def _parameter(study: Callable[..., Any], name: str, help: str) -> Any:
    """A flag whose default is the study's own."""
    default = signature(study).parameters[name].default
    kind = int if name in ("n", "seed") else float
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=help)


@study.command(cls=Command, params=[*REPORT_FLAGS])
@output_option(required=True)
@_parameter(rr.studies.beal, "n", "The sample size.")
@_parameter(rr.studies.beal, "seed", "The seed of the simulation.")
@_parameter(rr.studies.beal, "noise", "The error's standard deviation.")
@click.option(
    "--coefficients",
    multiple=True,
    metavar="LOW HIGH|normal",
    help="The range that true coefficients are drawn from, or normal for N(0, 1).",
)
def beal(
    outputs: Sequence[str], n: int, seed: int, noise: float, coefficients: Any, **typed: Any
) -> None:
    """How often nine selection methods find the true model (Beal)."""
    law = coefficients[0] if len(coefficients) == 1 else coefficients
    given = {"coefficients": law} if law else {}
    _save(partial(rr.studies.beal, n, seed, noise=noise, **given), outputs, typed)


@study.command(cls=Command, params=[*REPORT_FLAGS])
@output_option(required=True)
@_parameter(rr.studies.collinearity, "rho", "The correlation of x3 and x4.")
@_parameter(rr.studies.collinearity, "n", "The sample size.")
@_parameter(rr.studies.collinearity, "seed", "The seed of the simulation.")
def collinearity(outputs: Sequence[str], rho: float, n: int, seed: int, **typed: Any) -> None:
    """Where p-values and information rank differently (Retzer and Pflughoeft)."""
    _save(partial(rr.studies.collinearity, rho, n, seed), outputs, typed)


@regreport.command()
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
def lab(data: Path | None) -> None:
    """Open JupyterLab on a starter notebook."""
    # The notebook stack is slow to import, and no other command needs it.
    from regreport.notebook.lab import launch

    launch(data)


def _save(subject: Callable[[], Any], outputs: Sequence[str], typed: Mapping[str, Any]) -> None:
    """Report on the demo or a study, which is run only once the options have been checked."""
    options = options_from(REPORT_FLAGS, typed)
    check_outputs(outputs, Spec.of({"response": "y", "report": options}).inputs())
    subject().report(**options).save(*outputs)
    _announce(outputs)


def _data_files(names: Iterable[str]) -> list[Path]:
    """Wildcards in file names, for the shells and schedulers that do not expand them."""
    files = []
    for name in names:
        path = expanded(name)
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))  # noqa: PTH207
        # Excel keeps a lock file beside each open workbook.
        matches = [match for match in matches if not Path(match).name.startswith("~$")]
        files += [*map(Path, matches)] or [path]
    return list(dict.fromkeys(files))


def _overridden(spec: Spec | None, typed: Mapping[str, Any]) -> Spec:
    """A flag replaces a value or a list, and a table's entries one by one."""
    options, report = options_from(ANALYSIS_FLAGS, typed), options_from(REPORT_FLAGS, typed)
    if spec is None:
        if "response" not in options:
            raise SpecError("Name the column to explain, as in: --response satisfaction")
        return Spec.of(options | {"report": report})
    for changes, current in ((options, spec), (report, spec.report)):
        for name, value in changes.items():
            if isinstance(value, dict):
                changes[name] = getattr(current, name) | value
    return spec.replace(**options, report=report)


def _summarise(outcomes: Sequence[batch.Outcome], spec_file: Spec | None) -> Exit:
    names_by_warning = defaultdict(list)
    for outcome in outcomes:
        _announce(outcome.written)
        for warning in outcome.warnings:
            names_by_warning[warning].append(outcome.name)
    warn(
        f"{'; '.join(names)}: {text}" if len(names) < len(outcomes) else text
        for text, names in names_by_warning.items()
    )
    failed = [(outcome.name, outcome.error) for outcome in outcomes if outcome.error]
    for name, error in failed:
        say(f"Error: {name}: {explain(error, spec_file)}", err=True)
    if failed:
        say(f"{len(failed)} of {counted(len(outcomes), 'report')} failed.", err=True)
    return Exit.BATCH if failed else Exit.OK


def _announce(paths: Iterable[str | Path]) -> None:
    for path in paths:
        say(f"Wrote {click.format_filename(path)}")

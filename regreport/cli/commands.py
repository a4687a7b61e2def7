"""The commands: demo, render, study and lab.

Help, the version and mistakes in the flags need no NumPy, so each command imports the engine
only once its flags are sound.
"""

import gc
import glob
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import regreport as rr
from regreport.cli.exits import Exit, announce
from regreport.cli.flags import Command, flags_of, options_from
from regreport.errors import SpecError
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
        help="A file to write: .html, .pdf, .pptx, .docx, .xlsx or .json. Repeat it for more.",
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
    each data file or for each value of --by. With a name such as {brand} in --response and
    --predictors, a wide grid of columns is stacked into a row for each brand.

    \b
      regreport render survey.sav --response q8 --predictors "q11_*" region -o report.pdf
      regreport render spec.toml --data june.csv --strict -o june.pdf -o june.pptx
      regreport render spec.toml --by region -o "out/{segment}.pdf"
      regreport render data.csv --response q1 --recode q1=nps --wave date --period month -o nps.docx
      regreport render wide.sav --response "q4_{brand}" --predictors "q5_*_{brand}" \\
          --by brand --focus Acme -o deck.pptx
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
    outputs = [_with_segments(output, spec) for output in outputs]

    code = Exit.OK
    if outputs:
        _load_engine()
        from regreport.cli.reporting import Rendering

        code = Rendering(
            spec=spec,
            spec_file=spec_file,
            spec_path=spec_paths[0] if spec_paths else None,
            files=files,
            outputs=outputs,
            strict=strict,
            baseline=None if no_baseline else baseline,
            no_baseline=no_baseline,
        ).write(inputs, jobs, scheduler)
    if save_spec:
        spec.save(save_spec)
        announce([save_spec])
    return code


@regreport.group()
def study() -> None:
    """Rerun a paper's experiment on simulated data."""


def _parameter(name: str, default: float, help: str) -> Any:
    """Reading the default from the study would load NumPy, so a test keeps the two equal."""
    return click.option(f"--{name}", default=default, show_default=True, help=help)


@study.command(cls=Command, params=[*REPORT_FLAGS])
@output_option(required=True)
@_parameter("n", 1000, "The sample size.")
@_parameter("seed", 1, "The seed of the simulation.")
@_parameter("noise", 2.0, "The error's standard deviation.")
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
    _save(lambda: rr.studies.beal(n, seed, noise=noise, **given), outputs, typed)


@study.command(cls=Command, params=[*REPORT_FLAGS])
@output_option(required=True)
@_parameter("rho", 0.7, "The correlation of x3 and x4.")
@_parameter("n", 1000, "The sample size.")
@_parameter("seed", 1, "The seed of the simulation.")
def collinearity(outputs: Sequence[str], rho: float, n: int, seed: int, **typed: Any) -> None:
    """Where p-values and information rank differently (Retzer and Pflughoeft)."""
    _save(lambda: rr.studies.collinearity(rho, n, seed), outputs, typed)


@regreport.command(
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[DATA] [JUPYTER'S FLAGS]...")
def lab(words: Sequence[str]) -> None:
    """Open JupyterLab on a starter notebook.

    Every flag goes to Jupyter, and `jupyter lab --help` lists them.

    \b
      regreport lab survey.sav
      regreport lab survey.sav --port 8890 --no-browser
    """
    from regreport.notebook.lab import launch  # the notebook stack is slow to import

    launch(words)


@cache
def _load_engine() -> None:
    """Modules live until exit, so the garbage collector need never walk through them."""
    gc.disable()
    try:
        import_module("regreport.cli.reporting")
    finally:
        gc.freeze()
        gc.enable()


def _save(subject: Callable[[], Any], outputs: Sequence[str], typed: Mapping[str, Any]) -> None:
    """Report on the demo or a study, which is run only once the options have been checked."""
    options = options_from(REPORT_FLAGS, typed)
    inputs = Spec.of({"response": "y", "report": options}).inputs()
    _load_engine()
    from regreport.batch.guards import check_outputs

    check_outputs(outputs, inputs)
    subject().report(**options).save(*outputs)
    announce(outputs)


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


def _with_segments(output: str, spec: Spec) -> str:
    """In an output's name, {brand} means {segment} where `by` is brand."""
    for name in re.findall(r"\{(\w+)\}", output):
        if name in ("file", "segment"):
            continue
        if name == spec.by:
            output = output.replace(f"{{{name}}}", "{segment}")
        elif f"{{{name}}}" in spec.response:
            raise SpecError(f"For a report on each {name}, as {output} asks, add: --by {name}")
    return output

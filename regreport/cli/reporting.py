"""What the commands do once their flags are sound. Importing this loads the whole engine."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from regreport import batch
from regreport.analysis import Analysis
from regreport.batch.changes import compare
from regreport.batch.filenames import is_pattern
from regreport.batch.guards import audit_warnings, check_outputs
from regreport.batch.outline import Outline
from regreport.cli.exits import Exit, announce, say
from regreport.cli.last_run import after_last_run
from regreport.cli.messages import explain, warn, with_flags
from regreport.data.phrases import counted
from regreport.errors import AmbiguousDataError, DataError
from regreport.spec import Spec


@dataclass(frozen=True)
class Rendering:
    """One run of `regreport render`."""

    spec: Spec
    spec_file: Spec | None
    """The spec as its file has it, before any flag overrode it."""
    spec_path: Path | None
    files: Sequence[Path]
    outputs: Sequence[str]
    strict: bool
    baseline: Path | None
    no_baseline: bool

    def write(self, inputs: Iterable[Path], jobs: int | None, scheduler: str | None) -> Exit:
        try:
            if len(self.files) > 1 or scheduler or is_pattern(self.outputs):
                return self._write_batch(jobs, scheduler)
            check_outputs(self.outputs, inputs)
            self._write_one()
        except AmbiguousDataError as error:
            raise DataError(explain(error, self.spec_file)) from None
        return Exit.OK

    def _write_one(self) -> None:
        analysis = Analysis.from_spec(self.spec)
        with self._compared_with_last_run(analysis):
            if self.baseline:
                good = Outline.of_baseline(self.baseline, self.spec)
                warn(compare(good, Outline.of(analysis), strict=self.strict))
            warnings = audit_warnings(analysis, strict=self.strict)
            warn(with_flags(warnings, analysis.audit().findings))
            analysis.report().save(*self.outputs)
        announce(self.outputs)

    def _write_batch(self, jobs: int | None, scheduler: str | None) -> Exit:
        with self._compared_with_last_run(None):
            outcomes = batch.render(
                self.spec,
                *self.outputs,
                files=self.files or None,
                jobs=jobs,
                scheduler=scheduler,
                strict=self.strict,
                baseline=self.baseline,
            )
            return _summarise(outcomes, self.spec_file)

    def _compared_with_last_run(self, analysis: Analysis | None) -> AbstractContextManager[None]:
        """Only a spec file that is run on one file of rows, with no baseline, has a last run."""
        is_single = len(self.files) <= 1 and self.spec.correlation_n is None
        if not (self.spec_file and self.spec_path and is_single) or self.baseline:
            return nullcontext()
        return after_last_run(
            analysis or Analysis.from_spec(self.spec),
            self.spec_path,
            self.spec_file.data,
            self.outputs,
            accept=self.no_baseline,
            strict=self.strict,
        )


def _summarise(outcomes: Sequence[batch.Outcome], spec_file: Spec | None) -> Exit:
    names_by_warning = defaultdict(list)
    for outcome in outcomes:
        announce(outcome.written)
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

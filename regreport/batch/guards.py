"""What an unattended run checks before it writes: its inputs stay whole, and its data are sound."""

from collections.abc import Iterable, Sequence

from regreport.analysis import Analysis
from regreport.errors import StrictError
from regreport.files import PathLike, check_writable, protect
from regreport.report import check_targets


def audit_warnings(analysis: Analysis, *, strict: bool) -> tuple[str, ...]:
    """The findings that matter; under `strict`, a serious one is an error."""
    findings = analysis.audit().findings
    serious = [f"- {finding}" for finding in findings if finding.severity == "serious"]
    if strict and serious:
        raise StrictError("\n".join(["The run is strict, so nothing was written:", *serious]))
    return tuple(str(finding) for finding in findings if finding.severity != "note")


def check_outputs(outputs: Sequence[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse, before any work, outputs that cannot or must not be written."""
    protect(inputs, outputs)
    check_targets(outputs)
    check_writable(outputs)

"""The `regreport` command: every failure that a user can cause is a message and an exit code."""

import gc
import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper

import click

from regreport.cli.exits import OUT_OF_MEMORY, Exit, is_out_of_memory, say, within_memory_cap
from regreport.errors import OutputError, RegreportError, SpecError, StrictError


def run(args: Sequence[str] | None = None) -> int:
    """Run a command, by default the one in `sys.argv`, and return its exit code."""
    try:
        from regreport.cli.commands import regreport  # an import can itself exhaust the memory

        # On Windows click would turn a column wildcard such as `q*` into the names of files.
        return (
            regreport.main(args, "regreport", standalone_mode=False, windows_expand_args=False) or 0
        )
    except click.ClickException as error:
        error.show()
        return Exit.USAGE
    except (click.Abort, KeyboardInterrupt) as error:
        # click takes any EOFError for Ctrl-D at a prompt, but no command prompts.
        if isinstance(error.__context__, EOFError) and isinstance(error, click.Abort):
            raise error.__context__ from None
        say("Interrupted.", err=True)
        return Exit.INTERRUPTED
    except RegreportError as error:
        say(f"Error: {error}", err=True)
        codes = {SpecError: Exit.USAGE, StrictError: Exit.STRICT, OutputError: Exit.OUTPUT}
        return next((code for kind, code in codes.items() if isinstance(error, kind)), Exit.DATA)
    except Exception as error:
        if is_out_of_memory(error):
            say(OUT_OF_MEMORY, err=True)
            return Exit.DATA
        if not isinstance(error, OSError):
            raise
        say(f"Error: {error}. Check that the disk has room and may be written to.", err=True)
        return Exit.OUTPUT


def main() -> None:
    # A scheduler stops a job with SIGTERM; unwinding removes drafts and stops the workers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(Exit.TERMINATED))
    if isinstance(sys.stdout, TextIOWrapper):  # a log's encoding may lack a segment's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # Jupyter's kernels must not inherit the settings for a cap.
    code = run() if sys.argv[1:2] == ["lab"] else within_memory_cap(run)
    gc.freeze()  # at exit, Python would search every object for cycles several times over
    sys.exit(code)

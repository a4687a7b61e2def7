"""`%regreport [frame]`."""

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand

from regreport.notebook.app import Explorer
from regreport.notebook.app.data_source import Source
from regreport.notebook.folder import absolute


def register(shell: InteractiveShell) -> None:
    @no_var_expand
    def regreport(line: str) -> Explorer:
        """Open the app: `%regreport`, or on a table, an analysis, a data file or a spec.

        %regreport survey
        %regreport survey[survey.age > 30]
        %regreport data/june.sav
        """
        if not (line := line.strip()):
            return Explorer()
        if line not in shell.user_ns and _is_file(line):
            return Explorer(line)
        try:
            data = shell.ev(line)
        except (NameError, SyntaxError, AttributeError) as error:
            raise UsageError(f"{line} is neither a file nor a table here: {error}.") from None
        return Explorer(Source(data, line))

    shell.register_magic_function(regreport, "line")


def _is_file(text: str) -> bool:
    try:
        return absolute(text).exists()
    except OSError:  # a long expression is no path
        return False

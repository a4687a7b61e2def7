"""`regreport lab`: JupyterLab, open on a starter notebook."""

import json
from collections.abc import Sequence
from pathlib import Path

import nbformat
from jupyter_server import serverapp
from jupyterlab.labapp import LabApp
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regreport.errors import SpecError
from regreport.files import expanded
from regreport.notebook.folder import from_here, keep

_STEPS = """\
Click the cell below and press **Shift+Enter** to start the app. Its **Report** tab makes the \
document, and its **Code** tab saves your choices for next time."""


def launch(words: Sequence[str]) -> None:
    """Serve until Ctrl-C. `words` are a data file, if any, and Jupyter's flags in any order."""
    files, flags = _files_and_flags(words)
    if len(files) > 1:
        raise SpecError(f"Name one data file, not {len(files)}: {', '.join(files)}")
    data = expanded(files[0]) if files else None
    if data and not data.exists():
        raise SpecError(f"There is no file {files[0]}. Check the path.")
    LabApp.launch_instance([str(starter(data)), *flags])


def _files_and_flags(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """A word after a flag is that flag's value, unless Jupyter knows the flag to take none."""
    switches = {
        name
        for names in (*serverapp.flags, *LabApp.flags)
        for name in ([names] if isinstance(names, str) else names)
    }
    files: list[str] = []
    flags: list[str] = []
    awaits_value = False
    for word in words:
        is_flag = word.startswith("-")
        (flags if is_flag or awaits_value else files).append(word)
        awaits_value = is_flag and "=" not in word and word.lstrip("-") not in switches
    return files, flags


def starter(data: Path | None) -> Path:
    """The notebook for these data in the working folder: the user's copy, or else a new one."""
    mark = {"data": data and from_here(data)}
    argument = json.dumps(mark["data"], ensure_ascii=False) if data else ""
    notebook = new_notebook(
        cells=[
            new_markdown_cell(_STEPS, metadata={"tags": ["remove-cell"]}),
            new_code_cell(f"import regreport as rr\n\nrr.explore({argument})"),
        ],
        metadata={
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "regreport_starter": mark,
        },
    )

    def is_for_these_data(content: bytes) -> bool:
        try:
            return bool(json.loads(content)["metadata"]["regreport_starter"] == mark)
        except (ValueError, LookupError, TypeError):
            return False

    name = f"{data.stem}-report.ipynb" if data else "regreport.ipynb"
    return keep(name, nbformat.writes(notebook).encode(), is_for_these_data)

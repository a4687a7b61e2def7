"""`regreport lab`: JupyterLab, open on a starter notebook."""

import json
from pathlib import Path

import nbformat
from jupyterlab.labapp import LabApp
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regreport.notebook.folder import from_here, keep

_STEPS = """\
Click the cell below and press **Shift+Enter** to start the app. Its **Report** tab makes the \
document, and its **Code** tab saves your choices for next time."""


def launch(data: Path | None) -> None:
    """Serve until Ctrl-C. The address and the authentication are Jupyter's own settings."""
    LabApp.launch_instance([str(starter(data))])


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

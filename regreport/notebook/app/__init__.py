"""The notebook app. `explorer` lays it out, and `session` holds its `state` and its history.

The pages on the left (`pickers`, `options_page`) and the `codebook_tab` change the `choices`, from
which the spec in force is derived. The `tabs` on the right follow it, and are computed in the
`background`. Whatever reads or writes a file is one of the `jobs`.
"""

from regreport.notebook.app.explorer import Explorer
from regreport.notebook.app.live_result import live

__all__ = ["Explorer", "live"]

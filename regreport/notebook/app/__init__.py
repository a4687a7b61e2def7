"""The notebook app. `explorer` lays it out, and `session` holds what has been chosen.

The pages on the left (`pickers`, `options_page`) change the session. The tabs on the right (`tabs`,
`output_tabs`) follow it, and are computed in the `background`.
"""

from regreport.notebook.app.explorer import Explorer

__all__ = ["Explorer"]

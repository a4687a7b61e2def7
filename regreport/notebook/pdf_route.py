"""Makes the entry for `regreport-pdf` in JupyterLab's export menu lead somewhere.

The Jupyter server lists every exporter, but routes only names without a hyphen. It loads the
exporters to list them, so the missing route can be added then, with nothing to install or enable.
"""

import sys
from functools import cache


@cache
def add_route() -> None:
    """Outside a running server, do nothing. The handler is Jupyter's own, and so is its login."""
    module = sys.modules.get("jupyter_server.serverapp")
    if module is None or not module.ServerApp.initialized():
        return
    # These are slow to import, but a server has them already.
    from jupyter_server.base.handlers import path_regex
    from jupyter_server.nbconvert.handlers import NbconvertFileHandler
    from jupyter_server.utils import url_path_join

    server = module.ServerApp.instance()
    route = url_path_join(server.base_url, f"/nbconvert/(?P<format>regreport-pdf){path_regex}")
    server.web_app.add_handlers(".*$", [(route, NbconvertFileHandler)])

"""`firstlang serve`."""

import os
from typing import Annotated

from typer import Option

from firstlang.cli.flags import BundleFolder


def serve(
    bundle: BundleFolder = None,
    host: Annotated[str | None, Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8000.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes; they share the weights. Default: 1.")] = None,
    root_path: Annotated[str | None, Option(metavar="/PREFIX", help="The path at which a proxy serves it.")] = None,
) -> None:
    """Serve predictions over HTTP, and a page to try them."""
    from firstlang.app.server.running import run_server
    from firstlang.app.settings import PREFIX, load_settings

    # Workers are new processes, and read their settings from the environment.
    flags = {"BUNDLE": bundle, "HOST": host, "PORT": port, "WORKERS": workers, "ROOT_PATH": root_path}
    os.environ.update({PREFIX + name: str(value) for name, value in flags.items() if value is not None})
    run_server(load_settings())

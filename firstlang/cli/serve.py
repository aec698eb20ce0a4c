"""`firstlang serve`."""

import os
import tempfile
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from firstlang.cli.flags import BundleFolder, open_bundle


def serve(
    bundle: BundleFolder = None,
    host: Annotated[str | None, Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8000.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes; they share the weights. Default: 1.")] = None,
) -> None:
    """Serve predictions over HTTP, and a page to try them."""
    from firstlang.app.server import run_server
    from firstlang.app.settings import PREFIX, load_settings

    # Workers are new processes, and read their settings from the environment.
    flags = {"BUNDLE": bundle, "HOST": host, "PORT": port, "WORKERS": workers}
    os.environ.update({PREFIX + name: str(value) for name, value in flags.items() if value is not None})
    settings = load_settings()
    with ExitStack() as stack:
        if settings.workers > 1:
            open_bundle(settings.bundle)  # one message for a bad bundle, not one from each worker
            if not os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="firstlang-metrics-"))
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        run_server(settings)

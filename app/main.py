"""`uvicorn app.main:app`."""

import gc
import sys

from firstlang.app.factory import create_app, limit_threads
from firstlang.app.settings import load_settings
from firstlang.models.errors import FirstlangError

try:
    settings = load_settings()
    limit_threads(settings)
    app = create_app(settings)
    gc.freeze()  # what start-up made stays, so no collection need walk it again
except FirstlangError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(3)  # uvicorn's code for a failed start, on which it stops instead of starting another worker

"""One JSON object a line, on standard error. No user's text is ever among the fields."""

import json
import sys
import time
from typing import Any


def log(event: str, **fields: Any) -> None:
    now = time.time()
    stamp = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1000):03}Z"
    sys.stderr.write(json.dumps({"time": stamp, "event": event, **fields}) + "\n")

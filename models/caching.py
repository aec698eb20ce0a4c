"""An encoder's outputs and a language model's replies, kept between runs under a hash of their input."""

import hashlib
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np


def cached(kind: str, content: bytes, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """`kind` names the model, its revision and the settings that shape its output."""
    root = os.environ.get("FIRSTLANG_CACHE_DIR") or Path.home() / ".cache" / "firstlang"
    path = Path(root) / f"{hashlib.sha256(kind.encode() + content).hexdigest()}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    array = compute()
    with suppress(OSError):  # a cache that can't be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{secrets.token_hex(8)}.partial.npy")
        np.save(draft, array)
        draft.replace(path)
    return array


def cached_text(kind: str, content: str, compute: Callable[[], str]) -> str:
    return (
        cached(kind, content.encode(), lambda: np.frombuffer(compute().encode(errors="replace"), np.uint8))
        .tobytes()
        .decode(errors="replace")
    )

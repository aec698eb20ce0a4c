"""Replacing one folder by another."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def swap_in(draft: Path, folder: Path) -> None:
    """Puts `draft` at `folder`. What was there ends up at `draft`, for the caller to remove."""
    if not folder.exists():
        draft.rename(folder)
    elif not _exchange(draft, folder):
        # Two renames leave an instant in which the old bundle is whole under another name.
        aside = draft.with_suffix(".previous")
        folder.rename(aside)
        try:
            draft.rename(folder)
        except OSError:
            aside.rename(folder)
            raise
        aside.rename(draft)


def _exchange(one: Path, other: Path) -> bool:
    """In one step, on Linux file systems that can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(
        _AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE
    )

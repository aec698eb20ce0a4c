"""Checking and scaling an i-vector. Training and serving share this one place."""

import numpy as np

from firstlang.models.errors import InputError

_LARGEST = float(np.finfo(np.float32).max)


def check_vector(vector: np.ndarray, length: int | None = None) -> None:
    if length is not None and len(vector) != length:
        raise InputError("ivector", f"has {len(vector)} numbers and must have {length}, as the training vectors do")
    bad = np.flatnonzero(~(np.abs(vector) <= _LARGEST))
    if len(bad):
        cause = "is beyond float32" if np.isfinite(vector[bad[0]]) else "is not a finite number"
        raise InputError(f"ivector[{bad[0]}]", f"{cause}; check the extractor's output")
    if not vector.astype(np.float32).any():
        raise InputError("ivector", "is all zeros, which has no direction; check the extractor's output")


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scales one vector, or each row."""
    wide = vectors.astype(np.float64)
    lengths = np.linalg.norm(wide, axis=-1, keepdims=True)
    return (wide / np.where(lengths > 0, lengths, 1)).astype(np.float32)

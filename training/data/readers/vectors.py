"""Vectors by id: NLI-2017's JSON, `.npy` files, or Kaldi's archives and their index."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from firstlang.models.errors import FirstlangError, InputError
from firstlang.training.data.corpus import ROW
from firstlang.training.data.readers import kaldi
from firstlang.training.data.readers.files import files_under, unpacked
from firstlang.training.data.readers.json_rows import json_object
from firstlang.training.outputs import Outputs

_DECIMAL_COMMAS = re.compile(r"(?:[-+]?\d+(?:,\d[\de+-]*)?(?:[;\s]+|$)){2,}+", re.IGNORECASE)


def read_vectors(path: Path, outputs: Outputs | None = None) -> dict[str, np.ndarray]:
    """A folder gives its `.npy` files; without any, its Kaldi archives."""
    if not path.exists():
        raise FirstlangError(f"{path}: there is no such file or folder of vectors")
    outputs = outputs or Outputs()
    files = [path]
    if path.is_dir():
        files = files_under(path, ".npy") or files_under(path, ".ark") or files_under(path, ".scp")
    vectors: dict[str, np.ndarray] = {}
    for file in files:
        outputs.spare(file)
        for id, numbers in _entries(file, outputs):
            try:
                vector = parse_vector(numbers)
            except InputError as error:
                raise FirstlangError(f'{file}, id "{id}": {error.problem}') from error
            if not np.array_equal(vectors.setdefault(id, vector), vector, equal_nan=True):
                raise FirstlangError(f'{file}: the id "{id}" has two vectors; keep one')
    if not vectors:
        raise FirstlangError(
            f"{path}: holds no vectors; name a JSON file, a Kaldi .ark or .scp, or a folder of .npy files"
        )
    return vectors


def parse_vector(value: Any) -> np.ndarray:
    """A list, or a cell such as `[0.5, -1]`, `0.5 -1` or `0,5; -1`."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, str):
        value = value.strip().strip("[]()").strip()
        if re.search(r"[;\s]", value) and _DECIMAL_COMMAS.fullmatch(value):
            value = value.replace(",", ".")
        value = re.split(r"\s*[,;]\s*|\s+", value)
    try:
        return np.array([np.nan if number is None else float(number) for number in value])
    except (TypeError, ValueError) as error:
        raise InputError(ROW, "the ivector must be a flat list of numbers") from error


def _entries(path: Path, outputs: Outputs) -> Iterable[tuple[str, Any]]:
    with unpacked(path) as file:
        if file.suffix not in (".npy", ".json", ".scp"):
            return kaldi.archive(path, file.whole())
    if file.suffix == ".npy":
        return [(path.stem, _npy(path))]
    if file.suffix == ".scp":
        return kaldi.indexed(path, outputs)
    return [(id.strip(), numbers) for id, numbers in json_object(path, '{"00001": [0.31, -1.2]}').items()]


def _npy(path: Path) -> np.ndarray:
    try:
        vector = np.load(path, allow_pickle=False).astype(float).squeeze()
    except (ValueError, EOFError, AttributeError) as error:
        raise FirstlangError(f"{path}: is not an array of numbers (pickles are never read)") from error
    if vector.ndim != 1:
        raise FirstlangError(f"{path}: has the shape {vector.shape}; save one vector in each file")
    return vector

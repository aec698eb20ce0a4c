"""Vectors by id: NLI-2017's JSON, a folder of `.npy` files, or a Kaldi archive."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.files import decode_text, files_under, unpack
from firstlang.training.data.readers.records import json_values

_ARK_RECORD = re.compile(rb"\s*(\S+)\s+(?:\0B([FD])V \x04(.{4})|\[([^\]]*)\])", re.DOTALL)
_DECIMAL_COMMAS = re.compile(r"(?:[-+]?\d+(?:,\d[\de+-]*)?(?:[;\s]+|$)){2,}+", re.IGNORECASE)


def read_vectors(path: Path) -> dict[str, np.ndarray]:
    if path.is_dir():
        vectors = {file.stem: _npy(file) for file in files_under(path, ".npy")}
    else:
        data, suffix = unpack(path)
        vectors = _json(path, decode_text(data)) if suffix == ".json" else _ark(path, data)
    if not vectors:
        raise FirstlangError(f"{path}: holds no vectors; name a JSON file, a Kaldi .ark or a folder of .npy files")
    return vectors


def parse_vector(value: Any, where: str) -> np.ndarray:
    """A list, or a cell such as `[0.5, -1]`, `0.5 -1` or `0,5; -1`."""
    if isinstance(value, str):
        value = value.strip().strip("[]()").strip()
        if re.search(r"[;\s]", value) and _DECIMAL_COMMAS.fullmatch(value):
            value = value.replace(",", ".")
        value = re.split(r"\s*[,;]\s*|\s+", value)
    try:
        return np.array([float(number) for number in value])
    except (TypeError, ValueError) as error:
        raise FirstlangError(f"{where}: the ivector must be a flat list of numbers") from error


def _json(path: Path, text: str) -> dict[str, np.ndarray]:
    values = json_values(path, text)
    if len(values) != 1 or not isinstance(values[0], dict):
        raise FirstlangError(f'{path}: must be one object such as {{"00001": [0.31, -1.2]}}')
    return {id.strip(): parse_vector(numbers, f'{path}, id "{id}"') for id, numbers in values[0].items()}


def _npy(path: Path) -> np.ndarray:
    try:
        vector = np.load(path, allow_pickle=False).astype(float).squeeze()
    except (ValueError, EOFError, AttributeError) as error:
        raise FirstlangError(f"{path}: is not an array of numbers (pickles are never read)") from error
    if vector.ndim != 1:
        raise FirstlangError(f"{path}: has the shape {vector.shape}; save one vector in each file")
    return vector


def _ark(path: Path, data: bytes) -> dict[str, np.ndarray]:
    if b"\0B" not in data:
        data = decode_text(data).encode()
    vectors, at = {}, 0
    while record := _ARK_RECORD.match(data, at):
        key, kind, length, numbers = record.groups()
        id, at = key.decode(errors="replace"), record.end()
        if id in vectors:
            raise FirstlangError(f'{path}: the id "{id}" has two vectors; keep one')
        if kind:
            dtype = np.dtype("<f4" if kind == b"F" else "<f8")
            end = at + int.from_bytes(length, "little") * dtype.itemsize
            if end > len(data):
                raise FirstlangError(f'{path}: ends inside the vector of "{id}"; copy it again')
            vectors[id], at = np.frombuffer(data[at:end], dtype).astype(float), end
        elif b"\n" in numbers.strip():
            raise FirstlangError(f'{path}: "{id}" is a matrix; write one vector for each id')
        else:
            vectors[id] = parse_vector(numbers.decode(errors="replace"), f'{path}, id "{id}"')
    if data[at:].strip():
        raise FirstlangError(f"{path}: record {len(vectors) + 1} is not a Kaldi vector (FV, DV or `id [ ... ]`)")
    return vectors

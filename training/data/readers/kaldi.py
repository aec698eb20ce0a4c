"""Kaldi's vectors. The readers on PyPI run the shell pipes that their input names, so the layouts are read here."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from firstlang.models.documents.plain import decode_text
from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.files import read_text, unpacked
from firstlang.training.outputs import Outputs

Numbers = np.ndarray | str  # a text is not parsed yet
_KEY = re.compile(rb"\s*+(\S++)\s++")
# Binary, in brackets, or bare to the end of the line.
_VECTOR = re.compile(rb"\0B([FD])V \x04(.{4})|\s*+\[([^\]]*+)\]|([-+.\d][^\r\n]*)", re.DOTALL)
_FORMS = "FV, DV, `id [ ... ]` or `id ...`"


def archive(path: Path, data: bytes) -> Iterator[tuple[str, Numbers]]:
    if b"\0B" not in data or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode_text(data).encode()
    count = at = 0
    while (key := _KEY.match(data, at)) and (found := _vector(path, data, key.end(), id := decode_text(key[1]))):
        count, at = count + 1, found[1]
        yield id, found[0]
    if data[at:].strip():
        raise FirstlangError(f"{path}: record {count + 1} is not a Kaldi vector ({_FORMS})")


def indexed(index: Path, outputs: Outputs) -> Iterator[tuple[str, Numbers]]:
    """An `.scp`: lines of `id file:offset`."""

    @lru_cache(maxsize=8)
    def content(path: Path) -> bytes:
        outputs.spare(path)
        with unpacked(path) as file:
            return file.whole()

    for number, line in enumerate(read_text(index).splitlines(), start=1):
        if not line.strip():
            continue
        where = f"{index}, line {number}"
        entry = re.fullmatch(r"(\S+)\s+(.+?)(?::(\d{1,18}))?", line.strip())
        if not entry or "|" in entry[2]:
            raise FirstlangError(f"{where}: must be an id and a plain file, as in `u1 ivector.1.ark:3`; no pipe is run")
        path = _located(entry[2], index, where)
        if not (found := _vector(path, content(path), int(entry[3] or 0), entry[1])):
            raise FirstlangError(f"{where}: there is no Kaldi vector at that place of {path}; write the index again")
        yield entry[1], found[0]


def _located(name: str, index: Path, where: str) -> Path:
    """Kaldi's names start from where it ran, and a corpus is often moved since."""
    beside = index.absolute().parent
    for path in (Path(name), *(folder / name for folder in (beside, *beside.parents)), beside / Path(name).name):
        if os.path.isfile(path):  # noqa: PTH113  this one survives any name
            return path
    raise FirstlangError(f"{where}: there is no file {name}, here or beside the index")


def _vector(path: Path, data: bytes, at: int, id: str) -> tuple[Numbers, int] | None:
    """And where it ends."""
    if not (found := _VECTOR.match(data, at)):
        return None
    kind, length, bracketed, bare = found.groups()
    if not kind:
        if b"\n" in (bracketed or b"").strip():
            raise FirstlangError(f'{path}: "{id}" is a matrix; write one vector for each id')
        return (bracketed or bare or b"").decode(errors="replace"), found.end()
    dtype = np.dtype("<f4" if kind == b"F" else "<f8")
    end = found.end() + int.from_bytes(length, "little") * dtype.itemsize
    if end > len(data):
        raise FirstlangError(f'{path}: ends inside the vector of "{id}"; copy it again')
    with np.errstate(invalid="ignore"):
        return np.frombuffer(data[found.end() : end], dtype).astype(float), end

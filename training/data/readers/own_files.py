"""The files that each hold one person's essay or recording."""

import os
import re
from dataclasses import replace
from pathlib import Path

from firstlang.models.audio import decoding
from firstlang.models.documents import limits, reading
from firstlang.models.errors import InputError
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers import markup
from firstlang.training.data.readers.files import LFS_POINTER, is_lfs_pointer, rereadable

SUFFIXES = frozenset({*reading.SUFFIXES, *decoding.SUFFIXES, ".xml"})
_LONGEST_NAME = 1000
_NO_FILE = re.compile(r"\n|://|@[\w.-]+\.(?:au|md)$")  # prose, a link, an e-mail address in Australia or Moldova


def suffix_of(name: str | Path) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122  a cell need not be a path


def is_recording(name: str | Path) -> bool:
    return suffix_of(name) in decoding.SUFFIXES


def names_file(cell: str) -> bool:
    return len(cell) < _LONGEST_NAME and not _NO_FILE.search(cell) and suffix_of(cell) in SUFFIXES


def with_texts(document: Document) -> Document:
    """Reads its documents. One that can't be read becomes its `problem`."""
    for name, path in document.files.items():
        try:
            text, author = _text(path)
        except InputError as error:
            problem = error.problem if document.where == str(path) else f"{path}: {error.problem}"
            return replace(document, problem=InputError(limits.FIELD, problem))
        sample = replace(document.sample, **{name: text})  # type: ignore[arg-type]
        document = replace(document, sample=sample, author=document.author or author)
    return document


def recording_problem(path: Path) -> InputError | None:
    if not os.path.isfile(path):  # noqa: PTH113  this one survives any name
        return InputError("audio", f"there is no recording at {path}")
    if not os.access(path, os.R_OK):
        return InputError("audio", f"you may not read {path}; change its permissions")
    return InputError("audio", f"{path} {LFS_POINTER}") if is_lfs_pointer(path) else None


def _text(path: Path) -> tuple[str, str | None]:
    """And the writer, where the file names one."""
    try:
        if is_lfs_pointer(source := rereadable(path)):
            raise InputError(limits.FIELD, LFS_POINTER)
        with source.open("rb") as file:
            data = file.read(min(source.stat().st_size, limits.MAX_BYTES) + 1)
    except (OSError, ValueError) as error:
        raise InputError(limits.FIELD, f"can't be read ({getattr(error, 'strerror', error)})") from error
    if suffix_of(path) != ".xml":
        return reading.read_document(data, path.name), None
    root = markup.parse(reading.read_document(data, "markup.txt"))
    return markup.as_written(root), markup.writer(root)

"""A document of any kind as plain text. Safe to call on a stranger's upload, and from several threads."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from firstlang.models.documents import docx, odt
from firstlang.models.documents.hyphens import unbroken
from firstlang.models.documents.isolation import read_apart
from firstlang.models.documents.limits import FIELD, MAX_BYTES, past_limit
from firstlang.models.documents.plain import decode_text
from firstlang.models.errors import InputError

# Each gives a line for each paragraph. A library whose cost we can't bound beforehand runs in another process.
_READERS: dict[str, Callable[[bytes], str]] = {
    ".docx": docx.read,
    ".docm": docx.read,
    ".odt": odt.read,
    ".rtf": partial(read_apart, "rtf"),
    ".md": partial(read_apart, "markdown"),
    ".markdown": partial(read_apart, "markdown"),
    ".pdf": lambda data: unbroken(read_apart("pdf", data)),
}
SUFFIXES = frozenset({".txt", *_READERS})


def read_document(data: bytes, name: str, max_bytes: int = MAX_BYTES) -> str:
    """The writer's own words. A `.txt` stays as it is; elsewhere an empty line parts the paragraphs.

    `name` gives the kind. Raises `InputError`, or `LimitError` for a document past one of `limits`.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(FIELD, "this kind of file is not read; save it as .docx, .odt, .pdf, .rtf, .md or .txt")
    if len(data) > max_bytes:
        raise past_limit(max_bytes, "bytes")
    if suffix == ".txt":
        return decode_text(data)
    paragraphs = (re.sub("[ \t]+", " ", line).strip() for line in _READERS[suffix](data).splitlines())
    if not (text := "\n\n".join(filter(None, paragraphs))):
        raise InputError(FIELD, "the document has no text; if it is a scan or a photo, type it out or run OCR on it")
    return text

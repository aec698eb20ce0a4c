"""Bytes as text: UTF-8, in which any other byte is Windows-1252, unless a byte-order mark names an encoding."""

import codecs
import io
from typing import IO

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


codecs.register_error("firstlang.windows", _as_windows)


def text_stream(stream: io.BufferedReader) -> IO[str]:
    """Line ends stay as they were written."""
    start = stream.peek(4)
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), "utf-8-sig")
    return io.TextIOWrapper(stream, encoding, "firstlang.windows", newline="")


def decode_text(data: bytes) -> str:
    return text_stream(io.BufferedReader(io.BytesIO(data))).read()

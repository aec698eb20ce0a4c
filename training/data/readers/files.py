"""A user's file as a stream of bytes or text, with any compression undone."""

import bz2
import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

from firstlang.models.documents.plain import decode_text, text_stream
from firstlang.models.errors import FirstlangError

# What must be held at once, such as a line, may be this large, or so many times the file's size. Real data is less.
MAX_HELD, MAX_EXPANSION = 50_000_000, 20
LFS_POINTER = "is a Git LFS pointer and not the file itself; run `git lfs pull` in its repository"
_COMPRESSIONS = {".gz": gzip, ".bz2": bz2}


@dataclass(frozen=True)
class Unpacked:
    path: Path
    stream: io.BufferedReader
    suffix: str  # in lower case, once any compression is undone
    most: int  # bytes or characters to hold at once

    def whole(self) -> bytes:
        data = bytearray()
        while chunk := self.stream.read(2**20):
            self.check_size(len(data) + len(chunk), "its content")
            data += chunk
        return bytes(data)

    def lines(self) -> Iterator[str]:
        text = text_stream(self.stream)
        while line := text.readline(self.most + 1):
            self.check_size(len(line), "one line")
            yield line

    def check_size(self, size: int, what: str) -> None:
        if size > self.most:
            raise FirstlangError(f"{self.path}: {what} unpacks past the limit of {self.most:,} bytes; check the file")


@contextmanager
def unpacked(path: Path) -> Iterator[Unpacked]:
    source, suffix = rereadable(path), path.suffix.lower()
    if is_lfs_pointer(source):
        raise FirstlangError(f"{path}: {LFS_POINTER}")
    most = max(MAX_HELD, MAX_EXPANSION * source.stat().st_size)
    with ExitStack() as stack:
        stream: Any = stack.enter_context(source.open("rb"))
        if suffix not in (*_COMPRESSIONS, ".zip"):
            yield Unpacked(path, stream, suffix, most)
            return
        try:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(stream))
                names = [name for name in archive.namelist() if not name.endswith("/") and is_visible(Path(name))]
                if len(names) != 1:
                    raise FirstlangError(f"{path}: holds {len(names)} files; unpack it, and name the table or folder")
                stream, inner = archive.open(names[0]), names[0]
            else:
                stream, inner = _COMPRESSIONS[suffix].open(stream), path.stem
            yield Unpacked(path, stack.enter_context(stream), Path(inner).suffix.lower(), most)
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise FirstlangError(f"{path}: can't be unpacked ({error}); copy it again") from error


def read_text(path: Path) -> str:
    with unpacked(path) as file:
        return decode_text(file.whole())


def is_lfs_pointer(path: Path) -> bool:
    return path.stat().st_size < 1024 and path.read_bytes().startswith(b"version https://git-lfs.")


def is_visible(relative: Path) -> bool:
    """Not what a system or an office program leaves beside the files."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    return not hidden and relative.name.lower() not in ("thumbs.db", "desktop.ini")


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(path for path in found if is_visible(path.relative_to(folder)))


def rereadable(path: Path) -> Path:
    """A pipe can be read only once, so it is copied."""
    return path if path.is_file() else Path(_copy(path, path.stat().st_ino).name)


@cache
def _copy(pipe: Path, inode: int) -> IO[bytes]:
    copy = tempfile.NamedTemporaryFile()  # noqa: SIM115  it lasts as long as the process
    with pipe.open("rb") as stream:
        shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy

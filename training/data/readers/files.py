"""A user's file as bytes or text."""

import bz2
import gzip
import zipfile
import zlib
from pathlib import Path

from bs4 import UnicodeDammit
from firstlang.models.errors import FirstlangError


def decode_text(data: bytes) -> str:
    return (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


def unpack(path: Path) -> tuple[bytes, str]:
    """The content, and the lower-case suffix that it has once any compression is undone."""
    suffix = path.suffix.lower()
    data = path.read_bytes()
    try:
        if suffix in (".gz", ".bz2"):
            return (gzip if suffix == ".gz" else bz2).decompress(data), Path(path.stem).suffix.lower()
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                names = [name for name in archive.namelist() if not name.endswith("/") and is_visible(Path(name))]
                if len(names) != 1:
                    raise FirstlangError(f"{path}: holds {len(names)} files; unpack it, and name the table or folder")
                return archive.read(names[0]), Path(names[0]).suffix.lower()
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise FirstlangError(f"{path}: can't be unpacked ({error}); copy it again") from error
    return data, suffix


def is_visible(relative: Path) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in relative.parts)


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(path for path in found if is_visible(path.relative_to(folder)))

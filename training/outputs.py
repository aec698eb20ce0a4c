"""Writing files without losing any: no output replaces an input, and each appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from firstlang.models.errors import FirstlangError


class OverwriteError(FirstlangError):
    """An output would replace an input."""


class Outputs:
    """What a command will write, under the names that its user gave them by. Readers show it each file they read."""

    def __init__(self, paths: Mapping[str, Path] | None = None) -> None:
        self._existing: dict[tuple[int, int], str] = {}
        planned: dict[str, str] = {}
        for name, path in (paths or {}).items():
            if _is_stream(path):
                continue
            if (other := planned.setdefault(os.path.realpath(path), name)) != name:
                raise FirstlangError(f"{name} {path}: is also {other}; give each its own file")
            if identity := _identity(path):
                self._existing[identity] = f"{name} {path}"

    def spare(self, source: Path) -> None:
        """Files are told apart as the system does, so no link or other spelling hides one."""
        if self._existing and (identity := _identity(source)) in self._existing:
            raise OverwriteError(f"{self._existing[identity]}: would replace the input {source}; choose another name")


@contextmanager
def whole_file(path: Path, binary: bool = False) -> Iterator[IO[Any]]:
    """A draft that takes the file's place once it is complete and on disk. Half an emoji is written as `?`."""
    mode: dict[str, Any] = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "errors": "replace"}
    if _is_stream(path):
        with path.open(**mode) as file:
            yield file
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with draft.open(**mode) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, text: str) -> None:
    with whole_file(path) as file:
        file.write(text)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which can't be replaced and holds nothing to lose."""
    is_descriptor = path.parent == Path("/dev/fd") or path in (Path("/dev/stdout"), Path("/dev/stderr"))
    return is_descriptor or (path.exists() and not path.is_file() and not path.is_dir())


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino

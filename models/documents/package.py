"""The XML inside a .docx or .odt, unpacked within limits. Names lose their namespaces, which vary by version."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from firstlang.models.documents import limits

_CHUNK = 2**16
_DEEPEST = 200
_OLE = b"\xd0\xcf\x11\xe0"  # the container of a .doc, and of a .docx with a password


@contextmanager
def opened(data: bytes, kind: str) -> Iterator[zipfile.ZipFile]:
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise limits.encrypted()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise limits.damaged(kind) from error
    except (LookupError, ValueError, EOFError, OSError, RuntimeError) as error:  # also zipfile's, for bad headers
        raise limits.damaged(kind) from error


def part(archive: zipfile.ZipFile, name: str) -> Element:
    entry = archive.getinfo(name)
    if entry.file_size > limits.MAX_UNPACKED:  # zipfile reads no further than the size that is stated
        raise limits.past_limit(limits.MAX_UNPACKED, "bytes unpacked")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise ValueError("office programs only deflate")
    parser = XMLParser(target=_BoundedTree())
    with archive.open(entry) as stream:
        while chunk := stream.read(_CHUNK):
            parser.feed(chunk)
    return parser.close()


def local(name: str) -> str:
    return name.rpartition("}")[2]


class _BoundedTree(TreeBuilder):
    size = depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self.size += 1 + len(attributes) // 4
        self.depth += 1
        if self.size > limits.MAX_ELEMENTS:
            raise limits.past_limit(limits.MAX_ELEMENTS, "pieces of markup")
        if self.depth > _DEEPEST:
            raise ValueError("nested too deeply")
        return super().start(local(tag), {local(name): value for name, value in attributes.items()})

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(local(tag))

    def doctype(self, *_: object) -> None:
        raise ValueError("office programs declare no entities")

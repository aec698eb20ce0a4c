"""Reading a request's body, with its size counted while it arrives."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable
from typing import Any, NamedTuple, TypeVar

from fastapi import Request
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from firstlang.app.http.census import Census
from firstlang.app.settings import Settings
from firstlang.models.errors import InputError, LimitError

Result = TypeVar("Result")
FIELD_BYTES = 4  # for each character that a text may have
SMALL_BYTES = 131_072  # a body up to this size can do no harm, whatever it holds
LONGEST_PATH = 260  # a nameless part that is no longer is a file's name, sent without curl's @
ITEM_PARTS, ITEM_NUMBERS = 64, 1024  # room in one input, besides the bundle's labels and vector


class Upload(NamedTuple):
    data: bytes
    name: str
    fields: dict[str, Any]  # the form's others that are filled in

    def refuse_fields(self) -> None:
        if self.fields:
            raise InputError(next(iter(self.fields))[:40], "is not a field of this route; send the file alone")


class Bodies:
    """A body that is still arriving has no place in a queue, so the memory of large ones is bounded here."""

    def __init__(self, settings: Settings, labels: int, vector_length: int) -> None:
        self.settings = settings
        self.item_parts = ITEM_PARTS + 2 * labels  # `languages` and `priors` may each name them all
        self.item_commas = self.item_parts + ITEM_NUMBERS + vector_length
        self.free_bytes = settings.max_waiting_slow * (settings.max_body_bytes + settings.max_audio_bytes)


class Body:
    """`with Body(...)` lasts until the request is answered, since its bytes are held that long."""

    def __init__(self, bodies: Bodies, request: Request) -> None:
        self._bodies, self._settings, self._request = bodies, bodies.settings, request
        self._size = self._held = 0

    def __enter__(self) -> "Body":
        return self

    def __exit__(self, *_: object) -> None:
        self._bodies.free_bytes += self._held

    async def json(self, items: int) -> bytearray:
        """Unparsed, and with no more values than so many inputs can have."""
        media_type = self._request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type != "application/json" and not media_type.endswith("+json"):
            raise HTTPException(415, "Add the header Content-Type: application/json.")
        return await self._in_time(self._json(items))

    async def _json(self, items: int) -> bytearray:
        body, census, limit = bytearray(), None, self._settings.max_body_bytes
        parts, commas = (items + 1) * self._bodies.item_parts, (items + 1) * self._bodies.item_commas
        async for chunk in self._chunks(limit, "body", limit):
            body += chunk
            if len(body) <= SMALL_BYTES:
                continue
            if census is None:
                census, chunk = Census(bytes(body[:4])), bytes(body)
            if not census.within(chunk, parts, commas):
                if items == 1:
                    raise InputError("body", "has far more values than this route takes; see its fields in /docs")
                raise InputError("items", f"has far more values than the limit of {items:,} items; split the batch")
        return body

    async def upload(self, field: str, max_bytes: int) -> Upload:
        headers, settings, example = self._request.headers, self._settings, f"curl -F {field}=@FILE"
        if not headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise HTTPException(415, f"Send multipart/form-data, as in {example}.")
        field_bytes = FIELD_BYTES * settings.max_characters + 1024
        stream = self._chunks(max_bytes + 3 * field_bytes, field, max_bytes)
        # A field may come as a file, which keeps its line ends as they are.
        parser = _Form(headers, stream, max_files=16, max_fields=100, max_part_size=field_bytes)
        parser.file_field = field.encode()
        try:
            form = await self._in_time(parser.parse())
        except (MultiPartException, ValueError) as error:
            cause = f" {error.message}" if isinstance(error, MultiPartException) else ""
            limit = f"A text may have {settings.max_characters:,} characters."
            raise HTTPException(400, f"The form can't be read.{cause} {limit}") from None
        try:
            parts = [(name, part if isinstance(part, str) else await part.read()) for name, part in form.multi_items()]
        finally:
            await form.close()
        files = [value for name, value in parts if name == field]
        if len(files) != 1 or isinstance(files[0], str) or (parser.nameless and len(files[0]) <= LONGEST_PATH):
            raise InputError(field, f"send one, as a file, as in {example}")
        fields = _fields([(name, value) for name, value in parts if name != field and value], field_bytes)
        return Upload(files[0], getattr(form[field], "filename", None) or "", fields)

    async def _chunks(self, most: int, field: str, stated: int) -> AsyncGenerator[bytes, None]:
        declared = self._request.headers.get("content-length", "")
        if not declared.isdecimal() or int(declared) <= most:
            async for chunk in self._request.stream():
                self._size += len(chunk)
                if self._size > most:
                    break
                if self._size > SMALL_BYTES:
                    self._hold(len(chunk))
                yield chunk
            else:
                return
        raise LimitError(field, f"is over the limit of {stated:,} bytes; send less at a time")

    def _hold(self, size: int) -> None:
        if size > self._bodies.free_bytes:
            raise HTTPException(503, "Too many large bodies are arriving; try again shortly.", {"Retry-After": "5"})
        self._bodies.free_bytes -= size
        self._held += size

    async def _in_time(self, reading: Awaitable[Result]) -> Result:
        seconds = self._settings.upload_seconds
        try:
            async with asyncio.timeout(seconds):
                return await reading
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive within {seconds:g} seconds.") from None


class _Form(MultiPartParser):
    """Takes the file as one even without a file name, which generated clients leave out."""

    file_field = b""
    nameless = False

    def on_headers_finished(self) -> None:
        _, options = parse_options_header(self._current_part.content_disposition)
        if options.get(b"name") == self.file_field and b"filename" not in options:
            self._current_part.content_disposition = b'form-data; name="%b"; filename=""' % self.file_field
            self.nameless = True
        super().on_headers_finished()


def parsed(body: bytearray) -> Any:
    try:
        return json.loads(body)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno} column {error.colno}"
        raise HTTPException(400, f"The body is not JSON: {error.msg}, {where}.") from None
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8; encode it as that.") from None
    except (RecursionError, ValueError):
        raise HTTPException(400, "The body is nested too deeply, or holds a number that is too long.") from None


def _fields(parts: list[tuple[str, str | bytes]], text_bytes: int) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in parts:
        if len(value) > (most := min(text_bytes, SMALL_BYTES) if name in ("priors", "languages") else text_bytes):
            raise InputError(name[:40], f"is over the limit of {most:,} bytes; send less")
        try:
            text = value if isinstance(value, str) else value.decode()
            if name in ("priors", "languages") and text.startswith(("{", "[")):
                fields[name] = json.loads(text)
            elif name == "languages":
                fields[name] = [*fields.get(name, ()), *text.split(",")]
            else:
                fields[name] = text
        except (ValueError, RecursionError):
            raise InputError(name[:40], "is not UTF-8, or not the JSON that it starts as") from None
    return fields

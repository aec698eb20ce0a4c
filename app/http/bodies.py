"""Reading a request's body, with its size counted while it arrives."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable
from typing import Any, TypeVar

from fastapi import Request
from firstlang.app.settings import Settings
from firstlang.models.errors import InputError, LimitError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

Result = TypeVar("Result")
FIELD_BYTES = 4  # for each character that a text may have


async def read_json(request: Request, settings: Settings) -> Any:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json" and not media_type.endswith("+json"):
        raise HTTPException(415, "Add the header Content-Type: application/json.")

    async def read() -> bytes:
        limit = settings.max_body_bytes
        return b"".join([chunk async for chunk in _counted(request, limit, "body", limit)])

    body = await _in_time(read(), settings)
    try:
        return json.loads(body)
    except json.JSONDecodeError as error:
        raise HTTPException(
            400, f"The body is not JSON: {error.msg}, line {error.lineno} column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8; encode it as that.") from None
    except (RecursionError, ValueError):
        raise HTTPException(400, "The body is nested too deeply, or holds a number that is too long.") from None


async def read_upload(request: Request, settings: Settings) -> tuple[bytes, dict[str, Any]]:
    """The recording, and the form's other fields that are filled in."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, "Send multipart/form-data, as in curl -F audio=@recording.wav.")
    field_bytes = FIELD_BYTES * settings.max_characters + 1024
    stream = _counted(request, settings.max_audio_bytes + 3 * field_bytes, "audio", settings.max_audio_bytes)
    parser = MultiPartParser(request.headers, stream, max_files=3, max_fields=100, max_part_size=field_bytes)
    try:
        form = await _in_time(parser.parse(), settings)
    except (MultiPartException, ValueError) as error:
        cause = f" {error.message}" if isinstance(error, MultiPartException) else ""
        limit = f"A text may have {settings.max_characters:,} characters."
        raise HTTPException(400, f"The form can't be read.{cause} {limit}") from None
    try:
        parts = [(name, value if isinstance(value, str) else await value.read()) for name, value in form.multi_items()]
    finally:
        await form.close()
    recordings = [value for name, value in parts if name == "audio"]
    if len(recordings) != 1 or isinstance(recordings[0], str):
        raise InputError("audio", "send one recording as a file, as in curl -F audio=@recording.wav")
    return recordings[0], _fields([(name, value) for name, value in parts if name != "audio" and value])


def _fields(parts: list[tuple[str, str | bytes]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in parts:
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


async def _counted(request: Request, most: int, field: str, stated: int) -> AsyncGenerator[bytes, None]:
    declared, size = request.headers.get("content-length", ""), 0
    if not declared.isdecimal() or int(declared) <= most:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                break
            yield chunk
        else:
            return
    raise LimitError(field, f"is over the limit of {stated:,} bytes; send less at a time")


async def _in_time(reading: Awaitable[Result], settings: Settings) -> Result:
    try:
        async with asyncio.timeout(settings.upload_seconds):
            return await reading
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {settings.upload_seconds:g} seconds.") from None

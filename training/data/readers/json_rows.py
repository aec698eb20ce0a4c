"""The objects of a JSON array or of JSON Lines, as they stream by. A broken one costs no other."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firstlang.models.documents.plain import text_stream
from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.files import Unpacked, read_text, unpacked
from firstlang.training.data.readers.rows import HeaderScore, Records, Row, key_of

CHUNK = 2**16
# Numbers stay as they were written. pandas and Python write NaN for a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_LINE_END = re.compile("[\r\n]")


def json_object(path: Path, example: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(read_text(path))
    except json.JSONDecodeError as error:
        raise FirstlangError(f"{path}, line {error.lineno}: is not JSON ({error.msg})") from error
    except RecursionError:
        value = None
    if not isinstance(value, dict):
        raise FirstlangError(f"{path}: must be one object such as {example}")
    return value


def json_records(path: Path, score: HeaderScore) -> Records:
    """Any object may bring a key of its own, so one pass finds the headers and another gives the rows."""
    headers: dict[str, Any] = {}
    fault = None
    try:
        for row in _objects(path, score):
            headers |= dict.fromkeys(row.cells)
            fault = fault or (row.fault and f"{path}, {row.place}: {row.fault}")
    except FirstlangError as error:  # the second pass meets it again, after the rows before it
        fault = fault or str(error)
    if fault and not headers:
        raise FirstlangError(fault)
    keyed = (
        row._replace(cells={key_of(name): value for name, value in row.cells.items() if value is not None})
        for row in _objects(path, score)
    )
    return Records(list(headers), keyed)


def _objects(path: Path, score: HeaderScore) -> Iterator[Row[dict[str, Any]]]:
    with unpacked(path) as file:
        items = (
            (item, fault, line) for value, fault, line in _Values(file).read() for item in _unwrapped(value, score)
        )
        for number, (item, fault, line) in enumerate(items, start=1):
            if fault:
                yield Row(number, {}, f"is not JSON ({fault})", line)
            elif isinstance(item, dict):
                yield Row(number, item)
            else:
                yield Row(number, {}, 'is not an object such as {"l1": ..., "text": ...}')


def _unwrapped(value: Any, score: HeaderScore) -> list[Any]:
    """The rows of a batch request, or of what `embed` writes."""
    if isinstance(value, dict) and value and not score([key_of(name) for name in value if name != "id"]):
        if isinstance(value.get("items"), list):
            return value["items"]
        if all(isinstance(vector, list) for vector in value.values()):
            return [{"id": id, "ivector": vector} for id, vector in value.items()]
    return [value]


class _Values:
    """The values at the top of a file, or in an array there."""

    def __init__(self, file: Unpacked) -> None:
        self._file, self._stream = file, text_stream(file.stream)
        self._text, self._at, self._line = "", 0, 1

    def read(self) -> Iterator[tuple[Any, str, int]]:
        """(value, fault, line)"""
        in_array = False
        while self._pass_blanks():
            if self._text[self._at] == "[]"[in_array]:
                in_array, self._at = not in_array, self._at + 1
                continue
            line = self._line
            try:
                yield self._value(), "", line
            except (json.JSONDecodeError, RecursionError) as error:
                yield None, getattr(error, "msg", "nested too deeply"), line
                in_array &= self._pass_broken()
        if in_array:
            yield None, "the file ends inside its array", self._line

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if end < len(self._text) or not self._read_more():
                    self._move(end)
                    return value
            except json.JSONDecodeError as error:
                # No token spans lines, so only a fault in the last line may be our own cut.
                if _LINE_END.search(self._text, error.pos) or not self._read_more():
                    raise

    def _pass_blanks(self) -> bool:
        while True:
            self._move(_BETWEEN.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._at < len(self._text)

    def _pass_broken(self) -> bool:
        """To the next line; from an object spread over lines, to the next that opens one. False at the file's end."""
        is_spread = re.compile(r"\{[ \t]*\r?\n\s*\"").match(self._text, self._at)
        following = re.compile(r"\n(?=\s*\{)") if is_spread else _LINE_END
        while not (found := following.search(self._text, self._at)) and self._read_more():
            pass
        self._move(found.end() if found else len(self._text))
        return self._pass_blanks()

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        self._file.check_size(held, "one JSON value")
        if more := self._stream.read(max(CHUNK, min(held, self._file.most + 1 - held))):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

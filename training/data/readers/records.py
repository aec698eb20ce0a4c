"""The rows of a CSV, TSV, xlsx or JSON file, under their headers."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.files import decode_text, unpack

DELIMITERS = ",;\t|"
TITLE_LINES = 50
Row = tuple[int, list[Any]]
# How many of the wanted columns a row of keys names.
HeaderScore = Callable[[list[str]], int]
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Records:
    headers: list[str]
    rows: list[tuple[int, dict[str, Any]]]  # the number that an editor shows, and the cells by key


def key_of(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).strip().casefold())


def read_records(path: Path, score: HeaderScore) -> Records:
    data, suffix = unpack(path)
    if suffix in (".xlsx", ".xlsm"):
        return _under_header(path, _sheet_rows(path, data, score), score)
    if suffix in (".xls", ".ods", ".numbers", ".parquet", ".docx", ".pdf"):
        raise FirstlangError(f"{path}: {suffix} files are not read; save it as CSV, xlsx or plain text")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json_records(path, decode_text(data), score)
    return _under_header(path, delimited_rows(path, decode_text(data), score), score)


def delimited_rows(path: Path, text: str, score: HeaderScore, titled: bool = True) -> Iterator[Row]:
    """From the header on. It is the first line, under any delimiter, that names the most wanted columns."""
    lines = io.StringIO(text, newline="").readlines()

    def fitness(choice: tuple[int, str]) -> tuple[int, bool, int, int]:
        cells = next(csv.reader([lines[choice[0]]], delimiter=choice[1], skipinitialspace=True), [])
        keys = [key_of(cell) for cell in cells if cell.strip()]
        return score(keys), len(keys) > 1, -choice[0], len(cells)

    choices = [(line, delimiter) for line in range(min(len(lines), TITLE_LINES)) for delimiter in DELIMITERS]
    first, delimiter = max(choices, key=fitness, default=(0, ","))
    first = first if titled else 0
    reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True, strict=True)
    number = line = first + 1
    try:
        for cells in reader:
            yield number, cells
            number, line = number + 1, first + reader.line_num + 1
    except csv.Error as error:
        raise FirstlangError(
            f"{path}, line {line}: a quote that opens in this row is not closed at the end of its cell; "
            'close it, and double any quote inside a cell ("")'
        ) from error


def _sheet_rows(path: Path, data: bytes, score: HeaderScore) -> list[Row]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> str:
        if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format):
            return str(cell.value).zfill(len(cell.number_format))
        return "" if cell.value is None else unescape(str(cell.value))

    try:
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, ParseError) as error:
        raise FirstlangError(f"{path}: is not a readable xlsx file; save it again") from error
    sheets = [list(enumerate(([shown(cell) for cell in row] for row in sheet), start=1)) for sheet in book.worksheets]
    starts = [(sheet, at) for sheet in sheets for at, row in islice(enumerate(sheet), TITLE_LINES) if any(row[1])]
    sheet, at = max(starts, key=lambda start: score(list(map(key_of, start[0][start[1]][1]))), default=([], 0))
    return sheet[at:]


def _under_header(path: Path, rows: Iterable[Row], score: HeaderScore) -> Records:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    _, headers = next(filled, (0, []))
    keys = [key_of(header) for header in headers]
    if twice := [key for key in keys if keys.count(key) > 1 and score([key])]:
        raise FirstlangError(f'{path}: has two columns named "{twice[0]}"; rename one')
    records = []
    for number, cells in filled:
        if any(cell.strip() for cell in cells[len(keys) :]) and score(keys):
            raise FirstlangError(
                f"{path}, row {number}: has {len(cells)} cells under {len(keys)} headers; "
                "put quotes round a text that holds the separator"
            )
        if cells != headers:  # files that were joined repeat the header
            records.append((number, dict(zip(keys, cells, strict=False))))
    return Records([header.strip() for header in headers if header.strip()], records)


def json_values(path: Path, text: str) -> list[Any]:
    """One value, or one after another as in JSON Lines. Numbers stay as they were written."""
    decoder, blanks = json.JSONDecoder(parse_int=str, parse_float=str), re.compile(r"\s*")
    values, at = [], 0
    try:
        while (at := blanks.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        raise FirstlangError(f"{path}, line {error.lineno}: is not JSON ({error.msg})") from error
    except RecursionError as error:
        raise FirstlangError(f"{path}: is nested too deeply to be a table") from error
    return values


def _is_vectors_by_id(value: Any, score: HeaderScore) -> bool:
    return isinstance(value, dict) and not score(list(value)) and all(isinstance(v, list) for v in value.values())


def _json_records(path: Path, text: str, score: HeaderScore) -> Records:
    values = json_values(path, text)
    if len(values) == 1 and isinstance(values[0], dict) and isinstance(values[0].get("items"), list):
        values = values[0]["items"]
    elif len(values) == 1 and _is_vectors_by_id(values[0], score):
        values = [{"id": id, "ivector": vector} for id, vector in values[0].items()]
    objects = [item for value in values for item in (value if isinstance(value, list) else [value])]
    for number, item in enumerate(objects, start=1):
        if not isinstance(item, dict):
            raise FirstlangError(f'{path}, row {number}: is not an object such as {{"l1": ..., "text": ...}}')
    rows = [{key_of(key): value for key, value in item.items() if value is not None} for item in objects]
    return Records(list(dict.fromkeys(key for item in objects for key in item)), list(enumerate(rows, start=1)))

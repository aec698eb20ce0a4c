"""The rows of a table of any format, under their headers."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from firstlang.models.documents.plain import decode_text
from firstlang.models.errors import FirstlangError
from firstlang.training.data.account import Account
from firstlang.training.data.readers import workbooks
from firstlang.training.data.readers.delimited import delimited_rows
from firstlang.training.data.readers.files import unpacked
from firstlang.training.data.readers.json_rows import json_records
from firstlang.training.data.readers.rows import HeaderScore, Records, Row, cell_of, key_of

_JSON = (".json", ".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
SUFFIXES = frozenset({".csv", ".tsv", ".gz", ".bz2", ".zip", *_JSON, *_PARQUET, *workbooks.SUFFIXES})
_PARQUET_BATCH = 256
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_records(path: Path, score: HeaderScore, account: Account) -> Records:
    with unpacked(path) as file:
        suffix = file.suffix
    if suffix in _JSON:
        return json_records(path, score)
    if suffix in _PARQUET:
        return _parquet_records(path)
    if suffix in (".numbers", ".pages", ".doc", ".docx", ".odt", ".pdf", ".rtf"):
        raise FirstlangError(f"{path}: is not a table that can be read; save it as CSV or xlsx, or an essay as .docx")
    if suffix not in workbooks.SUFFIXES and is_fasttext(path):
        account.facts.append("fastText's format")
        return Records(["label", "text"], _fasttext_rows(path))
    return _under_header(path, _rows(path, score, account), score, account)


def first_line(path: Path) -> str:
    with unpacked(path) as file:
        return next((line for line in islice(file.lines(), 100) if line.strip()), "")


def is_fasttext(path: Path) -> bool:
    words = first_line(path).split()
    return any(_FASTTEXT_LABEL.match(word) for word in words[:1] + words[-1:])


def _fasttext_rows(path: Path) -> Iterator[Row[dict[str, Any]]]:
    """Several labels on a line make one, such as `en,es`, which then shows in the counts."""
    with unpacked(path) as file:
        for number, line in enumerate(file.lines(), start=1):
            if line.strip():
                labels = ",".join(_FASTTEXT_LABEL.findall(line))
                yield Row(number, {"label": labels, "text": _FASTTEXT_LABEL.sub("", line).strip()})


def _parquet_records(path: Path) -> Records:
    import pyarrow
    from pyarrow import parquet

    def batches() -> Iterator[Any]:
        """After the headers."""
        try:
            with unpacked(path) as file:
                source = file.stream if path.suffix.lower() in _PARQUET else io.BytesIO(file.whole())
                table = parquet.ParquetFile(source, buffer_size=2**16, pre_buffer=False)
                yield table.schema_arrow.names
                yield from (batch.to_pylist() for batch in table.iter_batches(_PARQUET_BATCH, use_threads=False))
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise FirstlangError(f"{path}: is not a readable Parquet file ({error}); copy it again") from error

    def cell(value: Any) -> Any:
        return value if isinstance(value, dict) else decode_text(value) if isinstance(value, bytes) else cell_of(value)

    headers = next(stream := batches())
    rows = ({key_of(name): cell(value) for name, value in row.items()} for row in chain.from_iterable(stream))
    return Records(headers, (Row(number, cells) for number, cells in enumerate(rows, start=1)))


def _rows(path: Path, score: HeaderScore, account: Account) -> Iterator[Row[list[str]]]:
    with unpacked(path) as file:
        if file.suffix in workbooks.SUFFIXES:
            yield from workbooks.sheet_rows(file, score, account)
        else:
            yield from delimited_rows(file.lines(), score)


def _under_header(path: Path, rows: Iterator[Row[list[str]]], score: HeaderScore, account: Account) -> Records:
    header = next((row for row in rows if _is_filled(row.cells)), Row(0, []))
    if re.search("[\x01-\x08\x0e-\x19]", "".join(header.cells)):
        raise FirstlangError(f"{path}: is no table, document or recording of a kind that is read; check its extension")
    if header.fault:
        raise FirstlangError(f"{path}, {header.place}: {header.fault}")
    keys = [key_of(name) for name in header.cells]
    if twice := [key for key in keys if score([key]) and keys.count(key) > 1]:
        raise FirstlangError(f'{path}: has two columns named "{twice[0]}"; rename one')
    if header.number > 1:
        account.facts.append(f"the header is row {header.number}")

    def records() -> Iterator[Row[dict[str, Any]]]:
        short, row = 0, header
        for row in _without_headers(rows, keys, account):
            short += len(row.cells) < len(keys)
            fault = row.fault
            if not fault and _is_filled(row.cells[len(keys) :]):
                fault = (
                    f"has {len(row.cells)} cells under {len(keys)} headers; "
                    "put quotes round a text that holds the separator"
                )
            yield Row(row.number, dict(zip(keys, row.cells, strict=False)), fault, row.line)
        if short == 1 and len(row.cells) < len(keys) and not row.fault:
            account.doubts.append(f"its last row alone lacks cells, so the file may be cut short in {row.place}")

    return Records([name.strip() for name in header.cells if name.strip()], records())


def _without_headers(rows: Iterable[Row[list[str]]], keys: list[str], account: Account) -> Iterator[Row[list[str]]]:
    """Joined files repeat their header. Qualtrics adds a row of questions to it, and one of its own ids."""
    # pandas writes a lone empty cell as "", which is a row and no blank line.
    filled = (row for row in rows if row.fault or _is_filled(row.cells) or (row.cells == [""] and len(keys) == 1))
    start = list(islice(filled, 2))
    survey = max((at + 1 for at, row in enumerate(start) if _is_survey_header(row.cells, keys)), default=0)
    for at, row in enumerate(chain(start, filled)):
        is_repeated = row.cells == keys or (len(row.cells) == len(keys) > 1 and all(map(_names, row.cells, keys)))
        if at < survey or is_repeated or _is_survey_header(row.cells, keys):
            account.leave_out("further header rows", row.place, harmless=True)
        else:
            yield row


def _names(cell: str, key: str) -> bool:
    return len(cell) < 2 * len(key) + 10 and key_of(cell) == key


def _is_survey_header(cells: list[str], keys: list[str]) -> bool:
    titles = (("startdate", "Start Date"), ("responseid", "Response ID"))
    return any(cell.startswith('{"ImportId"') or (key, cell) in titles for key, cell in zip(keys, cells, strict=False))


def _is_filled(cells: list[str]) -> bool:
    return any(cell.strip() for cell in cells)

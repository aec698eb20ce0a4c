"""Rows that a Python program holds: strings, dicts or a DataFrame."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.rows import Records, Row, cell_of, key_of


@dataclass(frozen=True)
class InMemory:
    """Read like a table whose cells are strings, but for vectors. Rows are numbered from 0, as in Python."""

    records: Records
    name: str

    @classmethod
    def of(cls, rows: Any, name: str = "the data") -> "InMemory":
        if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
            rows = _frame_rows(rows)
        if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
            raise FirstlangError(f"expected a list of strings or dicts, or a DataFrame, and got {type(rows).__name__}")
        named = [row if isinstance(row, Mapping) else {"text": _text(number, row)} for number, row in enumerate(rows)]
        headers = list(dict.fromkeys(str(header) for row in named for header in row))
        cells = [{key_of(header): cell_of(value) for header, value in row.items()} for row in named]
        return cls(Records(headers, [Row(number, row) for number, row in enumerate(cells)]), name)

    def __str__(self) -> str:
        return self.name


def _frame_rows(frame: Any) -> list[dict[str, Any]]:
    if hasattr(frame, "to_dicts"):  # polars
        return frame.to_dicts()
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _text(number: int, row: Any) -> Any:
    if isinstance(row, bytes) or not isinstance(cell_of(row), str):
        raise FirstlangError(f"the data, row {number}: is {type(row).__name__}; give a string or a dict")
    return row

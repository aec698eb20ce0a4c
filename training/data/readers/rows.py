"""What every kind of table is read into."""

import math
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

TITLE_LINES = 50  # the header is among so many first rows
HeaderScore = Callable[[list[str]], int]  # how many of the wanted columns a row of keys names
Cells = TypeVar("Cells", list[str], dict[str, Any])


class Row(NamedTuple, Generic[Cells]):
    number: int  # as an editor shows it
    cells: Cells  # in order, or by key
    fault: str = ""  # why it can't be trusted; the cells are then a guess, good for finding its id
    line: int = 0  # where the fault is, if it spoils the count of rows

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.line else f"row {self.number}"


@dataclass(frozen=True)
class Records:
    headers: list[str]
    rows: Iterable[Row[dict[str, Any]]]  # those of a file stream, and can be read once


@lru_cache(maxsize=1024, typed=True)
def key_of(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).replace("\ufeff", "").strip().casefold())


def cell_of(value: Any) -> Any:
    """A typed value as a text file would hold it. A vector stays a list."""
    if value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType":
        return ""
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    if isinstance(value, float) and value.is_integer():  # spreadsheets have no integers, nor pandas with a gap
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)

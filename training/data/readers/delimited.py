"""The rows of a CSV or TSV file, as they stream by. A stray quote spoils its own row and no other."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.training.data.readers.files import unpacked
from firstlang.training.data.readers.rows import TITLE_LINES, HeaderScore, Row, key_of

DELIMITERS = ",;\t|"
MAX_QUOTED = 2_000_000  # characters to read on for a closing quote
_RARE_IN_PROSE = "\t|"  # so programs write such files without any quoting
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_UNCLOSED = (
    "a quote that opens in this row is not closed at the end of its cell; "
    'close it, and double any quote inside a cell ("")'
)
csv.field_size_limit(2**31 - 1)


def delimited_rows(lines: Iterator[str], score: HeaderScore | None) -> Iterator[Row[list[str]]]:
    """From the header on. It is the first line, under any delimiter, that names the most wanted columns."""
    head: list[str] = []
    while len(head) < TITLE_LINES and sum(map(len, head)) < MAX_QUOTED and (line := next(lines, "")):
        head.append(line)

    def fitness(choice: tuple[int, str]) -> tuple[int, bool, int, int]:
        cells = _leniently(head[choice[0]][:MAX_QUOTED], choice[1])
        keys = [key_of(cell[:300]) for cell in cells if cell.strip()]
        return score(keys) if score else 0, len(keys) > 1, -choice[0], len(cells)

    choices = [(at, delimiter) for at in range(len(head)) for delimiter in DELIMITERS]
    first, delimiter = max(choices, key=fitness, default=(0, ","))
    first = first if score else 0
    return _rows(_Lines(chain(head[first:], lines)), delimiter, first + 1)


def small_table(path: Path, score: HeaderScore | None = None) -> list[Row[list[str]]]:
    """A file of settings or an index, in which any fault stops the command."""
    with unpacked(path) as file:
        rows = list(delimited_rows(file.lines(), score))
    if faulty := next((row for row in rows if row.fault), None):
        raise FirstlangError(f"{path}, {faulty.place}: {faulty.fault}")
    return rows


class _Lines:
    """Feeds the csv module, and takes back the lines that it swallowed after a stray quote."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._returned, self._run_on = lines, deque[str](), 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self._run_on > MAX_QUOTED:
            raise StopIteration
        line = self._returned.popleft() if self._returned else next(self._lines)
        self._run_on += len(line) if self.taken else 0
        self.taken.append(line)
        return line

    def end_row(self, length: int) -> None:
        self._returned.extendleft(reversed(self.taken[length:]))
        self.taken, self._run_on = [], 0


def _rows(lines: _Lines, delimiter: str, number: int) -> Iterator[Row[list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, width = number, 0
    while True:
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        except StopIteration:
            return
        first, length = lines.taken[0], 1
        if delimiter in _RARE_IN_PROSE and _is_unquoted(lines.taken, cells, delimiter, width):
            yield Row(number, [_unquoted(cell) for cell in first.rstrip("\r\n").split(delimiter)])
        elif cells is None:
            yield Row(number, _leniently(first, delimiter), _UNCLOSED, line)
        else:
            yield Row(number, cells)
            length, width = len(lines.taken), width or len(cells)
        lines.end_row(length)
        number, line = number + 1, line + length


def _is_unquoted(taken: list[str], cells: list[str] | None, delimiter: str, width: int) -> bool:
    """Whether the quotes of a row are the writer's, as they are where each line is a whole row without them."""

    def is_row(line: str) -> bool:
        is_indented_paragraph = width == 2 and line.startswith(delimiter)
        return width > 1 and line.count(delimiter) == width - 1 and not is_indented_paragraph

    if cells is None or not is_row(taken[0]):
        return is_row(taken[0])
    swallowed = [line for line in taken[1:] if line.strip()]
    return 2 * sum(map(is_row, swallowed)) > len(swallowed) if swallowed else len(cells) != width


def _unquoted(cell: str) -> str:
    cell = cell.lstrip(" ")
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _leniently(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])

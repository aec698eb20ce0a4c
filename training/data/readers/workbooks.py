"""The rows of a spreadsheet, by calamine."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from firstlang.models.errors import FirstlangError
from firstlang.training.data.account import Account
from firstlang.training.data.readers.files import MAX_EXPANSION, Unpacked
from firstlang.training.data.readers.rows import TITLE_LINES, HeaderScore, Row, cell_of, key_of

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_UNPACKED = 250_000_000
_BROKEN = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError, RuntimeError, EOFError)


def sheet_rows(file: Unpacked, score: HeaderScore, account: Account) -> Iterator[Row[list[str]]]:
    """From the header on, of the sheet whose header names the most wanted columns."""
    import python_calamine

    data = file.whole()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        most = max(MAX_UNPACKED, MAX_EXPANSION * len(data))
        if archive and sum(entry.file_size for entry in archive.infolist()) > most:
            raise FirstlangError(f"{file.path}: unpacks past the limit of {most:,} bytes; save it as CSV")
        book = python_calamine.load_workbook(io.BytesIO(data))
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.start]
        if not sheets:
            return
        headers = {sheet.name: _header(sheet, score) for sheet in sheets}
        sheet = max(sheets, key=lambda sheet: headers[sheet.name][0])
        widths = _padded_cells(archive, sheet.name) if archive and "xl/styles.xml" in archive.namelist() else {}
    except python_calamine.PasswordError as error:
        raise FirstlangError(f"{file.path}: is protected by a password; save a copy without one") from error
    except (python_calamine.CalamineError, *_BROKEN) as error:
        raise FirstlangError(f"{file.path}: is not a readable workbook ({error}); save it again") from error
    if len(sheets) > 1:
        account.facts.append(f'sheet "{sheet.name}"')
    for name in (name for name in headers if name != sheet.name):
        is_alike = headers[name][0] == headers[sheet.name][0]
        account.leave_out(
            "sheets like the one read; save each as a file" if is_alike else "other sheets", name, not is_alike
        )
    for number, cells in islice(_filled_rows(sheet), headers[sheet.name][1], None):
        for column, width in widths.get(number, ()):
            if 0 <= (at := column - sheet.start[1]) < len(cells) and cells[at].isdigit():  # type: ignore[index]
                cells[at] = cells[at].zfill(width)
        yield Row(number, cells)


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    for number, values in enumerate(sheet.iter_rows(), start=1):
        if values.count("") < len(values):
            yield number, [cell_of(value) for value in values]


def _header(sheet: Any, score: HeaderScore) -> tuple[int, int]:
    """Its score, and its place among the filled rows."""
    scores = [score([key_of(cell[:300]) for cell in cells]) for _, cells in islice(_filled_rows(sheet), TITLE_LINES)]
    return max(((value, at) for at, value in enumerate(scores)), key=lambda pair: pair[0], default=(0, 0))


def _padded_cells(archive: zipfile.ZipFile, sheet: str) -> dict[int, list[tuple[int, int]]]:
    """By row: (column, digits) of the cells that show 7 as 00007. calamine knows nothing of formats."""
    from openpyxl.utils import coordinate_to_tuple

    styles = ElementTree.parse(archive.open("xl/styles.xml"))
    codes = {code.get("numFmtId"): code.get("formatCode", "") for code in styles.iterfind("{*}numFmts/*")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    widths = {str(number): len(code) for number, code in enumerate(formats) if re.fullmatch("00+", code)}
    if not widths:
        return {}
    listed = ElementTree.parse(archive.open("xl/workbook.xml")).iterfind("{*}sheets/*")
    link = {entry.get("name"): value for entry in listed for name, value in entry.items() if name.endswith("}id")}[
        sheet
    ]
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
    padded: dict[int, list[tuple[int, int]]] = {}
    for _, cell in ElementTree.iterparse(archive.open(target[1:] if target.startswith("/") else f"xl/{target}")):
        if cell.tag.endswith("}c") and len(cell) and cell.get("r") and cell.get("t", "n") == "n":
            if width := widths.get(cell.get("s", "0")):
                row, column = coordinate_to_tuple(cell.get("r"))
                padded.setdefault(row, []).append((column - 1, width))
        elif cell.tag.endswith("}row"):
            cell.clear()
    return padded

"""Writing rows in the format that a file's extension names, as they stream by. A user's text stays text in each."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from firstlang.models.bundle.card import markdown_text
from firstlang.models.errors import FirstlangError
from firstlang.training.outputs import whole_file

SUFFIXES = (".csv", ".tsv", ".md", ".tex", ".xlsx", ".json", ".jsonl")
SHEET_ROWS = 1_048_576
Rows = Iterable[Sequence[Any]]  # the header first
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
}


def write_table(path: Path, rows: Rows, note: str = "") -> None:
    suffix, rows = path.suffix.lower(), iter(rows)
    with whole_file(path, binary=suffix == ".xlsx") as file:
        if suffix == ".xlsx":
            _write_xlsx(file, rows)
        elif suffix in (".json", ".jsonl"):
            header = next(rows)
            file.writelines(_json(suffix, (dict(zip(header, row, strict=True)) for row in rows)))
        elif suffix in (".csv", ".tsv"):
            write_delimited(file, rows, "," if suffix == ".csv" else "\t")
        else:
            file.writelines(f"{line}\n" for line in (_markdown if suffix == ".md" else _latex)(rows, note))


def write_answers(path: Path, answers: Iterable[dict[str, Any]]) -> None:
    """Whole as JSON; in a table, with a column for each label's probability."""
    if (suffix := path.suffix.lower()) in (".json", ".jsonl"):
        with whole_file(path) as file:
            return file.writelines(_json(suffix, answers))
    # The last answer may bring a new column, so they wait on disk.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        found, extras = set[str](), set[str]()
        for answer in answers:
            found.update(answer.get("probabilities", ()))
            extras |= answer.keys() & _EXTRAS.keys()
            waiting.write(json.dumps(answer) + "\n")
        waiting.seek(0)
        labels = sorted(found)
        header = ["id", "label", "model", "candidates", "warnings", "error", *labels, *sorted(extras)]
        rows = (_answer_row(json.loads(line), labels, sorted(extras)) for line in waiting)
        write_table(path, chain([header], rows))


def _answer_row(answer: dict[str, Any], labels: list[str], extras: list[str]) -> list[Any]:
    return [
        answer["id"],
        answer.get("label"),
        answer.get("model"),
        "; ".join(answer.get("candidates", ())),
        "; ".join(warning["code"] for warning in answer.get("warnings", ())),
        answer.get("error", {}).get("detail"),
        *(answer.get("probabilities", {}).get(label) for label in labels),
        *(_EXTRAS[name](answer[name]) if name in answer else None for name in extras),
    ]


def _passage(passage: dict[str, Any]) -> str:
    meaning = passage.get("reason", "") if passage["effect"] is None else f"{passage['effect']:+.3f}"
    return f'"{" ".join(passage["text"].split())}" ({meaning})'


# The keys that only some answers have, each with its cell.
_EXTRAS: dict[str, Callable[[Any], str]] = {
    "explanation": lambda passages: " ".join(map(_passage, passages)),
    "items": "; ".join,
    "transcript": str,
}


def write_delimited(file: IO[str], rows: Rows, delimiter: str) -> None:
    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(map(inert, row))  # its own line end makes it quote a lone CR
        file.write(line.getvalue().removesuffix("\r\n") + "\n")


def shown(cell: Any) -> str:
    return "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def _markdown(rows: Iterator[Sequence[Any]], note: str) -> Iterator[str]:
    for number, row in enumerate(rows):
        yield f"| {' | '.join(markdown_text(shown(cell)) for cell in row)} |"
        if not number:
            yield "|---" * len(row) + "|"
    yield from ["", note] if note else []


def _latex(rows: Iterator[Sequence[Any]], note: str) -> Iterator[str]:
    def line(row: Sequence[Any]) -> str:
        return " & ".join(shown(cell).translate(str.maketrans(_LATEX)) for cell in row) + r" \\"

    header, first = next(rows), list(islice(rows, 1))
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in (first or [header])[0])
    yield from [f"% {note}"] if note else []
    yield from (rf"\begin{{tabular}}{{{columns}}}", r"\hline", line(header), r"\hline")
    yield from map(line, chain(first, rows))
    yield from (r"\hline", r"\end{tabular}")


def _json(suffix: str, objects: Iterable[dict[str, Any]]) -> Iterator[str]:
    if suffix == ".jsonl":
        return (json.dumps(item) + "\n" for item in objects)
    items = (",\n" * bool(number) + json.dumps(item) for number, item in enumerate(objects))
    return chain(["[\n"], items, ["\n]\n"])


def _write_xlsx(file: IO[bytes], rows: Rows) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, _NOT_XML.sub("", value))
        cell.data_type = "s"  # openpyxl would take =1+1 for a formula
        return cell

    with closing(sheet):
        for number, row in enumerate(rows, start=1):
            if number > SHEET_ROWS:
                raise FirstlangError(f"a sheet holds only {SHEET_ROWS:,} rows; write CSV instead")
            sheet.append([text(value) if isinstance(value, str) else value for value in row])
    book.save(file)

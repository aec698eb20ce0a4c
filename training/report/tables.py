"""Writing rows in the format that a file's extension names. A user's text stays text in each."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from firstlang.models.bundle.card import markdown_text

SUFFIXES = (".csv", ".tsv", ".md", ".tex", ".xlsx", ".json", ".jsonl")
Rows = Sequence[Sequence[Any]]  # the header first
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
}


def write_table(path: Path, rows: Rows, note: str = "") -> None:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_xlsx(path, rows)
    elif suffix in (".json", ".jsonl"):
        _write_json(path, [dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    elif suffix in (".csv", ".tsv"):
        path.write_text(delimited(rows, "," if suffix == ".csv" else "\t"), encoding="utf-8")
    else:
        path.write_text((_markdown if suffix == ".md" else _latex)(rows, note), encoding="utf-8")


def write_answers(path: Path, answers: list[dict[str, Any]]) -> None:
    """Whole as JSON; in a table, with a column for each label's probability."""
    if path.suffix.lower() in (".json", ".jsonl"):
        return _write_json(path, answers)
    labels = sorted({label for answer in answers for label in answer.get("probabilities", ())})
    rows = [
        [
            answer["id"],
            answer.get("label"),
            answer.get("model"),
            "; ".join(answer.get("candidates", ())),
            "; ".join(warning["code"] for warning in answer.get("warnings", ())),
            answer.get("error", {}).get("detail"),
            *(answer.get("probabilities", {}).get(label) for label in labels),
        ]
        for answer in answers
    ]
    write_table(path, [["id", "label", "model", "candidates", "warnings", "error", *labels], *rows])


def delimited(rows: Rows, delimiter: str) -> str:
    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def shown(cell: Any) -> str:
    return "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def _markdown(rows: Rows, note: str) -> str:
    lines = [f"| {' | '.join(markdown_text(shown(cell)) for cell in row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:], *(["", note] if note else [])]) + "\n"


def _latex(rows: Rows, note: str) -> str:
    lines = [" & ".join(shown(cell).translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in rows]
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in rows[-1])
    body = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        lines[0],
        r"\hline",
        *lines[1:],
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join([*([f"% {note}"] if note else []), *body]) + "\n"


def _write_json(path: Path, objects: list[dict[str, Any]]) -> None:
    lines = [json.dumps(item) for item in objects]
    text = "\n".join(lines) if path.suffix.lower() == ".jsonl" else "[\n" + ",\n".join(lines) + "\n]"
    path.write_text(text + "\n", encoding="utf-8")


def _write_xlsx(path: Path, rows: Rows) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    for row, values in enumerate(rows, start=1):
        for column, value in enumerate(values, start=1):
            is_text = isinstance(value, str)
            cell = book.active.cell(row, column, re.sub(ILLEGAL_CHARACTERS_RE, "", value) if is_text else value)
            if is_text:
                cell.data_type = "s"  # openpyxl would take =1+1 for a formula
    book.save(path)

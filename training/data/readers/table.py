"""A table with one row a document."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import INPUTS, Sample
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.memory import InMemory
from firstlang.training.data.readers.records import key_of, read_records
from firstlang.training.data.readers.vectors import parse_vector

USUAL_NAMES = {
    "text": ("text", "essay", "answer"),
    "label": ("l1", "label", "native_language", "nativelang", "first_language", "language"),
    "author": ("author", "speaker", "user_id", "author_id", "speaker_id"),
    "id": ("id", "test_taker_id"),
    "transcript": ("transcript",),
    "ivector": ("ivector", "i_vector"),
    "audio": ("audio",),
}
_INPUT_ROLES = (*INPUTS, "audio")


@dataclass(frozen=True)
class Columns:
    """The user's overrides, and what the table must have."""

    text: str | None = None
    label: str | None = None
    author: str | None = None
    labelled: bool = True
    vectors_apart: bool = False  # they come from `ivectors`, so the table may hold no input

    def find(self, keys: list[str]) -> dict[str, str]:
        """Each role's column."""
        chosen = {role: key_of(name) for role, name in self.named.items()}
        names = {role: (chosen[role],) if role in chosen else usual for role, usual in USUAL_NAMES.items()}
        found = {role: name for role, usual in names.items() for name in reversed(usual) if name in keys}
        if found.get("transcript") == chosen.get("text"):
            found.pop("transcript", None)
        return found

    @property
    def named(self) -> dict[str, str]:
        return {role: name for role in ("text", "label", "author") if (name := getattr(self, role))}


Source = Path | InMemory


def read_table(path: Source, columns: Columns) -> list[Document]:
    records = read_records(path, lambda keys: len(columns.find(keys))) if isinstance(path, Path) else path.records
    found = columns.find([key_of(header) for header in records.headers])
    _check_columns(path, columns, found, records.headers)
    documents = [_document(path, number, cells, found) for number, cells in records.rows]
    if columns.labelled and "id" in found and "author" not in found:
        _check_ids(documents, found["id"])
    return documents


def _check_columns(path: Source, columns: Columns, found: dict[str, str], headers: list[str]) -> None:
    if not headers:
        raise FirstlangError(f"{path}: is empty")
    listed = f"its headers are {', '.join(header[:40] for header in headers[:30])}"
    for role, name in columns.named.items():
        if role not in found:
            raise FirstlangError(f'{path}: has no column "{name}" for `{role}_column`; {listed}')
    if not columns.vectors_apart and not any(role in found for role in _INPUT_ROLES):
        raise FirstlangError(f"{path}: has no text column; {listed}. Name it with `text_column`")
    if columns.labelled and "label" not in found:
        raise FirstlangError(f"{path}: has no label column; {listed}. Name it with `label_column`")


def _document(path: Source, number: int, cells: dict[str, Any], found: dict[str, str]) -> Document:
    where = f"{path}, row {number}"
    folder, numbered = (path.parent, f"{path.name}:{number}") if isinstance(path, Path) else (Path(), str(number))

    def cell(role: str) -> Any:
        value = cells.get(found.get(role, "\0"), "")
        if isinstance(value, str):
            return value if value.strip() else None
        if role != "ivector":
            raise FirstlangError(f'{where}: "{found[role]}" must be one string')
        return value or None

    vector = parse_vector(cell("ivector"), where) if cell("ivector") else None
    inputs = {found.get(role) for role in _INPUT_ROLES}
    rest = {key: str(value).strip() for key, value in cells.items() if key not in inputs}
    return Document(
        id=(cell("id") or numbered).strip(),
        where=where,
        label=cell("label"),
        sample=Sample(cell("text"), cell("transcript"), vector, rest.get("extractor") or None),
        author=(cell("author") or "").strip().casefold() or None,
        columns=rest,
        audio=folder / cell("audio").strip().replace("\\", "/") if cell("audio") else None,
    )


def _check_ids(documents: list[Document], column: str) -> None:
    seen: dict[str, Document] = {}
    for document in documents:
        if (first := seen.setdefault(document.id, document)) is not document:
            raise FirstlangError(
                f'{document.where}: the id "{document.id}" is also that of {first.where.rpartition(", ")[2]}; '
                f'if this column names the writer, pass `author_column="{column}"`, or else make the ids unique'
            )

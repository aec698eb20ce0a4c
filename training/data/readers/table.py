"""A table with one row a document."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.training.data.account import Account, some
from firstlang.training.data.corpus import ROW, Document
from firstlang.training.data.readers.columns import INPUT_ROLES, SURE_WRITERS, Columns
from firstlang.training.data.readers.memory import InMemory
from firstlang.training.data.readers.own_files import is_recording, names_file, with_texts
from firstlang.training.data.readers.records import read_records
from firstlang.training.data.readers.rows import Row, key_of
from firstlang.training.data.readers.vectors import parse_vector

Source = Path | InMemory
SAMPLED_ROWS = 20  # show whether a column holds the names of files
_SPREADSHEET_ERRORS = frozenset("#N/A #REF! #VALUE! #NAME? #DIV/0! #NULL! #NUM!".split())


def read_table(path: Source, columns: Columns) -> list[Document]:
    """All at once, and with the documents that its cells name."""
    return [with_texts(document) for document in table_documents(path, columns, Account())]


def sound(document: Document) -> Document:
    """For training, where a malformed row may hide others and so stops the command."""
    if document.problem and document.problem.field == ROW:
        raise FirstlangError(f"{document.where}: {document.problem.problem}")
    return document


def table_documents(path: Source, columns: Columns, account: Account) -> Iterator[Document]:
    """One for each row. A row that can't be read has a `problem`."""
    if isinstance(path, Path):
        account.outputs.spare(path)
    records = read_records(path, columns.score, account) if isinstance(path, Path) else path.records
    rows = _to_the_end(iter(records.rows), path)
    first = list(islice(rows, SAMPLED_ROWS))
    table = _Table(path, columns, records.headers, first)
    table.describe(account)
    documents = map(table.document, chain(first, rows))
    ids_are_unique = columns.labelled and "id" in table.found and "author" not in table.found
    return _with_unique_ids(documents, table.found["id"]) if ids_are_unique else documents


def _to_the_end(rows: Iterator[Row[dict[str, Any]]], path: Source) -> Iterator[Row[dict[str, Any]]]:
    """A file that breaks off, as a cut archive does, still gives the rows before the break."""
    number = 0
    try:
        for row in rows:
            number = row.number
            yield row
    except FirstlangError as error:
        yield Row(number + 1, {}, f"the rest of the file is lost: {str(error).removeprefix(f'{path}: ')}")


class _Table:
    def __init__(self, path: Source, columns: Columns, headers: list[str], first: list[Row[dict[str, Any]]]) -> None:
        self._path, self._columns = path, columns
        self._folder = path.parent if isinstance(path, Path) else Path()
        self._headers = {key_of(header): header for header in headers}
        self.found = columns.find(list(self._headers))
        self._listings = {key: name for key in self._headers if (name := self._listed_file(key, first))}
        if self._listings and not columns.vectors_apart and not self.found.keys() & INPUT_ROLES:
            for key, name in self._listings.items():
                self.found.setdefault("audio" if is_recording(name) else "text", key)
        self._check()
        self._inputs = {self.found.get(role) for role in INPUT_ROLES}

    def _listed_file(self, key: str, rows: list[Row[dict[str, Any]]]) -> str | None:
        """One of its cells, if the column holds the names of documents or recordings."""
        if isinstance(self._path, InMemory) and key in map(
            self.found.get, TEXT_INPUTS
        ):  # a program's texts never open files
            return None
        cells = [cell.strip() for row in rows if isinstance(cell := row.cells.get(key), str) and cell.strip()]
        names = [cell for cell in cells if names_file(cell)]
        # A sentence may end in "essay.docx" too.
        real = (name for name in names if " " not in name or self._has(name))
        return next(real, None) if 2 * len(names) > len(cells) else None

    def _check(self) -> None:
        if not self._headers:
            raise FirstlangError(f"{self._path}: is empty")
        listed = f"its headers are {', '.join(header[:40] for header in islice(self._headers.values(), 30))}"
        for role, name in self._columns.named.items():
            if role not in self.found:
                raise FirstlangError(f'{self._path}: has no column "{name}" for `{role}_column`; {listed}')
        if not self._columns.vectors_apart and not self.found.keys() & INPUT_ROLES:
            raise FirstlangError(
                f"{self._path}: has no text column; {listed}. "
                "Name it with `text_column`, or a column of recordings with `audio_column`"
            )
        if self._columns.labelled and "label" not in self.found:
            raise FirstlangError(f"{self._path}: has no label column; {listed}. Name it with `label_column`")

    def describe(self, account: Account) -> None:
        account.unit = "row"
        roles = [
            f'{role} from {"the files in " * (key in self._listings and role in INPUT_ROLES)}"{self._headers[key]}"'
            for role, key in self.found.items()
        ]
        account.facts.append(", ".join(roles))
        others = {key: name[:40] for key, name in self._headers.items() if key not in self.found.values()}
        if others:
            account.facts.append(f"other columns: {some(list(others.values()))}")
        if "author" in self.found and not self._columns.author and self.found["author"] not in SURE_WRITERS:
            account.guessed_writer = f'the column "{self._headers[self.found["author"]]}"'
        if "audio" not in self.found and not self._columns.vectors_apart:
            for key in (
                k for k, name in self._listings.items() if k in others and is_recording(name) and self._has(name)
            ):
                account.doubts.append(f'its recordings are not used; to use them, pass `audio_column="{key}"`')

    def document(self, row: Row[dict[str, Any]]) -> Document:
        rest = {key: str(value).strip() for key, value in row.cells.items() if key not in self._inputs}
        rest |= {role: rest.get(self.found[role], "") for role in ("prompt", "level") if role in self.found}
        numbered = f"{self._path.name}:{row.number}" if isinstance(self._path, Path) else str(row.number)
        document = Document(numbered, f"{self._path}, {row.place}", None, Sample(), columns=rest)
        try:
            document = replace(document, id=(self._cell(row, "id") or numbered).strip())
            if row.fault:
                raise InputError(ROW, row.fault)
            return self._filled(document, row)
        except InputError as error:
            return replace(document, problem=error)

    def _filled(self, document: Document, row: Row[dict[str, Any]]) -> Document:
        texts, files, audio = {}, {}, self._cell(row, "audio")
        for role in TEXT_INPUTS:
            cell = self._cell(row, role)
            if not (cell and self.found[role] in self._listings):
                texts[role] = cell
            elif is_recording(cell.strip()):
                audio = audio or cell
            elif "\n" in cell.strip() or (" " in cell.strip() and not names_file(cell.strip())):
                texts[role] = cell  # an essay typed in among the names of files
            else:
                files[role] = self._file(cell)
        if audio and names_file(audio.strip()) and not is_recording(audio.strip()):
            files["text"], audio = self._file(audio), None
        vector = self._cell(row, "ivector")
        extractor = document.columns.get("extractor") or None
        return replace(
            document,
            label=self._cell(row, "label"),
            sample=Sample(texts.get("text"), texts.get("transcript"), vector and parse_vector(vector), extractor),
            author=(self._cell(row, "author") or "").strip().casefold() or None,
            files=files,
            audio=self._file(audio) if audio else None,
        )

    def _cell(self, row: Row[dict[str, Any]], role: str) -> Any:
        value = row.cells.get(self.found.get(role, "\0"), "")
        if isinstance(value, str):
            return value if value.strip() and value.strip() not in _SPREADSHEET_ERRORS else None
        if role != "ivector":
            raise InputError(ROW, f'"{self.found[role]}" must be one string')
        return value or None

    def _has(self, name: str) -> bool:
        return os.path.isfile(self._file(name))  # noqa: PTH113  this one survives any name

    def _file(self, name: str) -> Path:
        return self._folder / name.strip().replace("\\", "/")


def _with_unique_ids(documents: Iterator[Document], column: str) -> Iterator[Document]:
    seen: dict[str, str] = {}
    for document in documents:
        if not document.problem and (first := seen.setdefault(document.id, document.where)) != document.where:
            raise FirstlangError(
                f'{document.where}: the id "{document.id}" is also that of {first.rpartition(", ")[2]}; '
                f'if this column names the writer, pass `author_column="{column}"`, or else make the ids unique'
            )
        yield document

"""Which of the documents to answer are one person's."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.rows import key_of
from firstlang.training.progress import say, warn

FOLDER, NAME = "folder", "name"
_COUNTER = re.compile(r"(?<=[^\W\d_])(?:[ _-]+\d{1,2}| ?\(\d{1,2}\))$")  # anna-2, anna (2)
Persons = list[tuple[str, list[Document]]]


def by_person(documents: Iterable[Document], per: str | None) -> Persons:
    """`per` is a column; or `folder`; or `name`, a file's own. None is the writer's column, where there is one."""
    documents = list(documents)
    name_of = _namer(documents, per)
    persons: dict[object, tuple[str, list[Document]]] = {}
    for document in documents:
        name = " ".join(name_of(document).split())
        key = (document.paths[0].resolve().parent if per == FOLDER and document.paths else None, name.casefold())
        persons.setdefault(key if name else document, (name or document.id, []))[1].append(document)
    if per and (unnamed := sum(isinstance(key, Document) for key in persons)):
        warn(f"{unnamed:,} documents name no person under `per`, so each counts as one")
    if per or len(persons) < len(documents):
        say(f"{len(documents):,} documents are {len(persons):,} people's, by {per or 'their writers'}.")
    return list(persons.values())


def _namer(documents: list[Document], per: str | None) -> Callable[[Document], str]:
    if per is None:
        return lambda document: document.author or ""
    if any((column := key_of(per)) in document.columns for document in documents):
        return lambda document: document.columns.get(column, "")
    if per not in (FOLDER, NAME) or not any(document.paths for document in documents):
        columns = ", ".join(dict.fromkeys(key for document in documents for key in document.columns)) or "none"
        raise FirstlangError(
            f'`per`: there is no column "{per}", and the columns are {columns}; for files, use folder or name'
        )

    def part(document: Document, of: Callable[[Path], str]) -> str:
        return of(document.paths[0]) if document.paths else ""

    if per == FOLDER:
        return lambda document: part(document, lambda path: path.resolve().parent.name)
    # student_1 and student_2 are two people, since nothing else tells them apart.
    counted = (
        len({part(document, lambda path: _COUNTER.sub("", path.stem)).casefold() for document in documents} - {""}) > 1
    )
    return lambda document: part(document, lambda path: _COUNTER.sub("", path.stem) if counted else path.stem)

"""Recognises a corpus from its path. A new format is a reader and a line in `LAYOUTS`."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.training.data.account import Account
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers import builtin, fce, folders, nli2017, own_files, toefl11
from firstlang.training.data.readers.columns import INPUT_ROLES, Columns
from firstlang.training.data.readers.records import first_line, is_fasttext
from firstlang.training.data.readers.rows import key_of
from firstlang.training.data.readers.table import Source, table_documents

# (the corpus's root, if the folder has this layout; its reader)
LAYOUTS: tuple[tuple[Callable[[Path], Path | None], Callable[[Path, Account], Iterable[Document]]], ...] = (
    (nli2017.recognise, nli2017.read),
    (toefl11.recognise, toefl11.read),
    (fce.recognise, fce.read),
)
LONE_FILE = "lone file"  # an account's unit, where the path is one person's file


def read_documents(path: Source, columns: Columns, account: Account | None = None) -> list[Document]:
    return [own_files.with_texts(document) for document in find_documents(path, columns, account or Account())]


def find_documents(path: Source, columns: Columns, account: Account) -> Iterator[Document]:
    """As they stream by, and with their own files not yet opened."""
    for document in _documents(path, columns, account):
        for file in document.paths:
            account.outputs.spare(file)
        yield document


def check_exists(path: Source) -> None:
    if isinstance(path, Path) and not path.exists() and not str(path).startswith(builtin.PREFIX):
        raise FirstlangError(f"{path}: there is no such file or folder")


def _documents(path: Source, columns: Columns, account: Account) -> Iterable[Document]:
    check_exists(path)
    if not isinstance(path, Path) or (path.exists() and not path.is_dir() and _is_table(path, columns)):
        return table_documents(path, columns, account)
    unused = dict(columns.named)
    if not path.exists():
        documents: Iterable[Document] = builtin.read(str(path))
    elif not path.is_dir():
        account.unit, documents = LONE_FILE, [folders.file_document(path, path.stem)]
    elif layout := next(((root, read) for recognise, read in LAYOUTS if (root := recognise(path))), None):
        documents = layout[1](layout[0], account)
    else:
        documents = folders.folder_documents(path, columns, account)
        if unused.get("author", "").lower() in folders.WRITER_CHOICES:
            del unused["author"]
    if unused:
        account.doubts.append(f"is not a table, so {', '.join(f'`{role}_column`' for role in unused)} has no effect")
    return documents


def _is_table(path: Path, columns: Columns) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".txt", ".md"):
        return suffix not in own_files.SUFFIXES
    # Spreadsheets and fastText save tables as .txt, so a corpus of one such file is a table.
    if columns.labelled or columns.text or columns.audio:
        return True
    try:
        keys = [key_of(cell.strip('"')) for cell in re.split("[\t;,]", first_line(path)[:1000].strip())]
        return (columns.score(keys) > 1 and bool(columns.find(keys).keys() & INPUT_ROLES)) or is_fasttext(path)
    except (FirstlangError, OSError):  # reading it as a document will say why
        return False

"""Recognises a corpus from its path. A new format is a reader and a line in `LAYOUTS`."""

from collections.abc import Callable
from pathlib import Path

from firstlang.models.audio.decoding import SUFFIXES
from firstlang.models.errors import FirstlangError
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers import builtin, nli2017, toefl11, xml_corpora
from firstlang.training.data.readers.files import files_under, read_text
from firstlang.training.data.readers.table import Columns, Source, read_table

# (the corpus's root, if the folder has this layout; its reader)
LAYOUTS: tuple[tuple[Callable[[Path], Path | None], Callable[[Path], list[Document]]], ...] = (
    (nli2017.recognise, nli2017.read),
    (toefl11.recognise, toefl11.read),
    (xml_corpora.recognise_fce, xml_corpora.read_fce),
    (xml_corpora.recognise_inli, xml_corpora.read_inli),
)


def read_documents(path: Source, columns: Columns) -> list[Document]:
    if not isinstance(path, Path):
        return read_table(path, columns)
    if str(path).startswith(builtin.PREFIX) and not path.exists():
        return builtin.read(str(path))
    if not path.exists():
        raise FirstlangError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        suffix = path.suffix.lower()
        # Spreadsheets save tab-separated tables as .txt, so a corpus of one such file is a table.
        if suffix in SUFFIXES or (suffix in (".txt", ".md") and not columns.labelled and not columns.text):
            return [_file(path, path.stem, None)]
        return read_table(path, columns)
    for recognise, read in LAYOUTS:
        if root := recognise(path):
            return read(root)
    return _folder(path, columns.labelled)


def _folder(folder: Path, labelled: bool) -> list[Document]:
    documents = []
    for file in files_under(folder, ".txt", *SUFFIXES):
        relative = file.relative_to(folder)
        label = relative.parts[0] if len(relative.parts) > 1 else None
        documents.append(_file(file, relative.with_suffix("").as_posix(), label))
    if not any(document.label or not labelled for document in documents):
        raise FirstlangError(
            f"{folder}: has no sub-folder of .txt files for each label, and is not laid out as NLI-2017, "
            "TOEFL11, FCE or INLI; for a table, name the file"
        )
    return documents


def _file(path: Path, id: str, label: str | None) -> Document:
    if path.suffix.lower() in SUFFIXES:
        return Document(id, str(path), label, Sample(), audio=path)
    return Document(id, str(path), label, Sample(read_text(path)))

"""TOEFL11 (LDC2014T06)."""

from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Document
from firstlang.training.data.readers.files import read_text
from firstlang.training.data.readers.records import delimited_rows

SHARED_TASK_CODES = {"ZHO": "CHI", "DEU": "GER", "FRA": "FRE"}


def recognise(folder: Path) -> Path | None:
    roots = (folder / "data" / "text", folder / "text", folder)
    return next((root for root in roots if (root / "index.csv").is_file() and (root / "responses").is_dir()), None)


def read(root: Path) -> list[Document]:
    indexes = {TRAIN: root / "index-training.csv", DEV: root / "index-dev.csv", TEST: root / "index-test.csv"}
    parts = {cells[0]: part for part, index in indexes.items() if index.is_file() for _, cells in _rows(index)}
    documents = []
    for number, cells in _rows(root / "index.csv"):
        where = f"{root / 'index.csv'}, row {number}"
        if len(cells) < 4:
            raise FirstlangError(f"{where}: must hold a file name, a prompt, a language and a score level")
        name, prompt, language, level = cells[:4]
        file = root / "responses" / "original" / name
        documents.append(
            Document(
                id=file.stem,
                where=where,
                label=SHARED_TASK_CODES.get(language.upper(), language),
                sample=Sample(read_text(file) if file.is_file() else None),
                part=parts.get(name, TRAIN),
                columns={"prompt": prompt, "level": level},
            )
        )
    return documents


def _rows(index: Path) -> list[tuple[int, list[str]]]:
    """Those that start with a file name, so with or without a header."""

    def is_entry(cells: list[str]) -> bool:
        return bool(cells) and cells[0].strip().lower().endswith(".txt")

    rows = delimited_rows(index, read_text(index), is_entry)
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows if is_entry(cells)]

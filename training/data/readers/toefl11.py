"""TOEFL11 (LDC2014T06)."""

from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import TEXT, Sample
from firstlang.training.data.account import Account
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Document
from firstlang.training.data.readers.delimited import small_table

SHARED_TASK_CODES = {"ZHO": "CHI", "DEU": "GER", "FRA": "FRE"}


def recognise(folder: Path) -> Path | None:
    roots = (folder / "data" / "text", folder / "text", folder)
    return next((root for root in roots if (root / "index.csv").is_file() and (root / "responses").is_dir()), None)


def read(root: Path, account: Account) -> list[Document]:
    account.facts.append("TOEFL11, from its untokenised texts")
    indexes = {TRAIN: root / "index-training.csv", DEV: root / "index-dev.csv", TEST: root / "index-test.csv"}
    for index in (root / "index.csv", *indexes.values()):
        account.outputs.spare(index)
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
                sample=Sample(),
                files={TEXT: file} if file.is_file() else {},
                part=parts.get(name, TRAIN),
                columns={"prompt": prompt, "level": level},
            )
        )
    return documents


def _rows(index: Path) -> list[tuple[int, list[str]]]:
    """Those that start with a file name, so with or without a header."""

    def is_entry(cells: list[str]) -> bool:
        return bool(cells) and cells[0].strip().lower().endswith(".txt")

    rows = small_table(index, is_entry)
    return [(row.number, [cell.strip() for cell in row.cells]) for row in rows if is_entry(row.cells)]

"""The corpus that ships with firstlang. It is model-written, so it trains and is never a test."""

from dataclasses import replace
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.columns import Columns
from firstlang.training.data.readers.table import read_table

PREFIX = "builtin:"
LEARNERS = f"{PREFIX}learners"
FOLDER = Path(__file__).parent.parent / "learners"


def read(name: str) -> list[Document]:
    if name != LEARNERS:
        raise FirstlangError(f"{name}: there is no such built-in corpus; the one is {LEARNERS}, which is model-written")
    return [
        replace(d, where=f"{LEARNERS}, {d.id}", source=LEARNERS) for d in read_table(FOLDER / "essays.csv", Columns())
    ]

"""Where the real corpora are, and essays of a set length made from them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.report.tables import shown

DATA = Path(os.environ.get("DATA", "../shared/data"))
KUPA = DATA / "kupa-keys" / "top8.csv"
FIRSTLANG = [sys.executable, "-m", "firstlang"]


def corpus_at(path: Path, **options: Any) -> Corpus:
    return load_corpus([path], CorpusOptions(**options))


def text_of(document: Document) -> str:
    return document.sample.text or ""


def essays_of(length: int, documents: Sequence[Document]) -> list[str]:
    """Each document, continued by the following ones up to `length` characters."""
    texts = [text_of(document) for document in documents]
    return [" ".join((texts[i:] + texts[:i])[: length // 500 + 1])[:length] for i in range(len(texts))]


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    lines = [" | ".join(map(shown, row)) for row in (header, ["---"] * len(header), *rows)]
    print(f"\n## {title}\n", *(f"| {line} |" for line in lines), sep="\n", flush=True)

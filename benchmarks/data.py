"""Where the real corpora are, and essays of a set length made from them."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from firstlang.models.bundle.contents import Bundle
from firstlang.models.sample import label_key
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.splitting import apart_from
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.recipe import FOLDER, load_recipe
from firstlang.training.report.tables import shown
from firstlang.training.run import Run

DATA = Path(os.environ.get("DATA", "../shared/data"))
KUPA = DATA / "kupa-keys" / "top8.csv"
REAL = {
    "KUPA-KEYS": "kupa-keys/all.csv",
    "PELIC": "pelic-sample/essays.csv",
    "ASAG": "asag/essays.csv",
    "ZAEBUC": "zaebuc/essays.csv",
}
FIRSTLANG = [sys.executable, "-m", "firstlang"]


def corpus_at(path: Path, **options: Any) -> Corpus:
    return load_corpus([path], CorpusOptions(**options))


def learner_corpora() -> Corpus:
    """The model-written corpus and the four real ones, grouped by source, with the 20 languages and `Other`."""
    names = {str(DATA / file): name for name, file in REAL.items()}
    options = CorpusOptions(group_by="source", label_map=FOLDER / "starter-labels.csv", other_below=200)
    corpus = load_corpus([Path(LEARNERS), *map(Path, names)], options)
    named = [replace(document, source=names.get(document.source, LEARNERS)) for document in corpus.documents]
    return corpus.with_documents([replace(document, group=label_key(document.source)) for document in named])


def fitted_without(source: str, recipe: str, corpus: Corpus) -> tuple[Bundle, list[Document]]:
    """A shipped recipe's default model, fitted and calibrated without one real corpus; and that corpus."""
    whole = load_recipe(recipe)
    run = Run(whole.model_copy(update={"models": {whole.default: whole.models[whole.default or ""]}}))
    held = [document for document in corpus.documents if document.source == source]
    return fit_bundle(corpus.with_documents(apart_from(corpus.documents, held)), run), held


def text_of(document: Document) -> str:
    return document.sample.text or ""


def essays_of(length: int, documents: Sequence[Document]) -> list[str]:
    """Each document, continued by the following ones up to `length` characters."""
    texts = [text_of(document) for document in documents]
    return [" ".join((texts[i:] + texts[:i])[: length // 500 + 1])[:length] for i in range(len(texts))]


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    lines = [" | ".join(map(shown, row)) for row in (header, ["---"] * len(header), *rows)]
    print(f"\n## {title}\n", *(f"| {line} |" for line in lines), sep="\n", flush=True)

"""The recipe `llm` and `label`, on one large model's replayed answers: python -m benchmarks.reader"""

import csv
import os
import subprocess
import tempfile
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from benchmarks.data import FIRSTLANG, KUPA, corpus_at, print_table
from benchmarks.stand_in import replay, standing_in
from firstlang.models.inference.options import Options
from firstlang.training.data.corpus import Corpus
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.answers import score
from firstlang.training.evaluation.held_out import on_folds, outer_splits
from firstlang.training.evaluation.results import FIGURES
from firstlang.training.recipe import load_recipe
from firstlang.training.run import Run


def accuracy_with(labels: dict[str, str], corpus: Corpus) -> float:
    """Of the default recipe's `joined`, trained on these labels for four folds and scored on the fifth's true ones."""
    default, right = load_recipe("default"), []
    run = Run(default.model_copy(update={"models": {"joined": default.models["joined"]}}))
    for split in outer_splits(corpus.documents, 5, 0)[0]:
        train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
        bundle = fit_bundle(corpus.with_documents([replace(d, label=labels[d.id]) for d in train]), run)
        scored = score(bundle, held, Options())["essay"]
        right += (scored.probabilities["joined"].argmax(axis=1) == scored.targets).tolist()
    return float(np.mean(right))


def main() -> None:
    corpus = corpus_at(KUPA)
    with standing_in(replay(KUPA.parent)) as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(FIRSTLANG_LLM_URL=server.url, FIRSTLANG_LLM_MODEL="replayed", FIRSTLANG_CACHE_DIR=folder)
        figures = on_folds(corpus, Run(load_recipe("llm")), 5, Options()).tracks["essay"].figures
        rows = [[model, *astuple(own), len(server.requests) * (model == "llm")] for model, own in figures.items()]
        print_table("Replayed, five outer folds", ["Model", *FIGURES, "Calls"], rows)

        table, languages = Path(folder) / "labelled.csv", ",".join(corpus.labels["essay"])
        subprocess.run([*FIRSTLANG, "label", KUPA, "--languages", languages, "--out", table], check=True)
        with table.open(encoding="utf-8", newline="") as file:
            guessed = {row["id"]: row["l1"] for row in csv.DictReader(file)}
    true = {document.id: document.label or "" for document in corpus.documents}
    rows = [["The true labels", accuracy_with(true, corpus)], ["Model-labelled", accuracy_with(guessed, corpus)]]
    print_table("A local model, five outer folds", ["Trained on", "Accuracy"], rows)


if __name__ == "__main__":
    main()

"""Short texts, foreign texts, explanations and simulated fusion, on held-out data: python -m benchmarks.trust"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.data import DATA, KUPA, corpus_at, print_table, text_of
from firstlang.models.bundle.storage import STARTER, load_bundle
from firstlang.models.inference.explaining import delete
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.labels import track_labels
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.answers import Scored, pool, score
from firstlang.training.evaluation.held_out import on_folds, outer_splits
from firstlang.training.recipe import load_recipe
from firstlang.training.run import Run

WORDS = (10, 30, 100)
EXPLAINED = 40  # essays in each fold
MERLIN, COWS = DATA / "merlin-de" / "top9.csv", DATA / "cows-l2h" / "essays.csv"
DEFAULT = load_recipe("default")
# The others are never the default on these corpora, and the SVMs take most of the time.
RIDGES = Run(DEFAULT.model_copy(update={"models": {name: DEFAULT.models[name] for name in ("joined", "stack")}}))


def fitted_folds(corpus: Corpus) -> Iterator[tuple[Predictor, list[Document]]]:
    for split in outer_splits(corpus.documents, 5, 0)[0]:
        train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
        yield Predictor(fit_bundle(corpus.with_documents(train), RIDGES)), held


def scored_by_default(predictor: Predictor, documents: list[Document], words: int | None) -> Scored:
    if words:
        documents = [replace(d, sample=Sample(" ".join(text_of(d).split()[:words]))) for d in documents]
    scored = score(predictor.bundle, documents, Options())["essay"]
    chosen = {name: {"default": getattr(scored, name)[scored.default]} for name in ("probabilities", "candidates")}
    return replace(scored, default="default", **chosen)  # type: ignore[arg-type]


def is_unfamiliar(predictor: Predictor, document: Document) -> bool:
    return any(warning.code == "unfamiliar_text" for warning in predictor.predict(document.sample).warnings)


def drops(predictor: Predictor, text: str, rng: np.random.Generator) -> list[float]:
    """How far the answer's probability falls without its passages, and without random ones as long."""
    answer = predictor.predict(Sample(text), Options(explain=True))
    given = [(passage.start, passage.end) for passage in answer.explanation or () if passage.speaks_for]
    slot = len(text) // max(len(given), 1)
    starts = [i * slot + int(rng.integers(max(slot - (end - start), 1))) for i, (start, end) in enumerate(given)]
    random = [(at, at + end - start) for at, (start, end) in zip(starts, given, strict=True)]
    falls = []
    for spans in (given, random):
        rest = text
        for start, end in sorted(spans, reverse=True):
            rest = delete(rest, start, end)
        falls.append(answer.probabilities[answer.label] - predictor.predict(Sample(rest)).probabilities[answer.label])
    return falls


def simulated_pairs() -> Corpus:
    """An essay and a speaker of the same first language, each used once."""
    essays = corpus_at(DATA / "kupa-keys" / "all.csv", languages=["English", "Spanish", "Portuguese", "Dutch"])
    speakers = corpus_at(DATA / "accent-archive" / "nli2017").documents
    people = [
        replace(speaker, sample=replace(speaker.sample, text=essay.sample.text), part="train")
        for label in essays.labels["essay"]
        for essay, speaker in zip(
            *([d for d in ds if d.label == label] for ds in (essays.documents, speakers)), strict=False
        )
    ]
    return Corpus(people, track_labels(people, 0, "simulated pairs"))


def main() -> None:
    rows, rng, falls, alarms = [], np.random.default_rng(0), [], []
    corpora = {"KUPA-KEYS": corpus_at(KUPA), "MERLIN": corpus_at(MERLIN), "COWS-L2H": corpus_at(COWS, other_below=10)}
    for name, corpus in corpora.items():
        results: dict[int | None, list[Scored]] = {words: [] for words in (None, *WORDS)}
        for predictor, held in fitted_folds(corpus):
            for words, folds in results.items():
                folds.append(scored_by_default(predictor, held, words))
            if name == "KUPA-KEYS":
                falls += [drops(predictor, text_of(document), rng) for document in held[:EXPLAINED]]
                alarms += [is_unfamiliar(predictor, document) for document in held]
        for words, folds in results.items():
            f, priors = pool(folds).figures["default"], pool(folds).prior_figures
            rows.append(
                [name, words or "all", f.accuracy, f.log_loss, priors.log_loss, f.calibration_error, f.coverage]
            )
    header = ["Corpus", "Words", "Accuracy", "Log loss", "The priors'", "Calibration error", "Coverage"]
    print_table("The default model, five outer folds", header, rows)

    starter = Predictor(load_bundle(STARTER))
    shares = [
        [f"{name} to the starter", np.mean([is_unfamiliar(starter, d) for d in corpora[name].documents])]
        for name in list(corpora)[1:]
    ]
    print_table("unfamiliar_text", ["Texts", "Share warned"], [*shares, ["KUPA-KEYS, held out", np.mean(alarms)]])
    given, random = np.array(falls).T
    header = ["Essays", "Fall without its passages", "Fall without random ones", "Share where its own fall further"]
    print_table("explain", header, [[len(falls), given.mean(), random.mean(), (given > random).mean()]])

    tracks = on_folds(simulated_pairs(), Run(DEFAULT), 5, Options()).tracks
    fusion = [
        [t, len(s.documents), s.default, s.figures[s.default].accuracy, s.figures[s.default].log_loss]
        for t, s in tracks.items()
    ]
    print_table("Simulated pairs, five outer folds", ["Inputs", "People", "Model", "Accuracy", "Log loss"], fusion)


if __name__ == "__main__":
    main()

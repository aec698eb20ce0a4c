"""People, groups and adapting, on held-out data: python -m benchmarks.people [people|mix|adapt]... [PLOT.png]"""

import re
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.data import KUPA, REAL, corpus_at, fitted_without, learner_corpora, print_table, text_of
from benchmarks.timing import timed
from benchmarks.trust import COWS, fitted_folds
from firstlang.models.bundle.contents import Bundle
from firstlang.models.inference.mix import estimate_mix
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample
from firstlang.training.adapt import adapt_bundle, adapting_run
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.loading import CorpusOptions
from firstlang.training.data.readers.memory import InMemory
from firstlang.training.ensemble.assembly import fit_bundle

GROUPS, GROUP_SIZE = 200, 100
SIZES, DRAWS = (3, 10, 20), 5
Outcome = tuple[bool, float]  # right, and how sure


@cache
def open_without(source: str) -> tuple[Bundle, list[Document]]:
    return fitted_without(source, "open", learner_corpora())


def outcome(answer: Prediction, document: Document) -> Outcome:
    return answer.label == (
        document.label if document.label in answer.probabilities else "Other"
    ), answer.probabilities[answer.label]


def by_number_of_texts(predictor: Predictor, held: list[Document], found: dict[str, list[Outcome]]) -> None:
    people = defaultdict(list)
    for document in held:
        people[document.author].append(document)
        found["Each text"].append(outcome(predictor.predict(document.sample), document))
    for own in people.values():
        result = outcome(predictor.predict_person([document.sample for document in own]), own[0])
        for row in ("Each person", f"People with {len(own) if len(own) < 3 else 'more'}"):
            found[row].append(result)


def people() -> None:
    pelic, cows = defaultdict(list), defaultdict(list)  # type: ignore[var-annotated]
    bundle, held = open_without("PELIC")
    by_number_of_texts(predictor := Predictor(bundle), held, pelic)
    for fitted in fitted_folds(corpus_at(COWS, other_below=10)):
        by_number_of_texts(*fitted, cows)
    corpora = {"PELIC, open": pelic, "COWS-L2H, default recipe": cows}
    rows = [
        [name, row, len(own[row]), *np.mean(own[row], axis=0)] for name, own in corpora.items() for row in sorted(own)
    ]
    print_table("By person", ["Corpus", "Answers", "Number", "Accuracy", "Confidence"], rows)

    def in_sentences(document: Document) -> str:
        return predictor.predict_person(
            [Sample(x) for x in re.split(r"(?<=[.!?])\s+", text_of(document).strip())]
        ).label

    same = float(np.mean([in_sentences(document) == predictor.predict(document.sample).label for document in held]))
    print_table("An essay sent as its sentences", ["Corpus", "Share with the whole essay's label"], [["PELIC", same]])


def mix_row(name: str, answered: list[tuple[Predictor, list[Document]]], labels: tuple[str, ...]) -> list[object]:
    """Groups are drawn with replacement, at shares from a flat Dirichlet. The error is the total variation."""
    pools, rng, errors, covered, widths = defaultdict(list), np.random.default_rng(0), [], [], []
    for predictor, held in answered:
        for document in (document for document in held if document.label in labels):
            pools[document.label].append(
                [predictor.predict(document.sample, Options(None, labels, p)) for p in (None, "uniform")]
            )
    for _ in range(GROUPS):
        counts = rng.multinomial(GROUP_SIZE, rng.dirichlet(np.ones(len(labels))))
        group = [pools[x][i] for x, n in zip(labels, counts, strict=True) for i in rng.integers(len(pools[x]), size=n)]
        shares = estimate_mix([uniform for _, uniform in group], predictor.bundle).shares
        estimate, low, high = np.array([(shares[x].estimate, shares[x].low, shares[x].high) for x in labels]).T
        counted = [np.mean([plain.label == x for plain, _ in group]) for x in labels]
        averaged = [np.mean([plain.probabilities[x] for plain, _ in group]) for x in labels]
        truth = counts / GROUP_SIZE
        errors.append([np.abs(np.array(found) - truth).sum() / 2 for found in (estimate, counted, averaged)])
        covered.append(((low <= truth) & (truth <= high)).mean())
        widths.append((high - low).mean())
    return [name, *np.mean(errors, axis=0), float(np.mean(covered)), float(np.mean(widths))]


def whole_corpus_row(source: str) -> list[object]:
    bundle, held = open_without(source)
    answers = list(map(Predictor(bundle).predict, (document.sample for document in held)))
    shares = estimate_mix(answers, bundle).shares
    truth = np.array([np.mean([document.label == x for document in held]) for x in shares])
    found = (
        [share.estimate for share in shares.values()],
        [np.mean([answer.label == x for answer in answers]) for x in shares],
        [np.mean([answer.probabilities[x] for answer in answers]) for x in shares],
    )
    return [source, *(np.abs(found - truth).sum(axis=1) / 2)]


def mix() -> None:
    corpus, (bundle, held) = corpus_at(KUPA), open_without("KUPA-KEYS")
    answered = {"Trained on its other folds": list(fitted_folds(corpus)), "open": [(Predictor(bundle), held)]}
    rows = [mix_row(name, own, corpus.labels["essay"]) for name, own in answered.items()]
    errors = ["Error of mix", "Of counting", "Of averaging"]
    print_table("Groups from KUPA-KEYS", ["Model", *errors, "Coverage", "Width"], rows)
    print_table("A corpus's texts as one group, with open", ["Corpus", *errors], list(map(whole_corpus_row, REAL)))


def balanced(bundle: Bundle, held: list[Document], languages: tuple[str, ...] | None) -> list[float]:
    """Accuracy and confidence, with labels weighing alike."""
    predictor, by_label = Predictor(bundle), defaultdict(list)
    for document in held:
        by_label[document.label].append(
            outcome(predictor.predict(document.sample, Options(languages=languages)), document)
        )
    return np.mean([np.mean(own, axis=0) for own in by_label.values()], axis=0).tolist()


def adapt(plot: Path | None = None) -> None:
    corpus, base, rows = corpus_at(KUPA), open_without("KUPA-KEYS")[0], []
    labels = corpus.labels["essay"]
    for size in SIZES:
        draws = []
        for seed in range(DRAWS):
            shuffled = [corpus.documents[i] for i in np.random.default_rng(seed).permutation(len(corpus.documents))]
            given = [d for label in labels for d in [d for d in shuffled if d.label == label][:size]]
            held = [document for document in shuffled if document not in given]
            table = InMemory.of([{"l1": document.label, "text": text_of(document)} for document in given])
            adapted, seconds = timed(adapt_bundle, base, [table], CorpusOptions())
            alone = fit_bundle(Corpus(given, corpus.labels), replace(adapting_run(base), seed=seed))
            among_eight = [
                balanced(alone, held, labels)[0],
                balanced(base, held, labels)[0],
                *balanced(adapted.bundle, held, labels),
            ]
            draws.append([*among_eight, balanced(base, held, None)[0], *balanced(adapted.bundle, held, None), seconds])
        rows.append([size, *np.mean(draws, axis=0).tolist()])
    header = ["Essays a language", "Those alone", "open", "Adapted", "Its confidence"]
    print_table("Adapting", [*header, "Among all 21: open", "Adapted", "Its confidence", "Seconds"], rows)
    if plot:
        axes = Figure(figsize=(5.6, 3.2), layout="constrained").subplots()
        for column, colour in ((3, "#1f5f8b"), (2, "#56636d"), (1, "#9aa5ad")):
            axes.plot(SIZES, [row[column] for row in rows], "o-", color=colour, label=header[column])
        axes.set(xlabel=header[0], ylabel="Balanced accuracy, 8 languages", xticks=SIZES, ylim=(0.1, 0.45))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, ncols=3, loc="upper left")
        axes.figure.savefig(plot, dpi=130)  # type: ignore[union-attr]


def main() -> None:
    plot = next((Path(argument) for argument in sys.argv[1:] if argument.endswith(".png")), None)
    parts = {"people": people, "mix": mix, "adapt": lambda: adapt(plot)}
    for name in [argument for argument in sys.argv[1:] if argument in parts] or parts:
        parts[name]()


if __name__ == "__main__":
    main()

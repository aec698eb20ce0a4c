"""The shipped recipes on real corpora, each held out of everything: python -m benchmarks.strangers [RECIPE...]"""

import html
import sys
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.data import REAL, fitted_without, learner_corpora, print_table, text_of
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.strangers import mean_recall
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document
from firstlang.training.evaluation.answers import score

FORMATS: dict[str, Callable[[str], str]] = {
    "HTML tags and entities": lambda text: "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()),
    "Doubled spaces": lambda text: text.replace(" ", "  "),
    "Wrapped at 72": lambda text: textwrap.fill(text, 72),
    "All capitals": str.upper,
    "All lower case": str.lower,
}
HEADER = [
    "Corpus",
    "Mean recall",
    "Accuracy",
    "Confidence",
    "Coverage",
    "Candidates",
    "Called English",
    "English in top 3",
]


def held_out_row(source: str, bundle: Bundle, held: list[Document]) -> list[Any]:
    scored = score(bundle, held, Options())["essay"]
    p, figures, english = (
        scored.probabilities[scored.default],
        scored.figures[scored.default],
        scored.labels.index("English"),
    )
    native, in_top_three = scored.targets == english, (p > p[:, [english]]).sum(axis=1) < 3
    return [
        source,
        mean_recall(scored.recalls_by_source(scored.default)[source]),
        figures.accuracy,
        float(p.max(axis=1).mean()),
        figures.coverage,
        float(scored.candidates[scored.default].sum(axis=1).mean()),
        float((p.argmax(axis=1) == english)[~native].mean()),
        float(in_top_three[native].mean()) if native.sum() > 20 else None,
    ]


def formatting_rows(bundle: Bundle, held: list[Document]) -> list[list[Any]]:
    predictor, rows = Predictor(bundle), []
    plain = [predictor.predict(document.sample) for document in held]
    for name, change in FORMATS.items():
        changed = [predictor.predict(Sample(change(text_of(document)))) for document in held]
        differs = np.array([one.label != other.label for one, other in zip(plain, changed, strict=True)])
        warned = np.array([any(warning.code == "unusual_case" for warning in answer.warnings) for answer in changed])
        gain = np.mean(
            [b.probabilities[b.label] - a.probabilities[a.label] for a, b in zip(plain, changed, strict=True)]
        )
        rows.append([name, float(differs.mean()), float((differs & ~warned).mean()), float(gain)])
    return rows


def main() -> None:
    corpus = learner_corpora()
    for recipe in sys.argv[1:] or ("starter", "open"):
        fits = {source: fitted_without(source, recipe, corpus) for source in REAL}
        rows = [held_out_row(source, *fit) for source, fit in fits.items()]
        print_table(recipe, HEADER, [*rows, ["Mean", float(np.mean([row[1] for row in rows])), *[None] * 6]])
        header = ["KUPA-KEYS as", "Labels changed", "Without a warning", "Change in confidence"]
        print_table(f"{recipe}: formatting", header, formatting_rows(*fits["KUPA-KEYS"]))


if __name__ == "__main__":
    main()

"""From the paper's network to the one that learns, a step at a time: python -m benchmarks.ablation

The settings were chosen on folds 0 to 2, so each step is scored on folds 3 and 4, and the two ends on all five.
"""

from benchmarks.data import KUPA, corpus_at, print_table
from firstlang.models.inference.options import Options
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.answers import Scored, pool, score
from firstlang.training.evaluation.held_out import outer_splits
from firstlang.training.recipe import GatedSpec, Recipe, load_recipe
from firstlang.training.run import Run

STEPS = {
    "the paper's (inli2018)": (),
    "+ early stopping, no lemmas": ("patience", "lemmatise"),
    "+ windows, fewer units": ("window", "units", "filters", "batch", "learning_rate", "epochs"),
    "+ word gate": ("word_gate", "min_count"),
    "+ dropout of units and words": ("dropout", "word_dropout"),
    "+ averaged weights, priors apart (gated)": ("averaging", "balance"),
}
UNTOUCHED = 2


def network_of(recipe: str) -> GatedSettings:
    return load_recipe(recipe).models["gated"].network  # type: ignore[union-attr]


def row(step: str, folds: list[tuple[Scored, Scored]]) -> list[object]:
    seen, held = (pool(part).figures["gated"] for part in zip(*folds, strict=True))
    return [step, len(folds), seen.accuracy, held.accuracy, held.macro_f1, held.log_loss]


def main() -> None:
    corpus, settings, last = corpus_at(KUPA), network_of("inli2018"), network_of("gated")
    splits = outer_splits(corpus.documents, 5, 0)[0]
    for step, names in STEPS.items():
        settings = settings.model_copy(update={name: getattr(last, name) for name in names})
        run = Run(Recipe(name="ablation", models={"gated": GatedSpec(kind="gated", network=settings)}))
        folds = []
        for split in splits if not names or settings == last else splits[-UNTOUCHED:]:
            train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
            bundle = fit_bundle(corpus.with_documents(train), run)
            folds.append((score(bundle, train, Options())["essay"], score(bundle, held, Options())["essay"]))
        rows = [row(step, folds[-count:]) for count in sorted({UNTOUCHED, len(folds)})]
        print_table(step, ["Step", "Folds", "Training accuracy", "Accuracy", "Macro-F1", "Log loss"], rows)


if __name__ == "__main__":
    main()

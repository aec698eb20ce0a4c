"""Figures from documents that a model was neither fitted nor chosen on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import Vote
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options
from firstlang.models.members.member import Cost
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Corpus, Document
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.sources import splits_beside, trains_only
from firstlang.training.data.splitting import Split, apart_from, assign_folds
from firstlang.training.ensemble.assembly import Members, assemble, fit_bundle, fit_members, fit_tracks
from firstlang.training.ensemble.stages import FittedTrack
from firstlang.training.evaluation.answers import BY_PERSON, Scored, pool, score, warn_of_unknown_labels
from firstlang.training.progress import say, task, warn
from firstlang.training.recipe import VoteSpec
from firstlang.training.run import Run

FOLDS = "folds"
OTHER_WORDS = "ivector, other words"
DEFAULT_FOLDS = 5
TRAINING_SAMPLE = 500


@dataclass(frozen=True)
class Evaluation:
    parts: dict[str, dict[str, Scored]]  # "folds", "dev", "test" or "all" -> set of inputs; the last one leads
    method: str
    bundle: Bundle  # the last one fitted
    # For the paper's CV column: accuracy on the inner folds that chose the voters, by track and model.
    not_nested: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for tracks in self.parts.values():  # where nobody has two texts, figures by person only repeat the others
            for name in [name for name in tracks if name + BY_PERSON in tracks]:
                if len(tracks[name + BY_PERSON].documents) == len(tracks[name].documents):
                    del tracks[name + BY_PERSON]

    @property
    def tracks(self) -> dict[str, Scored]:
        return list(self.parts.values())[-1]


def evaluate_recipe(corpus: Corpus, run: Run, folds: int | None, options: Options) -> Evaluation:
    grouped = any(document.group for document in corpus.documents)
    if not folds and not grouped and any(document.part != TRAIN for document in corpus.documents):
        return _on_parts(corpus, run, options)
    corpus = corpus.part(TRAIN, DEV)
    evaluation = on_folds(corpus, run, folds or DEFAULT_FOLDS, options)
    if run.recipe.table == "paper":
        train, dev = for_training(corpus, run)
        tracks = fit_tracks(fit_members(corpus, run), _with_dev_voters(fit_members(train, run), run, dev))
        return replace(evaluation, not_nested=_accuracies(tracks))
    return evaluation


def for_training(corpus: Corpus, run: Run) -> tuple[Corpus, list[Document]]:
    """What to fit on, and what to judge votes on. A recipe that needs a dev set and has none holds one out."""
    corpus = corpus.part(TRAIN, DEV)
    if not run.recipe.judges_on_dev:
        return corpus, []
    dev = list(corpus.part(DEV).documents)
    if not dev or not corpus.part(TRAIN).documents:
        say("There is no dev set, so a fifth of the training documents judge the votes that ask for one.")
        dev = [
            d for d, fold in zip(corpus.documents, assign_folds(corpus.documents, 5, run.seed), strict=True) if not fold
        ]
    return corpus.with_documents(apart_from(corpus.documents, dev)), dev


def on_folds(corpus: Corpus, run: Run, folds: int, options: Options) -> Evaluation:
    splits, method = outer_splits(corpus.documents, folds, run.seed, run.recipe.sources.train_only)
    results = []
    with task("outer folds", len(splits)) as advance:
        for split in splits:
            train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
            fitted_on, dev = for_training(corpus.with_documents(train), run)
            bundle = fit_bundle(fitted_on, run, dev)
            results.append(_score(bundle, fitted_on, held, run, options))
            advance(f"{len(train):,} documents fitted, {len(held):,} scored")
    names = dict.fromkeys(name for result in results for name in result)
    return Evaluation({FOLDS: {n: pool([r[n] for r in results if n in r]) for n in names}}, method, bundle)


def outer_splits(
    documents: Sequence[Document], folds: int, seed: int, train_only: Sequence[str] = ()
) -> tuple[list[Split], str]:
    always_train = trains_only(documents, train_only)
    tested = [document for document, apart in zip(documents, always_train, strict=True) if not apart]
    if not tested:
        raise FirstlangError(
            f"nothing can be tested: these sources only train, as the model-written {LEARNERS} always does"
        )
    given = [document.columns.get("fold", "") for document in tested]
    if len({document.group for document in tested} - {None}) > 1:
        fold_of, source = assign_folds(tested, folds, seed), " of whole groups"
    elif all(given) and len(set(given)) == folds:
        fold_of, source = np.array(given), " from the corpus's fold column"
    else:
        fold_of, source = assign_folds(tested, folds, seed), ""
    splits = splits_beside(documents, always_train, lambda _: fold_of)
    if min(len(split.train) for split in splits) < 4:
        raise FirstlangError(
            "a fold leaves nothing to train on, once its authors and duplicates are dropped; "
            "check `group_by`, `author_column` and the fold column"
        )
    return splits, f"{len(splits)} outer folds{source}"


def _on_parts(corpus: Corpus, run: Run, options: Options) -> Evaluation:
    """Dev is scored by a fit on train, and test by a fit on train and dev."""
    dev, test, paper = corpus.part(DEV).documents, corpus.part(TEST).documents, run.recipe.table == "paper"
    parts, not_nested, final_run = {}, {}, run
    if dev or run.recipe.judges_on_dev:
        train, judges = (_without(corpus.part(TRAIN), dev), list(dev)) if dev else for_training(corpus, run)
        first = fit_members(train, run)
        final_run = run = _with_dev_voters(first, run, judges)
    if test or paper:
        final = fit_members(_without(corpus.part(TRAIN, DEV), test), final_run)
        tracks = fit_tracks(final, final_run)
        if paper:  # a row of its tables is one list of voters, whatever the column
            not_nested, run = _accuracies(tracks), replace(run, voters=_voters(tracks))
    if dev:
        if run.voters:
            warn("votes were chosen with the dev part's labels, so their dev figures flatter them")
        bundle = assemble(first, fit_tracks(first, run), run)
        warn_of_unknown_labels(bundle, dev)
        parts[DEV] = _score(bundle, first.corpus, dev, run, options)
    if test:
        bundle = assemble(final, tracks, final_run)
        warn_of_unknown_labels(bundle, test)
        parts[TEST] = _score(bundle, final.corpus, test, final_run, options)
    if not (parts := {part: scored for part, scored in parts.items() if scored}):
        raise FirstlangError(
            f"nothing can be scored: the training documents give {', '.join(bundle.tracks)} models for "
            f"{', '.join(bundle.labels)}, and the held-out documents have other inputs or labels"
        )
    return Evaluation(parts, f"the corpus's {' and '.join(parts)} documents", bundle, not_nested)


def _without(corpus: Corpus, held: Sequence[Document]) -> Corpus:
    kept = apart_from(corpus.documents, held)
    if len(kept) < 4:
        raise FirstlangError("nothing is left to train on: the held-out part shares its authors or texts")
    if dropped := len(corpus.documents) - len(kept):
        warn(f"{dropped} training documents share an author or a text with the held-out part, and were left out")
    return corpus.with_documents(kept)


def _with_dev_voters(members: Members, run: Run, dev: Sequence[Document]) -> Run:
    on_dev = {name for name, spec in run.recipe.models.items() if isinstance(spec, VoteSpec) and spec.judge == "dev"}
    chosen = _voters(fit_tracks(members, run, dev)) if on_dev else {}
    return replace(run, voters={key: voters for key, voters in chosen.items() if key[1] in on_dev})


def _voters(tracks: dict[str, FittedTrack]) -> dict[tuple[str, str], tuple[str, ...]]:
    models = ((t, name, model) for t, fitted in tracks.items() for name, model in fitted.track.models.items())
    return {(track, name): model.members for track, name, model in models if isinstance(model.combiner, Vote)}


def _accuracies(tracks: dict[str, FittedTrack]) -> dict[str, dict[str, float]]:
    return {t: {name: m.figures.accuracy for name, m in fitted.track.models.items()} for t, fitted in tracks.items()}


def _score(bundle: Bundle, train: Corpus, held: Sequence[Document], run: Run, options: Options) -> dict[str, Scored]:
    scored = score(bundle, held, options, run.services)
    sample = train.documents[:: max(len(train.documents) // TRAINING_SAMPLE, 1)]
    heavy = (m for t, track in bundle.tracks.items() for m in track.models if bundle.cost(t, m) == Cost.TORCH)
    for name in dict.fromkeys(heavy):  # networks overfit, and this shows how far
        for track, seen in score(bundle, sample, replace(options, model=name)).items():
            if track in scored:
                scored[track].training_accuracy[name] = seen.figures[name].accuracy
    if "ivector" in scored and any(document.recording for document in held):
        scored[OTHER_WORDS] = pool([_on_other_words(train, held, half, run, options) for half in (0, 1)])
    return scored


def _on_other_words(train: Corpus, held: Sequence[Document], half: int, run: Run, options: Options) -> Scored:
    """Fitted on one half of each recording, and scored on the other half of other speakers'."""
    speakers = Corpus([d for d in train.documents if d.recording], {"ivector": train.labels["ivector"]})
    fitted_on, dev = for_training(speakers, run)
    members = fit_members(fitted_on, run, only_half=half)
    halves = [
        replace(d, sample=Sample(), recording=replace(r, whole=r.halves[1 - half], seconds=r.seconds / 2))
        for d in held
        if (r := d.recording)
    ]
    return score(assemble(members, fit_tracks(members, run, dev), run), halves, options)["ivector"]

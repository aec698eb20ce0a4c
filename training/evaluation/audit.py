"""Did the model learn the language, or only the prompt, the level, the length or the names?"""

from dataclasses import dataclass, replace

import numpy as np
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options
from firstlang.training.data.corpus import DEV, TRAIN, Corpus, Document, labelled_for
from firstlang.training.data.splitting import Split
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.answers import pool, score
from firstlang.training.evaluation.held_out import DEFAULT_FOLDS, Evaluation, outer_splits
from firstlang.training.progress import task, warn
from firstlang.training.recipe import PlainSpec
from firstlang.training.run import Run

FEWEST_DOCUMENTS = 50
MOST_DOCUMENTS = 2000
LENGTH_BINS = 8
MUCH = 1 / 3  # of what the model gains over the largest class
STANDARD_ERRORS = 2.5


@dataclass(frozen=True)
class Audit:
    method: str
    accuracies: dict[str, float]
    warnings: list[str]


def audit_corpus(corpus: Corpus, run: Run) -> dict[str, Audit]:
    """For each text input. It refits `joined` alone, on a sample, so that it costs little at any size."""
    models = {"joined": PlainSpec(kind="joined")}
    light = {
        "models": models,
        "default": None,
        "penalties": run.recipe.penalties[:1],
        "folds": 3,
        "mask_names": False,
    }
    run = Run(run.recipe.model_copy(update=light), run.seed, run.jobs)
    audits: dict[str, Audit] = {}
    for track in (track for track in ("essay", "transcript") if track in corpus.labels):
        documents, _ = labelled_for(track, corpus.labels[track], corpus.part(TRAIN, DEV).documents)
        kept = np.sort(np.random.default_rng(run.seed).permutation(len(documents))[:MOST_DOCUMENTS])
        input = "text" if track == "essay" else "transcript"
        sample = [
            replace(d, sample=d.sample.only([input]), audio=None, recording=None, group=None)
            for d in (documents[i] for i in kept)
        ]
        try:
            audits[track] = _audit(Corpus(sample, {track: corpus.labels[track]}), track, input, run)
        except FirstlangError as error:
            warn(f"no shortcut audit of {track}: {error}")
    return audits


def audit_test_corpus(evaluation: Evaluation, run: Run) -> dict[str, Audit]:
    """Whether the documents that a saved bundle was scored on hold shortcuts; too few tell nothing."""
    audits: dict[str, Audit] = {}
    for track, scored in evaluation.tracks.items():
        if len(scored.documents) >= FEWEST_DOCUMENTS and len(set(scored.targets)) > 1:
            documents = [replace(document, part=TRAIN) for document in scored.documents]
            audits |= audit_corpus(Corpus(documents, {track: scored.labels}), run)
    return audits


def _audit(corpus: Corpus, track: str, input: str, run: Run) -> Audit:
    documents, targets = labelled_for(track, corpus.labels[track], corpus.documents)
    splits, method = outer_splits(documents, DEFAULT_FOLDS, run.seed)
    lengths = [len(getattr(document.sample, input)) for document in documents]
    clues: dict[str, list] = {name: [d.columns.get(name, "") for d in documents] for name in ("prompt", "level")}
    clues["length"] = np.digitize(lengths, np.quantile(lengths, np.arange(1, LENGTH_BINS) / LENGTH_BINS)).tolist()
    alone = {
        name: _from_clue(np.array(values), targets, splits) for name, values in clues.items() if len(set(values)) > 1
    }
    chance = _from_clue(np.zeros(len(targets)), targets, splits)

    with task("shortcut audit", 2 + ("prompt" in alone)) as advance:
        full = _accuracy(corpus, track, splits, run)
        advance()
        masking = replace(run, recipe=run.recipe.model_copy(update={"mask_names": True}))
        without = {"with proper nouns masked": _accuracy(corpus, track, splits, masking)}
        advance()
        if "prompt" in alone:
            without |= _on_unseen_prompts(corpus, documents, track, run)
            advance()

    noise = STANDARD_ERRORS * (full * (1 - full) + chance * (1 - chance)) ** 0.5 / (2 * len(targets)) ** 0.5
    much = max(MUCH * (full - chance), noise) if full - chance > noise else np.inf
    warnings = [
        f"shortcut in {track}: the {name} alone gives accuracy {accuracy:.3f}, against {full:.3f} for the model "
        f"and {chance:.3f} for the largest class"
        for name, accuracy in alone.items()
        if accuracy - chance > much
    ] + [
        f"shortcut in {track}: {name}, accuracy falls from {full:.3f} to {accuracy:.3f}; "
        f"the largest class gives {chance:.3f}"
        for name, accuracy in without.items()
        if full - accuracy > much
    ]
    accuracies = {
        "always the largest class": chance,
        **{f"the {name} alone": accuracy for name, accuracy in alone.items()},
        "joined": full,
        **{f"joined, {name}": accuracy for name, accuracy in without.items()},
    }
    return Audit(f"{len(documents):,} documents, {method}", accuracies, warnings)


def _from_clue(clue: np.ndarray, targets: np.ndarray, splits: list[Split]) -> float:
    """Accuracy of the commonest training label among documents with the same clue."""
    values, right = np.unique(clue, return_inverse=True)[1], 0
    for split in splits:
        counts = np.zeros((values.max() + 1, targets.max() + 1))
        np.add.at(counts, (values[split.train], targets[split.train]), 1)
        guesses = (counts + counts.sum(axis=0) / counts.sum()).argmax(axis=1)
        right += int((guesses[values[split.held]] == targets[split.held]).sum())
    return right / len(targets)


def _accuracy(corpus: Corpus, track: str, splits: list[Split], run: Run) -> float:
    folds = []
    for split in splits:
        train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
        folds.append(score(fit_bundle(corpus.with_documents(train), run), held, Options())[track])
    return pool(folds).figures["joined"].accuracy


def _on_unseen_prompts(corpus: Corpus, documents: list[Document], track: str, run: Run) -> dict[str, float]:
    grouped = [replace(document, group=document.columns.get("prompt") or None) for document in documents]
    try:
        splits, _ = outer_splits(grouped, DEFAULT_FOLDS, run.seed)
        return {"on unseen prompts": _accuracy(corpus, track, splits, run)}
    except FirstlangError:  # everyone answered every prompt, so no author is left to train on
        return {}

"""Did the model learn the language, or only the prompt, the level, the length or the names?"""

from dataclasses import dataclass, replace

import numpy as np

from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options
from firstlang.training.data.corpus import DEV, TRAIN, Corpus, labelled_for
from firstlang.training.data.sources import trains_only
from firstlang.training.data.splitting import Split, units
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.answers import score
from firstlang.training.evaluation.conditions import CONDITIONS, condition
from firstlang.training.evaluation.held_out import DEFAULT_FOLDS, Evaluation, outer_splits
from firstlang.training.progress import task, warn
from firstlang.training.recipe import PlainSpec, Sources
from firstlang.training.run import Run

FEWEST_DOCUMENTS = 50
MOST_DOCUMENTS = 2000
LENGTH_BINS = 8
MUCH = 1 / 3  # of what the model gains over the largest class
STANDARD_ERRORS = 3  # more than the normal curve asks, since folds share their training documents
MODEL = "joined"
LARGEST = "always the largest class"
TEXT_TRACKS = ("essay", "transcript")


@dataclass(frozen=True)
class Audit:
    method: str
    model: str
    accuracies: dict[str, float]  # by check
    noise: dict[str, float]  # the most that chance adds to the largest class, or takes from the model
    shortcuts: list[str]  # the checks that found one
    not_run: dict[str, str]  # with the reason
    warnings: list[str]


def audit_corpus(corpus: Corpus, run: Run) -> dict[str, Audit]:
    """For each text input. It refits `joined` alone, on a sample, so that it costs little at any size."""
    apart = trains_only(corpus.documents, run.recipe.sources.train_only)
    corpus = corpus.with_documents([d for d, only in zip(corpus.documents, apart, strict=True) if not only])
    light = {
        "models": {MODEL: PlainSpec(kind="joined")},
        "sources": Sources(centre=run.recipe.sources.centre),
        "default": None,
        "penalties": run.recipe.penalties[:1],
        "folds": 3,
        "mask_names": False,
    }
    run = Run(run.recipe.model_copy(update=light), run.seed, run.jobs)
    audits: dict[str, Audit] = {}
    for track in (track for track in TEXT_TRACKS if track in corpus.labels):
        documents, _ = labelled_for(track, corpus.labels[track], corpus.part(TRAIN, DEV).documents)
        if not documents:
            continue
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
        if track in TEXT_TRACKS and len(scored.documents) >= FEWEST_DOCUMENTS and len(set(scored.targets)) > 1:
            documents = [replace(document, part=TRAIN) for document in scored.documents]
            audits |= audit_corpus(Corpus(documents, {track: scored.labels}), run)
    return audits


def _audit(corpus: Corpus, track: str, input: str, run: Run) -> Audit:
    documents, targets = labelled_for(track, corpus.labels[track], corpus.documents)
    splits, method = outer_splits(documents, DEFAULT_FOLDS, run.seed)
    lengths = [len(getattr(document.sample, input)) for document in documents]
    clues: dict[str, list] = {name: condition(documents, name) for name in CONDITIONS}
    clues["length"] = np.digitize(lengths, np.quantile(lengths, np.arange(1, LENGTH_BINS) / LENGTH_BINS)).tolist()
    not_run = {f"the {name}": _why_not(name, values) for name, values in clues.items() if len(set(values)) == 1}
    alone = {
        name: from_clue(np.array(values), targets, splits) for name, values in clues.items() if len(set(values)) > 1
    }
    chance = from_clue(np.zeros(len(targets)), targets, splits)

    with task("shortcut audit", 2 + ("prompt" in alone)) as advance:
        full = _right(corpus, track, splits, run)
        advance()
        masking = replace(run, recipe=run.recipe.model_copy(update={"mask_names": True}))
        without = {"with proper nouns masked": _right(corpus, track, splits, masking)}
        advance()
        if "prompt" in alone:
            grouped = [replace(d, group=prompt or None) for d, prompt in zip(documents, clues["prompt"], strict=True)]
            try:
                without["on unseen prompts"] = _right(
                    corpus, track, outer_splits(grouped, DEFAULT_FOLDS, run.seed)[0], run
                )
            except FirstlangError:
                not_run["unseen prompts"] = "nobody is left to train on once a prompt's authors are held out"
            advance()

    unit, gain = units(documents), full.mean() - chance.mean()
    checks = {f"the {name} alone": (right, right - chance) for name, right in alone.items()}
    checks |= {f"{MODEL}, {name}": (right, full - right) for name, right in without.items()}
    noise = {name: noise_limit(gap, unit) for name, (_, gap) in checks.items()}
    found = [name for name, (_, gap) in checks.items() if gap.mean() > max(MUCH * gain, noise[name])]
    if gain <= noise_limit(full - chance, unit):
        not_run["what the model leans on"] = f"{MODEL} is no better than the largest class, beyond noise"
    accuracies = {LARGEST: chance, MODEL: full} | {name: right for name, (right, _) in checks.items()}
    warnings = [
        f"shortcut in {track}: {name.removeprefix(f'{MODEL}, ')}, accuracy falls from {full.mean():.3f} to "
        f"{accuracies[name].mean():.3f}; the largest class gives {chance.mean():.3f}"
        if name.startswith(MODEL)
        else f"shortcut in {track}: {name} gives accuracy {accuracies[name].mean():.3f}, against {full.mean():.3f} "
        f"for {MODEL} and {chance.mean():.3f} for the largest class"
        for name in found
    ]
    means = {name: float(right.mean()) for name, right in accuracies.items()}
    return Audit(f"{len(documents):,} documents, {method}", MODEL, means, noise, found, not_run, warnings)


def noise_limit(gaps: np.ndarray, unit: np.ndarray) -> float:
    """How far chance alone takes the mean of paired differences, about once in a hundred corpora."""
    return STANDARD_ERRORS * float(np.linalg.norm(np.bincount(unit, gaps))) / len(gaps)


def from_clue(clue: np.ndarray, targets: np.ndarray, splits: list[Split]) -> np.ndarray:
    """1 for each document whose label is the commonest among the training documents with the same clue."""
    values, right = np.unique(clue, return_inverse=True)[1], np.zeros(len(targets))
    for split in splits:
        counts = np.zeros((values.max() + 1, targets.max() + 1))
        np.add.at(counts, (values[split.train], targets[split.train]), 1)
        guesses = (counts + counts.sum(axis=0) / counts.sum()).argmax(axis=1)
        right[split.held] = guesses[values[split.held]] == targets[split.held]
    return right


def _why_not(clue: str, values: list) -> str:
    if clue in CONDITIONS and not values[0]:
        return f"no {clue} column was found; name it with `{clue}_column`"
    return f"every text has the same {clue}"


def _right(corpus: Corpus, track: str, splits: list[Split], run: Run) -> np.ndarray:
    right = np.zeros(len(corpus.documents))
    for split in splits:
        bundle = fit_bundle(corpus.with_documents([corpus.documents[row] for row in split.train]), run)
        held = {replace(corpus.documents[row], author=None): row for row in split.held}  # or people are scored too
        scored = score(bundle, list(held), Options())[track]
        right[[held[d] for d in scored.documents]] = scored.probabilities[MODEL].argmax(axis=1) == scored.targets
    return right

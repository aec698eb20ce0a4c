"""A bundle for the user's learners, from a base bundle and a few of their texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from firstlang.models.bundle.contents import Bundle, Figures
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options
from firstlang.models.sample import OTHER, TEXT_INPUTS, TRACK_OF, TRACKS
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.loading import CorpusOptions, load_for_bundle
from firstlang.training.data.readers.table import Source
from firstlang.training.data.sources import labelling_notes
from firstlang.training.data.splitting import assign_folds, splits_of, units
from firstlang.training.ensemble.adapting import ADAPTED, adapt_track
from firstlang.training.ensemble.assembly import provenance_of, with_probes
from firstlang.training.ensemble.cohort import fit_cohorts
from firstlang.training.evaluation import metrics
from firstlang.training.evaluation.answers import pool, score
from firstlang.training.progress import task, warn
from firstlang.training.recipe import load_recipe
from firstlang.training.run import Run

FEWEST_TEXTS = 3
FOLDS = 5


@dataclass(frozen=True)
class Adapted:
    bundle: Bundle
    before: dict[str, Figures]  # by track: the base's, on the texts that the adapted track's figures come from


def adapt_bundle(
    base: Bundle, sources: Sequence[Source], options: CorpusOptions, seed: int = 0, jobs: int = -1
) -> Adapted:
    documents = load_for_bundle(sources, options, replace(base, vectors=None))
    run = adapting_run(base, seed, jobs)
    by_track = _texts_by_track(base, documents)
    bundle, before = base, {}
    for name, own in by_track.items():
        seen = set(base.provenance.seen.tolist())
        if repeated := sum(not seen.isdisjoint(document.fingerprints.values()) for document in own):
            warn(f"the base has met {repeated} of these {len(own)} texts, so the weights and figures flatter it")
        bundle = with_adapted(bundle, name, own, run)
        before[name], after, method = _held_out(base, name, own, bundle.tracks[name].labels, run)
        track = bundle.tracks[name]
        notes = (
            f"It is adapted from {base.name}, whose accuracy on the same texts is {before[name].accuracy:.3f}.",
            *labelling_notes(own),
        )
        models = {ADAPTED: replace(track.models[ADAPTED], figures=after)}
        bundle = replace(
            bundle, tracks=bundle.tracks | {name: replace(track, models=models, measured_by=method, notes=notes)}
        )
    provenance = provenance_of(documents, run)
    provenance = replace(provenance, seen=np.union1d(provenance.seen, base.provenance.seen))
    return Adapted(with_probes(replace(bundle, name=ADAPTED, provenance=provenance), only=by_track), before)


def adapting_run(base: Bundle, seed: int = 0, jobs: int = -1) -> Run:
    credits = (
        base.provenance.recipe.get("credits", "").strip() or "It states no credits; the licence of its data applies."
    )
    credits = f"Adapted from the bundle {base.name}. Its licence applies, beside that of the added texts:\n\n{credits}"
    default = load_recipe("default")
    changes = {"name": ADAPTED, "models": {"joined": default.models["joined"]}, "penalties": (0.4,), "credits": credits}
    return Run(default.model_copy(update=changes), seed, jobs, kept_preparation=base.preparation)


def with_adapted(
    base: Bundle, name: str, documents: Sequence[Document], run: Run, labels: tuple[str, ...] = ()
) -> Bundle:
    """Joint models and fitted products of that input go, since they would bypass the adapted track."""
    known = {*base.tracks[name].labels, *(document.label or "" for document in documents)}
    labels = labels or tuple(sorted(known, key=lambda label: (label == OTHER, label)))
    (cohort,) = fit_cohorts(Corpus(documents, {name: labels}), run, embedder=None)
    if not cohort.fitted:
        raise FirstlangError(f"the {name} texts are too short to share any n-grams; add longer ones")
    track, group = adapt_track(base, name, cohort)
    tracks = {
        t: track if t == name else old
        for t, old in base.tracks.items()
        if t == name or TRACKS[name][0] not in TRACKS[t]
    }
    groups = {own.group: group if own is track else base.groups[own.group] for own in tracks.values()}
    return replace(base, tracks=tracks, groups=groups, pairings={})


def _texts_by_track(base: Bundle, documents: Sequence[Document]) -> dict[str, list[Document]]:
    by_track = {}
    for input in TEXT_INPUTS:
        own = [replace(d, sample=d.sample.only([input]), audio=None) for d in documents if input in d.inputs]
        if own and (name := TRACK_OF[(input,)]) in base.tracks:
            counts = Counter(label for label, _ in set(zip((d.label for d in own), units(own).tolist(), strict=True)))
            if few := [f'"{label}" has {count}' for label, count in counts.items() if count < FEWEST_TEXTS]:
                raise FirstlangError(
                    f"a language needs texts by {FEWEST_TEXTS} people, and {', '.join(few)}; add more, pass "
                    f"`other_below={FEWEST_TEXTS}` to fold rare ones into {OTHER}, or drop them with `languages`"
                )
            if len(counts) < 2:
                raise FirstlangError("adapting needs two languages or more, since one can't be told from its topic")
            by_track[name] = own
    if not by_track:
        raise FirstlangError(
            f"only essays and transcripts are adapted, and the base has {', '.join(base.tracks)} models"
        )
    if unused := {name for d in documents for name in d.inputs} - {TRACKS[name][0] for name in by_track}:
        warn(f"the {' and '.join(sorted(unused))} inputs are not used: only the base's text models are adapted")
    return by_track


def _held_out(
    base: Bundle, name: str, documents: list[Document], labels: tuple[str, ...], run: Run
) -> tuple[Figures, Figures, str]:
    """Before and after, among all labels. The base can't be right on a language that it lacks."""
    splits, folds = splits_of(documents, assign_folds(documents, FOLDS, run.seed)), []
    with task("held-out folds", len(splits)) as advance:
        for split in splits:
            train, held = ([documents[i] for i in rows] for rows in (split.train, split.held))
            folds.append(score(with_adapted(base, name, train, run, labels), held, Options())[name])
            advance()
    after, default = pool(folds), base.tracks[name].default
    anyone = [replace(document, label=base.tracks[name].labels[0]) for document in after.documents]
    old = score(base, anyone, Options(model=default))[name]
    widen = np.array([[known == label for label in labels] for known in old.labels])
    before = metrics.figures(old.probabilities[default] @ widen, old.candidates[default] @ widen, after.targets)
    return before, after.figures[ADAPTED], f"{len(splits)} outer folds of the {len(documents):,} added texts"

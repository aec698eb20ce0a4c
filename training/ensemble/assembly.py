"""From a corpus and a recipe to a bundle."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np

from firstlang.models.audio.embedder import Embedder
from firstlang.models.bundle.contents import Bundle, Model, Provenance, Vectors
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.factor import Factor
from firstlang.models.inference.probing import PROBE_TEXT, probe
from firstlang.models.members.member import Cost
from firstlang.models.sample import TEXT_INPUTS, TRACK_OF, TRACKS
from firstlang.models.text.formatting import has_one_case
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.recordings import fit_embedder
from firstlang.training.ensemble import guards
from firstlang.training.ensemble.cohort import Cohort, fit_cohorts
from firstlang.training.ensemble.pairing import fit_pairings
from firstlang.training.ensemble.stages import FittedTrack, fit_track
from firstlang.training.run import Run

LIBRARIES = ("firstlang", "numpy", "scipy", "numba", "scikit-learn", "textblob")
UNNAMED_EXTRACTOR = "unnamed"


@dataclass(frozen=True)
class Members:
    """The costly part of training. Several sets of models can be made from it."""

    corpus: Corpus
    cohorts: list[Cohort]
    embedder: Embedder | None


def fit_bundle(corpus: Corpus, run: Run, dev: Sequence[Document] = ()) -> Bundle:
    members = fit_members(corpus, run)
    return assemble(members, fit_tracks(members, run, dev), run)


def fit_members(corpus: Corpus, run: Run, only_half: int | None = None) -> Members:
    """`only_half` fits the vector models on one half of each recording, for a test on other words."""
    recordings = [document.recording for document in corpus.documents if document.recording]
    embedder = fit_embedder(recordings, only_half) if recordings else None
    corpus = corpus.with_documents(embedded(corpus.documents, embedder))
    return Members(corpus, fit_cohorts(corpus, run, embedder, only_half), embedder)


def embedded(documents: Sequence[Document], embedder: Embedder | None) -> list[Document]:
    """Each recording's vector, as /embed/audio would give it."""
    return [
        replace(
            d,
            sample=replace(d.sample, ivector=embedder.project(d.recording.whole), seconds=d.recording.seconds),
        )
        if embedder and d.recording
        else d
        for d in documents
    ]


def fit_tracks(members: Members, run: Run, dev: Sequence[Document] = ()) -> dict[str, FittedTrack]:
    dev = embedded(dev, members.embedder)
    fitted = {name: fit_track(cohort, name, run, dev) for cohort in members.cohorts for name in cohort.tracks}
    tracks = {name: track for name in TRACKS if (track := fitted.get(name))}
    for name in tracks:
        if missing := [TRACK_OF[(i,)] for i in TRACKS[name] if TRACK_OF[(i,)] not in tracks]:
            raise FirstlangError(f"the recipe has {name} models, so it needs one for {' and '.join(missing)} too")
    if not tracks:
        raise FirstlangError(f'the recipe "{run.recipe.name}" has no model that these inputs can train')
    return tracks


def assemble(members: Members, fitted: dict[str, FittedTrack], run: Run) -> Bundle:
    tracks = {name: item.track for name, item in fitted.items()}
    groups, texts, vectors = {}, {}, None
    for cohort in members.cohorts:
        own = [name for name in cohort.tracks if name in tracks]
        if own:
            used = {member for name in own for model in tracks[name].models.values() for member in model.members}
            groups[tracks[own[0]].group] = cohort.group(used)
        for input in (input for input in TEXT_INPUTS if TRACK_OF[(input,)] in own):
            samples = [cohort.data.samples[row] for row in cohort.data.common]
            cased = bool(np.mean([s.recased or has_one_case(s.texts[input]) for s in samples]) < 0.5)
            texts[input] = guards.fit_text_guard([sample.texts[input] for sample in samples], cased)
        if "ivector" in own:
            vectors = _vectors(cohort, members)
    provenance = provenance_of(members.corpus.documents, run)
    pairings = fit_pairings(fitted)
    return Bundle(run.recipe.name, tracks, groups, run.preparation, texts, vectors, provenance, PROBE_TEXT, pairings)


def with_probes(bundle: Bundle, only: Collection[str] = TRACKS) -> Bundle:
    """Records what the models of those tracks answer to the probe."""

    def probed(track: str, name: str) -> Model:
        factor = Factor.of(bundle, track, name)
        is_local = bundle.cost(track, name) != Cost.REMOTE
        return replace(factor.model, probe=tuple(probe(bundle, factor).tolist()) if is_local else ())

    tracks = {
        t: replace(track, models={m: probed(t, m) for m in track.models})
        for t, track in bundle.tracks.items()
        if t in only
    }
    return replace(bundle, tracks=bundle.tracks | tracks)


def _vectors(cohort: Cohort, members: Members) -> Vectors:
    vectors = np.array([document.sample.ivector for document in cohort.data.people.documents])
    embedder, extractor = members.embedder, members.corpus.extractor
    crops = np.array([sample.vector for sample in cohort.data.samples] if embedder else [])
    guard = guards.fit_vector_guard(vectors, crops)
    if embedder:
        # Each fit has components of its own, so its vectors mean nothing to another bundle.
        extractor = f"whisper-base-pca-{hashlib.sha256(embedder.components.tobytes()).hexdigest()[:8]}"
    return Vectors(extractor or UNNAMED_EXTRACTOR, guard, guards.example_vector(guard, vectors), embedder)


def provenance_of(documents: Sequence[Document], run: Run) -> Provenance:
    hashed = sorted((value, d.label or "") for d in documents for value in d.fingerprints.values())
    return Provenance(
        recipe=run.recipe.model_dump(mode="json"),
        seed=run.seed,
        fingerprint=hashlib.sha256(repr(hashed).encode()).hexdigest(),
        versions={library: version(library) for library in LIBRARIES},
        seen=np.unique(np.array([value for value, _ in hashed], np.uint64)),
    )

"""Evaluating a saved bundle on a corpus that it may not match."""

from collections import Counter
from collections.abc import Sequence

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.screening import check_sample
from firstlang.models.sample import OTHER, TRACKS, label_key
from firstlang.training.data.corpus import DEV, TEST, Document
from firstlang.training.evaluation.answers import score
from firstlang.training.evaluation.held_out import Evaluation
from firstlang.training.progress import warn


def evaluate_bundle(bundle: Bundle, documents: Sequence[Document], options: Options) -> Evaluation:
    parts = {part: own for part in (DEV, TEST) if (own := [d for d in documents if d.part == part])}
    parts = parts or {"all": list(documents)}
    _check_against(bundle, [document for part in parts.values() for document in part])
    scored = {part: result for part, own in parts.items() if (result := score(bundle, own, options))}
    if not scored:
        raise FirstlangError(
            f"nothing can be scored: the bundle has {', '.join(bundle.tracks)} models for {', '.join(bundle.labels)}"
        )
    return Evaluation(scored, f"the bundle {bundle.name} on {' and '.join(scored)} documents", bundle)


def as_known_to(bundle: Bundle, languages: Sequence[str]) -> list[str] | None:
    """`languages` in the bundle's labels; one that it doesn't know is its `Other`."""
    known = {label_key(label): label for label in bundle.labels}
    return list(dict.fromkeys(known.get(label_key(name), OTHER) for name in languages)) or None


def _check_against(bundle: Bundle, documents: Sequence[Document]) -> None:
    for document in documents:
        try:
            if document.sample.inputs:
                check_sample(bundle, document.sample, 2**62)
        except InputError as error:
            raise FirstlangError(f"{document.where}: {error}") from error
    if any(d.audio for d in documents) and not (bundle.vectors and bundle.vectors.embedder):
        warn("the bundle was not trained on recordings, so they are left out")
    seen = set(bundle.provenance.seen.tolist())
    if repeated := sum(not seen.isdisjoint(document.fingerprints.values()) for document in documents):
        warn(f"the bundle was trained on {repeated} of these {len(documents)} documents, so the figures flatter it")
    for name, track in bundle.tracks.items():
        unknown = Counter(d.label for d in documents if d.has(name) and d.label not in track.labels)
        if unknown and len(TRACKS[name]) == 1:
            fate = f"scored as {OTHER}" if OTHER in track.labels else "left out"
            listed = ", ".join(f"{label} ({count})" for label, count in unknown.most_common())
            warn(f"the {name} models don't know {listed}; those are {fate}. `languages` narrows the test")

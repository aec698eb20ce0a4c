"""Evaluating a saved bundle on a corpus that it may not match."""

import os
from collections.abc import Sequence
from dataclasses import replace

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.inference.screening import check_sample
from firstlang.models.members.llm import client_of
from firstlang.models.members.member import Cost
from firstlang.training.data.corpus import DEV, TEST, Document
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.sources import labelling_notes
from firstlang.training.evaluation.answers import CACHED, NO_LIMIT, score, warn_of_unknown_labels
from firstlang.training.evaluation.held_out import Evaluation
from firstlang.training.progress import warn
from firstlang.training.run import Run


def evaluate_bundle(bundle: Bundle, documents: Sequence[Document], options: Options, run: Run) -> Evaluation:
    if any(document.source == LEARNERS for document in documents):
        raise FirstlangError(f"{LEARNERS} is model-written, so it is never a test set; name a corpus of real people")
    parts = {part: own for part in (DEV, TEST) if (own := [d for d in documents if d.part == part])}
    parts = parts or {"all": list(documents)}
    _check_against(bundle, [document for part in parts.values() for document in part])
    # No text is sent to a language model unless it is named.
    named = options.model or os.environ.get("FIRSTLANG_MODEL", "").strip()
    predictor = Predictor(bundle, services=run.services)
    if options.model and options.model not in predictor.models:
        raise InputError("model", f"there is no such model; choose from {', '.join(predictor.models)}")
    if sends := bool(named) and predictor.cost(named) == Cost.REMOTE:
        client_of(run.services)
    options, services = replace(options, model=named if sends else options.model), run.services if sends else CACHED
    scored = {part: result for part, own in parts.items() if (result := score(bundle, own, options, services))}
    if not scored:
        narrowed = "; `languages` must leave two of those or more" if options.languages else ""
        raise FirstlangError(
            f"nothing can be scored: the bundle has {', '.join(bundle.tracks)} models for "
            f"{', '.join(bundle.labels)}{narrowed}"
        )
    return Evaluation(scored, f"the bundle {bundle.name} on {' and '.join(scored)} documents", bundle)


def _check_against(bundle: Bundle, documents: Sequence[Document]) -> None:
    for document in documents:
        try:
            if document.sample.inputs:
                check_sample(bundle, document.sample, NO_LIMIT)
        except InputError as error:
            raise FirstlangError(f"{document.where}: {error}") from error
    if any(d.audio for d in documents) and not (bundle.vectors and bundle.vectors.embedder):
        warn("the bundle was not trained on recordings, so they are left out")
    seen = set(bundle.provenance.seen.tolist())
    if repeated := sum(not seen.isdisjoint(document.fingerprints.values()) for document in documents):
        warn(f"the bundle was trained on {repeated} of these {len(documents)} documents, so the figures flatter it")
    for note in labelling_notes(documents):
        warn(note)
    warn_of_unknown_labels(bundle, documents)

"""Another system's verdicts on the documents that an evaluation scored: a second bundle's, or a table's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import Context, copy_context
from dataclasses import replace

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options
from firstlang.models.sample import OTHER, label_key
from firstlang.training.data.account import some
from firstlang.training.data.corpus import Document
from firstlang.training.data.loading import with_recordings
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.comparing import Rival, Verdict
from firstlang.training.evaluation.folds import identity
from firstlang.training.evaluation.held_out import Evaluation
from firstlang.training.evaluation.predictions import Guess, Predictions
from firstlang.training.evaluation.saved_bundle import evaluate_bundle
from firstlang.training.progress import Advance, Listener, listening, say, task, warn
from firstlang.training.run import Run


class _Naming(Listener):
    """Passes messages on to whoever listened when it was made, under a name."""

    def __init__(self, name: str) -> None:
        self._name, self._outside = name, copy_context()

    def say(self, message: str) -> None:
        self._outside.run(say, f"{self._name}: {message}")

    def warn(self, message: str) -> None:
        self._outside.run(warn, f"{self._name}: {message}")

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        return self._outside.run(task, f"{self._name}: {description}", total)


def evaluate_named(bundle: Bundle, documents: Sequence[Document], options: Options, run: Run) -> Evaluation:
    """One of several bundles, on documents that were read for the first. Its messages say which it is."""
    listener, spelt = _Naming(bundle.name), {label_key(label): label for label in bundle.labels}
    documents = [replace(d, label=spelt.get(label_key(d.label or ""), d.label)) for d in documents]
    if bundle.vectors and bundle.vectors.embedder and not any(d.recording for d in documents):
        documents = with_recordings(documents)

    def evaluate() -> Evaluation:
        with listening(listener):
            return evaluate_bundle(bundle, documents, options, run)

    try:
        return Context().run(evaluate)  # an empty one, or each warning would be kept without the name too
    except FirstlangError as error:
        raise FirstlangError(f"{bundle.name}: {error}") from error


def from_bundle(evaluation: Evaluation, other: Evaluation) -> Iterator[Rival]:
    name = other.bundle.name
    for part, track, scored in _sections(evaluation):
        if not (theirs := other.parts.get(part, {}).get(track)):
            warn(f"{name} answers nothing in {track} ({part}), so that is not compared")
            continue
        spelt = {label_key(label): label for label in scored.labels}
        labels = [spelt.get(label_key(label), label) for label in theirs.labels]
        if unshared := sorted(set(labels) ^ set(scored.labels)):
            warn(
                f"only one of the two bundles knows {some(unshared)}, and more labels make a harder task; "
                "`languages` gives both the same"
            )
        answers = zip(theirs.documents, theirs.targets, theirs.probabilities[theirs.default], strict=True)
        found = {identity(d): (labels[t], Verdict(labels[p.argmax()], float(p[t]))) for d, t, p in answers}
        verdicts: list[Verdict | str] = []
        for document, target in zip(scored.documents, scored.targets, strict=True):
            true, verdict = found.pop(identity(document), (None, "no_prediction"))
            is_shared = scored.labels[target] in labels and true in (None, scored.labels[target])
            verdicts.append(verdict if is_shared else "unshared_label")
        extra = [document.id for document in theirs.documents if identity(document) in found]
        yield Rival(f"{name} ({theirs.default})", part, track, verdicts, extra)


def from_table(evaluation: Evaluation, predictions: Predictions) -> Iterator[Rival]:
    """A table that names no track of ours is compared with each, but for those scored by person or on other words."""
    named = predictions.tracks & evaluation.tracks.keys()
    wanted = named or {track for track in evaluation.tracks if "," not in track}
    given = {guess.id for guess in predictions.guesses}
    parts = {part for part, _, scored in _sections(evaluation) if any(d.id in given for d in scored.documents)}
    for part in evaluation.parts.keys() - parts:
        say(f"{predictions.name} has none of the {part} documents, so they are not compared.")
    for part, track, scored in _sections(evaluation):
        if track not in wanted or part not in parts:
            continue
        ids = Counter(d.id for _, name, own in _sections(evaluation) if name == track for d in own.documents)
        for system, guesses in predictions.systems(track if named else None).items():
            extra = [guess.id for guess in guesses if guess.id not in ids]
            yield Rival(system, part, track, _verdicts(scored, system, guesses, ids), extra)


def _verdicts(scored: Scored, system: str, guesses: list[Guess], ids: Counter[str]) -> list[Verdict | str]:
    by_id, spelt = defaultdict(list), {label_key(label): label for label in scored.labels}
    for guess in guesses:
        by_id[guess.id].append(guess)
    verdicts: list[Verdict | str] = []
    unknown, incomplete = Counter[str](), 0
    for document, target in zip(scored.documents, scored.targets, strict=True):
        if not (own := by_id[document.id]):
            verdicts.append("no_prediction")
        elif ids[document.id] > 1 or len({label_key(guess.label) for guess in own}) > 1:
            verdicts.append("ambiguous_id")
        elif not (label := own[0].label):
            verdicts.append("no_answer")
        else:
            unknown.update([] if label_key(label) in spelt else [label])
            shares = [own[0].probability(x) or 0.0 for x in scored.labels]
            is_whole = any(abs(sum(shares) / whole - 1) < 0.05 for whole in (1, 100))
            incomplete += any(shares) and not is_whole
            label = spelt.get(label_key(label), OTHER if OTHER in scored.labels else label)
            verdicts.append(Verdict(label, shares[target] / sum(shares) if is_whole else None))
    if unknown:
        listed = some([f"{label} ({count:,})" for label, count in unknown.most_common()])
        fate = OTHER if OTHER in scored.labels else "wrong"
        warn(f"{system} names labels that are not scored here, which count as {fate}: {listed}. See `label_map`")
    if incomplete:
        warn(f"{system}: in {incomplete:,} rows these labels' probabilities don't add up to 1, so it has no log loss")
    return verdicts


def _sections(evaluation: Evaluation) -> list[tuple[str, str, Scored]]:
    return [(part, track, scored) for part, tracks in evaluation.parts.items() for track, scored in tracks.items()]

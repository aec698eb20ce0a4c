"""From fitted members to a track's models, in stages: combine, calibrate for length, conformalise, score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firstlang.models.bundle.contents import Model, Track
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.calibration.uncertainty import LengthCurve, candidates
from firstlang.models.errors import FirstlangError
from firstlang.models.members.member import Cost
from firstlang.models.members.names import Voter
from firstlang.models.sample import IVECTOR, TRACKS
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.sources import labelling_notes
from firstlang.training.ensemble import calibration
from firstlang.training.ensemble.cohort import Cohort
from firstlang.training.ensemble.combining import Combined, combine
from firstlang.training.ensemble.held_out import HeldOut
from firstlang.training.ensemble.merging import merge
from firstlang.training.evaluation import metrics
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.kinds import learners_of
from firstlang.training.progress import warn
from firstlang.training.recipe import StackSpec
from firstlang.training.run import Run

INNER = "the inner folds that also tuned the models, which flatters them; publish those of an evaluation"
MODEL_WRITTEN = "model-written texts alone, so the figures and the probabilities say nothing of real people"


@dataclass(frozen=True)
class FittedModel:
    model: Model
    documents: list[Document]  # those that were held out, whole
    log_probabilities: np.ndarray  # (documents, labels)


@dataclass(frozen=True)
class FittedTrack:
    track: Track
    models: dict[str, FittedModel]


def fit_track(cohort: Cohort, track: str, run: Run, dev: Sequence[Document] = ()) -> FittedTrack | None:
    fitted = {name: model for name in run.recipe.models if (model := _fit_model(name, cohort, track, run, dev))}
    if not fitted:
        return None
    models, people = {name: item.model for name, item in fitted.items()}, cohort.data.people

    costs = {name: max(cohort.fitted[member].member.cost for member in model.members) for name, model in models.items()}
    default = _default(track, models, costs, run.recipe.default)
    measured_by, group = MODEL_WRITTEN if set(people.sources) == {LEARNERS} else INNER, "+".join(cohort.tracks)
    priors = (1,) * len(people.labels) * cohort.data.for_strangers
    return FittedTrack(
        Track(
            people.labels,
            people.counts,
            group,
            models,
            default,
            measured_by,
            labelling_notes(people.documents),
            priors,
        ),
        fitted,
    )


def _default(track: str, models: dict[str, Model], costs: dict[str, Cost], named: str | None) -> str:
    """Never a language model, so that no text leaves the machine unasked."""
    if not (local := [name for name in models if costs[name] != Cost.REMOTE]):
        raise FirstlangError(f"the recipe has only language models for {track}; add a local one, such as joined")
    if named in models and named not in local:
        warn(f'"{named}" sends texts away, so it is no default; FIRSTLANG_MODEL or a request can name it')
    return named if named in local else min(local, key=lambda name: (costs[name], models[name].figures.log_loss))


def _fit_model(name: str, cohort: Cohort, track: str, run: Run, dev: Sequence[Document]) -> FittedModel | None:
    spec, data = run.recipe.models[name], cohort.data
    if chosen := run.voters.get((track, name)):
        spec = spec.model_copy(update={"voters": tuple(map(Voter.parse, chosen))})
    wanted = chosen or dict.fromkeys(learner.name for learner in learners_of(name, track, run.recipe))
    if not (members := tuple(member for member in wanted if member in cohort.fitted)):
        return None

    combined = combine(spec, HeldOut.of_members(cohort, members), cohort, track, run, dev)
    if data.for_strangers:
        combined = combined.with_labels_alike()
    curve, log_p = calibrate_length(combined, data, TRACKS[track])
    held, probabilities = combined.held.whole, np.exp(log_p)
    thresholds = conformalise(probabilities, held.targets, per_label=run.recipe.coverage == "per_label")
    figures = metrics.figures(probabilities, candidates(probabilities, np.array(thresholds)), held.targets)

    model = Model(held.members, combined.combiner, curve, thresholds, figures)
    if isinstance(spec, StackSpec) and spec.merge:
        model = merge(model, f"{name}:{track}:merged", cohort)
    return FittedModel(model, [data.people.documents[i] for i in data.document[held.rows]], log_p)


def calibrate_length(combined: Combined, data: TrainingSet, inputs: tuple[str, ...]) -> tuple[LengthCurve, np.ndarray]:
    """The curve, and the whole documents' log probabilities under it."""
    held, prior = combined.held, data.log_prior
    log_ratios = combined.log_probabilities - prior
    lengths = np.array([data.samples[row].length(inputs) for row in held.rows])
    usual, floored = float(np.median(lengths[held.is_whole])), IVECTOR in inputs and len(inputs) > 1
    curve = LengthCurve()
    if not held.is_whole.all():  # a language model reads no shortened copies
        curve = calibration.fit_length_curve(log_ratios, prior, held.targets, lengths, usual, floored)
    return curve, log_softmax(prior + np.asarray(curve.alpha(lengths))[:, None] * log_ratios)[held.is_whole]


def conformalise(probabilities: np.ndarray, targets: np.ndarray, per_label: bool) -> tuple[float, ...]:
    """For each label, the probability that makes it a candidate."""
    true, labels = probabilities[np.arange(len(targets)), targets], range(probabilities.shape[1])
    return tuple(calibration.conformal_threshold(true[targets == label] if per_label else true) for label in labels)

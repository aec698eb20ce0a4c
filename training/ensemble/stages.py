"""From a cohort's out-of-fold scores to a track's calibrated models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from firstlang.models.bundle.contents import Model, Track, log_prior
from firstlang.models.calibration.combiners import Combiner, Gaussians, Vote, log_softmax, tally
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.errors import FirstlangError
from firstlang.models.members.group import is_encoder
from firstlang.models.sample import IVECTOR, TRACKS
from firstlang.training.data.corpus import Document, labelled_for
from firstlang.training.data.splitting import balanced_folds, units
from firstlang.training.ensemble import calibration, voting
from firstlang.training.ensemble.cohort import Cohort, Run
from firstlang.training.evaluation import metrics
from firstlang.training.members.kinds import members_of
from firstlang.training.recipe import GatedSpec, SingleSpec, Spec, StackSpec, VoteSpec

INNER = "the inner folds that also tuned the models, which flatters them; publish those of `firstlang evaluate`"


@dataclass(frozen=True)
class HeldOut:
    members: tuple[str, ...]
    rows: np.ndarray
    scores: np.ndarray  # (rows, members, labels)
    targets: np.ndarray

    def where(self, kept: np.ndarray) -> "HeldOut":
        return HeldOut(self.members, self.rows[kept], self.scores[kept], self.targets[kept])

    def of(self, places: Sequence[int]) -> "HeldOut":
        return HeldOut(tuple(self.members[i] for i in places), self.rows, self.scores[:, places], self.targets)


@dataclass(frozen=True)
class FittedTrack:
    track: Track
    # For each model, the whole documents that were held out and their log probabilities.
    held_out: dict[str, tuple[list[Document], np.ndarray]]


def fit_track(cohort: Cohort, name: str, run: Run, dev: Sequence[Document] = ()) -> FittedTrack | None:
    models, held_out, light = {}, {}, []
    for model_name, spec in run.recipe.models.items():
        if (name, model_name) in run.voters:
            spec = spec.model_copy(update={"voters": run.voters[name, model_name]})
        if isinstance(spec, GatedSpec):
            wanted = [f"{TRACKS[name][0]}:{model_name}:network"] if name in spec.tracks else []
        else:
            wanted = [member.name for member in members_of(spec, name, run.recipe)]
        if members := tuple(member for member in dict.fromkeys(wanted) if member in cohort.held):
            rows = cohort.held[members[0]][0]
            scores = np.stack([cohort.held[member][1] for member in members], axis=1)
            held = HeldOut(members, rows, scores, cohort.targets[cohort.rows.document[rows]])
            models[model_name], held_out[model_name] = _fit_model(spec, held, cohort, name, run, dev)
            if not isinstance(spec, GatedSpec) and not is_encoder(*models[model_name].members):
                light.append(model_name)
    if not models:
        return None
    default = run.recipe.default
    if default not in models:
        default = min(light or models, key=lambda model: models[model].figures.log_loss)
    return FittedTrack(Track(cohort.labels, cohort.counts, "+".join(cohort.tracks), models, default, INNER), held_out)


def _fit_model(
    spec: Spec, held: HeldOut, cohort: Cohort, track: str, run: Run, dev: Sequence[Document]
) -> tuple[Model, tuple[list[Document], np.ndarray]]:
    whole, prior, inputs = cohort.rows.whole[held.rows], log_prior(cohort.counts), TRACKS[track]
    combiner: Combiner
    if isinstance(spec, VoteSpec):
        places, combiner = _fit_vote(spec, held.where(whole), cohort, track, run, dev)
        held = held.of(places)
    elif isinstance(spec, SingleSpec) or spec.kind == "early":
        electorate = _electorate(_gaussians(held.where(whole)), held.where(whole), weighted=False)
        held = held.of(voting.ranked_order(electorate)[:1])
        combiner = _gaussians(held.where(whole))
    else:
        offsets = None
        if isinstance(spec, GatedSpec) or spec.kind == "baseline":  # a temperature alone keeps their winner
            offsets = prior * (isinstance(spec, GatedSpec) and spec.network.balance)
        combiner = calibration.fit_softmax(held.scores[whole], held.targets[whole], offsets)
    log_p = combiner.log_probabilities(held.scores)
    if isinstance(spec, StackSpec):
        log_p = _cross_fitted(held, whole, cohort.rows.fold[held.rows])
        used = np.flatnonzero(combiner.weights).tolist() or [0]  # type: ignore[union-attr]
        held = held.of(used)
        combiner = calibration.fit_softmax(held.scores[whole], held.targets[whole])

    lengths = np.array([cohort.rows.readings[row].length(inputs) for row in held.rows])
    floored = IVECTOR in inputs and len(inputs) > 1
    usual = float(np.median(lengths[whole]))
    curve = calibration.fit_length_curve(log_p - prior, prior, held.targets, lengths, usual, floored)
    log_p = log_softmax(prior + np.asarray(curve.alpha(lengths))[:, None] * (log_p - prior))[whole]

    probabilities, targets = np.exp(log_p), held.targets[whole]
    true = probabilities[np.arange(len(targets)), targets]
    per_label = run.recipe.coverage == "per_label"
    thresholds = [calibration.conformal_threshold(true[targets == i] if per_label else true) for i in range(len(prior))]
    figures = metrics.figures(probabilities, candidates(probabilities, np.array(thresholds)), targets)
    documents = [cohort.documents[i] for i in cohort.rows.document[held.rows[whole]]]
    return Model(held.members, combiner, curve, tuple(thresholds), figures), (documents, log_p)


def _cross_fitted(held: HeldOut, whole: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """A stack has enough weights to flatter itself, so each fold is judged by weights from the others."""
    log_p = np.zeros_like(held.scores[:, 0], float)
    for fold in np.unique(folds):
        others = held.where(whole & (folds != fold))
        layer = calibration.fit_softmax(others.scores, others.targets)
        log_p[folds == fold] = layer.log_probabilities(held.scores[folds == fold])
    return log_p


def _fit_vote(
    spec: VoteSpec, held: HeldOut, cohort: Cohort, track: str, run: Run, dev: Sequence[Document]
) -> tuple[list[int], Vote]:
    judged, documents = held, [cohort.documents[i] for i in cohort.rows.document[held.rows]]
    if spec.judge == "dev" and not spec.voters:
        documents, targets = labelled_for(track, cohort.labels, dev)
        if len(documents) < 2:
            raise FirstlangError(
                f"the recipe judges {track} votes on a dev set, and there is none; pass a corpus as `dev`"
            )
        scorers = cohort.scorers(held.members)
        scores = [scorers.scores(run.preparation.read(d.sample.only(TRACKS[track])), held.members) for d in documents]
        judged = HeldOut(held.members, np.arange(len(targets)), np.array(scores), targets)
    electorate = _electorate(_gaussians(held), judged, spec.weighted)
    if spec.voters:
        order = list(range(len(held.members)))
        selection = voting.Selection(order, electorate.accuracy_by_size(order), len(order))
    else:
        first_half = balanced_folds(units(documents), judged.targets, 2, run.seed) == 0
        selection = voting.select(electorate, spec.order, spec.size, first_half)

    places = selection.order[: selection.size]
    gaussians = _gaussians(held.of(places))
    tallies = tally(np.exp(gaussians.of_each_member(held.of(places).scores)), spec.weighted)
    temperature = calibration.fit_temperature(tallies, held.targets)
    names = held.of(selection.order).members
    return places, Vote(gaussians, spec.weighted, temperature, names, tuple(selection.accuracies))


def _gaussians(held: HeldOut) -> Gaussians:
    return calibration.fit_gaussians(held.scores, held.targets)


def _electorate(gaussians: Gaussians, judged: HeldOut, weighted: bool) -> voting.Electorate:
    return voting.Electorate.of(np.exp(gaussians.of_each_member(judged.scores)), judged.targets, weighted)

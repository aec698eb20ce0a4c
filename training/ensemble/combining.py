"""Choosing a model's members and fitting its combiner, on their out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firstlang.models.calibration.combiners import Combiner, Gaussians, Vote, tally
from firstlang.models.errors import FirstlangError
from firstlang.models.sample import TRACKS
from firstlang.training.data.corpus import Document, labelled_for
from firstlang.training.data.splitting import balanced_folds, units
from firstlang.training.ensemble import calibration, normalising, voting
from firstlang.training.ensemble.cohort import Cohort
from firstlang.training.ensemble.held_out import HeldOut
from firstlang.training.members.kinds import given_weights
from firstlang.training.recipe import SingleSpec, Spec, StackSpec, VoteSpec
from firstlang.training.run import Run


@dataclass(frozen=True)
class Combined:
    held: HeldOut  # of the members that the combiner uses
    combiner: Combiner
    log_probabilities: np.ndarray  # (rows, labels)

    @classmethod
    def by(cls, combiner: Combiner, held: HeldOut) -> "Combined":
        return cls(held, combiner, combiner.log_probabilities(held.scores))

    def with_labels_alike(self) -> "Combined":
        rows = self.held.labels_alike()
        return Combined(self.held.where(rows), self.combiner, self.log_probabilities[rows])


def combine(spec: Spec, held: HeldOut, cohort: Cohort, track: str, run: Run, dev: Sequence[Document]) -> Combined:
    if isinstance(spec, VoteSpec):
        return _vote(spec, held, cohort, track, run, dev)
    if isinstance(spec, SingleSpec) or spec.kind == "early":
        electorate = _electorate(_gaussians(held.whole, cohort), held.whole, weighted=False)
        best = held.of(voting.ranked_order(electorate)[:1])
        return Combined.by(_gaussians(best.whole, cohort), best)
    if cohort.data.for_strangers:
        return Combined.by(_normalised(spec, held.whole, cohort, track, run), held)
    if isinstance(spec, StackSpec):
        return _stack(held, cohort.data.fold[held.rows])
    offsets = cohort.fitted[held.members[0]].offsets if len(held.members) == 1 else None
    return Combined.by(calibration.fit_softmax(held.whole.scores, held.whole.targets, offsets), held)


def _normalised(spec: Spec, held: HeldOut, cohort: Cohort, track: str, run: Run) -> Combiner:
    if not isinstance(spec, StackSpec):
        return normalising.fit_normalised(held)
    given, labels = given_weights(spec, track, run.recipe), cohort.data.people.labels
    families = [[labels.index(label) for label in family if label in labels] for family in spec.families]
    return normalising.fit_normalised(held, [given[name] for name in held.members if given], families)


def _stack(held: HeldOut, folds: np.ndarray) -> Combined:
    # A stack has enough weights to flatter itself, so each fold is judged by weights from the others.
    log_p = np.zeros_like(held.scores[:, 0], float)
    for fold in np.unique(folds):
        others = held.where(folds != fold).whole
        layer = calibration.fit_softmax(others.scores, others.targets)
        log_p[folds == fold] = layer.log_probabilities(held.scores[folds == fold])
    weights = calibration.fit_softmax(held.whole.scores, held.whole.targets).weights
    used = held.of(np.flatnonzero(weights).tolist() or [0])
    return Combined(used, calibration.fit_softmax(used.whole.scores, used.whole.targets), log_p)


def _vote(spec: VoteSpec, held: HeldOut, cohort: Cohort, track: str, run: Run, dev: Sequence[Document]) -> Combined:
    judged = whole = held.whole
    documents = [cohort.data.people.documents[i] for i in cohort.data.document[whole.rows]]
    if spec.judge == "dev" and not spec.voters:
        documents, judged = _on_dev(held.members, cohort, track, run, dev)
    electorate = _electorate(_gaussians(whole, cohort), judged, spec.weighted)
    if spec.voters:
        order = list(range(len(held.members)))
        selection = voting.Selection(order, electorate.accuracy_by_size(order), len(order))
    else:
        first_half = balanced_folds(units(documents), judged.targets, 2, run.seed) == 0
        selection = voting.select(electorate, spec.order, spec.size, first_half)

    voters = held.of(selection.order[: selection.size])
    gaussians = _gaussians(voters.whole, cohort)
    counted = voters.whole.where(whole.labels_alike()) if cohort.data.for_strangers else voters.whole
    tallies = tally(np.exp(gaussians.of_each_member(counted.scores)), spec.weighted)
    temperature = calibration.fit_temperature(tallies, counted.targets)
    order_names = held.of(selection.order).members
    return Combined.by(Vote(gaussians, spec.weighted, temperature, order_names, tuple(selection.accuracies)), voters)


def _on_dev(
    members: tuple[str, ...], cohort: Cohort, track: str, run: Run, dev: Sequence[Document]
) -> tuple[list[Document], HeldOut]:
    documents, targets = labelled_for(track, cohort.data.people.labels, dev)
    if len(documents) < 2:
        raise FirstlangError(f"the recipe judges {track} votes on a dev set, and there is none; give one as `dev`")
    group = cohort.group(members)
    scores = [group.scores(run.preparation.prepare(d.sample.only(TRACKS[track])), members) for d in documents]
    rows, sources = np.arange(len(targets)), np.array([document.source for document in documents])
    return documents, HeldOut(members, rows, np.array(scores), targets, np.ones(len(rows), bool), sources)


def _gaussians(held: HeldOut, cohort: Cohort) -> Gaussians:
    if cohort.data.for_strangers:
        return normalising.fit_normalised_gaussians(held)
    return calibration.fit_gaussians(held.scores, held.targets)


def _electorate(gaussians: Gaussians, judged: HeldOut, weighted: bool) -> voting.Electorate:
    return voting.Electorate.of(np.exp(gaussians.of_each_member(judged.scores)), judged.targets, weighted)

"""A whole evaluation, from the corpora's paths to figures that can be cited."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from firstlang.models.bundle.contents import Bundle, Provenance
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Options, Priors
from firstlang.models.sample import TRACKS
from firstlang.training.checks import check_run
from firstlang.training.data.account import some
from firstlang.training.data.corpus import Document
from firstlang.training.data.labels import FEWEST_DOCUMENTS
from firstlang.training.data.loading import CorpusOptions, load_corpus, load_for_bundle
from firstlang.training.data.readers.table import Source
from firstlang.training.ensemble.assembly import provenance_of
from firstlang.training.evaluation import audit
from firstlang.training.evaluation.comparing import Comparison, compare
from firstlang.training.evaluation.figures import Json, figures_of
from firstlang.training.evaluation.folds import Placed, split_of
from firstlang.training.evaluation.held_out import Evaluation, evaluate_recipe
from firstlang.training.evaluation.predictions import Predictions, read_predictions
from firstlang.training.evaluation.rivals import evaluate_named, from_bundle, from_table
from firstlang.training.evaluation.saved_bundle import evaluate_bundle
from firstlang.training.patterns.survey import Glance, glance
from firstlang.training.progress import kept_warnings, warn
from firstlang.training.run import Run


@dataclass(frozen=True)
class Design:
    """What to measure: a saved bundle if there is one, else the run's recipe."""

    bundle: Bundle | None = None
    folds: int | None = None
    dev: Source | None = None
    priors: Priors | None = None
    audit: bool = True
    other_bundles: Sequence[Bundle] = ()  # to compare `bundle` with, under their names
    against: Sequence[Source] = ()  # other systems' predictions
    model: str | None = None  # the one to score of a saved bundle, in place of all its local ones


@dataclass(frozen=True)
class Study:
    corpora: list[str]
    design: Design
    evaluation: Evaluation
    split: list[Placed]  # empty for a saved bundle
    comparisons: list[Comparison]
    audits: dict[str, audit.Audit]
    provenance: Provenance  # of this run and the whole corpus, not of one fold's bundle
    warnings: list[str]

    @cached_property
    def figures(self) -> dict[str, dict[str, Json]]:
        """By part and track, as the evaluation's."""
        bundle, seed = self.evaluation.bundle, self.provenance.seed
        return {
            part: {track: figures_of(scored, track, bundle, seed) for track, scored in tracks.items()}
            for part, tracks in self.evaluation.parts.items()
        }

    @cached_property
    def features(self) -> dict[str, Glance]:
        tracks = self.evaluation.tracks
        return {
            track: glance(scored.documents, scored.labels, scored.targets, TRACKS[track][0])
            for track in audit.TEXT_TRACKS
            if (scored := tracks.get(track))
        }

    @cached_property
    def caveats(self) -> list[str]:
        """What was not checked, and what the corpus can't show."""
        return [*self._unchecked(), *self._unknown()]

    def as_json(self) -> dict[str, Any]:
        parts = {part: _nested(tracks) for part, tracks in self.figures.items()}
        return {
            "method": self.evaluation.method,
            "tracks": list(parts.values())[-1],
            **({"parts": parts} if len(parts) > 1 else {}),
            "comparisons": [asdict(comparison) for comparison in self.comparisons],
            "audit": {track: asdict(found) for track, found in self.audits.items()},
            "features": {track: found.as_json() for track, found in self.features.items()},
            "warnings": self.warnings,
            "caveats": self.caveats,
            "version": self.provenance.versions["firstlang"],
            "recipe": self.evaluation.bundle.provenance.recipe,
            "seed": self.provenance.seed,
            "corpus_digest": self.provenance.fingerprint,
            "libraries": self.provenance.versions,
        }

    def _unchecked(self) -> Iterator[str]:
        if not self.design.audit:
            yield "the corpus was not checked for shortcuts, since the audit was switched off"
            return
        for track in (track for track in self.evaluation.tracks if len(TRACKS.get(track, ())) == 1):
            if track in self.audits:
                for check, reason in self.audits[track].not_run.items():
                    yield f"the {track} audit could not check {check}: {reason}"
            elif track in audit.TEXT_TRACKS:
                yield f"{track} was not checked for shortcuts, which takes {audit.FEWEST_DOCUMENTS} texts of two labels"
            else:
                yield f"{track} was not checked for shortcuts, such as a microphone that goes with a language"

    def _unknown(self) -> Iterator[str]:
        tracks = {track: scored for track, scored in self.evaluation.tracks.items() if len(TRACKS.get(track, ())) == 1}
        if not any(document.author for scored in tracks.values() for document in scored.documents):
            yield (
                "no column names the writers, so each document counts as another person's. If some wrote several, "
                "the figures are too good: name the column with `author_column`"
            )
        for track, scored in tracks.items():
            counts = zip(scored.labels, scored.confusion(scored.default).sum(axis=1), strict=True)
            if few := [f"{label} ({count})" for label, count in counts if count < FEWEST_DOCUMENTS]:
                yield f"too few {track} documents were scored to say much of {some(few)}"


def run_study(sources: Sequence[Source], corpus_options: CorpusOptions, design: Design, run: Run) -> Study:
    with kept_warnings() as warnings:
        if design.priors:
            how = "to uniform" if isinstance(design.priors, str) else "to the weights given"
            warn(f"the priors were changed {how}; the figures hold only for requests that change them alike")
        if design.bundle:
            documents, split = load_for_bundle(sources, corpus_options, design.bundle), []
            tables = [read_predictions(source, documents, corpus_options) for source in design.against]
            evaluation, others = _of_bundles(
                [design.bundle, *design.other_bundles], documents, corpus_options, design, run
            )
            audits = audit.audit_test_corpus(evaluation, run) if design.audit else {}
        else:
            on_parts = not (design.folds or corpus_options.group_by)
            corpus = load_corpus(sources, corpus_options, design.dev, tests_on_dev=on_parts)
            check_run(corpus, run)
            documents, others = list(corpus.documents), []
            tables = [read_predictions(source, documents, corpus_options) for source in design.against]
            evaluation = evaluate_recipe(corpus, run, design.folds, Options(priors=design.priors))
            split = split_of(corpus, evaluation, design.folds, run)
            audits = audit.audit_corpus(corpus, run) if design.audit else {}
        comparisons = _compared(evaluation, [*others, *tables], run)
        for warning in (warning for found in audits.values() for warning in found.warnings):
            warn(warning)
    names = [getattr(source, "name", str(source)) for source in sources]
    return Study(names, design, evaluation, split, comparisons, audits, provenance_of(documents, run), warnings)


def _of_bundles(
    bundles: list[Bundle], documents: list[Document], corpus_options: CorpusOptions, design: Design, run: Run
) -> tuple[Evaluation, list[Evaluation]]:
    if corpus_options.group_by:
        warn("`group_by` has no effect, since a saved bundle is scored without folds")
    options = Options(design.model, corpus_options.languages or None, design.priors)
    evaluate = evaluate_named if design.other_bundles else evaluate_bundle
    first, *others = (evaluate(bundle, documents, options, run) for bundle in bundles)
    return first, others


def _compared(evaluation: Evaluation, others: Sequence[Evaluation | Predictions], run: Run) -> list[Comparison]:
    comparisons = []
    for other in others:
        rivals = from_table(evaluation, other) if isinstance(other, Predictions) else from_bundle(evaluation, other)
        if not (found := [made for rival in rivals if (made := compare(evaluation, rival, run.seed))]):
            name = other.name if isinstance(other, Predictions) else other.bundle.name
            raise FirstlangError(f"{name}: answers none of the documents that were scored, so nothing can be compared")
        comparisons += found
    return comparisons


def _nested(tracks: dict[str, Json]) -> dict[str, Json]:
    """What is named "essay, by person" goes under "essay", as `by_person`."""
    nested: dict[str, Json] = {}
    for name in sorted(tracks, key=lambda name: name.count(",")):
        *owners, own = name.split(", ")
        place: Json = nested
        for owner in owners:
            place = place[owner.replace(" ", "_")]
        place[own.replace(" ", "_")] = dict(tracks[name])
    return nested

"""A whole evaluation, from the corpora's paths to figures that can be cited."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from firstlang.models.bundle.contents import Bundle, Provenance
from firstlang.models.inference.options import Options, Priors
from firstlang.training.checks import check_run
from firstlang.training.data.loading import CorpusOptions, load_corpus, load_for_bundle
from firstlang.training.data.readers.table import Source
from firstlang.training.ensemble.assembly import provenance_of
from firstlang.training.evaluation import results
from firstlang.training.evaluation.audit import Audit, audit_corpus, audit_test_corpus
from firstlang.training.evaluation.held_out import Evaluation, evaluate_recipe
from firstlang.training.evaluation.saved_bundle import evaluate_bundle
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


@dataclass(frozen=True)
class Study:
    corpora: list[str]
    evaluation: Evaluation
    audits: dict[str, Audit]
    provenance: Provenance  # of this run and the whole corpus, not of one fold's bundle
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            **results.as_json(self.evaluation),
            "audit": {name: asdict(audit) for name, audit in self.audits.items()},
            "warnings": self.warnings,
            "version": self.provenance.versions["firstlang"],
            "recipe": self.evaluation.bundle.provenance.recipe,
            "seed": self.provenance.seed,
            "corpus_digest": self.provenance.fingerprint,
            "libraries": self.provenance.versions,
        }


def run_study(sources: Sequence[Source], corpus_options: CorpusOptions, design: Design, run: Run) -> Study:
    with kept_warnings() as warnings:
        if design.bundle:
            documents = load_for_bundle(sources, corpus_options, design.bundle)
            options = Options(languages=corpus_options.languages or None, priors=design.priors)
            evaluation = evaluate_bundle(design.bundle, documents, options, run)
            audits = audit_test_corpus(evaluation, run) if design.audit else {}
        else:
            corpus = load_corpus(sources, corpus_options, design.dev)
            check_run(corpus, run)
            documents = list(corpus.documents)
            evaluation = evaluate_recipe(corpus, run, design.folds, Options(priors=design.priors))
            audits = audit_corpus(corpus, run) if design.audit else {}
        for warning in (warning for audit in audits.values() for warning in audit.warnings):
            warn(warning)
    names = [getattr(source, "name", str(source)) for source in sources]
    return Study(names, evaluation, audits, provenance_of(documents, run), warnings)

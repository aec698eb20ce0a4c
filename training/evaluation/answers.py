"""A bundle's answers for labelled documents: those that `predict` gives, as arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from firstlang.models.bundle.contents import Bundle, Figures, Recall
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.errors import InputError
from firstlang.models.inference.options import Options, wanted_labels
from firstlang.models.inference.person import Person
from firstlang.models.inference.predictor import Predictor
from firstlang.models.inference.product import PRODUCT
from firstlang.models.members.llm import LLM
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Prediction
from firstlang.models.preparation import Services
from firstlang.models.sample import IVECTOR, OTHER, TEXT, TRACK_OF, TRACKS, TRANSCRIPT, label_key
from firstlang.training.answering import answer_each
from firstlang.training.data.corpus import Document, labelled_for
from firstlang.training.data.loading import max_characters
from firstlang.training.ensemble.assembly import embedded
from firstlang.training.evaluation import metrics
from firstlang.training.progress import task, warn

PAIRS = ((TEXT, TRANSCRIPT), (TEXT, IVECTOR))
NO_LIMIT = 2**62  # the texts' lengths were checked as they were read
BY_PERSON = ", by person"
CACHED = Services(cache=True)


@dataclass(frozen=True)
class Scored:
    """One set of inputs, on documents that its models were not fitted on."""

    inputs: tuple[str, ...]
    labels: tuple[str, ...]
    documents: list[Document]
    targets: np.ndarray
    priors: np.ndarray  # (documents, labels), like the rest
    probabilities: dict[str, np.ndarray]  # by model
    candidates: dict[str, np.ndarray]
    default: str
    training_accuracy: dict[str, float] = field(default_factory=dict)  # of the models that need torch
    refused: int = 0  # documents that got no answer, and are in no figure

    @cached_property
    def figures(self) -> dict[str, Figures]:
        return {m: metrics.figures(p, self.candidates[m], self.targets) for m, p in self.probabilities.items()}

    @property
    def prior_figures(self) -> Figures:
        return metrics.figures(self.priors, candidates(self.priors, None), self.targets)

    def recalls_by_source(self, model: str) -> dict[str, dict[str, Recall]]:
        right = self.probabilities[model].argmax(axis=1) == self.targets
        cells = [
            (document.source, self.labels[target])
            for document, target in zip(self.documents, self.targets, strict=True)
        ]
        hits = Counter(cell for cell, is_right in zip(cells, right, strict=True) if is_right)
        found: dict[str, dict[str, Recall]] = {}
        for (source, label), texts in sorted(Counter(cells).items()):
            found.setdefault(source, {})[label] = Recall(hits[source, label], texts)
        return found

    def confusion(self, model: str) -> np.ndarray:
        return metrics.confusion(self.probabilities[model].argmax(axis=1), self.targets, len(self.labels))


def pool(folds: Sequence[Scored]) -> Scored:
    """The default is the one that most folds chose."""
    first = folds[0]
    folds = [fold for fold in folds if fold.labels == first.labels]
    models = [model for model in first.probabilities if all(model in fold.probabilities for fold in folds)]
    defaults = Counter(fold.default for fold in folds if fold.default in models)
    return Scored(
        first.inputs,
        first.labels,
        [document for fold in folds for document in fold.documents],
        np.concatenate([fold.targets for fold in folds]),
        np.concatenate([fold.priors for fold in folds]),
        {model: np.concatenate([fold.probabilities[model] for fold in folds]) for model in models},
        {model: np.concatenate([fold.candidates[model] for fold in folds]) for model in models},
        max(models, key=defaults.__getitem__),
        {m: float(np.mean([fold.training_accuracy[m] for fold in folds])) for m in first.training_accuracy},
        sum(fold.refused for fold in folds),
    )


def score(
    bundle: Bundle, documents: Sequence[Document], options: Options, services: Services = CACHED
) -> dict[str, Scored]:
    """For each set of inputs that the bundle and the documents share, with each of its models."""
    predictor = Predictor(bundle, NO_LIMIT, services=services, falls_back=False)
    documents = embedded(documents, bundle.vectors.embedder if bundle.vectors else None)
    present = {document.sample.inputs for document in documents}
    scored = {}
    for inputs in (*TRACKS.values(), *(pair for pair in PAIRS if pair in present)):
        if all(TRACK_OF[(name,)] in bundle.tracks for name in inputs):
            own = [document for document in documents if set(inputs) <= set(document.sample.inputs)]
            name = TRACK_OF.get(inputs) or "+".join(TRACK_OF[(name,)] for name in inputs)
            if own and (result := _score_inputs(predictor, name, inputs, own, options)):
                scored[name] = result
                if any(document.author for document in own) and (
                    result := _score_people(predictor, name, inputs, _people(own), options)
                ):
                    scored[name + BY_PERSON] = result
    return scored


def warn_of_unknown_labels(bundle: Bundle, documents: Sequence[Document]) -> None:
    for name, track in bundle.tracks.items():
        unknown = Counter(d.label for d in documents if d.has(name) and d.label not in track.labels)
        if unknown and len(TRACKS[name]) == 1:
            fate = f"scored as {OTHER}" if OTHER in track.labels else "left out"
            listed = ", ".join(f"{label} ({count})" for label, count in unknown.most_common())
            warn(f"the {name} models don't know {listed}; those are {fate}. `languages` narrows the test")


def _score_inputs(
    predictor: Predictor, name: str, inputs: tuple[str, ...], documents: list[Document], options: Options
) -> Scored | None:
    default = predictor.route(inputs)
    labels = _considered(options.languages, default.labels)
    documents, targets = labelled_for(TRACK_OF[inputs[:1]], labels, documents)
    models = [model for model in _models(predictor, inputs, options.model) if options.model in (None, model)]
    if not documents or not models or len(labels) < 2:  # among one label, every answer would be right
        return None

    options = replace(options, languages=labels if options.languages else None)
    asked = [replace(document, sample=document.sample.only(inputs), audio=None) for document in documents]
    answers = {model: _answers(predictor, asked, replace(options, model=model)) for model in models}
    answered = np.array([all(isinstance(a, Prediction) for a in row) for row in zip(*answers.values(), strict=True)])
    if refused := np.flatnonzero(~answered).tolist():
        first = f"{documents[refused[0]].where}: {answers[models[0]][refused[0]]}"
        warn(f"{len(refused)} {name} documents get no answer, so they are in no figure; the first is {first}")
    if not answered.any():
        return None

    kept = {
        model: [a for a, ok in zip(own, answered, strict=True) if ok and isinstance(a, Prediction)]
        for model, own in answers.items()
    }
    log_prior = wanted_labels(options, default.labels, default.log_prior, predictor.bundle.labels).log_prior
    prior = np.exp(log_prior[[default.labels.index(label) for label in labels]])
    return Scored(
        inputs,
        labels,
        [document for document, ok in zip(documents, answered, strict=True) if ok],
        targets[answered],
        np.tile(prior / prior.sum(), (answered.sum(), 1)),
        {m: np.array([[a.probabilities.get(x, 0.0) for x in labels] for a in own]) for m, own in kept.items()},
        {m: np.array([[x in a.candidates for x in labels] for a in own]) for m, own in kept.items()},
        options.model or default.model,
        refused=len(refused),
    )


def _people(documents: list[Document]) -> list[list[Document]]:
    by_author: dict[object, list[Document]] = {}
    for document in documents:
        by_author.setdefault((document.author, document.label) if document.author else document, []).append(document)
    return list(by_author.values())


def _score_people(
    predictor: Predictor, name: str, inputs: tuple[str, ...], people: list[list[Document]], options: Options
) -> Scored | None:
    """Without language models, for which each person would cost another call."""
    local = replace(predictor, services=replace(predictor.services, language_model=None))
    joined = [
        replace(
            first,
            id=first.author or first.id,
            sample=Person.of([d.sample.only(inputs) for d in own], local.bundle, max_characters()).sample,
        )
        for own in people
        for first in own[:1]
    ]
    return _score_inputs(local, name + BY_PERSON, inputs, joined, options)


def _considered(languages: Sequence[str] | None, labels: tuple[str, ...]) -> tuple[str, ...]:
    """A language that the model doesn't know is its `Other`, if it has one."""
    spelt = {label_key(label): label for label in labels}
    named = dict.fromkeys(spelt.get(label_key(name), OTHER) for name in languages or labels)
    return tuple(label for label in named if label in labels)


def _models(predictor: Predictor, inputs: tuple[str, ...], named: str | None) -> list[str]:
    """Language models only where the caller has lent the predictor one."""
    track = predictor.bundle.tracks.get(TRACK_OF.get(inputs, ""))
    has_product = len(inputs) > 1 and predictor.route(inputs, PRODUCT).labels == predictor.route(inputs).labels
    reads = [LLM] if named == LLM and inputs in ((TEXT,), (TRANSCRIPT,)) else []
    names = dict.fromkeys([*(track.models if track else ()), *([PRODUCT] if has_product else []), *reads])
    return [name for name in names if predictor.services.language_model or predictor.cost(name) != Cost.REMOTE]


def _answers(predictor: Predictor, documents: list[Document], options: Options) -> list[Prediction | InputError]:
    answers = []
    with task(f"scoring with {options.model}", len(documents)) as advance:
        for _, answer in answer_each(predictor, documents, options):
            answers.append(answer)
            advance()
    return answers

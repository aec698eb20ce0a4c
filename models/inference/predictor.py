"""The one way from a sample to a prediction, for Python, the commands, evaluation and the server."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.codes import codes_of
from firstlang.models.errors import FirstlangError
from firstlang.models.inference import explaining
from firstlang.models.inference.factor import Factor
from firstlang.models.inference.options import Options, Wanted, wanted_labels
from firstlang.models.inference.person import Person
from firstlang.models.inference.probing import check_probe
from firstlang.models.inference.product import PRODUCT, lend
from firstlang.models.inference.reader import with_reader, without_reader
from firstlang.models.inference.routing import Route, find_route
from firstlang.models.inference.screening import check_sample, field_name, screen
from firstlang.models.llm.client import Client, LanguageModel, LanguageModelError
from firstlang.models.members.llm import LLM, client_of
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Notice, Passage, Prediction
from firstlang.models.preparation import NO_SERVICES, PreparedSample, Services
from firstlang.models.sample import INPUTS, IVECTOR, MAX_CHARACTERS, OTHER, TRACK_OF, TRACKS, Sample

_NO_OPTIONS = Options()
UNMARKED = Notice(
    "unexplained_audio",
    "The sound of the recording counted, but can't be marked: only passages of a text or a transcript can.",
)


@dataclass
class Predictor:
    bundle: Bundle
    max_characters: int = MAX_CHARACTERS
    vector_hint: str = ""  # ends the warning `unfamiliar_vector`, with where the caller's users get one that works
    services: Services = NO_SERVICES
    default_model: str | None = None  # answers where a request names none, for the inputs that have it
    falls_back: bool = True  # to the bundle's own model, when the language model fails

    def __post_init__(self) -> None:
        self._routes: dict[tuple[tuple[str, ...], str | None], Route] = {}
        self._probed: set[tuple[str, str]] = set()
        self._costs = {
            model: max(self.bundle.cost(name, model) for name, own in self.bundle.tracks.items() if model in own.models)
            for track in self.bundle.tracks.values()
            for model in track.models
        }
        default_cost = max(self.bundle.cost(name, track.default) for name, track in self.bundle.tracks.items())
        self._costs |= {PRODUCT: default_cost, LLM: Cost.REMOTE}
        if self.default_model and self.default_model not in self._costs:
            raise FirstlangError(f"FIRSTLANG_MODEL: there is no such model; choose from {', '.join(self.models)}")
        if self.cost(None) == Cost.REMOTE:
            client_of(self.services)

    @classmethod
    def from_environment(
        cls, bundle: Bundle, llm: LanguageModel | None = None, cache_replies: bool = False, **fields: Any
    ) -> "Predictor":
        """With the language model and the default model that FIRSTLANG_LLM_* and FIRSTLANG_MODEL name."""
        services = Services(language_model=Client.of(llm, cache_replies))
        return cls(
            bundle, services=services, default_model=os.environ.get("FIRSTLANG_MODEL", "").strip() or None, **fields
        )

    @property
    def models(self) -> list[str]:
        """The names that a request may give."""
        return sorted(self._costs)

    def cost(self, model: str | None) -> Cost:
        """The most that a request naming this model can cost."""
        return self._costs.get(model or self.default_model or PRODUCT, Cost.LIGHT)

    def warm_up(self) -> None:
        """Compiles the loops and checks every light model; the rest are checked on first use."""
        for name, track in self.bundle.tracks.items():
            for model in track.models:
                if self.bundle.cost(name, model) == Cost.LIGHT:
                    self._probe(Factor.of(self.bundle, name, model))
        prepared = self.bundle.preparation.prepare(Sample(self.bundle.probe_text, self.bundle.probe_text))
        for name, guard in self.bundle.texts.items():
            guard.is_unfamiliar(prepared.texts[name])

    def predict(self, sample: Sample, options: Options = _NO_OPTIONS) -> Prediction:
        check_sample(self.bundle, sample, self.max_characters)
        model = options.model or self.default_model
        bundle = with_reader(self.bundle, options.languages) if model == LLM else self.bundle
        try:
            return self._predict(bundle, sample, options, model)
        except LanguageModelError as error:
            if not self.falls_back:
                raise
            return self._instead(error, sample, options)

    def predict_person(self, items: Sequence[Sample], options: Options = _NO_OPTIONS) -> Prediction:
        person = Person.of(items, self.bundle, self.max_characters)
        return person.by_item(self.predict(person.sample, options), range(len(items)))

    def _instead(self, error: LanguageModelError, sample: Sample, options: Options) -> Prediction:
        """The bundle's own default answers, which is never a language model."""
        known = tuple(name for name in sample.inputs if TRACK_OF[(name,)] in self.bundle.tracks)
        if not known:
            raise error
        answer = self._predict(self.bundle, sample, without_reader(options, self.route(known).labels), None)
        message = f"The language model {error.cause}, so the model {answer.model} answered in its place."
        return replace(answer, warnings=[Notice("llm_unavailable", message), *answer.warnings])

    def _predict(self, bundle: Bundle, sample: Sample, options: Options, model: str | None) -> Prediction:
        prepared = bundle.preparation.prepare(sample, self.services, options.explain)
        inputs, notices = screen(bundle, sample, prepared, self.vector_hint)
        if model and _gives_way(bundle, model, inputs, sample.inputs if options.model else INPUTS):
            model = None
        route = self.route(inputs, model) if bundle is self.bundle else find_route(bundle, inputs, model)
        wanted = wanted_labels(options, route.labels, route.log_prior, self.bundle.labels + route.labels)
        probabilities = self._probabilities(route, prepared, wanted)
        notices += (*wanted.notices, *route.notices)
        if options.explain and IVECTOR in inputs and sample.seconds is not None:
            notices.append(UNMARKED)
        notices += dict.fromkeys(n for f in route.factors for member in f.members for n in member.notices(prepared))

        labels, allowed = route.labels, wanted.allowed
        order = [i for i in np.argsort(-probabilities, kind="stable").tolist() if allowed is None or allowed[i]]
        values, chosen = probabilities.tolist(), candidates(probabilities, route.thresholds).tolist()
        return Prediction(
            track=TRACK_OF.get(inputs, "fusion"),
            model=route.model,
            bundle=self.bundle.name,
            inputs_used=[field_name(sample, name) for name in inputs],
            label=labels[order[0]],
            probabilities={labels[i]: values[i] for i in order},
            candidates=[labels[i] for i in order if chosen[i]],
            warnings=notices,
            codes=codes_of(labels if allowed is None else (labels[i] for i in sorted(order))),
            explanation=self._explain(sample, prepared, route, wanted, probabilities) if options.explain else None,
            transcript=sample.transcript if sample.transcribed else None,
        )

    def route(self, inputs: tuple[str, ...], model: str | None = None) -> Route:
        key = (inputs, model)
        return self._routes.get(key) or self._routes.setdefault(key, find_route(self.bundle, inputs, model))

    def _probabilities(self, route: Route, prepared: PreparedSample, wanted: Wanted) -> np.ndarray:
        """In proportion to the wanted prior times each factor's evidence."""
        evidence = 0.0
        for factor in route.factors:
            self._probe(factor)
            own = None if wanted.allowed is None else _own_labels(wanted.allowed, route.labels, factor.track.labels)
            evidence = evidence + lend(factor.evidence(prepared, own), factor.track.labels, route.labels)
        return np.exp(log_softmax(wanted.log_prior + evidence / route.temperature))

    def _probe(self, factor: Factor) -> None:
        if (factor.track_name, factor.name) not in self._probed:
            check_probe(self.bundle, factor)
            self._probed.add((factor.track_name, factor.name))

    def _explain(
        self, sample: Sample, prepared: PreparedSample, route: Route, wanted: Wanted, before: np.ndarray
    ) -> list[Passage]:
        if route.cost == Cost.REMOTE:
            return [passage for f in route.factors for member in f.members for passage in member.reasons(prepared)]
        label = int(before.argmax())
        budget = explaining.LINEAR if route.cost == Cost.LIGHT else explaining.NEURAL
        passages = []
        for name in (name for name in route.inputs if name != IVECTOR):

            def rescore(text: str, name: str = name) -> float:
                changed = self.bundle.preparation.prepare(replace(sample, **{name: text}))  # type: ignore[arg-type]
                return float(self._probabilities(route, changed, wanted)[label])

            text = getattr(sample, name)
            read = self.bundle.preparation.cut.get(name, len(text))
            passages += explaining.explain(name, text, read, float(before[label]), rescore, budget)
        return sorted(passages, key=lambda passage: -(passage.effect or 0))


def _gives_way(bundle: Bundle, model: str, usable: tuple[str, ...], meant_for: tuple[str, ...]) -> bool:
    """To the default, where the model was meant for more inputs than there are to use."""
    tracks = [set(TRACKS[name]) for name, track in bundle.tracks.items() if model in track.models]
    return any(own <= set(meant_for) for own in tracks) and not any(own <= set(usable) for own in tracks)


def _own_labels(allowed: np.ndarray, labels: tuple[str, ...], own: tuple[str, ...]) -> np.ndarray | None:
    """Which of a factor's labels stand for an allowed one."""
    wanted = {label if label in own else OTHER for label, kept in zip(labels, allowed, strict=True) if kept}
    mask = np.array([label in wanted for label in own])
    return mask if mask.any() else None

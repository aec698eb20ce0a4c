"""What the routes share: the predictor, the queues, the metrics and the API keys."""

import hashlib
import hmac
from typing import Any

from fastapi import Request
from firstlang.app.http.queues import Lane
from firstlang.app.schemas import Choices
from firstlang.app.settings import Settings
from firstlang.app.telemetry.metrics import Metrics
from firstlang.models.bundle.contents import Bundle
from firstlang.models.inference.options import prior_weights
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from starlette.exceptions import HTTPException


class Service:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.bundle, self.settings = bundle, settings
        if settings.priors is not None:
            prior_weights(settings.priors, bundle.labels, bundle.labels)  # a misspelt label stops start-up
        embeds = "POST /embed/audio makes one, and " if bundle.vectors and bundle.vectors.embedder else ""
        hint = f" For a vector that works, {embeds}/docs has an example."
        self.predictor = Predictor(bundle, settings.max_characters, vector_hint=hint)
        self.predictor.warm_up()
        self.metrics = Metrics(bundle.name)
        self.quick = Lane("prediction", settings.max_waiting, retry_after=1)
        self.batches = Lane("batch", settings.max_waiting_slow, retry_after=2)
        self.slow = Lane("explain and neural", settings.max_waiting_slow, retry_after=5)
        self.audio = Lane("audio", settings.max_waiting_slow, retry_after=10)
        self._keys = [_digest(key.get_secret_value()) for key in settings.api_keys]
        self._slow_models = {
            name
            for track_name, track in bundle.tracks.items()
            for model in track.models
            if bundle.needs_torch(track_name, model)
            for name in ((model, None, "product") if model == track.default else (model,))
        }

    def predict(self, sample: Sample, choices: Choices) -> dict[str, Any]:
        prediction = self.predictor.predict(sample, choices.options(self.settings.priors))
        self.metrics.count_prediction(sample, prediction)
        return prediction.as_dict()

    def is_slow(self, choices: Choices) -> bool:
        return choices.explain or choices.model in self._slow_models

    def authorise(self, request: Request) -> None:
        if not self._keys:
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        sent = _digest(request.headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else ""))
        # Digests of one length, and every key compared, so that the time tells nothing.
        if not sum(hmac.compare_digest(sent, key) for key in self._keys):
            detail = "Send a valid API key, as Authorization: Bearer KEY or as X-API-Key: KEY."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()

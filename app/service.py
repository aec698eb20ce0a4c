"""What the routes share: the predictor, the queues, the metrics and the API keys."""

from typing import Any

from firstlang.app.http.bodies import Bodies
from firstlang.app.http.keys import Keys
from firstlang.app.http.queues import Lane, QuickLane
from firstlang.app.schemas import Choices
from firstlang.app.settings import Settings
from firstlang.app.telemetry.metrics import Metrics
from firstlang.models.bundle.contents import Bundle
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample


class Service:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.bundle, self.settings = bundle, settings
        embeds = "POST /embed/audio makes one, and " if bundle.vectors and bundle.vectors.embedder else ""
        hint = f" For a vector that works, {embeds}/docs has an example."
        self.predictor = Predictor(bundle, settings.max_characters, vector_hint=hint)
        self.predictor.warm_up()
        self.metrics = Metrics(bundle.name)
        self.keys = Keys(settings.api_keys)
        self.bodies = Bodies(settings, len(bundle.labels), bundle.vectors.length if bundle.vectors else 0)
        self.quick = QuickLane("prediction", settings.max_waiting, retry_after=1)
        self.long = Lane("long text", settings.max_waiting, retry_after=2)
        self.batches = Lane("batch", settings.max_waiting_slow, retry_after=2)
        self.slow = Lane("explain and neural", settings.max_waiting_slow, retry_after=5)
        self.audio = Lane("audio", settings.max_waiting_slow, retry_after=10)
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

    def lane_for(self, choices: Choices) -> Lane | None:
        """Where a prediction with these choices must wait, if it is too slow for the queue that it came by."""
        return self.slow if choices.explain or choices.model in self._slow_models else None

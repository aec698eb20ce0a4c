"""The routes that describe the service: its bundle, its health, its metrics and its page."""

import math
import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.staticfiles import StaticFiles

from firstlang.app.schemas import BundleInfo, Health, LanguageModelInfo, Strangers, TrackInfo
from firstlang.app.service import Service
from firstlang.models.bundle.contents import Track
from firstlang.models.bundle.strangers import mean_recall, pooled, recalls
from firstlang.models.codes import codes_of
from firstlang.models.documents.reading import SUFFIXES
from firstlang.models.inference.predictor import Predictor
from firstlang.models.members.llm import LLM
from firstlang.models.members.member import Cost
from firstlang.models.pretrained import has_extra
from firstlang.models.sample import TRACKS

PAGE = Path(__file__).parent.parent / "page"
POLICY = "default-src 'self'; media-src 'self' blob:; img-src 'self' data:; frame-ancestors 'none'"


def add_routes(app: FastAPI, service: Service) -> None:
    info = _info(service)

    @app.get("/models", tags=["about"])
    async def models() -> BundleInfo:
        """Each set of inputs with its labels, models and measured figures."""
        return info

    @app.get("/health/live", tags=["operations"])
    async def live() -> Health:
        """The event loop answers."""
        return Health(status="ok")

    @app.get("/health/ready", tags=["operations"])
    async def ready() -> Health:
        """A worker accepts connections only once its bundle is checked and warm."""
        return Health(status="ok")

    @app.get(
        "/metrics",
        tags=["operations"],
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}},
    )
    def metrics() -> Response:
        """Prometheus metrics, summed over the workers."""
        return Response(service.metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(
            PAGE / "index.html", headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
        )

    # Windows takes types from its registry, where a script is often text/plain, which browsers won't run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/page", _Page(directory=PAGE))


class _Page(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"  # or after an upgrade a browser mixes old scripts with new
        return response


def _info(service: Service) -> BundleInfo:
    bundle, vectors, language_model = service.bundle, service.bundle.vectors, _language_model(service.predictor)
    return BundleInfo(
        bundle=bundle.name,
        starter=service.is_starter,
        labels=list(bundle.labels),
        codes=codes_of(bundle.labels),
        tracks={name: _track(name, track) for name, track in bundle.tracks.items()},
        ivector_length=vectors.length if vectors else None,
        extractor=vectors.extractor if vectors else None,
        audio=bool(vectors and vectors.embedder) and has_extra("audio"),
        transcription=bool("transcript" in bundle.tracks or language_model) and has_extra("audio"),
        documents=sorted(SUFFIXES),
        language_model=language_model,
        default_model=service.predictor.default_model,
        api_key_required=bool(service.settings.api_keys),
        limits={name: value for name, value in service.settings if name.startswith("max_")},
    )


def _track(name: str, track: Track) -> TrackInfo:
    by_label = pooled(track.strangers)
    corpora = {x: mean for x, own in track.strangers.items() if (mean := mean_recall(own)) is not None}
    strangers = Strangers(mean_recall=mean_recall(by_label), recalls=recalls(by_label), corpora=corpora)
    return TrackInfo(
        inputs=list(TRACKS[name]),
        labels=list(track.labels),
        documents=dict(zip(track.labels, track.counts, strict=True)),
        priors=dict(zip(track.labels, map(math.exp, track.log_prior), strict=True)),
        default=track.default,
        models={model_name: model.figures for model_name, model in track.models.items()},
        measured_by=track.measured_by,
        notes=list(track.notes),
        strangers=strangers if by_label else None,
    )


def _language_model(predictor: Predictor) -> LanguageModelInfo | None:
    if not (client := predictor.services.language_model):
        return None
    names = dict.fromkeys([LLM, *(name for track in predictor.bundle.tracks.values() for name in track.models)])
    remote = [name for name in names if predictor.cost(name) == Cost.REMOTE]
    return LanguageModelInfo(
        name=client.settings.model, host=client.host, models=remote, seconds=client.settings.seconds
    )

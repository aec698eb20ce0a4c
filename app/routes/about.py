"""The routes that describe the service: its bundle, its health, its metrics and its page."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from firstlang.app.schemas import BundleInfo, Health, TrackInfo
from firstlang.app.service import Service
from firstlang.models.codes import codes_of
from firstlang.models.sample import TRACKS
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.staticfiles import StaticFiles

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
        return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": POLICY})

    # Windows takes types from its registry, where a script is often text/plain, which browsers won't run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/page", StaticFiles(directory=PAGE))


def _info(service: Service) -> BundleInfo:
    bundle, vectors = service.bundle, service.bundle.vectors
    tracks = {
        name: TrackInfo(
            inputs=list(TRACKS[name]),
            labels=list(track.labels),
            documents=dict(zip(track.labels, track.counts, strict=True)),
            default=track.default,
            models={model_name: model.figures for model_name, model in track.models.items()},
            measured_by=track.measured_by,
            notes=list(track.notes),
        )
        for name, track in bundle.tracks.items()
    }
    return BundleInfo(
        bundle=bundle.name,
        starter=service.settings.bundle is None,
        labels=list(bundle.labels),
        codes=codes_of(bundle.labels),
        tracks=tracks,
        ivector_length=vectors.length if vectors else None,
        extractor=vectors.extractor if vectors else None,
        audio=bool(vectors and vectors.embedder),
        api_key_required=bool(service.settings.api_keys),
        limits={name: value for name, value in service.settings if name.startswith("max_")},
    )

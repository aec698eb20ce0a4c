"""Builds the application from its settings."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from firstlang.app import openapi
from firstlang.app.http import problems
from firstlang.app.routes import about, audio, predict
from firstlang.app.service import Service
from firstlang.app.settings import Settings
from firstlang.app.telemetry.logs import log
from firstlang.app.telemetry.observing import Observing
from firstlang.models.bundle.card import CAUTION
from firstlang.models.bundle.storage import STARTER, load_bundle
from starlette.middleware.cors import CORSMiddleware
from threadpoolctl import threadpool_limits

STARTER_NOTICE = "Serving the starter bundle, which is for non-commercial use; --bundle names your own."


def create_app(settings: Settings) -> FastAPI:
    """Returns once the bundle is checked and warm."""
    service = Service(load_bundle(settings.bundle or STARTER), settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        notice = {} if settings.bundle else {"notice": STARTER_NOTICE}
        log("ready", bundle=service.bundle.name, pid=os.getpid(), **notice)
        yield
        service.metrics.retire()

    app = FastAPI(
        title="firstlang",
        version=version("firstlang"),
        description=f"Tells a person's first language from their English. {CAUTION}",
        lifespan=lifespan,
        redoc_url=None,
    )
    problems.add_handlers(app)
    for routes in (predict, audio, about):
        routes.add_routes(app, service)
    openapi.describe(app.openapi(), service)
    paths = {"/", *app.openapi()["paths"]}
    app.add_middleware(Observing, metrics=service.metrics, routes=paths, log_requests=settings.log_requests)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-API-Key", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return app


def limit_threads(settings: Settings) -> None:
    """Numeric libraries count the host's cores and not the container's, so they get one unless told."""
    if settings.threads or not os.environ.get("OMP_NUM_THREADS"):
        threads = settings.threads or 1
        for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
            os.environ[name] = str(threads)  # for those that load later, torch among them
        threadpool_limits(threads)

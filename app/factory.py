"""Builds the application from its settings."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from threadpoolctl import threadpool_limits

from firstlang.app import openapi
from firstlang.app.http.dispatching import Dispatching, Prefixing
from firstlang.app.http.problems import problem_response
from firstlang.app.routes import about, audio, documents, predict
from firstlang.app.server.gate import Gate
from firstlang.app.service import Service
from firstlang.app.settings import Settings
from firstlang.app.telemetry.logs import log
from firstlang.app.telemetry.metrics import retire
from firstlang.app.telemetry.observing import Observer, Observing
from firstlang.models.bundle.card import CAUTION
from firstlang.models.pretrained import has_extra

STARTER_NOTICE = "Serving the starter bundle, which is for non-commercial use; --bundle open is for any use."
EXTRAS = {"audio": "Recordings", "neural": "Neural models"}


def create_app(settings: Settings) -> FastAPI:
    """Returns once the bundle is checked and warm."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        notice = {"notice": STARTER_NOTICE} if service.is_starter else {}
        if lacking := [f'{uses} need the "{extra}" extra.' for extra, uses in EXTRAS.items() if not has_extra(extra)]:
            notice["missing"] = " ".join(lacking)
        log("ready", bundle=service.bundle.name, pid=os.getpid(), **notice)
        yield {"gate": Gate(service.quick, app.state.quick_paths, settings.root_path, observer)}
        retire(os.getpid())

    app = FastAPIOffline(
        title="firstlang",
        version=version("firstlang"),
        description=f"Tells a person's first language from their English. {CAUTION}",
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers={HTTPException: lambda _, error: problem_response(error)},
        generate_unique_id_function=lambda route: route.path.strip("/").replace("/", "_"),
    )
    app.state.quick_paths = set()
    for routes in (predict, audio, documents, about):
        routes.add_routes(app, service)
    openapi.describe(app.openapi(), service)
    paths = {"/", *app.openapi()["paths"]}
    observer = Observer(service.metrics, paths, settings.log_requests)
    app.add_middleware(Dispatching, routes=app.routes)
    app.add_middleware(Observing, observer=observer)
    if settings.root_path:
        app.add_middleware(Prefixing, prefix=settings.root_path, routes=paths)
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

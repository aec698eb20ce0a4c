"""From a request's path to the function that answers it."""

from collections.abc import Collection, Iterable

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from firstlang.app.http.problems import problem_response
from firstlang.models.errors import FirstlangError

CLIENT_LEFT = 499  # nginx's status for it, which only the log and the metrics see


def route_path(scope: Scope) -> str:
    return scope["path"].removeprefix(scope.get("root_path", ""))


class Dispatching:
    """Calls the POST routes directly, since FastAPI's layers cost a good part of what an essay does."""

    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute]) -> None:
        self.app = app
        self.posts = {r.path: r.endpoint for r in routes if type(r) is Route and r.methods == {"POST"}}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not (post := self.posts.get(route_path(scope))):
            return await self.app(scope, receive, send)
        try:
            response = await post(Request(scope, receive))
        except (FirstlangError, HTTPException) as error:
            response = problem_response(error)
            error.__traceback__ = error.__context__ = None  # their frames hold the body, in a cycle
        except ClientDisconnect as error:
            response, error.__traceback__ = Response(status_code=CLIENT_LEFT), None
        await response(scope, receive, send)


class Prefixing:
    """Serves under a prefix, whether or not the proxy strips it. Probes that pass by the proxy need none."""

    def __init__(self, app: ASGIApp, prefix: str, routes: Collection[str]) -> None:
        self.app, self.prefix, self.routes = app, prefix, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = route_path(scope)
            kept = f"{path}/".startswith(f"{self.prefix}/") and path not in self.routes
            scope = {**scope, "root_path": self.prefix, "path": path if kept else self.prefix + path}
        await self.app(scope, receive, send)

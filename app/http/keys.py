"""The API keys that guard predictions."""

import hashlib
import hmac
from collections.abc import Iterable

from fastapi import Request
from pydantic import SecretStr
from starlette.exceptions import HTTPException


class Keys:
    def __init__(self, keys: Iterable[SecretStr]) -> None:
        self._digests = [_digest(key.get_secret_value()) for key in keys]

    def check(self, request: Request) -> None:
        if not self._digests:
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        sent = _digest(request.headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else ""))
        # Digests of one length, and every key compared, so that the time tells nothing.
        if not sum(hmac.compare_digest(sent, key) for key in self._digests):
            detail = "Send a valid API key, as Authorization: Bearer KEY or as X-API-Key: KEY."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()

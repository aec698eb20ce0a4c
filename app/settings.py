"""The server's settings, from FIRSTLANG_* variables."""

import difflib
import filecmp
import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from firstlang.app.calling import AwaitedClient
from firstlang.models.audio.decoding import MAX_BYTES, MAX_SECONDS
from firstlang.models.bundle.storage import MANIFEST, STARTER, bundle_folder, load_bundle
from firstlang.models.documents import limits as documents
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.inference.options import prior_weights
from firstlang.models.inference.predictor import Predictor
from firstlang.models.llm.client import SETTINGS as LLM_SETTINGS
from firstlang.models.sample import MAX_CHARACTERS

PREFIX = "FIRSTLANG_"
READ_ELSEWHERE = ("ENCODER_DIR", "DEVICE", "CACHE_DIR", "MODEL", *LLM_SETTINGS)  # by the core, also with no server
Positive = Annotated[int, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    bundle: Path | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    root_path: str = ""
    workers: Positive = 1
    threads: Positive | None = None
    priors: Annotated[Literal["uniform"] | dict[str, float] | None, NoDecode] = None

    max_characters: Positive = MAX_CHARACTERS
    max_batch: Positive = 256
    max_body_bytes: Positive = 16_000_000
    max_audio_bytes: Positive = MAX_BYTES
    max_audio_seconds: float = Field(default=MAX_SECONDS, gt=0)
    max_document_bytes: Positive = documents.MAX_BYTES
    max_waiting: Positive = 128
    max_waiting_slow: Positive = 16
    upload_seconds: float = Field(default=120, gt=0)
    stop_seconds: Positive = 30

    api_keys: Annotated[list[SecretStr], NoDecode] = []
    cors_origins: Annotated[list[str], NoDecode] = []
    log_requests: bool = True

    @field_validator("api_keys", "cors_origins", mode="before")
    @classmethod
    def _from_commas(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        items = json.loads(value) if value.startswith("[") else [item.strip() for item in value.split(",")]
        if not any(items):
            raise ValueError("lists nothing; unset it, or give values separated by commas")
        return [item for item in items if item]

    @field_validator("priors", mode="before")
    @classmethod
    def _from_json(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value

    @field_validator("root_path")
    @classmethod
    def _as_prefix(cls, value: str) -> str:
        prefix = f"/{value.strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[\w.~-]+)*", prefix, re.ASCII):
            raise ValueError("must be a path such as /firstlang, of letters, digits and . _ ~ -")
        return prefix


def load_settings() -> Settings:
    known = [PREFIX + name.upper() for name in (*Settings.model_fields, *READ_ELSEWHERE)]
    for name in map(str.upper, os.environ):
        if name.startswith(PREFIX) and name not in known:
            closest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise FirstlangError(f"{name} is not a setting; did you mean {closest}?")
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise FirstlangError(f"{PREFIX}{str(first['loc'][0]).upper()}: {first['msg']}") from None


def served_predictor(settings: Settings) -> Predictor:
    """For the bundle that the settings name, once they are known to suit it."""
    bundle = load_bundle(bundle_folder(settings.bundle))
    try:
        if settings.priors is not None:
            prior_weights(settings.priors, bundle.labels, bundle.labels)
    except InputError as error:
        raise FirstlangError(f"{PREFIX}PRIORS: {error.problem}") from None
    embeds = "POST /embed/audio makes one, and " if bundle.vectors and bundle.vectors.embedder else ""
    hint = f" For a vector that works, {embeds}/docs has an example."
    predictor = Predictor.from_environment(bundle, max_characters=settings.max_characters, vector_hint=hint)
    if client := predictor.services.language_model:
        predictor.services = replace(predictor.services, language_model=AwaitedClient(client.settings))
    return predictor


def serves_starter(settings: Settings) -> bool:
    """By what the folder holds, since it may be a copy or a mount. A manifest has every array's checksum."""
    return filecmp.cmp(bundle_folder(settings.bundle) / MANIFEST, STARTER / MANIFEST, shallow=False)

"""The routes that take a recording."""

from typing import Any

from fastapi import FastAPI
from firstlang.app.routes.posting import add_upload_route
from firstlang.app.schemas import AudioFields, validated
from firstlang.app.service import Service
from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import embed, with_recording
from firstlang.models.errors import InputError
from firstlang.models.sample import Sample


def add_routes(app: FastAPI, service: Service) -> None:
    settings, bundle = service.settings, service.bundle

    def predict(recording: bytes, form: dict[str, Any]) -> dict[str, Any]:
        fields = validated(AudioFields, form, strict=False)
        samples = decode(recording, settings.max_audio_bytes, settings.max_audio_seconds)
        return service.predict(with_recording(bundle, Sample(fields.text, fields.transcript), samples), fields)

    def vector_of(recording: bytes, form: dict[str, Any]) -> dict[str, Any]:
        if form:
            raise InputError(next(iter(form))[:40], "is not a field of this route; send the audio alone")
        sample = embed(bundle, decode(recording, settings.max_audio_bytes, settings.max_audio_seconds))
        return {"ivector": sample.ivector.tolist(), "extractor": sample.extractor}  # type: ignore[union-attr]

    add_upload_route(app, service, "/predict/audio", "audio", service.audio, predict)
    add_upload_route(app, service, "/embed/audio", "audio", service.audio, vector_of)

"""The routes that take a recording."""

from typing import Any

from fastapi import FastAPI, Request, Response
from firstlang.app.http.bodies import read_upload
from firstlang.app.http.problems import json_response
from firstlang.app.schemas import AudioFields, validated
from firstlang.app.service import Service
from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import embed, with_recording
from firstlang.models.errors import InputError
from firstlang.models.sample import Sample


def add_routes(app: FastAPI, service: Service) -> None:
    settings, bundle = service.settings, service.bundle

    def predict(recording: bytes, fields: AudioFields) -> dict[str, Any]:
        samples = decode(recording, settings.max_audio_bytes, settings.max_audio_seconds)
        return service.predict(with_recording(bundle, Sample(fields.text, fields.transcript), samples), fields)

    def vector_of(recording: bytes) -> dict[str, Any]:
        sample = embed(bundle, decode(recording, settings.max_audio_bytes, settings.max_audio_seconds))
        return {"ivector": sample.ivector.tolist(), "extractor": sample.extractor}  # type: ignore[union-attr]

    async def predict_audio(request: Request) -> Response:
        service.authorise(request)
        with service.audio:
            recording, fields = await read_upload(request, settings)
            return json_response(await service.audio.run(predict, recording, validated(AudioFields, fields, False)))

    async def embed_audio(request: Request) -> Response:
        service.authorise(request)
        with service.audio:
            recording, fields = await read_upload(request, settings)
            if fields:
                raise InputError(next(iter(fields))[:40], "is not a field of this route; send the audio alone")
            return json_response(await service.audio.run(vector_of, recording))

    app.add_route("/predict/audio", predict_audio, ["POST"])
    app.add_route("/embed/audio", embed_audio, ["POST"])

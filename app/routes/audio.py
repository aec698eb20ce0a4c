"""The routes that take a recording."""

from functools import partial

from fastapi import FastAPI

from firstlang.app.http.bodies import Upload
from firstlang.app.routes.posting import Job, add_upload_route
from firstlang.app.schemas import AudioFields, validated
from firstlang.app.service import Service
from firstlang.models.audio.listening import hear
from firstlang.models.sample import Sample


def add_routes(app: FastAPI, service: Service) -> None:
    limits = service.settings.max_audio_bytes, service.settings.max_audio_seconds

    def predict(upload: Upload) -> Job:
        fields = validated(AudioFields, upload.fields, strict=False)
        sample = hear(service.bundle, Sample(fields.text, fields.transcript), upload.data, *limits, fields.transcribe)
        # The audio queue suits slow work, but a call would hold up the recordings behind it.
        lane = service.lane_for((sample, fields))
        return Job(partial(service.predict, sample, fields), lane if lane is service.calls else None)

    def vector_of(upload: Upload) -> Job:
        upload.refuse_fields()
        sample = hear(service.bundle, Sample(), upload.data, *limits)
        return Job(lambda _: {"ivector": sample.ivector.tolist(), "extractor": sample.extractor})  # type: ignore[union-attr]

    for path, plan in (("/predict/audio", predict), ("/embed/audio", vector_of)):
        add_upload_route(app, service, path, "audio", service.settings.max_audio_bytes, service.audio, plan)

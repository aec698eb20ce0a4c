"""The route that turns a document into its text."""

from fastapi import FastAPI

from firstlang.app.http.bodies import Upload
from firstlang.app.routes.posting import Job, add_upload_route
from firstlang.app.service import Service
from firstlang.models.documents.limits import FIELD, past_limit
from firstlang.models.documents.reading import read_document
from firstlang.models.errors import InputError


def add_routes(app: FastAPI, service: Service) -> None:
    settings = service.settings

    def read(upload: Upload) -> Job:
        upload.refuse_fields()
        text = read_document(upload.data, upload.name, settings.max_document_bytes)
        if not text.strip():
            raise InputError(FIELD, "the document is empty; choose another")
        if len(text) > settings.max_characters:
            raise past_limit(settings.max_characters, "characters")
        return Job(lambda _: {"text": text})

    add_upload_route(app, service, "/read/document", FIELD, settings.max_document_bytes, service.documents, read)

"""The bodies of requests and replies."""

from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from firstlang.app.http.problems import input_error
from firstlang.models.bundle.contents import Figures
from firstlang.models.errors import InputError
from firstlang.models.inference.options import Options, Priors
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample

MOST_LABELS = 1000
MOST_FIELDS = 32  # more than any route has, so that some of them are unknown
Number = Annotated[float, Field(allow_inf_nan=False)]
Essay = Field(validation_alias=AliasChoices("text", "essay"), description="An essay; `essay` is another name for it.")


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    model: str | None = Field(None, description="A name from /models; `llm` sends the text to the language model.")
    languages: list[str] | None = Field(None, description="Consider only these labels.", fail_fast=True)
    priors: Literal["uniform"] | dict[str, Annotated[Number, Field(ge=0)]] | None = Field(
        None, description="For a population unlike the corpus."
    )
    explain: bool = Field(False, description="Add the passages that speak for and against the answer.")

    def options(self, default_priors: Priors | None) -> Options:
        return Options(self.model, self.languages, default_priors if self.priors is None else self.priors, self.explain)


class EssayRequest(Choices):
    text: Annotated[str, Essay]

    def sample(self) -> Sample:
        return Sample(self.text)


class SpeechRequest(Choices):
    transcript: str | None = Field(None, description="What the person said.")
    ivector: list[Number] | None = Field(None, description="Of the length that /models gives.", fail_fast=True)
    extractor: str | None = Field(None, description="What made the vector; it must be the bundle's.")

    def sample(self) -> Sample:
        if self.transcript is None and self.ivector is None:
            raise InputError("transcript", "send a transcript, an ivector, or both")
        return self._with(None)

    def _with(self, text: str | None) -> Sample:
        return Sample(text, self.transcript, None if self.ivector is None else np.array(self.ivector), self.extractor)


class FusionRequest(SpeechRequest):
    text: Annotated[str | None, Essay] = None

    def sample(self) -> Sample:
        sample = self._with(self.text)
        if len(sample.inputs) < 2:
            raise InputError(
                "body",
                "send two or more of text, transcript and ivector; for one, use /predict/essay or /predict/speech",
            )
        return sample


class AudioFields(Choices):
    text: Annotated[str | None, Essay] = None
    transcript: str | None = None
    transcribe: bool = False


class BatchRequest(Choices):
    """Options here apply to each item that doesn't set its own."""

    items: list[Any]


class PersonItem(BaseModel):
    model_config = Choices.model_config

    id: str | int | None = Field(None, description="For your own use; a passage's `item` is the place in `items`.")
    text: Annotated[str | None, Essay] = None
    transcript: str | None = None
    ivector: list[Number] | None = Field(None, fail_fast=True)
    extractor: str | None = None

    def sample(self) -> Sample:
        return Sample(
            self.text, self.transcript, None if self.ivector is None else np.array(self.ivector), self.extractor
        )


Inputs = EssayRequest | SpeechRequest
REQUESTS: dict[str, type[Inputs]] = {"essay": EssayRequest, "speech": SpeechRequest, "fusion": FusionRequest}
Body = TypeVar("Body", bound=BaseModel)


def validated(kind: type[Body], content: Any, strict: bool = True) -> Body:
    if isinstance(content, dict):
        if "text" in content and "essay" in content:
            raise InputError("essay", "is another name for text; send one of them")
        # pydantic describes every fault that it finds, so it is never shown thousands.
        for name in ("languages", "priors"):
            if isinstance(content.get(name), list | dict) and len(content[name]) > MOST_LABELS:
                raise InputError(name, f"has over {MOST_LABELS:,} entries; name each label once")
        if len(content) > MOST_FIELDS:
            content = dict(islice(content.items(), MOST_FIELDS))
    try:
        return kind.model_validate(content, strict=strict)
    except ValidationError as error:
        raise input_error(error) from None


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    field: str | None = None


class Failed(BaseModel):
    id: str | int | None
    error: Problem


class Embedding(BaseModel):
    ivector: list[float]
    extractor: str


class DocumentText(BaseModel):
    text: str


class Strangers(BaseModel):
    """The default model's recall on corpora that were held out whole, for the languages with enough texts."""

    mean_recall: float | None
    recalls: dict[str, float] = Field(description="By language.")
    corpora: dict[str, float] = Field(description="Each one's mean recall.")


class LanguageModelInfo(BaseModel):
    name: str
    host: str = Field(description="Where texts are sent.")
    models: list[str] = Field(description="The names for `model` that send a text there.")
    seconds: float


class TrackInfo(BaseModel):
    inputs: list[str]
    labels: list[str]
    documents: dict[str, int]
    priors: dict[str, float]
    default: str
    models: dict[str, Figures]
    measured_by: str
    notes: list[str]
    strangers: Strangers | None


class BundleInfo(BaseModel):
    bundle: str
    starter: bool
    labels: list[str]
    codes: dict[str, str] = Field(description="BCP 47 tags, for the labels that name a language.")
    tracks: dict[str, TrackInfo]
    ivector_length: int | None
    extractor: str | None
    audio: bool = Field(description="Whether the bundle has an embedder for recordings, and the server can run it.")
    transcription: bool = Field(description="Whether a recording's words can be written down and read.")
    documents: list[str] = Field(description="The kinds that /read/document takes.")
    language_model: LanguageModelInfo | None
    default_model: str | None = Field(description="Answers in place of a track's default, for the inputs that have it.")
    api_key_required: bool
    limits: dict[str, float]


class Health(BaseModel):
    status: str


REPLIES = (Prediction, Failed, Problem, Embedding, DocumentText)

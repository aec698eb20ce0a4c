"""Calls to an OpenAI-compatible server. No error or count made here holds a text, a key or the server's own words."""

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from firstlang.models.caching import cached_text
from firstlang.models.errors import FirstlangError, UnavailableError
from firstlang.models.llm.prompting import Messages
from firstlang.models.llm.replies import Reply, parse_reply
from firstlang.models.pretrained import require_extra

SETTINGS = ("LLM_URL", "LLM_MODEL", "LLM_KEY", "LLM_SECONDS", "LLM_CONCURRENCY")  # each after FIRSTLANG_
ATTEMPTS = 3
FIRST_PAUSE = 0.5  # seconds; it doubles
# A server that refuses one of these is asked again without it.
PARAMETERS = {"temperature": 0, "max_tokens": 4000, "response_format": {"type": "json_object"}}


class LanguageModelError(UnavailableError):
    """`of_this_text` where the server works, but gave nothing usable for one text."""

    def __init__(self, cause: str, of_this_text: bool = False, retry_after: float | None = 0) -> None:
        super().__init__(f"the language model {cause}")
        self.cause, self.of_this_text = cause, of_this_text
        self.retry_after = retry_after  # None: another try would not help


@dataclass(frozen=True)
class Call:
    seconds: float
    input_tokens: int
    output_tokens: int
    failed: bool


@dataclass(frozen=True)
class LanguageModel:
    """An OpenAI-compatible server, in place of the FIRSTLANG_LLM_* settings. `seconds` bounds one whole answer."""

    url: str = field(repr=False)
    model: str
    key: str | None = field(default=None, repr=False)
    seconds: float = 60
    concurrency: int = 4

    def __post_init__(self) -> None:
        with suppress(ValueError):
            parts = urlsplit(self.url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                if not self.model:
                    raise FirstlangError("the language model needs a name; set FIRSTLANG_LLM_MODEL")
                if not (0 < self.seconds < float("inf") and 1 <= self.concurrency <= 1000):
                    raise FirstlangError(
                        "FIRSTLANG_LLM_SECONDS must be above 0, and FIRSTLANG_LLM_CONCURRENCY from 1 to 1000"
                    )
                return
        raise FirstlangError("FIRSTLANG_LLM_URL must be an address such as http://localhost:11434/v1")


def language_model_from_environment() -> LanguageModel | None:
    url, model, key, seconds, concurrency = (os.environ.get(f"FIRSTLANG_{name}", "").strip() for name in SETTINGS)
    try:
        limits = float(seconds or LanguageModel.seconds), int(concurrency or LanguageModel.concurrency)
    except ValueError:
        raise FirstlangError("FIRSTLANG_LLM_SECONDS and FIRSTLANG_LLM_CONCURRENCY must be numbers") from None
    return LanguageModel(url, model, key or None, *limits) if url else None


class Client:
    """Any thread may ask. Calls run on a loop of their own, where a deadline can end one that hangs or trickles."""

    def __init__(self, settings: LanguageModel, cache: bool = False) -> None:
        self.settings, self.cache = settings, cache
        self.on_call: Callable[[Call], None] = lambda call: None
        self.calls = self.input_tokens = self.output_tokens = 0
        self._parameters = dict(PARAMETERS)
        self._starting = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    @classmethod
    def of(cls, settings: LanguageModel | None = None, cache: bool = False) -> "Client | None":
        """From the environment, unless given. None where no server is set."""
        settings = settings or language_model_from_environment()
        return cls(settings, cache) if settings else None

    @property
    def host(self) -> str:
        return urlsplit(self.settings.url).hostname or ""

    def ask(self, messages: Messages, labels: Sequence[str]) -> Reply:
        def call() -> str:
            return asyncio.run_coroutine_threadsafe(self._in_time(messages, labels), self._started()).result()

        content = cached_text(f"reply of {self.settings.model}", json.dumps(messages), call) if self.cache else call()
        if reply := parse_reply(content, labels):
            return reply
        raise LanguageModelError("has a damaged reply in the cache; clear FIRSTLANG_CACHE_DIR", of_this_text=True)

    def _started(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                require_extra("llm", 'the model "llm"')
                import openai

                self._openai: Any = openai.AsyncOpenAI(
                    base_url=self.settings.url.rstrip("/").removesuffix("/chat/completions"),
                    api_key=self.settings.key or "none",  # never OPENAI_API_KEY, which may be for another server
                    max_retries=0,
                    timeout=None,
                    http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
                )
                self._openai.organization = self._openai.project = None
                self._completions: Any = self._openai.chat.completions  # imported on first use, which is slow
                self._places = asyncio.Semaphore(self.settings.concurrency)
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="language model", daemon=True).start()
        return self._loop

    async def _in_time(self, messages: Messages, labels: Sequence[str]) -> str:
        deadline, attempt = time.monotonic() + self.settings.seconds, 0
        try:
            async with asyncio.timeout(self.settings.seconds), self._places:
                while True:
                    try:
                        return await self._call(messages, labels)
                    except LanguageModelError as error:
                        pause, attempt = max(error.retry_after or 0, FIRST_PAUSE * 2**attempt), attempt + 1
                        if error.retry_after is None or attempt == ATTEMPTS or time.monotonic() + pause >= deadline:
                            raise
                    await asyncio.sleep(pause)
        except TimeoutError:
            raise LanguageModelError(f"did not answer within {self.settings.seconds:g} seconds") from None

    async def _call(self, messages: Messages, labels: Sequence[str]) -> str:
        start, body, failed = time.monotonic(), dict[str, Any](), True
        try:
            body = await self._post(messages, dict(self._parameters))
            content, failed = _content(body, labels), False
            return content
        finally:
            usage = body["usage"] if isinstance(body.get("usage"), dict) else {}
            tokens = [
                n if type(n := usage.get(f"{kind}_tokens")) is int and n > 0 else 0 for kind in ("prompt", "completion")
            ]
            self.calls += 1
            self.input_tokens += tokens[0]
            self.output_tokens += tokens[1]
            self.on_call(Call(time.monotonic() - start, tokens[0], tokens[1], failed))

    async def _post(self, messages: Messages, parameters: dict[str, Any]) -> dict[str, Any]:
        import openai

        try:
            sent = await self._completions.with_raw_response.create(
                model=self.settings.model, messages=messages, **parameters
            )
            body = json.loads(sent.content)
        except openai.APIStatusError as error:
            if error.status_code not in (400, 422) or not parameters:
                raise _refusal(error.status_code, error.response.headers.get("retry-after", "")) from None
            named = [name for name in parameters if name in str(error)] or list(parameters)
            return await self._post(messages, {name: value for name, value in parameters.items() if name not in named})
        except (openai.OpenAIError, OSError):
            raise LanguageModelError("could not be reached, or broke off") from None
        except (ValueError, RecursionError):
            raise LanguageModelError("did not answer in JSON; check FIRSTLANG_LLM_URL") from None
        self._parameters = {name: value for name, value in self._parameters.items() if name in parameters}
        return body if isinstance(body, dict) else {}


def _refusal(status: int, retry_after: str) -> LanguageModelError:
    cures = {401: "; check FIRSTLANG_LLM_KEY", 404: "; check FIRSTLANG_LLM_URL and FIRSTLANG_LLM_MODEL"}
    pause = float(retry_after) if retry_after.isdecimal() else 0
    passing = status in (408, 409, 429) or status >= 500
    return LanguageModelError(
        f"answered with status {status}{cures.get(status, '')}", status in (400, 413, 422), pause if passing else None
    )


def _content(body: dict[str, Any], labels: Sequence[str]) -> str:
    try:
        choice = body["choices"][0]
        content, cut_off = choice["message"].get("content"), choice.get("finish_reason") == "length"
    except (LookupError, TypeError, AttributeError):
        raise LanguageModelError("did not answer as an OpenAI-compatible server does") from None
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    if isinstance(content, str) and parse_reply(content, labels):
        return content
    raise LanguageModelError("was cut off" if cut_off else "gave no probability for any label", of_this_text=True)

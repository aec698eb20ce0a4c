"""The server's calls to a language model, which end when nobody waits for them."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import ContextVar

from starlette.requests import ClientDisconnect

from firstlang.models.llm.client import Client, LanguageModel
from firstlang.models.llm.prompting import Messages

LOOK_SECONDS = 0.05
AWAITED: ContextVar[Callable[[], bool]] = ContextVar("whether the client of this thread's request still waits")


class AwaitedClient(Client):
    """A call that nobody awaits would cost money, and keep its turn from those behind it."""

    def __init__(self, settings: LanguageModel) -> None:
        super().__init__(settings)
        self._started()  # now, so that a missing extra stops start-up, and no request waits for the import

    async def _in_time(self, messages: Messages, labels: Sequence[str]) -> str:
        call = asyncio.ensure_future(super()._in_time(messages, labels))
        while AWAITED.get()():
            if (await asyncio.wait([call], timeout=LOOK_SECONDS))[0]:
                return call.result()
        call.cancel()
        raise ClientDisconnect

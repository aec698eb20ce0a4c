"""Progress and warnings, told to whoever listens. By default nobody does.

A message names an option as its Python keyword in backticks: `other_below`, or `other_below=10`. The command line
shows those as its flags.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[..., None]  # advance(detail="") counts one step


class Listener:
    def say(self, message: str) -> None:
        """A fact about the work, such as what was read."""

    def warn(self, message: str) -> None:
        """A reason to doubt the result."""

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        """A long step of `total` parts, or of a number not known yet."""
        return nullcontext(lambda detail="": None)


_listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039  it holds no state
_kept: ContextVar[tuple[list[str], ...]] = ContextVar("kept", default=())


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def kept_warnings() -> Iterator[list[str]]:
    """A list that gets each distinct warning given inside, for a result to carry."""
    warnings: list[str] = []
    token = _kept.set((*_kept.get(), warnings))
    try:
        yield warnings
    finally:
        _kept.reset(token)


def say(message: str) -> None:
    _listener.get().say(message)


def warn(message: str) -> None:
    """Folds repeat their warnings, so one that is kept already is not told again."""
    lacking = [warnings for warnings in _kept.get() if message not in warnings]
    if len(lacking) == len(_kept.get()):
        _listener.get().warn(message)
    for warnings in lacking:
        warnings.append(message)


def task(description: str, total: int | None) -> AbstractContextManager[Advance]:
    return _listener.get().task(description, total)

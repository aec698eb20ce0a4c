"""Progress bars and messages, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

SECONDS_BETWEEN_LINES = 30

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeElapsedColumn(),
    TextColumn("{task.fields[detail]}", markup=False),
    console=console,
    transient=True,
    redirect_stdout=False,
)


def say(message: str) -> None:
    console.print(message)


def warn(message: str) -> None:
    console.print(f"Warning: {message}", style="yellow")


@contextmanager
def task(description: str, total: int) -> Iterator[Callable[..., None]]:
    """Yields `advance(detail="")`. A log file gets no bar, but a line for a step with a detail or after a silence."""
    if console.is_terminal:
        _bars.start()
    bar = _bars.add_task(description, total=total, detail="")
    done, last_line = 0, monotonic()

    def advance(detail: str = "") -> None:
        nonlocal done, last_line
        done += 1
        _bars.update(bar, advance=1, detail=detail)
        if not console.is_terminal and (detail or monotonic() - last_line >= SECONDS_BETWEEN_LINES):
            say(f"{description} {done}/{total}" + (f": {detail}" if detail else ""))
            last_line = monotonic()

    try:
        yield advance
    finally:
        _bars.remove_task(bar)
        if console.is_terminal and not _bars.tasks:
            _bars.stop()

"""The command line's listener: progress bars and messages, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from firstlang.cli.wording import with_flags
from firstlang.training.progress import Advance, Listener

SECONDS_BETWEEN_LINES = 30


class Terminal(Listener):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )

    def say(self, message: str) -> None:
        self._console.print(with_flags(message))

    def warn(self, message: str) -> None:
        self._console.print(f"Warning: {with_flags(message)}", style="yellow")

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        """A log file gets no bar, but a line for a step with a detail or after a silence."""
        is_terminal = self._console.is_terminal
        if is_terminal:
            self._bars.start()
        bar = self._bars.add_task(description, total=total, detail="")
        done, last_line = 0, monotonic()

        def advance(detail: str = "") -> None:
            nonlocal done, last_line
            done += 1
            self._bars.update(bar, advance=1, detail=detail)
            if not is_terminal and (detail or monotonic() - last_line >= SECONDS_BETWEEN_LINES):
                self.say(f"{description} {done}" + (f"/{total}" if total else "") + (f": {detail}" if detail else ""))
                last_line = monotonic()

        try:
            yield advance
        finally:
            self._bars.remove_task(bar)
            if is_terminal and not self._bars.tasks:
                self._bars.stop()

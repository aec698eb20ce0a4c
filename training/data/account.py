"""What was read from one table or folder, what was taken for what, and what was left out and why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from firstlang.training.outputs import Outputs
from firstlang.training.progress import say, warn

LISTED = 10


@dataclass
class Account:
    """Readers fill it in as they go. It keeps counts and a few examples, so it doesn't grow with the corpus."""

    source: str = ""
    outputs: Outputs = field(default_factory=Outputs)
    unit: str = "document"  # what the reader counts in
    facts: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    guessed_writer: str | None = None  # where the writers come from, if nobody said that they are writers
    left_out: Counter[tuple[str, bool]] = field(default_factory=Counter)
    _examples: dict[str, list[str]] = field(default_factory=dict)

    def leave_out(self, reason: str, name: str, harmless: bool = False) -> None:
        self.left_out[reason, harmless] += 1
        if self.left_out[reason, harmless] <= LISTED:
            self._examples.setdefault(reason, []).append(name)

    def tell(self, documents: int, people: int) -> None:
        by = f" by {people:,} {'person' if people == 1 else 'people'}" if people else ""
        say("; ".join([f"{self.source}: read {counted(documents, self.unit)}{by}", *self.facts]) + ".")
        for (reason, harmless), count in self.left_out.items():
            message = f"{self.source}: left out {count:,} ({reason}): {some(self._examples[reason], count)}"
            (say if harmless else warn)(message)
        for doubt in self.doubts:
            warn(f"{self.source}: {doubt}")


def counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


def some(items: Sequence[str], count: int | None = None) -> str:
    """The first few of `count` items."""
    more = (len(items) if count is None else count) - LISTED
    return ", ".join(items[:LISTED]) + (f" and {more:,} more" if more > 0 else "")

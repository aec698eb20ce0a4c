"""Work on several threads, with a progress bar. The compiled loops and the solvers release the GIL."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from joblib import effective_n_jobs

from firstlang.training.progress import task

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(description: str, work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    """In the order of `items`. `jobs` is joblib's: -1 is a thread for each core."""
    context, results = copy_context(), {}

    def do(place: int) -> None:
        results[place] = context.copy().run(work, items[place])

    # Its threads are daemons, unlike an executor's, so Ctrl-C or an error needn't wait for a long fit to end.
    with ThreadPool(effective_n_jobs(jobs)) as pool, task(description, len(items)) as advance:
        for _ in pool.imap_unordered(do, range(len(items))):
            advance()
    return [results[place] for place in range(len(items))]

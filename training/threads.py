"""Work on several threads, with a progress bar. The compiled loops and the solvers release the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from typing import TypeVar

from firstlang.training.progress import task
from joblib import effective_n_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(description: str, work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    """In the order of `items`. `jobs` is joblib's: -1 is a thread for each core."""
    pool = ThreadPoolExecutor(effective_n_jobs(jobs))
    try:
        with task(description, len(items)) as advance:
            futures = [pool.submit(copy_context().run, work, item) for item in items]
            for future in as_completed(futures):
                future.result()
                advance()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [future.result() for future in futures]

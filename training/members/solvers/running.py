"""Runs a job here or on a Dask cluster, with the solver that suits its size."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from firstlang.models.errors import FirstlangError
from firstlang.models.pretrained import require_extra
from firstlang.training.members.solvers.descent import DescentSolver
from firstlang.training.members.solvers.folds import fit_splits
from firstlang.training.members.solvers.gram import GramSolver
from firstlang.training.members.solvers.job import Job, Outcome

WAIT_FOR_WORKERS = 30  # seconds
_client: ContextVar[Any] = ContextVar("client", default=None)


def solve(job: Job, gram_limit: int) -> Outcome:
    if client := _client.get():
        return client.submit(_solve, job, gram_limit, pure=False).result()
    return _solve(job, gram_limit)


def jobs_at_once(jobs: int) -> int:
    """A cluster takes as many as it has threads."""
    client = _client.get()
    return max(sum(client.nthreads().values()), 1) if client and jobs < 0 else jobs


def _solve(job: Job, gram_limit: int) -> Outcome:
    small = job.trainable <= gram_limit
    return fit_splits(job, GramSolver(job) if small and job.learner != "baseline" else DescentSolver(job))


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Inside, jobs run on that Dask scheduler. It keeps each job whole, so it can rerun a dead worker's."""
    if address is None:
        yield
        return
    require_extra("dask", "a cluster")
    import dask
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise FirstlangError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from error
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"})
    with client, quiet:
        token = _client.set(client)
        try:
            client.wait_for_workers(1, WAIT_FOR_WORKERS)
            yield
        except (KilledWorker, TimeoutError, ConnectionError) as error:
            raise FirstlangError(f"the Dask cluster at {address} failed ({error}); nothing was saved") from error
        finally:
            _client.reset(token)

"""Runs jobs under joblib, here or on a Dask cluster, with the solver that suits their size."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sklearn
from firstlang.models.errors import FirstlangError
from firstlang.models.pretrained import require_extra
from firstlang.training.members.solvers.gram import solve_on_gram
from firstlang.training.members.solvers.job import Job, Outcome
from firstlang.training.members.solvers.primal import solve_on_features
from firstlang.training.progress import task
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import threadpool_limits

WAIT_FOR_WORKERS = 30  # seconds


def run_jobs(jobs: Sequence[Job], gram_limit: int, workers: int) -> list[Outcome]:
    small = all(job.trainable <= gram_limit for job in jobs)
    pieces = [[job] if small else [replace(job, splits=[split]) for split in job.splits] for job in jobs]
    flat = [piece for job in pieces for piece in job]
    # Threads share the matrices, and the solvers release the GIL; only liblinear needs processes to run at once.
    prefer = "threads" if small or all(job.learner == "ridge" for job in jobs) else "processes"
    parallel = Parallel(workers, prefer=prefer, return_as="generator", batch_size=1)
    done = []
    spare = max(effective_n_jobs(workers) // max(len(flat), 1), 1)
    with threadpool_limits(spare, "blas"), task("fitting", len(flat)) as advance:
        for outcome in parallel(delayed(_solve)(piece, small) for piece in flat):
            done.append(outcome)
            advance()
    outcomes = []
    for job in pieces:
        own, done = done[: len(job)], done[len(job) :]
        outcomes.append(Outcome([scores for part in own for scores in part.held_scores], own[-1].weights))
    return outcomes


def _solve(job: Job, small: bool) -> Outcome:
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return solve_on_gram(job) if small and job.learner != "baseline" else solve_on_features(job)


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
        try:
            client.wait_for_workers(1, WAIT_FOR_WORKERS)
            with parallel_config(backend="dask"):
                yield
        except (KilledWorker, TimeoutError, ConnectionError) as error:
            raise FirstlangError(f"the Dask cluster at {address} failed ({error}); nothing was saved") from error

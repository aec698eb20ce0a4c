import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from firstlang.models.bundle.storage import load_bundle
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from tests.conftest import firstlang, trained
from tests.invented import people


def answers(folder, text):
    return Predictor(load_bundle(folder)).predict(Sample(text)).probabilities


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


def finished_jobs(cluster):
    return sum(prefix.state_counts["memory"] for prefix in list(cluster.scheduler.task_prefixes.values()))


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_trains_the_same_bundle_even_if_a_worker_dies(cluster, essay_folder, tmp_path, stranger, kill):
    victim = psutil.Process(cluster.workers[0].pid)
    with Client(cluster, set_as_default=False), ThreadPoolExecutor(1) as thread:
        training = thread.submit(trained, tmp_path, people(20), flags=("--scheduler", cluster.scheduler_address))
        while kill and finished_jobs(cluster) < 3 and not training.done():
            time.sleep(0.002)
        if kill:
            assert not training.done()
            victim.kill()
        assert answers(training.result(120), stranger["text"]) == pytest.approx(
            answers(essay_folder, stranger["text"]), abs=1e-6
        )
    assert finished_jobs(cluster) > 15


def test_a_bad_address_is_one_message(essay_folder, tmp_path):
    outcome = firstlang(
        "train", essay_folder.parent / "corpus0.csv", "--out", tmp_path / "b", "--scheduler", "nothing://127.0.0.1"
    )
    assert "no Dask scheduler answers" in outcome.err

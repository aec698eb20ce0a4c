"""`firstlang serve --workers 2`. Its tests share one server, and the last one stops it."""

import asyncio
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from uvicorn import Config

from benchmarks.data import FIRSTLANG
from benchmarks.load import load, posts, running
from firstlang.app.server import supervisor
from tests.app.serving import until
from tests.conftest import firstlang

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these send POSIX signals")


def metric(text, name):
    return sum(s.value for family in text_string_to_metric_families(text) for s in family.samples if s.name == name)


@pytest.fixture(scope="module")
def served(essay_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    bundle, log = shutil.copytree(essay_folder, folder / "bundle"), folder / "log"
    command = [*FIRSTLANG, "serve", "--bundle", str(bundle), "--workers", "2", "--root-path", "/l1"]
    with log.open("w") as file, running(command, file, PROMETHEUS_MULTIPROC_DIR=str(folder)) as server:
        until(lambda: log.read_text().count("startup complete") == 2)
        time.sleep(1.2)  # for the supervisor to hear of it
        yield SimpleNamespace(server=server, folder=folder, logged=lambda words: log.read_text().count(words))


def test_every_scrape_counts_all_workers(served):
    for _ in range(10):
        httpx.post(f"{served.server.url}/l1/predict/essay", json={"text": "ok"}, verify=False)
    for scrape in (httpx.get(f"{served.server.url}/metrics", verify=False).text for _ in range(6)):
        names = ("predictions_total", "warnings_total", "confidence_count", "input_characters_count", "bundle_info")
        assert [metric(scrape, f"firstlang_{name}") for name in names] == [10, 10, 10, 10, 1]


def test_a_dead_worker_beside_a_damaged_bundle_stops_nothing_and_is_replaced_once_that_is_mended(served):
    (dying, healthy), manifest = served.server.workers(), served.folder / "bundle" / "manifest.json"
    whole, gauge = manifest.read_bytes(), served.folder / f"gauge_livemax_{dying.pid}.db"
    manifest.write_bytes(whole[:100])
    dying.suspend()
    time.sleep(0.7)  # for a ping to go unanswered
    assert gauge.exists()
    dying.kill()
    until(lambda: served.logged("worker_did_not_start"))
    manifest.write_bytes(whole)
    assert httpx.post(f"{served.server.url}/predict/essay", json={"text": "ok"}).status_code == 200
    assert (healthy.is_running(), gauge.exists(), served.logged("manifest.json: is truncated")) == (True, False, 1)
    until(lambda: served.logged("startup complete") == 3)


def test_a_restart_and_a_stop_lose_nothing(served, stranger):
    server = served.server

    async def under_load(action):
        loading = asyncio.create_task(load(server.port, posts([stranger["text"]]), 4, 1, rate=100))
        await asyncio.sleep(0.2)
        action()
        return (await loading).outcomes

    workers = server.workers()
    outcomes = asyncio.run(under_load(lambda: server.process.send_signal(signal.SIGHUP)))
    for _ in range(120):
        if not any(worker.is_running() for worker in workers):
            break
        outcomes += asyncio.run(under_load(lambda: None))
    assert ([worker.is_running() for worker in workers], len(server.workers())) == ([False, False], 2)
    assert set(outcomes) == {200}
    outcomes = asyncio.run(under_load(server.process.terminate))
    assert (outcomes[200] > 0, outcomes["lost"], server.process.wait(60)) == (True, 0, 0)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("PRIORS", '{"Klingon": 1}', "FIRSTLANG_PRIORS: 'Klingon' is not a label"),
        ("MODEL", "llm", "set FIRSTLANG_LLM_URL"),
        ("MODEL", "best", "FIRSTLANG_MODEL: there is no such model"),
        ("LLM_URL", "localhost", "FIRSTLANG_LLM_URL must be an address"),
        ("LLM_SECONDS", "soon", "must be numbers"),
    ],
)
def test_a_bad_setting_ends_the_start_before_any_worker(essay_folder, monkeypatch, name, value, said):
    monkeypatch.setenv(f"FIRSTLANG_{name}", value)
    outcome = firstlang("serve", "--bundle", essay_folder, "--workers", 2, "--port", 0)
    assert (outcome.status, said in outcome.err) == (1, True)


def test_workers_that_cannot_start_end_the_server_with_an_error():
    script = (
        "import uvicorn, firstlang.app.server.supervisor as s; s.Supervisor(uvicorn.Config('no:app', port=0)).run()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "no worker could start" in done.stderr) == (1, True)


def test_a_worker_that_stays_silent_is_given_up():
    worker = supervisor.Worker(Config("no:app", log_config=None), [])
    assert worker.is_well()
    worker.child_conn.send(True)
    assert sum(worker.is_well() for _ in range(100)) == supervisor.SILENT_LOOKS

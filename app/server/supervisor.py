"""Keeps the workers running, with uvicorn's processes and signals.

uvicorn's own supervisor waits on each worker in turn, deaf to signals meanwhile, and stops them all, with
status 0, when one fails to start. This one looks at them twice a second and waits for none.
"""

import time
from contextlib import suppress

from uvicorn import Config
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from firstlang.app.telemetry.logs import log
from firstlang.app.telemetry.metrics import retire
from firstlang.models.errors import FirstlangError

# In looks and not in seconds, so that no worker is blamed for the time that a laptop slept.
SILENT_LOOKS = 40
START_LOOKS = 600  # the first start compiles
LONGEST_PAUSE = 60  # seconds between starts that fail
KILL_AFTER = 5  # seconds past the time that a stop may take


class Worker(Process):
    ready = outdated = asked = False
    looks = 0  # since it last said that it serves
    kill_at: float | None = None  # once it is told to stop

    def is_well(self) -> bool:
        if self.exitcode is not None:
            return False
        if self.kill_at is not None:
            return time.monotonic() < self.kill_at
        self.looks += 1
        with suppress(OSError, EOFError):
            if self.asked and self.parent_conn.poll():
                self.asked = False
                if self.parent_conn.recv():
                    self.ready, self.looks = True, 0
            if not self.asked:
                self.parent_conn.send(b"ping")
                self.asked = True
        return self.looks < (SILENT_LOOKS if self.ready else START_LOOKS)

    def terminate(self) -> None:
        if self.kill_at is None:
            self.kill_at = time.monotonic() + (self.config.timeout_graceful_shutdown or 0) + KILL_AFTER
            super().terminate()


class Supervisor(Multiprocess):
    processes: list[Worker]  # type: ignore[assignment]

    def __init__(self, config: Config) -> None:
        super().__init__(config, [config.bind_socket()])
        self.failed = False
        self.pause = self.next_start = 0.0

    def run(self) -> None:
        super().run()
        if self.failed:
            raise FirstlangError("no worker could start; the lines above say why")

    def init_processes(self) -> None:
        self.keep_subprocess_alive()

    def keep_subprocess_alive(self) -> None:
        for worker in [worker for worker in self.processes if not worker.is_well()]:
            self._remove(worker)
        if self.should_exit.is_set():
            return
        staying = [worker for worker in self.processes if worker.kill_at is None]
        ready = [worker for worker in staying if worker.ready]
        if len(ready) > self.processes_num:
            return ready[0].terminate()  # the oldest, so an outdated one first
        wanted = self.processes_num + any(worker.outdated for worker in staying)
        if time.monotonic() >= self.next_start:
            for _ in range(wanted - len(staying)):
                self.processes.append(worker := Worker(self.config, self.sockets))
                worker.start()

    def _remove(self, worker: Worker) -> None:
        worker.kill()
        worker.process.join()
        retire(worker.pid or 0)
        self.processes.remove(worker)
        if worker.kill_at is not None:
            return
        log("worker_died" if worker.ready else "worker_did_not_start", pid=worker.pid, status=worker.exitcode)
        if worker.ready:
            self.pause = 0
        elif any(other.ready and other.kill_at is None for other in self.processes):
            # What is on disk is at fault, so those that serve stay, and a gap is filled once that is mended.
            for other in self.processes:
                other.outdated = False
            self.pause = min(2 * self.pause + 1, LONGEST_PAUSE)
            self.next_start = time.monotonic() + self.pause
        elif not self.should_exit.is_set():
            self.failed = True
            self.should_exit.set()

    def restart_all(self) -> None:
        self.pause = self.next_start = 0
        for worker in self.processes:
            worker.outdated = True

    def handle_ttin(self) -> None:
        self.processes_num += 1

    def handle_ttou(self) -> None:
        self.processes_num = max(self.processes_num - 1, 1)

    def terminate_all(self) -> None:
        for socket in self.sockets:  # or new connections would wait while the workers stop, and then be reset
            socket.close()
        super().terminate_all()

    def join_all(self) -> None:
        while self.processes:
            self.keep_subprocess_alive()
            time.sleep(0.05)

import subprocess
import sys

from firstlang.training.threads import in_threads

FAILS_BESIDE_ENDLESS_WORK = """
import threading
from firstlang.training.threads import in_threads
in_threads("work", lambda work: work(), [threading.Event().wait, lambda: 1 / 0], jobs=2)
"""


def test_results_come_in_the_order_of_the_items():
    assert in_threads("squares", lambda n: n * n, range(50), jobs=4) == [n * n for n in range(50)]


def test_a_failure_ends_the_program_while_other_work_still_runs():
    ended = subprocess.run(
        [sys.executable, "-c", FAILS_BESIDE_ENDLESS_WORK], capture_output=True, text=True, timeout=60
    )
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (1, "ZeroDivisionError: division by zero")

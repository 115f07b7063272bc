import subprocess
import sys

import psutil
import pytest

from mskai.errors import Cancelled, InputError
from mskai.worker.client import Worker
from mskai.worker.messages import WorkerError


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.stop()


def submit(worker, name):
    return worker.submit(f"Testing.worker.jobs:{name}", {}, lambda value: value)


def test_one_process_stays_warm_and_opens_no_port(worker):
    first, second = (submit(worker, "process_id").wait() for _ in range(2))
    assert first == second != psutil.Process().pid
    assert psutil.Process(first).net_connections("inet") == []


def test_progress_arrives_before_the_result(worker):
    steps = []
    assert submit(worker, "count").wait(lambda *step: steps.append(step)) == "counted"
    assert steps == [("Counting", fraction) for fraction in (0, 0.25, 0.5, 0.75)]


def test_cancelling_ends_the_process_and_the_next_run_works(worker):
    def cancel(stage, fraction):
        raise Cancelled

    before = submit(worker, "process_id").wait()
    with pytest.raises(Cancelled):
        submit(worker, "hang").wait(cancel)
    assert not psutil.pid_exists(before)
    assert submit(worker, "count").wait() == "counted"


@pytest.mark.parametrize(
    ("job", "error", "cause"),
    [
        ("refuse", InputError, "Not this input"),
        ("crash", WorkerError, "stopped unexpectedly"),
        ("exhaust_memory", WorkerError, "out of memory"),
        ("divide_by_zero", WorkerError, "ZeroDivisionError"),
    ],
)
def test_a_failure_names_its_cause_and_the_next_run_works(worker, job, error, cause):
    with pytest.raises(error, match=cause):
        submit(worker, job).wait()
    assert submit(worker, "count").wait() == "counted"


def test_a_second_job_is_refused_while_one_runs(worker):
    submit(worker, "hang")
    with pytest.raises(InputError, match="in progress"):
        submit(worker, "count")


def test_the_worker_ends_when_its_parent_is_killed():
    script = """
from mskai.worker.client import Worker
worker = Worker()
worker.submit("Testing.worker.jobs:hang", {}, id).wait(lambda *step: print("running", flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline().strip() == b"running"
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    psutil.wait_procs([child], timeout=10)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE

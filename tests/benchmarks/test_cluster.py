"""A real Dask scheduler and workers, on loopback."""

import json
import socket

import pytest

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SLOW = "centroid:pause=0.1"


def test_a_cluster_that_loses_a_worker_equals_a_local_run(processes, study, tmp_path, same_tables):
    contact = tmp_path / "scheduler.json"
    with (tmp_path / "dask.log").open("w") as log:
        processes.start(
            "-m", "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", contact, stdout=log
        )
        processes.wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        common = ("-m", "dask", "worker", address, *LOOPBACK, "--nthreads", 1, "--local-directory", tmp_path)
        doomed = processes.start(*common, "--no-nanny", stdout=log)
        processes.start(*common, stdout=log)
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

    def saved():
        return len(list((tmp_path / "out" / ".fits").glob("*.json")))

    methods = [SLOW, "dice", "majority"]
    chosen = [word for method in methods for word in ("--method", method)]
    (tmp_path / "hold").write_text("60")
    run = processes.run(*chosen, "--folds", 8, "--repeats", 5, "--scheduler", address, "--out", "out")
    processes.wait_until(lambda: saved() >= 5 and processes.workers(of=doomed))
    assert saved() < 100
    doomed.kill()
    (tmp_path / "hold").unlink()
    output = run.communicate(timeout=120)[0]
    assert run.returncode == 0, output
    processes.wait_until(lambda: not processes.workers(), 20)

    study(methods=methods, folds=8, repeats=5, jobs=2, out=tmp_path / "local")
    same_tables(tmp_path / "out", tmp_path / "local")

    hung = study(methods="faulty:fault=hang", folds=2, time_limit=0.3, scheduler=address, out=None)
    assert set(hung.folds["reason"]) == {"Stopped at the time limit of 0.3 s."}


@pytest.mark.parametrize("address", ["nonsense://x", "127.0.0.1:{port}"])
def test_a_scheduler_that_is_not_there_is_bad_input(processes, address):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        impatient = "from milbench.benchmarks import cluster; cluster.CONNECT_SECONDS = 0.2"
        run = processes.run(
            "--method", "dice", "--scheduler", address.format(port=deaf.getsockname()[1]), prelude=impatient
        )
        (message,) = run.communicate(timeout=60)[0].splitlines()
    assert run.returncode == 2 and "Cannot reach a Dask scheduler" in message

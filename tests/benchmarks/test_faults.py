"""Real processes, interrupted, killed, crashed and starved."""

import os
import random
import signal
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux signals and limits")

SLOW = "centroid:pause=0.05"
LONG_RUN = ("--method", SLOW, "--method", "dice", "--folds", 6, "--repeats", 4, "--jobs", 2, "--out", "out")
# Tests that were started in the background pass on an ignored SIGINT.
AS_IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


def saved(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "out" / ".fits").glob("*.json")}


@pytest.fixture
def resumes_whole(study, tmp_path, same_tables):
    """Asserts that the long run, resumed, refits nothing that was saved and equals an unbroken one."""

    def check():
        before = saved(tmp_path)
        (tmp_path / "hold").unlink(missing_ok=True)
        for out in ("out", "unbroken"):
            study(methods=[SLOW, "dice"], folds=6, repeats=4, jobs=2, out=tmp_path / out)
        assert before.items() <= saved(tmp_path).items()
        same_tables(tmp_path / "out", tmp_path / "unbroken")

    return check


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9), (signal.SIGTERM, -15)]
)
def test_signals_at_random_moments(processes, tmp_path, resumes_whole, sent, status):
    rng = random.Random(int(sent))
    for _ in range(2):
        enough = len(saved(tmp_path)) + rng.randint(1, 8)
        (tmp_path / "hold").write_text(str(enough + 6))
        run = processes.run(*LONG_RUN, prelude=AS_IN_A_TERMINAL)
        processes.wait_until(lambda enough=enough: len(saved(tmp_path)) >= enough)
        time.sleep(rng.uniform(0, 0.05))
        os.killpg(run.pid, sent)
        output = run.communicate(timeout=60)[0]
        assert run.returncode == status
        assert "Traceback" not in output
        processes.wait_until(lambda: not processes.alive(), 10)
    resumes_whole()


@pytest.mark.parametrize("step", [1, 4, 7])
def test_a_kill_while_the_tables_are_replaced(processes, study, step):
    study(methods="dice")
    prelude = f"""
import os, pathlib
replace, moves = pathlib.Path.replace, []
def replace_or_die(self, target):
    if self.parent.name == "tables" and target.parent.name == "out":
        moves.append(target)
        if len(moves) == {step}:
            os.kill(os.getpid(), 9)
    return replace(self, target)
pathlib.Path.replace = replace_or_die
"""
    assert processes.run("--method", "centroid", "--folds", 4, "--out", "out", prelude=prelude).wait(60) == -9
    results = study(folds=4)
    for table in (results.summary, results.predictions):
        assert set(zip(table["dataset"], table["method"], strict=True)) == {
            ("toy (earlier 1)", "dice"),
            ("toy", "centroid"),
        }


def test_a_worker_frozen_in_compiled_code_dies_with_the_run(processes, tmp_path, fits):
    run = processes.run("--method", "faulty:fault=freeze", "--jobs", 1)
    processes.wait_until((tmp_path / "fits.log").exists)
    run.kill()
    run.wait()
    processes.wait_until(lambda: not processes.alive(), 10)


def test_a_killed_worker_costs_no_fit(processes, tmp_path, resumes_whole):
    (tmp_path / "hold").write_text("20")
    run = processes.run(*LONG_RUN)
    processes.wait_until(lambda: len(saved(tmp_path)) >= 3)
    processes.workers(of=run)[0].kill()
    (tmp_path / "hold").unlink()
    assert run.wait(60) == 0
    resumes_whole()


def test_failures_are_contained_reported_and_retried(study, tmp_path, monkeypatch, fits):
    monkeypatch.setenv("TOY_CURE", str(tmp_path / "cure"))
    expected = {
        "faulty:fault=raise": ("failed", "RuntimeError: [bold]out of ideas"),
        "faulty:fault=exit": ("failed", "The worker crashed: exit status 7."),
        "faulty:fault=segfault": ("failed", "The worker crashed: signal 11 (Segmentation fault)."),
        "faulty:fault=skip": ("skipped", "It would need 99 GB."),
        "centroid": ("ok", ""),
    }
    results = study(methods=list(expected), folds=2)
    assert {(fit.method, (fit.status, fit.reason)) for fit in results.folds.itertuples()} == set(
        expected.items()
    )
    assert results.summary["accuracy"].notna().tolist() == [False] * 4 + [True]
    assert 'toy_plugin.py", line' in results.errors["faulty:fault=raise on toy (repeat 0, fold 0)"]

    fits()
    (tmp_path / "cure").touch()
    assert set(study(methods=list(expected), folds=2).folds["status"]) == {"ok"}
    assert fits() == ["Faulty"] * 8


def test_scores_that_are_not_finite_fail(study):
    assert set(study(methods="faulty:fault=nan").folds["reason"]) == {
        "ValueError: decision_function gave NaN or infinite scores."
    }


def test_the_time_limit_ends_a_hung_fit_and_its_children(processes, tmp_path):
    run = processes.run(
        "--method", "faulty:fault=hang", "--method", "centroid", "--folds", 2, "--time-limit", 1.5
    )
    output = run.communicate(timeout=60)[0]
    assert run.returncode == 1
    assert "faulty:fault=hang: 2 fits failed on toy. Stopped at the time limit of 1.5 s." in output
    assert len(list((tmp_path / "runs" / "toy" / ".fits").glob("*.json"))) == 2
    processes.wait_until(lambda: not processes.alive(), 10)


FULL_AFTER_TEN_FILES = """
import errno, itertools, pathlib
write, count = pathlib.Path.write_bytes, itertools.count()
def write_or_fail(self, content):
    if next(count) < 10:
        return write(self, content)
    write(self, content[:5])
    raise OSError(errno.ENOSPC, "No space left on device")
pathlib.Path.write_bytes = write_or_fail
"""
NO_ROOM_FOR_THE_TABLES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"


@pytest.mark.parametrize("prelude", [FULL_AFTER_TEN_FILES, NO_ROOM_FOR_THE_TABLES], ids=["fits", "tables"])
def test_a_full_disk(processes, tmp_path, resumes_whole, prelude, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut the compiled files short
    run = processes.run(*LONG_RUN, prelude=prelude)
    output = run.communicate(timeout=60)[0]
    assert run.returncode == 1
    assert "the same command resumes" in output and "Traceback" not in output
    assert saved(tmp_path) and not processes.alive()
    resumes_whole()


def test_a_second_run_on_one_folder_is_refused(processes, tmp_path, resumes_whole):
    (tmp_path / "hold").write_text("20")
    first = processes.run(*LONG_RUN)
    processes.wait_until(lambda: saved(tmp_path))
    second = processes.run(*LONG_RUN)
    assert "Another run is using out" in second.communicate(timeout=60)[0]
    (tmp_path / "hold").unlink()
    assert (first.wait(60), second.returncode) == (0, 2)
    resumes_whole()

import heapq
from types import SimpleNamespace

import numpy as np
import pytest

from milbench.benchmarks import resources
from milbench.benchmarks.contenders import contender
from milbench.benchmarks.dispatch import Backlog
from milbench.benchmarks.jobs import Job
from milbench.benchmarks.progress import Forecast
from milbench.benchmarks.settings import Settings
from milbench.benchmarks.trials import cross_validation
from milbench.datasets import Bags


def jobs_of(toy, n_bags, n_folds, methods=("clam-sb", "centroid", "dice", "majority")):
    data = toy.toy_data(np.random.default_rng(0), n_bags, name=f"{n_bags} bags")
    trial, contenders = cross_validation(data, Settings(), n_folds), list(map(contender, methods))
    return [Job(trial, fold, method, Settings()) for method in contenders for fold in trial.folds]


def simulate(jobs, n_slots, seconds):
    """Each slot's jobs, and when each slot runs out of work."""
    backlog, clock = Backlog(jobs), [(0.0, slot) for slot in range(n_slots)]
    done, ends = {slot: [] for slot in range(n_slots)}, []
    while clock:
        now, slot = heapq.heappop(clock)
        if job := backlog.take(slot):
            done[slot].append(job)
            heapq.heappush(clock, (now + seconds[job], slot))
        else:
            ends.append(now)
    return done, ends


@pytest.mark.parametrize("n_slots", [1, 2, 5, 40])
def test_every_job_runs_once_and_no_slot_idles_while_one_waits(toy, n_slots):
    jobs = jobs_of(toy, 20, 5) + jobs_of(toy, 200, 2)
    seconds = dict(zip(jobs, np.random.default_rng(n_slots).exponential(size=len(jobs)), strict=True))
    done, ends = simulate(jobs, n_slots, seconds)
    assert sorted(id(job) for own in done.values() for job in own) == sorted(map(id, jobs))
    assert max(ends) - min(ends) <= max(seconds.values())


def test_large_data_goes_first_and_a_fold_stays_together(toy):
    jobs = jobs_of(toy, 20, 4) + jobs_of(toy, 200, 2)
    done, _ = simulate(jobs, 2, dict.fromkeys(jobs, 1.0))
    for own in done.values():
        assert [job.trial.name for job in own] == ["200 bags"] * 4 + ["20 bags"] * 8
        assert [job.contender.name for job in own] == ["centroid", "dice", "majority", "clam-sb"] * 3
        assert all(len({job.fold for job in own[start : start + 4]}) == 1 for start in (0, 4, 8))


def test_time_left_follows_each_methods_own_pace(toy):
    jobs = jobs_of(toy, 20, 5, ("centroid", "dice"))
    forecast = Forecast(jobs)
    for job, seconds in ((jobs[0], 10.0), (jobs[5], 1.0), (jobs[6], 1.0)):
        forecast.record(job, seconds)
    assert forecast.seconds_left(elapsed=6.0) == pytest.approx((4 * 10 + 3 * 1) / 2)


def test_memory_bounds_the_number_of_workers(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    small = Bags([np.zeros((5, 5))])
    large = SimpleNamespace(is_sparse=False, is_lazy=False, sizes=np.full(500, 1000), n_features=230)

    def workers(gigabytes, bags):
        monkeypatch.setattr(resources, "available_bytes", lambda: gigabytes * 2**30)
        return resources.worker_count([bags])

    assert [workers(64, small), workers(8, small), workers(8, large), workers(1, large)] == [16, 6, 1, 1]


def test_workers_have_one_thread_whatever_the_environment_says(study, monkeypatch):
    class Threads:
        def fit(self, bags, y):
            from threadpoolctl import threadpool_info

            self.params_ = {"threads": max(pool["num_threads"] for pool in threadpool_info())}

        def predict(self, bags):
            return [0] * len(bags)

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    assert set(study(methods=Threads()).folds["params"]) == {'{"threads": 1}'}

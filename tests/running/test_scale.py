"""What a large run costs, and what it says of its time left."""

import collections
import random
import tracemalloc

import pytest

from arena.agent.base import Traits
from arena.common.processes import available_cores
from arena.config.load import load_experiment
from arena.model.records import Effort, GameRecord
from arena.running.schedule import Pace, Redo, Schedule, Work
from arena.running.workers import batch
from arena.running.workers.batch import Batch, Played, play_batch

EFFORT = Effort(0, 0, 0.0, 0, 0, 0, 0)
RECORD = GameRecord(0, "", "", "draw", "normal", 0, EFFORT, EFFORT, "")


def sweep(agents, **config):
    swept = {"type": "montecarlo", "sweep": {"playouts": list(range(1, agents + 1))}}
    return load_experiment({"game": "connect4", "agents": {"A": swept}, **config})


@pytest.mark.parametrize("workers", [1, 2, 16])
def test_a_class_of_100_needs_few_starts(workers):
    experiment = sweep(100, seeds=2)
    outside = tuple(
        spec.model_copy(update={"traits": Traits("program")}) for spec in experiment.agents
    )
    schedule = Schedule(experiment.model_copy(update={"agents": outside}), None, Redo())
    chance, out, games = random.Random(0), [], 0
    kept, starts = [{} for _ in range(workers)], collections.Counter()
    while schedule.unfinished:
        while len(out) < 2 * workers and (taken := schedule.take(workers)):
            out.append(taken)
        worker = chance.randrange(workers)
        for queue, listed, _ in out.pop(chance.randrange(min(workers, len(out)))):
            for spec in queue.pairing:  # as a worker keeps them: the 32 that it used last
                starts[worker] += not kept[worker].pop(spec.key, False)
                kept[worker] = dict(list(kept[worker].items())[-31:]) | {spec.key: True}
            played = Played([RECORD.row()] * len(listed), chance.random() / 10)
            schedule.settle(queue, listed, played)
            games += len(listed)
    assert games == 100 * 99 * 2
    assert max(starts.values()) <= 600


def test_quick_pairings_travel_together_and_each_in_one_batch():
    schedule, calls, batches = Schedule(sweep(100, seeds=2), None, Redo()), 0, 0
    while taken := schedule.take(2):
        calls, batches = calls + 1, batches + len(taken)
        for queue, listed, _ in taken:
            schedule.settle(queue, listed, Played([RECORD.row()] * len(listed), 1e-5 * len(listed)))
    assert not schedule.unfinished
    assert calls < 100 and batches < 1.02 * len(schedule.queues)


def test_batches_that_a_worker_has_no_time_for_come_back_unplayed(monkeypatch):
    experiment = sweep(3, seeds=1)
    batches = [Batch.of(experiment, pairing, [(0, "", False)]) for pairing in experiment.pairings]
    try:
        assert [len(each.rows) for each in batch.play_batches(*batches[:1])] == [1]
        monkeypatch.setattr(batch, "_LONGEST_SECONDS", 0)
        assert [len(each.rows) for each in batch.play_batches(*batches)] == [1, 0, 0]
    finally:
        batch.close_agents()


def test_waiting_games_take_about_a_byte_each():
    experiment = sweep(21, seeds=50_000)
    tracemalloc.start()
    try:
        assert Schedule(experiment, None, Redo()).unfinished == 21_000_000
        assert tracemalloc.get_traced_memory()[1] < 42_000_000
    finally:
        tracemalloc.stop()


def test_only_the_agents_that_play_hold_a_table():
    agent = {"type": "minimax", "depth": 1, "table": "always", "sweep": {"table_mb": [1, 2, 3]}}
    config = {"game": "connect4", "agents": {"A": agent}, "opponents": ["RandomAI"]}
    experiment = load_experiment(config)
    try:
        for pairing in 2 * experiment.pairings:
            play_batch(Batch("connect4", pairing, experiment.limits, [(0, "", False)]))
            searchers = [getattr(a, "_searcher", None) for a in batch._cache.built_in.values()]
            assert sum(s._table is not None for s in searchers if s) == 1
    finally:
        batch.close_agents()


def test_the_time_left_follows_the_clock_and_is_absent_when_unknown(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("arena.running.schedule.monotonic", lambda: now[0])
    run = Pace()
    run.start()
    now[0] += 40  # of which the games took 1 s, and starting agents the rest
    run.add(10, 1.0)
    timed = Work(("a", "b"), 90, 0.1)
    assert run.seconds_left([timed]) == pytest.approx(360)
    assert run.seconds_left([timed, Work(("a", "c"), 100, None)]) is None
    now[0] += 400
    assert run.seconds_left([timed]) is None


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "400000 100000"}, 4),
        ("4:cpu,cpuacct:/a", {"cpu,cpuacct/a/cpu.cfs_quota_us": "200000"}, 2),
        ("4:cpuacct,cpu:/docker/1f", {"cpu/cpu.cfs_quota_us": "50000"}, 1),
        ("4:cpu:/\n3:cpuset:/a", {"cpu/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_cpu_quotas(membership, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(f"{membership}\n")
    for name, text in files.items():
        file = tmp_path / "sys/fs/cgroup" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")
        file.with_name("cpu.cfs_period_us").write_text("100000\n")
    assert available_cores(tmp_path) == cores

import pytest

from arena import InputError
from arena.commands.tune.plan import make_plan
from arena.commands.tune.problem import load_problem

RANGE = "weights.2: {low: 1, high: 100}"


def stages(plan):
    return [plan.search, *(each.experiment for each in plan.play_off), plan.check]


@pytest.mark.parametrize("games", [80, 81, 333, 2000, 12345])
@pytest.mark.parametrize("seeds", ["10", "[3, 5, 40]"])
def test_the_budget_is_kept_and_no_stage_shares_a_seed(problem, games, seeds):
    plan = make_plan(problem(RANGE, sets=[f"seeds={seeds}"]), games)
    players = [plan.trials, *(each.finalists for each in plan.play_off), 2]
    cost = sum(2 * n * len(stage.seeds) for n, stage in zip(players, stages(plan), strict=True))
    assert cost <= games
    assert cost > 0.9 * games or plan.trials == 1000
    assert plan.trials >= 16
    used = [seed for stage in stages(plan) for seed in stage.seeds]
    assert len(used) == len(set(used))


@pytest.mark.parametrize("games", [-1, 0, 79])
def test_too_small_a_budget_names_the_least(problem, games):
    with pytest.raises(InputError, match="--games must be from 80 "):
        make_plan(problem(RANGE), games)


def test_a_small_budget_says_that_it_cuts_the_seeds(problem, caplog):
    assert make_plan(problem(RANGE), 400).search.seeds == (0, 1, 2, 3, 4)
    assert "only 5 of the 10 seeds" in caplog.text


@pytest.mark.parametrize(("opponent", "kept"), [("StupidAI", 23), ("RandomAI", 40)])
def test_the_check_leaves_out_used_openings_where_games_repeat(problem, tmp_path, opponent, kept):
    (tmp_path / "book.txt").write_text("\n".join(f"{a} {b}" for a in range(7) for b in range(7)))
    sets = ["seeds=4", "openings={file: book.txt}", f"opponents=[{opponent}]"]
    plan = make_plan(problem(RANGE, sets=sets), None)
    # The search has 4 seeds and the play-off 3 + 6 + 13, which leaves 23 of the 49 openings.
    assert len(plan.check.seeds) == kept


def test_the_shipped_example_checks_on_new_openings():
    plan = make_plan(load_problem("connect4-tune", ()), None)
    assert plan.trials == 60
    assert plan.seen_openings().isdisjoint(plan.check.openings)


@pytest.mark.parametrize("openings", ["4", "{plies: 4}"])
def test_openings_are_written_as_for_a_run(problem, openings):
    plan = make_plan(problem(RANGE, sets=[f"openings={openings}"]), 100)
    assert {len(opening.split()) for opening in plan.check.openings} == {4}

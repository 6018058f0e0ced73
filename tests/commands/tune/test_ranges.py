import pytest

from arena import InputError, tune
from arena.commands.tune.problem import Choices, Range, load_problem


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("weights.2: 5", "must be a range such as"),
        ("weights.2: {low: 5, high: 5}", "low (5) must be below high (5)"),
        ("weights.2: {low: 0, high: 5, log: true}", "must start above 0"),
        ("weights.2: {low: 1}", "high is required"),
        ("weights.2: {low: one, high: 5}", "low must be a number"),
        ("weights.2: {low: 1, high: .inf}", "high must be a finite number"),
        ("weights.2: {low: 1, hihg: 5}", "did you mean 'high'"),
        ("weights.2: {low: 1, min: 2, high: 5}", "low is given twice"),
        ("weights.2: {low: 0.5, high: 5, whole: true}", "needs whole numbers"),
        ("weights.2: {low: 1, high: 1e12}", "a weight may be at most"),
        ("weights.4: {low: 1, high: 5}", "the list has 3 items"),
        ("wieghts.2: {low: 1, high: 5}", "did you mean 'weights'"),
        ("depth: {low: 0, high: 3}", "must be a whole number from 1"),
        ("depth: [3]", "at least two"),
        ("depth: [1, 2, 1]", "lists 1 twice"),
        ("move_order: [centre_first, sideways]", "unknown order 'sideways'"),
        ("type: [minimax, mcts]", "cannot be tuned"),
    ],
)
def test_a_mistake_names_its_file_line_and_key(problem, line, complaint):
    with pytest.raises(InputError) as caught:
        problem("killers: [true, false]", line)
    assert f"mine.yaml:9: agents.Ours.tune.{line.partition(':')[0]}: " in str(caught.value)
    assert complaint in str(caught.value)


def test_all_mistakes_come_at_once(problem):
    with pytest.raises(InputError, match=r"(?s)2 mistakes.*:8: .*:10: .*overlaps with weights.2"):
        problem("depth: 3", "weights: {low: 1, high: 9}", "weights.2: [1, 2, 3]")


def test_a_mistake_from_set_names_the_flag(problem):
    with pytest.raises(InputError, match=r"^--set agents.Ours.tune.depth=7: "):
        problem("killers: [true, false]", sets=["agents.Ours.tune.depth=7"])


def test_every_form_of_range(problem):
    found = problem(
        "Weights: {min: 1, max: 200, log: true}",
        "depth: {low: 1, high: 4}",
        "move-order: [Center First, Left To Right]",
    )
    assert found.space == {
        **{f"weights.{n}": Range(low=1, high=200, log=True) for n in (1, 2, 3)},
        "depth": Range(low=1, high=4, whole=True),
        "move_order": Choices(("Center First", "Left To Right")),
    }
    assert list(found.starting_point().values()) == [1, 25, 100, 2, 1]


def test_a_start_outside_the_ranges_has_no_point(problem):
    assert problem("weights.2: {low: 1, high: 5}").starting_point() is None


def test_two_numbers_are_choices_and_say_so(problem, caplog):
    assert problem("weights.2: [1, 100]").space == {"weights.2": Choices((1, 100))}
    assert "A range is {low: 1, high: 100}" in caplog.text


@pytest.mark.parametrize(
    ("ends", "drawn", "value"),
    [
        ({"low": 0, "high": 100}, 33.3333, 33.3),
        ({"low": 1000, "high": 1001}, 1000.12345, 1000.123),
        ({"low": 1e-6, "high": 1, "log": True}, 2.34567e-5, 2.35e-5),
        ({"low": 0.123456, "high": 100}, 0.123457, 0.123456),
    ],
)
def test_values_are_tidy_but_stay_in_range(ends, drawn, value):
    assert Range(**ends).value(drawn) == value


TUNED = {"type": "minimax", "tune": {"depth": [1, 2]}}


@pytest.mark.parametrize(
    ("agents", "complaint"),
    [
        (["RandomAI"], "none has a `tune` key"),
        ({"A": TUNED, "B": TUNED}, "one agent at a time"),
        ({"A": TUNED | {"sweep": {"killers": [True, False]}}}, "swept and tuned at once"),
    ],
)
def test_exactly_one_agent_is_tuned(tmp_path, agents, complaint):
    with pytest.raises(InputError, match=complaint):
        tune({"game": "tictactoe", "agents": agents, "opponents": ["StupidAI"]}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_without_opponents_the_other_agents_are():
    found = load_problem({"game": "tictactoe", "agents": ["RandomAI", {"A": TUNED}]}, ())
    assert [(a.name, b.name) for a, b in found.experiment.pairings] == [("A", "RandomAI")]


@pytest.mark.parametrize("sets", [["agents.Ours.depth=4"], {"agents.Ours.depth": 4}])
def test_set_may_fix_what_was_swept(sets):
    ours = {"type": "minimax", "sweep": {"depth": [2, 4]}, "tune": {"weights.2": [5, 25]}}
    config = {"game": "connect4", "agents": {"Ours": ours}, "opponents": ["RandomAI"]}
    assert load_problem(config, sets).agent.starting_value("depth") == 4

"""What a config means."""

import codecs

import numpy as np
import pytest

from arena import InputError
from arena.config.load import folder_name, load_experiment
from arena.config.shipped import shipped_agents, shipped_configs, template
from arena.games import all_games, find_game

PLAIN = """\
game: connect4
seeds: 20
agents:
  Ünï 名前:
    type: minimax
    depth: 3
    weights: [1, 5, 500]
    move_order: centre_first
opponents: [RandomAI]
"""


def meaning(experiment):
    return experiment.game, experiment.seeds, [(a.name, a.key) for a in experiment.entrants]


def keys(*definitions, game="connect4"):
    agents = {f"a{n}": definition for n, definition in enumerate(definitions)}
    return [agent.key for agent in load_experiment({"game": game, "agents": agents}).agents]


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + PLAIN.encode(),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-16-le"),
        PLAIN.encode("utf-16-be"),
        PLAIN.replace("    ", "\u00a0" * 4),
        "---\n" + PLAIN + "...\n",
    ],
)
def test_any_editor_may_save_it(content, load):
    assert meaning(load(content)) == meaning(load(PLAIN))


@pytest.mark.parametrize(
    ("usual", "typed"),
    [
        ("connect4", "Connect Four"),
        ("connect4", "CONNECT-4"),
        ("minimax", "MiniMax"),
        ("centre_first", "center_first"),
        ("centre_first", "Centre-First"),
        ("centre_first", "[3, 2, 4, 1, 5, 0, 6]"),
        ("centre_first", "3 2 4 1 5 0 6"),
        ("move_order", "Move-Order"),
        ("depth: 3", 'depth: "3"'),
        ("depth: 3", "depth: 3.0"),
        ("depth: 3", "depth: 3\n    pruning: yes\n    table: None\n    tie_break: null"),
        ("[1, 5, 500]", "1/5/500"),
        ("[1, 5, 500]", "1, 5, 500"),
        ("[1, 5, 500]", "['1', 5.0, 5e2]"),
        ("seeds: 20", "seeds: '20'"),
        ("seeds: 20", "seeds: 0-19"),
        ("seeds: 20", f"seeds: {list(range(19, -1, -1))}"),
        ("[RandomAI]", "randomai"),
        ("[RandomAI]", "{RandomAI: }"),
        ("[RandomAI]", "[{RandomAI: {type: random}}]"),
        ("opponents", "Opponents"),
    ],
)
def test_ordinary_spellings_mean_the_same(usual, typed, load):
    assert meaning(load(PLAIN.replace(usual, typed))) == meaning(load(PLAIN))


@pytest.mark.parametrize("key", ["base", "baseline"])
def test_anchors_and_merges(load, key):
    experiment = load(
        f"game: connect4\n{key}: &base {{type: minimax, depth: 2}}\n"
        "agents: {a: *base, b: {<<: *base, depth: 3}, c: {depth: 3, <<: *base}}"
    )
    assert [agent.options["depth"] for agent in experiment.agents] == [2, 3, 3]


WEIGHTS = """game: connect4
opponents: [RandomAI]
agents: {M: {type: minimax, sweep: {weights: [1/25/100, 1/3/9]}}}
"""


@pytest.mark.parametrize(
    "name", ["1/25/100", "[1, 25, 100]", "weights=1/25/100", "M[weights=1/25/100]"]
)
def test_a_baseline_goes_by_its_name_its_label_or_its_value(load, name):
    experiment = load(f"{WEIGHTS}baseline: {name}")
    assert experiment.baseline == experiment.anchor == "M[weights=1/25/100]"


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("M", "could be M"), ("RandomAI", "only an opponent"), ("weights=1/25/10", "did you mean")],
)
def test_a_baseline_must_be_one_agent(load, name, complaint):
    with pytest.raises(InputError, match=f"baseline: .*{complaint}"):
        load(f"{WEIGHTS}baseline: {name}")


def test_names_stay_as_written(load):
    names = ["007", "1.10", "no", "null", "2024-01-01", "=1+1", "a.b"]
    agents = "".join(f"  {name}: {{type: random}}\n" for name in names)
    assert [agent.name for agent in load(f"game: connect4\nagents:\n{agents}").agents] == names


def test_a_sweep_makes_every_combination(load):
    experiment = load(PLAIN.replace("depth: 3", "sweep: {depth: [2, 3], weights.2: [5, 0.5]}"))
    assert [agent.name.partition("[")[2] for agent in experiment.agents] == [
        "depth=2,weights.2=5]",
        "depth=2,weights.2=0.5]",
        "depth=3,weights.2=5]",
        "depth=3,weights.2=0.5]",
    ]
    assert experiment.agents[1].options["weights"] == [1, 0.5, 500]
    assert experiment.agents[2].key == load(PLAIN).agents[0].key
    assert len(experiment.pairings) == 4


def test_a_swept_value_keeps_its_name_where_it_changes_nothing(load):
    orders = "[left_to_right, centre_first]"
    sweep = f"sweep: {{move_order: {orders}, tie_break: {orders}, depth: [full]}}\n    nodes: 9"
    agents = load(PLAIN.replace("depth: 3", sweep)).agents
    assert [a.swept["tie_break"] for a in agents] == ["left_to_right", "centre_first"] * 2
    assert agents[0].swept["depth"] == "full"
    assert agents[3].key == load(PLAIN.replace("depth: 3", "nodes: 9")).agents[0].key


def test_a_dotted_path_reaches_into_a_default():
    dotted, whole = keys(
        {"type": "minimax", "weights.2": 5}, {"type": "minimax", "weights": [1, 5, 100]}
    )
    assert dotted == whole


def test_without_opponents_all_meet_all():
    experiment = load_experiment(
        {"game": "connect4", "agents": ["RandomAI", "StupidAI", "RandomAI"]}
    )
    assert [(a.name, b.name) for a, b in experiment.pairings] == [
        ("RandomAI", "StupidAI"),
        ("RandomAI", "RandomAI (2)"),
        ("StupidAI", "RandomAI (2)"),
    ]


def test_defaults_written_out_make_no_other_agent():
    spelled = {"depth": 4, "heuristic": "consecutive", "weights": [1, 25, 100], "pruning": True}
    more = {"opponent_weights": "1/25/100", "move_order": list(range(7)), "table_mb": 2}
    assert len(set(keys({"type": "minimax"}, {"type": "minimax", **spelled, **more}))) == 1
    assert len(set(keys({"type": "minimax"}, {"type": "OurAgent", "depth": None}))) == 1
    assert len(set(keys("StupidAI", {"type": "stupid", "order": [3, 2, 1, 5, 6, 0, 4]}))) == 1
    assert len(set(keys({"type": "mcts"}, {"type": "mcts", "simulations": "1,000"}))) == 1


def test_every_real_difference_makes_another_agent():
    changes = [
        {},
        {"depth": 5},
        {"nodes": 9},
        {"nodes": 9, "depth": 4},
        {"opponent_weights": [1, 2, 3]},
    ]
    changes += [{"weights": [1, 2, 3]}, {"weights": [1, 2, 3], "opponent_weights": [1, 25, 100]}]
    assert len(set(keys(*({"type": "minimax", **change} for change in changes)))) == len(changes)


def test_files_count_by_content_and_not_by_place(tmp_path):
    def key(folder, helper="K = 1", data="1"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text("import helper\ndef score(b, w, i): return 0")
        (tmp_path / folder / "helper.py").write_text(helper)
        (tmp_path / folder / "net.dat").write_text(data)
        config = tmp_path / folder / "c.yaml"
        config.write_text(
            "game: connect4\nopponents: RandomAI\n"
            "agents: {a: {type: minimax, heuristic: 'mine.py:score', depends: ['*.dat']}}"
        )
        return load_experiment(config).agents[0].key

    assert len({key("a"), key("b"), key("c", helper="K = 2"), key("d", data="2")}) == 3


def test_set():
    def changed(*sets):
        return load_experiment("connect4-benchmark", sets)

    assert {agent.options["depth"] for agent in changed("agents.OurAgent.depth=5").agents} == {5}
    assert changed("agents.ouragent.weights.3=7").agents[0].options["weights"] == [1, 25, 7]
    assert [a.name for a in changed("agents.OurAgent.move_order=center-first").agents] == [
        "OurAgent"
    ]
    assert len(changed("agents.OurAgent.sweep.depth=[1, 2, 3]").agents) == 6
    assert changed("opponents.MonteCarloAI.playouts=10").opponents[2].options == {"playouts": 10}
    assert [a.name for a in changed("opponents.StupidAI=null").opponents] == [
        "RandomAI",
        "MonteCarloAI",
    ]
    assert changed("seeds=[7]", "openings.plies=2").openings[0].count(" ") == 1
    assert changed("seeds=3").name == "connect4-benchmark+seeds=3"


def test_set_reaches_into_short_forms(load, tmp_path):
    head = "game: connect4\nseeds: 2\nagents: [RandomAI, StupidAI]\n"
    assert load(f"{head}sprt: true", "sprt.elo1=10").sprt.elo1 == 10
    (tmp_path / "book.txt").write_text("1 1\n2 2\n")
    assert list(load(f"{head}openings: book.txt", "openings.first_column=1").openings) == [
        "0 0",
        "1 1",
    ]


def test_set_finds_a_key_however_either_is_spelled(load):
    text = (
        "Game: {Name: ttt}\nOPENINGS: {Plies: 1}\nAgents: {A: {Type: mcts, Sweep: {Time: [1, 2]}}}"
    )
    sets = ("game.name=c4", "openings.plies=0", "agents.a.TIME=3", "Opponents.B=RandomAI")
    experiment = load(text, *sets)
    assert (experiment.game, experiment.openings[0]) == ("connect4", "")
    assert [(a.name, a.options) for a in experiment.entrants] == [("A", {"time": 3}), ("B", {})]
    assert meaning(load(experiment.config)) == meaning(experiment)


def test_python_values():
    config = {"game": "connect4", "seeds": range(3, 5), "opponents": ("RandomAI",)}
    config["agents"] = {"a": {"type": "minimax", "depth": np.int64(3), "weights": np.ones(3)}}
    experiment = load_experiment(config)
    assert (experiment.seeds, experiment.agents[0].options) == (
        (3, 4),
        {"depth": 3, "weights": [1, 1, 1]},
    )


def test_limits_take_units(load):
    limits = load(PLAIN + "time_limit: 250 ms\nmemory_limit: 1.5GB\non_fault: Random Move").limits
    assert (limits.time_limit, limits.memory_limit, limits.on_fault) == (
        0.25,
        3 * 2**29,
        "random_move",
    )


def test_folder_names_are_safe_and_distinct():
    names = [
        folder_name("c", text) for text in ("a/b", "a\\b", "../..", "a b", "名" * 300, "名" * 301)
    ]
    assert len(set(names)) == len(names)
    assert all(len(name.encode()) < 120 and not set(name) & set("/\\ ") for name in names)


def test_everything_shipped_loads(load):
    assert len(load(template("starter.yaml")).agents) == 4
    for name in shipped_configs():
        assert load_experiment(name, ["seeds=1"]).pairings
    for game in [*all_games(), "connect4:rows=9,connect=5", "isolation:piece=knight", "mnk:rows=9"]:
        names = list(shipped_agents(find_game(game)))
        assert "Champion" in names
        assert len(load_experiment({"game": game, "agents": names}).agents) == len(names)


def test_a_large_whole_number_may_have_an_exponent(load):
    experiment = load("game: c4\nagents: [{type: minimax, nodes: 1e18}, RandomAI]")
    assert experiment.agents[0].options["nodes"] == 10**18

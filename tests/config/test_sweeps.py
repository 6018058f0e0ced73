"""The forms of a sweep's values, and the labels of its variants."""

import json
from pathlib import Path

import pytest

from arena.common.errors import InputError
from arena.config.load import load_experiment
from arena.config.match import match_experiment
from arena.model.names import agent_labels, value_labels
from arena.model.upgrade import read_experiment
from arena.stats.series import over_option
from arena.stats.sweeps import sweeps


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("h/v1.py", "h/v10.py", "h/v2.py", "heur.py", "bot/nets/9.pt", "bot/nets/10.pt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"def score(board): return {name!r}\ntable_mul = score\n")
    Path("bot/agent.py").write_text("def choose(position, context): ...\n")


def experiment(*agents):
    return load_experiment({"game": "connect4", "agents": list(agents), "opponents": ["RandomAI"]})


def swept(**sweep):
    return experiment({"M": {"type": "minimax", "sweep": sweep}})


def labels(found):
    return list(agent_labels(found).values())[:-1]


@pytest.mark.parametrize(
    ("option", "written", "listed", "names"),
    [
        ("depth", "2-4", [2, 3, 4], ["2", "3", "4"]),
        ("depth", "2 .. 3", [2, 3], ["2", "3"]),
        ("heuristic", "h/*.py:score", ["h/v1.py", "h/v2.py", "h/v10.py"], ["v1", "v2", "v10"]),
        (
            "heuristic",
            ["cells", "h/v1*.py"],
            ["cells", "h/v1.py", "h/v10.py"],
            ["cells", "v1", "v10"],
        ),
        ("heuristic", {"Mine": "heur.py", "Runs": "cells"}, ["heur.py", "cells"], ["Mine", "Runs"]),
        (
            "weights",
            {"Flat": "1/1/1", "Steep": [1, 9, 81]},
            [[1, 1, 1], [1, 9, 81]],
            ["Flat", "Steep"],
        ),
    ],
)
def test_each_form_plays_as_the_list_does(option, written, listed, names):
    agents = swept(**{option: written}).agents
    assert [agent.key for agent in agents] == [a.key for a in swept(**{option: listed}).agents]
    assert [agent.name for agent in agents] == [f"M[{option}={name}]" for name in names]


def test_an_agents_own_option_gets_paths_from_its_own_folder_and_listed_text_stays():
    sweep = {"options.net": "bot/nets/*.pt", "options.text": ["2-6", "*.py"]}
    agents = experiment({"A": {"file": "bot/agent.py", "sweep": sweep}}).agents
    assert [tuple(agent.options["options"].values()) for agent in agents] == [
        (net, text) for net in ("nets/9.pt", "nets/10.pt") for text in ("2-6", "*.py")
    ]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"depth": "6-2"}, "a span goes upwards"),
        ({"depth": "1-99999999999999999999"}, "at most 10,000 values"),
        ({"depth": ["2-6"]}, "without brackets"),
        ({"depth": 4}, "must be a list"),
        ({"depth": {"shallow:1": None}}, "put a space"),
        ({"depth": {}}, "must be a list"),
        ({"heuristic": "none/*.py"}, "nothing matches"),
        ({"heuristic": {"a\nb": "cells"}}, "one line"),
    ],
)
def test_mistakes(sweep, message):
    with pytest.raises(InputError, match=message):
        swept(**sweep)


def test_names_that_look_like_the_ends_of_a_range_get_a_warning(caplog):
    assert len(swept(depth={"low": 2, "high": 6}).agents) == 2
    assert "write 2-6" in caplog.text


def test_names_of_numbers_keep_their_places_on_a_curve():
    found = swept(depth={"Deep": 6, "Shallow": 1})
    assert over_option(found, sweeps(found), []).ticks == {1: "Shallow", 6: "Deep"}


def test_labels_hold_no_path():
    found = swept(heuristic=["heur.py:table_mul", "cells"], move_order=["left_to_right"], depth=[5])
    assert labels(found) == [f"{name} + left_to_right + depth=5" for name in ("table_mul", "cells")]
    assert labels(swept(weights={"Flat": "1/1/1", "Steep": "1/9/81"})) == ["Flat", "Steep"]
    unnamed = [{"type": "minimax", "depth": 5, "heuristic": f"h/v{n}.py:score"} for n in (1, 2)]
    assert labels(experiment(*unnamed)) == ["minimax with v1", "minimax with v2"]
    assert labels(experiment({"type": "minimax", "depth": 5})) == ["minimax[depth=5]"]


@pytest.mark.parametrize(
    "expected",
    [
        {"a.py:score": "a", "b.py:rate": "rate", "cells": "cells", "1/2/4": "1/2/4"},
        {"h.py:score": "score", "h.py:other": "other"},
        {"ann/h.py:rate": "ann", "bo/h.py:rate": "bo"},
        {"C:\\nets\\a\\last.pt": "a", "C:\\nets\\b\\last.pt": "b"},
        {"mine.py:cells": "mine cells", "cells": "cells"},
        {"./v1/bot": "v1", "./v2/bot": "v2"},
    ],
)
def test_a_path_goes_by_what_tells_it_from_the_others(expected):
    assert value_labels(expected) == expected


def test_labels_stay_distinct_when_they_are_cut():
    found = experiment({f"{'a' * 20}{n}{'z' * 20}": {"type": "random"} for n in range(3)})
    assert len(set(agent_labels(found, 12).values())) == 4


UNNAMED = [{"type": "minimax", "depth": 5, "heuristic": f"h/v{n}.py:score"} for n in (1, 2, 2)]


def test_a_folder_that_stored_names_as_text_alone_gets_the_same_labels():
    found = experiment(*UNNAMED)
    stored = found.model_dump(mode="json")
    for agent in stored["agents"] + stored["opponents"]:
        del agent["family_parts"], agent["traits"]
    expected = ["minimax with v1", "minimax with v2", "minimax with v2 (2)"]
    assert labels(read_experiment(json.dumps(stored))) == labels(found) == expected


def test_a_made_up_name_is_labelled_in_a_match_and_after_a_set():
    sides = [f"minimax,heuristic=h/v{n}.py" for n in (1, 2)]
    found = match_experiment("connect4", sides, {}, ["opponents.B=mcts"])
    assert list(agent_labels(found).values()) == ["minimax with v1", "minimax with v2", "B"]


def test_a_name_that_the_user_chose_is_its_own_label():
    assert labels(experiment({"Mine[net=a/b.pt]": "mcts"})) == ["Mine[net=a/b.pt]"]

import collections
import json

import pandas as pd
import pytest

import arena
from arena import grade

QUIET = {"jobs": 1, "progress": False}
NAMES = {1: "win", 0: "draw", -1: "loss"}


def page_data(results):
    return json.loads((results.folder / "accuracy.json").read_text(encoding="utf-8"))


def test_every_count_agrees_with_exhaustive_search(tmp_path, perfect):
    agents = {"RandomAI": {"type": "random"}, "=<b>$x^$": {"type": "stupid"}}
    config = {"game": "tictactoe", "seeds": 12, "openings": {"plies": 1}, "agents": agents}
    results = arena.run(config, tmp_path, **QUIET)
    table = grade(tmp_path, **QUIET).set_index("agent")

    counts = {name: collections.Counter() for name in agents}
    for game in results.games.itertuples():
        moves = game.moves.split()
        for index in range(1, len(moves)):
            own, options = counts[(game.first, game.second)[index % 2]], perfect(moves[:index])
            before, after = max(options.values()), options[moves[index]]
            own["moves"] += 1
            if min(options.values()) < before:
                own["decisions"] += 1
                own["kept" if after == before else f"{NAMES[before]}_to_{NAMES[after]}"] += 1
    for name, own in counts.items():
        row = table.loc[name]
        for column in ("moves", "decisions", "kept", "win_to_draw", "win_to_loss", "draw_to_loss"):
            assert row[column] == own[column], (name, column)
        assert row.accuracy_low < row.accuracy == own["kept"] / own["decisions"] < row.accuracy_high
        assert row.ungraded_share == 0

    assert list(pd.read_csv(tmp_path / "accuracy.csv")["kept"]) == list(table["kept"])
    assert (tmp_path / "plots" / "accuracy_by_move.png").read_bytes().startswith(b"\x89PNG")
    assert set(page_data(results)["games"]) == set(results.games["id"])
    assert "all 24 games of the run" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("blank_plots")
def test_a_repeated_game_counts_once_and_its_last_blunder_is_marked(tmp_path):
    agents = {"A": {"type": "stupid"}, "B": {"type": "stupid"}}
    results = arena.run(
        {"game": "tictactoe", "seeds": 5, "openings": 0, "agents": agents}, tmp_path, **QUIET
    )
    table = grade(results, **QUIET)
    # In 1 2 3 4 5 6 7, cell 2 loses, 3 gives the draw back, and 4 loses for good.
    thrown = {"ply": 4, "played": "4", "better": ["5"], "before": "draw", "after": "loss"}
    assert page_data(results)["games"] == dict.fromkeys(results.games["id"], thrown)
    assert list(table["moves"]) == [7, 7]
    assert "not counting 8 repeats" in table.attrs["method"]
    assert (table["accuracy_high"] - table["accuracy_low"]).min() > 0.8


@pytest.mark.usefixtures("blank_plots")
def test_perfect_connect_four_throws_nothing_away(tmp_path):
    agents = {"Perfect": {"type": "solver"}}
    config = {"game": "connect4", "seeds": 6, "openings": {"plies": 4}, "agents": agents}
    results = arena.run(config | {"opponents": ["RandomAI", "StupidAI"]}, tmp_path, **QUIET)
    table = grade(tmp_path, games=12, **QUIET).set_index("agent")
    assert table.loc["Perfect", "accuracy"] == 1
    assert table.loc[["RandomAI", "StupidAI"], "accuracy"].max() < 1
    assert (table["ungraded_share"] == 0).all()
    assert "sample of 12 of the run's 24 games" in table.attrs["method"]
    graded = results.games[results.games["id"].isin(page_data(results)["games"])]
    assert graded.groupby(["first", "second"]).size().tolist() == [3, 3, 3, 3]

    short = grade(tmp_path, games=12, nodes=1, **QUIET)
    assert (short["ungraded_share"] > 0.5).all()


@pytest.mark.usefixtures("blank_plots")
def test_the_referees_moves_are_not_the_agents(tmp_path):
    (tmp_path / "broken.py").write_text("def choose(position, context):\n    return 99\n")
    agents = {"Broken": {"type": "python", "file": str(tmp_path / "broken.py")}}
    config = {"game": "tictactoe", "seeds": 2, "on_fault": "random_move", "agents": agents}
    results = arena.run(config | {"opponents": ["StupidAI"]}, tmp_path / "run", **QUIET)
    grade(results, **QUIET)
    broken, stupid = page_data(results)["agents"]
    assert (broken["moves"], broken["accuracy"], broken["ungraded_share"]) == (0, None, None)
    assert stupid["moves"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "not a run folder"),
        ({"positions": 5}, "--positions is only for grading a config"),
        ({"games": 0}, "--games must be a whole number from 1"),
        ({"seed": -1}, "--seed must be a whole number from 0"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(arena.InputError, match=message):
        grade(tmp_path, **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("blank_plots")
def test_each_blunder_has_a_row_that_analyse_reads(cli, perfect):
    agents = {"C# ][;;;": {"type": "random"}, "b": {"type": "montecarlo", "playouts": 1}}
    games = arena.run(
        {"game": "tictactoe", "seeds": 6, "openings": 0, "agents": agents}, "run", **QUIET
    ).games
    grade("run", **QUIET)
    expected = []
    for game in games.itertuples():
        moves = game.moves.split()
        for index, move in enumerate(moves):
            results = perfect(moves[:index])
            if results[move] < (best := max(results.values())):
                better = " ".join(other for other in results if results[other] == best)
                who = (game.id, (game.first, game.second)[index % 2], str(index + 1))
                kind = f"{NAMES[best]}_to_{NAMES[results[move]]}"
                expected.append([*who, " ".join(moves[:index]), move, better, kind])
    written = pd.read_csv("run/blunders.csv", dtype=str)
    assert list(written) == ["id", "agent", "ply", "position", "played", "best_moves", "kind"]
    assert sorted(written.to_numpy().tolist()) == sorted(expected)
    _, out, _ = cli("analyse", "tictactoe", "--positions", "run/blunders.csv", "--json")
    assert [json.loads(line)["position"] for line in out.splitlines()] == list(written["position"])

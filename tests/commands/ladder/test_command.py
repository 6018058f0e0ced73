"""`arena ladder` as its users meet it: names, refusals, answers and files."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import arena

DEPTHS = [f"minimax,depth={depth}" for depth in (1, 2, 4)]
CHOOSE = "def choose(position, context): return position.legal_moves[{}]\n"


def state_of(folder):
    """All that a ladder holds."""
    results = arena.load(folder)
    kept = sorted(file.name for file in folder.glob("kept/*"))
    return results.ladder.to_csv(), results.games.to_csv(), kept, list(folder.glob(".scratch*"))


def test_the_ladder_its_answer_and_its_files(cli, folder):
    status, output, _ = cli("ladder", folder, "RandomAI", *DEPTHS, "--game", "connect4")
    assert status == 0 and "v4 is better than the best so far, v3." in output
    table = pd.read_csv(folder / "ladder.csv")
    assert list(table) == ["agent", "added", "games", "rating", "rating_low", "rating_high"]
    assert list(table["agent"]) == ["v1", "v2", "v3", "v4"]
    assert list(table.iloc[0, 3:]) == [0, 0, 0] and table["rating"].is_monotonic_increasing
    assert pd.to_datetime(table["added"]).is_monotonic_increasing
    games = pd.read_csv(folder / "games.csv")
    assert dict(pd.concat([games["first"], games["second"]]).value_counts()) == dict(
        zip(table["agent"], table["games"], strict=True)
    )
    first_seeds = games.groupby(games[["first", "second"]].max(axis=1))["seed"].min()
    assert first_seeds.is_unique  # each newcomer has openings of its own
    newest = pd.read_csv(folder / "steps.csv").iloc[-1]
    assert 25 < (newest["gain_high"] - newest["gain_low"]) / 2 <= 30

    before = state_of(folder)
    assert cli("ladder", folder)[1] == output == cli("report", folder)[1]
    assert state_of(folder) == before
    printed = json.loads(cli("ladder", folder, "--json")[1])
    assert (printed["outcome"], len(printed["ladder"])) == ("better", 4)


def test_the_games_do_not_depend_on_the_commands_or_the_workers(add, tmp_path):
    at_once = add("RandomAI", *DEPTHS, elo=60, jobs=2)
    for agent in ("RandomAI", *DEPTHS):
        in_turn = add(agent, elo=60, folder=tmp_path / "other")
    assert in_turn.games[["id", "moves"]].equals(at_once.games[["id", "moves"]])


def test_a_smaller_elo_plays_on_for_the_newest_and_no_other_command_does(add):
    rough = add(*DEPTHS[1:], elo=100)
    assert len(add(elo=None).games) == len(rough.games)
    step = add(elo=20).steps.iloc[-1]
    assert step["gain_high"] - step["gain_low"] <= 40


def test_names(add, write):
    write({f"bots/{name}.py": CHOOSE.format(index) for name, index in (("b10", 0), ("b9", -1))})
    agents = ["RandomAI,name=base", "StupidAI", "bots/*.py", "minimax,depth=1,name=v6", DEPTHS[1]]
    assert list(add(*agents).ladder["agent"]) == ["base", "v2", "b9", "b10", "v6", "v7"]


def test_a_name_is_never_given_to_another_version(add, write, folder):
    write({"bot.py": CHOOSE.format(0)})
    add("bot.py,name=mine")
    before = state_of(folder)
    write({"bot.py": CHOOSE.format(-1)})
    with pytest.raises(arena.InputError, match=r"another version called mine, .* in bot\.py"):
        add("RandomAI", "bot.py,name=mine")
    assert state_of(folder) == before


def test_files_in_a_shells_order_are_not_added_in_it(add, write):
    write({f"step_{step}.py": CHOOSE.format(0) for step in (1, 10, 2)})
    with pytest.raises(arena.InputError, match="Put their glob in quotes"):
        add("step_1.py", "step_10.py", "step_2.py")


def test_a_config_gives_the_conditions_and_its_book_is_not_needed_again(add, write):
    config = "game: connect4\nopenings: book.txt\ntime_limit: 5\nagents: [RandomAI, StupidAI]\n"
    write({"in/c.yaml": config, "in/book.txt": "0 0\n1 1\n2 2\n"})
    add(game=None, config="in/c.yaml")
    assert len(add(DEPTHS[0], game=None, config="in/c.yaml").ladder) == 3
    Path("in/book.txt").unlink()
    results = add(DEPTHS[1], game=None)
    assert set(results.games["opening"]) == {"0 0", "1 1", "2 2"}
    assert results.experiment.limits.time_limit == 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--game", "othello"], "made with the game connect4, not othello"),
        (["--game", "connect4:rows=7"], "made with the game connect4, not"),
        (["--opening-plies", 0], "made with openings of 2 plies"),
        (["--clock", "20+1"], "made with clock: 10+1"),
        (["--time-limit", 1], "made with no time_limit"),
        (["--set", "on_fault=random_move"], "made with on_fault: forfeit"),
        (["--elo", 0], "--elo must be 5 or more"),
        (["--elo", "nan"], "--elo must be 5 or more"),
        (["--require", "best"], "unknown requirement"),
        (["c.yaml"], "give it as --config c.yaml"),
    ],
)
def test_a_command_that_disagrees_is_refused(flags, message, cli, folder):
    made = ["--game", "c4", "--opening-plies", 2, "--clock", "10+1", "--no-report"]
    assert cli("ladder", folder, "RandomAI", *made)[0] == cli("ladder", folder, *made)[0] == 0
    status, _, errors = cli("ladder", folder, "StupidAI", *flags)
    assert (status, message in errors) == (2, True), errors
    assert len(arena.load(folder).ladder) == 1


def test_runs_and_ladders_leave_each_other_alone(add, folder, tmp_path):
    config = {"game": "connect4", "seeds": 1, "agents": ["RandomAI", "StupidAI"]}
    add("RandomAI")
    with pytest.raises(arena.InputError, match="holds a ladder"):
        arena.run(config, folder)
    arena.run(config, tmp_path / "run", report=False)
    with pytest.raises(arena.InputError, match="holds an ordinary run"):
        add("RandomAI", folder=tmp_path / "run")
    with pytest.raises(arena.InputError, match="there is no ladder in"):
        add(folder=tmp_path / "none", game=None)
    assert len(arena.load(folder).ladder) == 1 and not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def choose(position context): pass", "SyntaxError"),
        ("import no_such_library\n" + CHOOSE.format(0), "no_such_library"),
        (CHOOSE.format("oops"), "finished none of 4 games(?s:.*)NameError"),
        ("def choose(position, context): return 9", "finished none of 4 games"),
    ],
)
def test_a_broken_newcomer_leaves_the_ladder_as_it_was(code, message, add, write, folder):
    write({"good.py": CHOOSE.format(0), "bad.py": code})
    add("RandomAI", "StupidAI")
    before = state_of(folder)
    with pytest.raises(arena.InputError, match=message):
        add("good.py", "bad.py")
    assert state_of(folder) == before
    assert len(add("bad.py", "good.py", skip_broken=True).ladder) == 3


# It fails from its `calls`-th call in a process, which no trial reaches.
FAILS_LATE = """
import itertools
calls = itertools.count()
def score(board, piece):
    return int(board[:, 3].tolist().count(piece)) // (next(calls) < {calls})
"""


def test_a_heuristic_that_fails_in_a_later_game_is_taken_off_again(add, write, folder):
    write({"mine.py": FAILS_LATE.format(calls=30_000)})
    add(*DEPTHS[:2])
    ladder, games, *_ = state_of(folder)
    with pytest.raises(arena.InputError, match=r"ZeroDivisionError(?s:.*)taken off the ladder"):
        add("minimax,depth=2,heuristic=mine.py:score,run_as=interpreted", elo=10)
    assert state_of(folder)[:2] == (ladder, games)
    assert add(DEPTHS[2]).ladder["agent"].iloc[-1] == "v3"


def test_an_old_version_that_no_longer_loads_is_not_beaten_for_it(add, write, tmp_path, caplog):
    (library := tmp_path / "library").mkdir()
    write({"bot.py": f"import os\nos.listdir({str(library)!r})\n" + CHOOSE.format(0)})
    before = add("bot.py", DEPTHS[1]).ladder
    library.rmdir()
    results = add(DEPTHS[2])
    assert results.ladder["games"][0] == before["games"][0] and results.ladder["games"][2]
    assert any("v1 cannot play" in message for message in caplog.messages)


def test_a_version_that_sometimes_crashes_is_kept_and_that_is_said(add, write):
    crash = "def choose(p, c): return p.legal_moves[0] if c.rng.random() > 0.03 else 1 / 0"
    write({"bot.py": crash})
    results = add("RandomAI", "bot.py", elo=100, require="no-worse")
    said = re.search(r"Note: +(v2 crashed in \d+ of \d+ games)", results.answer)[1]
    assert said in results.requirement.text and not results.requirement.met


def test_games_that_the_machine_spoilt_can_be_played_again(add, write, tmp_path):
    (needed := tmp_path / "needed").mkdir()
    write({"bot.py": "import os\n" + CHOOSE.format(f"len(os.listdir({str(needed)!r}))")})
    add("bot.py")
    needed.rmdir()
    assert set(add("RandomAI").games["ending"]) == {"crash"}
    needed.mkdir()
    assert set(add(redo_faults=True).games["ending"]) == {"normal"}


@pytest.mark.parametrize(
    ("newest", "require", "status", "said"),
    [
        ("minimax,depth=6", "better", 0, "the games show that v4 is better than v2"),
        ("minimax,depth=2", "better", 3, "the games show that v4 is weaker than v2"),
        ("minimax,depth=2", "no-worse", 3, "v4 is more than 3 points behind v2"),
        ("minimax,depth=4,nodes=99999999", "no-worse", 0, "v4 is at most 3 points behind v2"),
        ("minimax,depth=4,nodes=99999999", "better", 3, "do not show that v4 is better"),
    ],
)
def test_a_requirement_is_tested_against_the_best_so_far(
    newest, require, status, said, cli, folder
):
    cli(
        "ladder",
        folder,
        "RandomAI",
        DEPTHS[2],
        DEPTHS[0],
        "--game",
        "c4",
        "--elo",
        100,
        "--no-report",
    )
    for _ in ("added", "known"):
        result = cli("ladder", folder, newest, "--require", require, "--elo", 100, "--no-report")
        assert (result[0], said in result[1]) == (status, True), result[1]
    assert len(arena.load(folder).ladder) == 4


def test_a_requirement_is_of_the_version_that_was_given(add):
    assert not add(DEPTHS[2], require="no-worse").requirement.met  # there is nothing to play
    assert not add(DEPTHS[0], require="no-worse").requirement.met
    undone = add(DEPTHS[2], require="no-worse")
    assert undone.requirement.met and (undone.outcome, add().outcome) == ("older", "worse")
    assert undone.answer.startswith("This is the older version v1 again. It has the highest")


def test_repeated_games_give_no_verdict(add):
    results = add(*DEPTHS[1:], set={"openings": 0}, elo=30)
    assert (results.outcome, len(results.games) <= 32) == ("open", True)
    assert "there are no more openings" in results.answer


NEVER_WINS = """
def choose(position, context):
    return min(position.legal_moves, key=lambda move: position.play(move).winner is not None)
"""


def test_a_clean_sweep_stops_early_and_gives_only_a_bound(add, write):
    write({"loser.py": NEVER_WINS})
    results = add("loser.py", DEPTHS[2], elo=30, set={"openings": 4})
    newest = results.ladder.iloc[-1]
    assert results.steps["wins"][0] == newest["games"] < 300
    assert newest["rating_low"] > 300 and newest["rating_high"] == float("inf")
    assert results.outcome == "better" and "no version is near enough" in results.answer


@pytest.mark.parametrize(
    "name", ["tictactoe", "othello", "kalah", "isolation", "openspiel:breakthrough"]
)
def test_other_games(name, add):
    if name.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    results = add("RandomAI", "mcts,simulations=30", game=name, elo=300)
    assert results.steps["wins"][0] > results.steps["losses"][0]


def test_the_page_shows_changes_in_code_as_text_and_no_data(add, write, folder):
    code = "SECRET = open('key.txt').read()\n" + CHOOSE
    write({"bot.py": code.format(0), "key.txt": "hunter1"})
    add("bot.py")
    write(
        {
            "bot.py": code.format(-1)
            + "# </pre><script> /a/b/c\nAPI_KEY = 'sk-hunter3456789'\ntoken = 'X'",
            "key.txt": "hunter2",
        }
    )
    add("bot.py,name=<b>&", report=True)
    page = (folder / "report.html").read_text()
    assert '"removed">-def choose(position, context): return position.legal_moves[0]<' in page
    assert '"added">+# &lt;/pre&gt;&lt;script&gt; /a/b/c<' in page
    assert "+token = &#39;X&#39;" in page
    assert "key.txt, changed" in page and "hunter" not in page and "<b>&</b>" not in page
    assert all(f'id="{part}"' in page for part in ("matrix", "replay", "changes"))
    assert 'alt="Plot: ladder"' in page and str(folder.parent) not in page


def test_the_plot_has_each_rating(add):
    results = add("RandomAI", *DEPTHS)
    (line,) = arena.plots.ladder(results).axes[0].lines
    assert list(line.get_ydata()) == list(results.ladder["rating"])

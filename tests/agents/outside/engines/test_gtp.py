import subprocess

import pytest

import arena
from arena.commands.play.game import Replay
from arena.common.errors import InputError
from arena.games import find_game

GO, HEX = "openspiel:go:board_size=9", "openspiel:hex:board_size=11"
GO_LETTERS = "abcdefghj"

SCRIPTED = """
moves = iter(MOVES.split())
for command, *rest in heard():
    reply = {"list_commands": "\\n".join(LISTED), "final_status_list": DEAD}.get(command, "")
    print("thinking...")
    print("=", next(moves) if command == "genmove" else reply, end="\\r\\n\\r\\n")
"""


@pytest.fixture
def scripted(engine):
    def scripted(moves, listed=(), dead="", **options):
        return engine(
            "gtp", f"MOVES, LISTED, DEAD = {moves!r}, {listed!r}, {dead!r}", SCRIPTED, **options
        )

    return scripted


@pytest.mark.parametrize(
    ("game", "moves", "answer", "told", "move"),
    [
        ("othello", "d3", "C3", ["boardsize 8", "clear_board", "play b d3"], "c3"),
        ("gomoku", "i1", "K15", ["boardsize 15", "clear_board", "play b j1"], "j15"),
        (GO, "8", "PASS", ["boardsize 9", "clear_board", "komi 7.5", "play b j1"], 81),
        (HEX, "8", "i2", ["boardsize 11", "clear_board", "play b i1"], 19),
        (f"{HEX},swap=true", "8", "swap-pieces", ["clear_board", "play b i1"], 121),
    ],
)
def test_each_games_vertices(scripted, ready, ask, heard, game, moves, answer, told, move):
    assert ask(ready(scripted(answer), game), moves) == move
    assert heard()[-len(told) - 1 :] == [*told, "genmove w"]


def test_a_forced_pass_is_neither_asked_for_nor_told(scripted, ready, ask, heard):
    moves = "f5 f6 d3 g5 h5 h4 f7 h6"
    assert arena.position("othello", moves).legal_moves == ["pass"]
    agent = ready(scripted("c5"), "othello")
    assert (ask(agent, moves), ask(agent, f"{moves} pass")) == ("pass", "c5")
    assert heard()[-2:] == ["play w h6", "genmove w"] and "genmove b" not in heard()


@pytest.mark.parametrize(
    ("limits", "told"),
    [
        ({"clock": "90.5+1"}, ["time_settings 91 0 0", "time_left b 91 0"]),
        ({"time_limit": 2.5}, ["time_settings 0 2 1", "time_left b 2 1"]),
        ({"clock": "5", "time_limit": 2}, ["time_settings 5 0 0", "time_left b 2 0"]),
        ({}, ["clear_board", "level 3"]),
    ],
)
def test_times_are_whole_seconds(scripted, ready, ask, heard, limits, told):
    agent = scripted("d3", ("time_settings", "time_left"), options={"level": 3})
    ask(ready(agent, "othello", **limits), time_limit=limits.get("time_limit"))
    assert heard()[-3:] == [*told, "genmove b"]


def test_resigning_is_a_loss_and_no_fault(scripted, run):
    results = run("othello", scripted("resign Resign"), on_fault="random_move")
    assert set(zip(results.games.ending, results.games.reason, strict=True)) == {
        ("normal", "resignation")
    }
    assert (results.pairings.losses[0], results.standings.faults.sum()) == (2, 0)
    row = next(results.findings.table.itertuples())
    assert Replay(find_game("othello"), row).outcome == "B wins: A resigned"


def test_a_refused_board_is_known_before_play(engine, run):
    code = (
        "for words in heard(): print('? unacceptable size' if 'boardsize' in words else '=', '\\n')"
    )
    with pytest.raises(InputError, match="refused `boardsize 8`: unacceptable size"):
        run("othello", engine("gtp", code))


def test_no_option_may_contradict_the_referee(scripted, run):
    with pytest.raises(InputError, match="itself tells it komi: set that with the game's options"):
        run(GO, scripted("pass", options={"komi": 30}))


def test_one_without_play_is_known_before_play(engine, run):
    code = "for words in heard(): print('? unknown command' if 'play' in words else '=', '\\n')"
    with pytest.raises(InputError, match="cannot take an opening"):
        run("othello", engine("gtp", code))


@pytest.mark.parametrize(
    ("black_says", "white_says", "result", "reason"),
    [("A3", "a3", "first", "dead_stones"), ("A3", "", "second", ""), ("", "", "second", "")],
)
def test_dead_stones_count_if_both_agree(
    scripted, ready, play, black_says, white_says, result, reason
):
    # Black's wall on column C has 15 points behind it to White's 10, but for a white stone on A3.
    game, listed = "openspiel:go:board_size=5,komi=0.5", ("final_status_list",)
    black = scripted("c1 c2 c3 c4 c5 pass pass", listed, black_says, name="black.py")
    white = scripted("d1 d2 d3 d4 d5 a3 pass", listed, white_says, name="white.py")
    record, _ = play(ready(black, game), ready(white, game))
    assert (record.result, record.reason) == (result, reason)


def test_gnu_go_agrees_on_every_winner(installed, run):
    levels = [installed(f"gnugo --mode gtp --never-resign --level {level}") for level in (0, 1)]
    games = run(GO, *({"type": "gtp", "command": command} for command in levels), seeds=3).games
    for game in games.itertuples():
        actions = map(int, game.moves.split())
        vertices = ("pass" if a == 81 else f"{GO_LETTERS[a % 9]}{a // 9 + 1}" for a in actions)
        plays = "".join(f"play {'bw'[ply % 2]} {vertex}\n" for ply, vertex in enumerate(vertices))
        judge = ["gnugo", "--mode", "gtp", "--chinese-rules", "--boardsize", "9", "--komi", "7.5"]
        said = subprocess.run(judge, input=f"{plays}final_score\n", capture_output=True, text=True)
        assert game.ending == "normal"
        assert game.result == {"B": "first", "W": "second"}[said.stdout.split()[-1][0]]


def test_rhino_plays_othello_with_its_passes(installed, run):
    results = run("othello", {"type": "gtp", "command": installed("gtp-rhino")}, seeds=10)
    assert set(results.games.ending) == {"normal"} and results.pairings.score[0] > 0.8
    assert results.games.moves.str.contains("pass").any()

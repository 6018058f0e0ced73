"""Naming a game, and giving its options."""

import pytest

import arena
from arena.config.load import load_experiment
from arena.games import find_game


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("connect4:rows=6", "connect4"),
        ("Connect Four: Columns = 8, rows=7,", "connect4:rows=7,columns=8"),
        ("mnk:connect=5,rows=15,columns=15", "gomoku"),
        ("gomoku:rows=9,columns=9", "mnk:rows=9,columns=9,connect=5"),
        ("knights:rows=8,columns=8,piece=queen,start=corners", "isolation"),
        ("gomoku:exact=True", "mnk:rows=15,columns=15,connect=5,exact=true"),
        ("gomoku:exact=false", "gomoku"),
        ("gomoku:rows=20,columns=20", "mnk:rows=20,columns=20,connect=5"),
        ("uttt:tie=Boards", "ultimate:tie=boards"),
        ("ultimate:tie=draw", "ultimate"),
        ("mancala:capture=never,pits=4", "kalah:pits=4,capture=never"),
        ("kalah:capture=opposite", "kalah"),
        ("mancala:seeds=4", "kalah"),
        ("othello:size=8.0", "othello"),
        ("Reversi", "othello"),
    ],
)
def test_one_game_has_one_name(written, name):
    game = find_game(written)
    assert game.name == name
    assert game is find_game(name) is find_game(game.reference)


@pytest.mark.parametrize(
    ("game", "sets"),
    [
        ({"name": "connect4", "rows": 7, "columns": 8}, []),
        ("connect4:rows=7,columns=8", []),
        ("connect4:rows=7,columns=9", ["game.columns=8"]),
        ({"name": "connect4", "rows": 7}, ["game.columns=8"]),
    ],
)
def test_a_config_gives_options_in_any_way(game, sets):
    experiment = load_experiment({"game": game, "agents": ["RandomAI", "StupidAI"]}, sets)
    assert experiment.game == "connect4:rows=7,columns=8"


def test_a_config_gives_true_as_yaml_does():
    config = {"game": {"name": "gomoku", "exact": True}, "agents": ["RandomAI", "StupidAI"]}
    assert load_experiment(config).game == "mnk:rows=15,columns=15,connect=5,exact=true"


def test_the_list_of_games_shows_their_options(cli):
    _, listed, _ = cli("list", "games")
    for option in ("exact: false", "rows: 15", "tie: draw", "capture: opposite"):
        assert option in listed


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("connect4:rows=13", "rows must be from 1 to 12, not 13"),
        ("connect4:rows=-7", "rows must be from 1 to 12, not -7"),
        ("mnk:columns=21", "from 1 to 20"),
        ("gomoku:exact=5", "exact must be true or false, not 5"),
        ("ultimate:tie=win", "tie must be draw or boards, not win"),
        ("kalah:capture=false", "capture must be opposite, always or never, not false"),
        ("mnk:connect=4", "no line of 4 fits on 3 by 3"),
        ("isolation:rows=12", "from 1 to 11"),
        ("isolation:piece=rook", "piece must be queen or knight, not rook"),
        ("isolation:rows=2,columns=2,piece=knight", "the first knight has no move"),
        ("othello:size=5", "size must be 4, 6 or 8"),
        ("kalah:pit=3", "did you mean 'pits'"),
        ("kalah:seeds=2-4", "seeds must be from 1 to 24, not 2-4"),
        ("connect4:7x8", "write a game's option as rows=7"),
        ("connect4:rows=7,rows=8", "given twice"),
        ("tictactoe:rows=4", "tictactoe has no options"),
        ("go", "unknown game 'go'.*mygame.py"),
    ],
)
def test_a_wrong_option_is_refused_with_its_limits(written, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        find_game(written)


@pytest.mark.parametrize(
    ("agent", "complaint"),
    [
        ({"type": "solver", "book": True}, "book: is for the usual board of connect4"),
        ({"type": "course", "file": __file__}, "a course agent plays connect4 on its usual board"),
        ({"type": "minimax", "endgame": True}, "is for isolation"),
    ],
)
def test_what_needs_the_usual_board_is_refused_on_another(agent, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        load_experiment({"game": "connect4:rows=7,columns=8", "agents": [agent, "RandomAI"]})

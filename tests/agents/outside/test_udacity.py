import random
import textwrap

import pytest

import arena
from arena.agent import Fault
from arena.games import find_game
from arena_agents.outside.kinds.udacity_framework import SAMPLE_SCORES, SIDES, Board, board_for

PLAYERS = """
    from isolation import Board
    from sample_players import improved_score

    def custom_score(game, player):
        return game.get_player_location(player)[0]

    def custom_score_2(game, player):
        return -game.get_player_location(player)[0]

    class IsolationPlayer:
        def __init__(self, search_depth=3, score_fn=custom_score, timeout=10.0):
            self.score = score_fn

    class MinimaxPlayer(IsolationPlayer):
        def get_move(self, game, time_left):
            return min(game.get_legal_moves())

    class AlphaBetaPlayer(IsolationPlayer):
        def get_move(self, game, time_left):
            assert isinstance(game, Board) and game.active_player is self
            assert 0 < time_left() <= 150
            moves = sorted(game.get_legal_moves())
            return max(moves, key=lambda move: self.score(game.forecast_move(move), self))
"""


@pytest.mark.parametrize(
    ("entry", "move"),
    [
        ({"file": "game_agent.py"}, "c2"),
        ({"file": "game_agent.py:MinimaxPlayer"}, "c6"),
        ({"file": "game_agent.py", "options": {"score_fn": "custom_score_2"}}, "c6"),
        ({"file": "game_agent.py", "options": {"score_fn": "open_move_score"}}, "c6"),
    ],
)
def test_a_students_file_plays_without_the_framework(entry, move, write, ready, ask):
    write("game_agent.py", PLAYERS)
    assert ask(ready(entry, "knights"), "d4 g1") == move


def test_the_older_interface_and_the_students_own_board(write, ready, ask):
    board = """
        from arena_agents.outside.kinds import udacity_framework as knights
        class Board(knights.Board):
            def corner(self):
                return (self.height - 1, 0)
    """
    player = """
        class CustomPlayer:
            def get_move(self, game, legal_moves, time_left):
                return game.corner() if len(legal_moves) == 48 else None
    """
    write("isolation/__init__.py", board)
    assert ask(ready(write("game_agent.py", player), "knights"), "d4") == "a1"


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("return (-1, -1)", r"illegal move: it answered \(-1, -1\), .* are \(1, 2\) \(2, 1\)"),
        ("return [1, 2]", "illegal move: .*takes only a tuple"),
        ("pass", "illegal move: it answered None"),
        ("while time_left() > 0: pass\n        return (1, 2)", "timeout: .*(150 ms|0.15 s)"),
    ],
)
def test_a_late_or_illegal_answer_loses(body, fault, write, ready, ask):
    source = f"class Player:\n    def get_move(self, game, time_left):\n        {body}"
    with pytest.raises(Fault, match=fault):
        ask(ready(write("game_agent.py", source), "knights"), "a7 g1")


def test_it_plays_knights_alone(write, ready):
    with pytest.raises(arena.InputError, match="plays knights, not isolation"):
        ready(write("game_agent.py", PLAYERS), "isolation")


def test_the_board_keeps_the_courses_layout():
    board = Board("first", "second", width=3, height=4)
    for move in [(0, 1), (3, 2), (2, 0)]:
        board.apply_move(move)
    assert board._board_state == [0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 11, 2]
    assert board.to_string().split("\n\r") == [
        "     0   1   2",
        "0  |   | - |   | ",
        "1  |   |   |   | ",
        "2  | 1 |   |   | ",
        "3  |   |   | 2 | ",
        "",
    ]
    assert board.move_is_legal((0, 0)) and board.get_legal_moves() == [(1, 1)]
    assert SAMPLE_SCORES["center_score"](board, "first") == (2 - 2) ** 2 + (1.5 - 0) ** 2


@pytest.mark.parametrize("seed", range(5))
def test_the_board_follows_the_rules_of_knights(seed, random_game):
    game = find_game("knights:rows=5,columns=6")
    board, line = Board(1, 2, 6, 5), random_game(game, seed)
    for position in line:
        if position.history:
            board.apply_move(game.squares_of_moves[position.history[-1]][0])
        assert sorted(game.move_at(*move) for move in board.get_legal_moves()) == [*position.legal]
        searcher = random.Random(len(position.history)).choice([1, 2])
        cells, player = position.cells(1), SIDES[searcher - 1]
        knights = [cells.index(side) if side in cells else -1 for side in (1, 2)]
        seen = board_for(cells, game.shape, knights, position.to_move)
        assert (seen._board_state, seen.move_count) == (board._board_state, board.move_count)
        assert seen.get_player_location(player) == board.get_player_location(searcher)
        assert seen.utility(player) == board.utility(searcher)
    assert board.is_winner(line[-1].winner) and board.is_loser(3 - line[-1].winner)


def test_an_object_of_the_player_is_no_second_player(write, ready, ask):
    player = "class Mine:\n def get_move(self, game, time_left): return min(game.get_legal_moves())"
    entry = {"file": write("game_agent.py", f"{player}\nbot = Mine()")}
    assert ask(ready(entry, "knights"), "d4 g1") == "c6"


# What the project's first version (January 2017) gave its players.
FIRST_VERSION = {
    "alpha-beta": """
        def __init__(self, method="minimax"): self.method = method
        def get_move(self, game, legal_moves, time_left):
            assert self.method == "alphabeta"
    """,
    "a clock with a default": """
        def get_move(self, game, legal_moves, time_left=lambda: 1000):
            assert time_left() <= 150
    """,
    "the board's members": """
        def get_move(self, game, legal_moves, time_left):
            after = game.forecast_move((1, 2))
            cells = [after.__board_state__[r][c] for r, c in ((3, 3), (6, 0), (1, 2), (0, 0))]
            assert cells == [1, 2, 1, 0]
            assert game.__last_player_move__[game.__active_player__] == (3, 3)
            assert game.__player_symbols__[game.__player_2__] == 2
    """,
    "Board.play": """
        def get_move(self, game, legal_moves, time_left):
            import isolation, sample_players
            players = sample_players.RandomPlayer(), sample_players.RandomPlayer()
            winner, moves, why = isolation.Board(*players).play()
            assert (winner, why) == (players[1 - len(moves) % 2], "illegal move")
    """,
}


@pytest.mark.parametrize("what", FIRST_VERSION)
def test_a_player_of_the_first_version_gets(what, write, ready, ask):
    body = textwrap.dedent(FIRST_VERSION[what]) + "    return (1, 2)"
    write("game_agent.py", "class CustomPlayer:" + textwrap.indent(body, "    "))
    assert ask(ready("game_agent.py", "knights"), "d4 a1") == "c6"


def test_the_third_version_is_refused_by_name(write, ready):
    player = """
        from sample_players import DataPlayer
        class CustomPlayer(DataPlayer):
            def get_action(self, state): self.queue.put(state.actions()[0])
    """
    with pytest.raises(arena.InputError, match="third version of Udacity's project"):
        ready(write("my_custom_player.py", player), "knights")

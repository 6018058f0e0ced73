"""Rules that are a class: with arena's four methods, or for AIMA, easyAI or alpha-zero-general."""

import json
import os
import random
import re
import sys
import textwrap
from pathlib import Path

import pytest

import arena
from arena.games import find_game
from arena.games.perft import perft

LINES = """
    LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
"""
OURS = """
    import numpy as np
    class Noughts:
        def __init__(self, cells=9):
            self.cells = cells
        def start(self):
            return np.zeros((1, self.cells))
        def legal_moves(self, board, player):
            return [cell for cell in range(self.cells) if board[0, cell] == 0]
        def play(self, board, move, player):
            board[0, move] = player
        def has_line(self, board, side):
            for a, b, c in LINES:
                if board[0, a] == board[0, b] == board[0, c] == side:
                    return True
            return False
        def winner(self, board, player):
            if self.has_line(board, 3 - player):
                return 3 - player
            return None if (board == 0).any() else 0
"""
AIMA = """
    import enum
    from collections import namedtuple
    Mark = enum.Enum("Mark", "X O")
    State = namedtuple("State", "to_move board")
    class Game:
        def actions(self, state): raise NotImplementedError
        def result(self, state, move): raise NotImplementedError
        def utility(self, state, player): raise NotImplementedError
        def to_move(self, state): return state.to_move
    class Noughts(Game):
        initial = State(Mark.X, {})
        def actions(self, state):
            return {divmod(cell, 3) for cell in range(9) if cell not in state.board}
        def result(self, state, move):
            board = state.board | {3 * move[0] + move[1]: state.to_move}
            return State(Mark(3 - state.to_move.value), board)
        def utility(self, state, player):
            for line in LINES:
                marks = {state.board.get(cell) for cell in line}
                if marks in ({Mark.X}, {Mark.O}):
                    return 1 if player in marks else -1
            return 0
        def terminal_test(self, state):
            return len(state.board) == 9 or self.utility(state, Mark.X) != 0
"""
EASY_AI = """
    from easyAI import TwoPlayerGame, AI_Player, Human_Player, Negamax
    class Noughts(TwoPlayerGame):
        def __init__(self, players):
            self.players, self.current_player = players, 2
            for player in players:
                player.cells = set()
        def possible_moves(self):
            return [f"cell {n}" for n in {*range(9)} - self.player.cells - self.opponent.cells]
        def make_move(self, move):
            print("A move!")
            self.player.cells.add(int(move[-1]))
        def lose(self):
            return any(self.opponent.cells.issuperset(line) for line in LINES)
        def is_over(self):
            return self.lose() or not self.possible_moves()
        def scoring(self):
            return -100 if self.lose() else 0
        def show(self):
            print(*(sorted(player.cells) for player in self.players))
    Noughts([Human_Player(), AI_Player(Negamax(9))]).play()
"""
ALPHA_ZERO = """
    import numpy as np
    class Noughts:
        def getInitBoard(self): return np.zeros(9)
        def getActionSize(self): return 9
        def getValidMoves(self, board, player): return board == 0
        def getCanonicalForm(self, board, player): return player * board
        def getNextState(self, board, player, action):
            board[action] = player
            return board, -player
        def getGameEnded(self, board, player):
            for line in LINES:
                if abs(total := board[list(line)].sum()) == 3:
                    return player * total / 3
            return 0 if (board == 0).any() else 1e-4
"""
FORMS = {"ours": OURS, "aima": AIMA, "easyai": EASY_AI, "alphazero": ALPHA_ZERO}
VARIANTS = FORMS | {
    "aima's notebook": AIMA.replace("terminal_test", "is_terminal"),
    "aima from 0 to 1": AIMA.replace("else -1", "else 0")
    .replace("return 0\n", "return 0.5\n")
    .replace("!= 0", "!= 0.5"),
    "easyai 1": EASY_AI.replace("PlayerGame", "PlayersGame").replace("current_player", "nplayer"),
    "easyai without scoring": EASY_AI.replace("def scoring", "def other"),
    "alphazero that names the winner": ALPHA_ZERO.replace("player * total", "total"),
}
HEAP = """
    class Heap:
        def __init__(self, stones):
            self.initial = (stones, "a")
        def actions(self, state): return [n for n in (1, 2, 3) if n <= state[0]]
        def result(self, state, move): return state[0] - move, "ab"[state[1] == "a"]
        def utility(self, state, player): return -1 if state[1] == player else 1
        def to_move(self, state): return state[1]
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*texts, name="mine.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(map(textwrap.dedent, texts)))
        return name

    return write


def by_cells(game, cells):
    """Every form lists its moves in the order of the cells."""
    names = arena.position(game).legal_moves
    return arena.position(game, [names[cell] for cell in cells])


@pytest.mark.parametrize("form", VARIANTS)
def test_it_is_tic_tac_toe(form, write, capfd):
    """The counts are those of tests/data/perft.csv, and the results are known to all."""
    game = write(LINES, VARIANTS[form])
    assert [perft(arena.position(game), depth) for depth in (1, 4)] == [9, 3024]
    ends = ([0, 3, 1, 4, 2], [0, 3, 1, 4, 8, 5], [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert [(end := by_cells(game, cells)).is_over and end.winner for cells in ends] == [1, 2, None]
    lines = ([0, 1, 4], [0, 4, 8], [0, 1, 4, 8])
    results = [arena.analyse(by_cells(game, cells), "minimax,depth=full").result for cells in lines]
    assert results == ["loss", "draw", "win"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("form", FORMS)
def test_every_built_in_agent_plays_and_the_page_replays(form, write, blank_plots, caplog):
    game = write(LINES, FORMS[form])
    agents = {
        "Search": {"type": "minimax", "depth": 2, "table": "always", "killers": True},
        "Flat": {"type": "montecarlo", "playouts": 10},
        "Tree": {"type": "mcts", "simulations": 10},
        "Solver": {"type": "solver", "nodes": 100},
    }
    config = {"game": f"{game}:Noughts", "seeds": 2, "agents": agents}
    config["opponents"] = ["RandomAI", "StupidAI"]
    games = arena.run(config, "out", jobs=1, progress=False).games
    assert (len(games), set(games.ending)) == (32, {"normal"})
    ends = [arena.position(game, moves) for moves in games.moves]
    assert [{1: "first", 2: "second", None: "draw"}[end.winner] for end in ends] == [*games.result]
    page = Path("out/report.html").read_text()
    assert games.moves[0] in page
    assert json.dumps(ends[0].text)[1:12].partition("'")[0] in page
    assert "interpreted" not in caplog.text


def test_moves_and_pictures_are_the_rules_own(write):
    easy = arena.position(write(LINES, EASY_AI, name="easy.py")).play("cell 4").play("cell_0")
    assert (str(easy), easy.text) == ("cell_4 cell_0", "[0] [4]")
    aima = arena.position(write(LINES, AIMA), "1,1").play((0, 2)).play("(2, 2)")
    assert aima.moves == ("1,1", "0,2", "2,2")


def test_a_move_that_no_random_game_met_keeps_its_name(write, blank_plots):
    """Twelve steps in a row open a way to win; random play takes them once in 10^12 games."""
    game = write("""
        class Path:
            initial = (0, "a")
            def actions(self, s): return [*range(10), *([("far", 1)] if s[0] == 12 else [])]
            def result(self, s, move):
                steps = 99 if move == ("far", 1) else s[0] + 1 if move == 0 and s[0] < 12 else -1
                return steps, "ab"[s[1] == "a"]
            def terminal_test(self, s): return s[0] in (-1, 99)
            def utility(self, s, player): return (s[0] == 99) * (1 if player == "a" else -1)
            def to_move(self, s): return s[1]
    """)
    near = arena.position(game, 12 * [0])
    assert "far,1" not in near.game.moves and near.legal_moves[-1] == "far,1"
    assert arena.analyse(near, "minimax,depth=2").pv == ["far,1"]
    config = {"game": game, "seeds": 1, "openings": 0, "agents": ["minimax", "StupidAI"]}
    moves = arena.run(config, "out", jobs=1, progress=False).games.moves[0]
    assert (moves, arena.position(game, moves).winner) == (12 * "0 " + "far,1", 1)


@pytest.mark.parametrize(
    ("form", "heuristic", "source"),
    [
        ("ours", "score", "def score(board, piece): return 2 * (board[0, 4] == piece) - 1"),
        ("aima", "score", "def score(state, player): return 2 * (state.board[4] is player) - 1"),
        ("aima", "score", "def score(state, player): return 2 * (player is Mark.X) - 1"),
        ("easyai", "score", "def score(game): return 2 * (4 in game.player.cells) - 1"),
        ("easyai", "score", "def score(g, p): return 2 * (4 in g.players[p - 1].cells) - 1"),
        ("alphazero", "score", "def score(board, player): return board[4] * player"),
    ],
)
@pytest.mark.parametrize("apart", [False, True])
def test_a_heuristic_gets_the_users_own_state(form, heuristic, source, apart, write):
    """The first player holds the centre, which is worth 1."""
    game = write(LINES, FORMS[form], "" if apart else source)
    file = write("from mine import *", source, name="judge.py") if apart else game
    agent = {"type": "minimax", "depth": 1, "heuristic": f"{file}:{heuristic}"}
    found = [arena.analyse(by_cells(game, cells), agent) for cells in ([4], [4, 0])]
    assert [(each.static, each.score) for each in found] == [(-1, -1), (1, 1)]


def test_a_heuristic_may_be_a_method_of_the_game_or_of_its_state(write):
    heap = write(HEAP, "Heap.left = 0", name="heap.py")
    agent = {"type": "minimax", "depth": 1, "heuristic": "heap.py:Heap.utility"}
    assert arena.analyse(arena.position(f"{heap}:stones=9"), agent).static == -1
    source = EASY_AI.replace(
        "if self.lose() else 0", "if self.lose() else 7 * (not self.is_over())"
    )
    agent["heuristic"] = write(LINES, source) + ":Noughts.scoring"
    assert arena.analyse(arena.position("mine.py"), agent).score == -7


def test_a_heuristic_that_names_no_side_or_would_change_the_rules_is_refused(write):
    source = "WORTH = 1\ndef alone(state): return 0\ndef score(state, player): return WORTH"
    position = arena.position(write(LINES, AIMA, source))
    with pytest.raises(arena.InputError, match=r"must take \(state, player\)"):
        arena.analyse(position, "minimax,heuristic=mine.py:alone")
    with pytest.raises(arena.InputError, match="holds the game's rules"):
        arena.analyse(position, "minimax,heuristic=mine.py,constants.WORTH=2")


def test_a_table_that_the_rules_fill_for_a_heuristic_is_filled(write):
    source = """
        SIZES = {}
        for stones in range(10):
            SIZES[stones] = len(Heap(stones).actions((stones, "a")))
        def score(state, player): return SIZES.get(state[0], 0)
    """
    position = arena.position(write(HEAP, source) + ":stones=2")
    assert arena.analyse(position, "minimax,depth=1,heuristic=mine.py").static == 2


def test_constants_may_lie_beside_rules_that_are_on_a_board(write):
    position = arena.position(
        write(LINES, OURS, "WORTH = 1\ndef score(board, piece): return WORTH")
    )
    assert (
        arena.analyse(position, "minimax,depth=1,heuristic=mine.py,constants.WORTH=2").static == 2
    )


def test_options_build_the_class_and_make_another_game(write):
    """Whoever faces a multiple of four has lost."""
    file = write(HEAP)
    games = [f"{file}:stones=8", f"{file}:Heap:stones=9"]
    results = [arena.analyse(arena.position(game), "minimax,depth=full").result for game in games]
    assert results == ["loss", "win"]
    versions = [find_game(game).version for game in (*games, f"{file}:Heap:stones=8")]
    assert versions[0] == versions[2] != versions[1]
    assert find_game(file, {"stones": 8}) is find_game(games[0])


def test_compiled_methods_follow_their_object(write):
    game = write("LINES = [(0, 1, 2)]", OURS)
    for cells in (3, 4):
        start = arena.position(f"{game}:cells={cells}")
        assert arena.analyse(start, "minimax,depth=2,pruning=false").nodes >= cells * cells
        assert perft(start, 2) == cells * (cells - 1)
        assert start.game.start.rules._is_compiled


def test_a_file_loads_from_its_project_and_leaves_nothing_behind(write):
    write("class Game: LEAST = 1", name="project/Game.py")
    write("MOST = 2", name="project/heap/logic.py")
    write("EXTRA = 0", name="project/heap/late.py")
    imports = "from Game import Game\nfrom .logic import MOST"
    rules = HEAP.replace("(1, 2, 3)", "range(Game.LEAST, MOST + 1 + extra())")
    late = "def extra():\n    import late\n    return late.EXTRA"
    game = write(imports, late, rules, name="project/heap/rules.py") + ":stones=9"
    assert arena.position(game).legal_moves == [1, 2]
    assert sys.modules.keys().isdisjoint(("Game", "heap", "heap.logic", "late"))
    version = find_game(game).version
    write("class Game: LEAST = 0 + 2 - 1", name="project/Game.py")
    assert find_game(game).version != version


def test_easyai_draws_a_game_after_a_thousand_plies(write):
    source = """
        class Endless(__import__("easyAI").TwoPlayerGame):
            current_player = 1
            def possible_moves(self): return ["wait"]
            def make_move(self, move): pass
            def is_over(self): return False
    """
    end = arena.position(write(source), 1000 * ["wait"])
    assert (end.is_over, end.winner, end.is_cut_off) == (True, None, True)


@pytest.mark.parametrize(
    ("texts", "reference", "message"),
    [
        ([HEAP], "", "Heap needs stones: name the game as mine.py:Heap:stones=..."),
        ([HEAP], ":stone=3", "unknown option 'stone'; did you mean 'stones'"),
        ([HEAP], ":Hepa", "unknown game class 'Hepa'; did you mean 'Heap'"),
        ([HEAP, "class Big(Heap): pass"], "", "pick one of mine.py:Heap, mine.py:Big"),
        (["class Empty: pass"], "", "has no function start(), and no game"),
        (["class Empty: pass"], ":Empty", "Empty is no game"),
        ([HEAP, "Heap.chances = ()"], ":stones=5", "leave nothing to chance"),
        ([HEAP.replace("-1 if", "1 if")], ":stones=5", "a utility of 1 for both players"),
        ([HEAP.replace('"ab"[', '"aa"[')], ":stones=9", "the same side is always to move"),
        ([HEAP.replace("- move,", "- move[0],")], ":stones=5", "result raised TypeError"),
        ([HEAP.replace("[0] - move,", "[0],")], ":stones=5", "set MAX_PLIES"),
        (
            ["import random", HEAP.replace("- move,", "- random.randint(1, move),")],
            ":stones=40",
            "answer differently",
        ),
        (
            [
                LINES,
                AIMA.replace(
                    "state.board | {3 * move[0] + move[1]: state.to_move}",
                    "state.board; board[3 * move[0] + move[1]] = state.to_move",
                ),
            ],
            "",
            "answer differently",
        ),
        ([LINES, EASY_AI.replace("else 0", "else -3")], "", "lose() False, but scoring() -3"),
        ([LINES, EASY_AI.replace("scoring", "other").replace("lose", "lost")], "", "who has won"),
    ],
)
def test_a_mistake_is_named(texts, reference, message, write):
    with pytest.raises(arena.InputError, match=re.escape(message)):
        arena.position(write(*texts) + reference)


BONES = """
    from easyAI import TwoPlayerGame, Human_Player
    class Bones(TwoPlayerGame):
        pile, current_player = 9, 1
        def possible_moves(self): return [1, 2, 3]
        def make_move(self, move): self.pile -= move
        def is_over(self): return self.pile <= 0
        def scoring(self): return 100 if self.is_over() else 0
"""
HAS_LINE = """
    def has_line(game, side):
        return any(game.players[side - 1].cells.issuperset(line) for line in LINES)
"""
ABSOLUTE_ZERO = ALPHA_ZERO.replace("player * total", "total").replace("player * board", "board")


def scoring(text):
    """Tic-tac-toe for easyAI, where player 2 begins, with this score and no `lose`."""
    rules = EASY_AI.replace("-100 if self.lose() else 0", text).replace("lose(", "has_ended(")
    return [LINES, HAS_LINE, rules]


@pytest.mark.parametrize(
    ("texts", "doubt", "answer"),
    [
        (scoring("has_line(self, 1) - has_line(self, 2)"), "does not depend on whose turn", 1),
        (scoring("has_line(self, 2) - has_line(self, 1)"), "does not depend on whose turn", 2),
        (scoring("has_line(self, 2) or has_line(self, 1)"), "does not depend", "last mover"),
        (scoring("has_line(self, self.current_player)"), "is always 0", "last mover"),
        ([LINES, ABSOLUTE_ZERO], "does not depend on whose turn", 1),
    ],
)
def test_it_asks_whose_score_it_is(texts, doubt, answer, write):
    with pytest.raises(arena.InputError, match=f"{doubt}.*SCORED_FOR"):
        arena.position(write(*texts))
    game = write(*texts, f"SCORED_FOR = {answer!r}")
    ends = ([0, 3, 1, 4, 2], [0, 3, 1, 4, 8, 5], [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert [by_cells(game, cells).winner for cells in ends] == [1, 2, None]


def test_whoever_takes_the_last_bone_loses_however_that_is_scored(write):
    fixed = BONES.replace("100 if self.is_over() else 0", "(1, -1)[self.current_player - 1]")
    with pytest.raises(arena.InputError, match=r"the same side would have won.*SCORED_FOR"):
        arena.position(write(fixed))
    for game in (write(BONES, name="plain.py"), write(fixed, "SCORED_FOR = 1")):
        assert [arena.position(game, moves).winner for moves in ("3 3 3", "3 3 2 1")] == [2, 1]


@pytest.mark.parametrize("draw", ["1e-4", "2"])
def test_alpha_zero_may_give_the_margin_of_a_win(draw, write):
    game = write(LINES, ALPHA_ZERO.replace("total / 3", "total").replace("1e-4", draw))
    ends = ([0, 3, 1, 4, 2], [0, 3, 1, 4, 8, 5], [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert [by_cells(game, cells).winner for cells in ends] == [1, 2, None]


OWN_LOOP = """
    def play(self):
        self.player.ask_move(self)
    Noughts.play = play
    Noughts([Human_Player(), Human_Player()]).play()
"""


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([BONES.replace("if self", "if game"), "game = Bones()"], "write `self` for `game`"),
        ([BONES, "SCORED_FOR = 'me'"], "SCORED_FOR must be 'side to move', 'last mover', 1 or 2"),
        (scoring("-100 if self.has_ended() else 3"), "scoring() 3, far less than for its wins"),
        ([LINES, EASY_AI.replace("opponent.cells.iss", "player.cells.iss"), OWN_LOOP], "own play"),
        ([BONES.replace("-= move", "-= move; self.switch_player()")], "same side is always"),
        ([LINES, ALPHA_ZERO.replace("/ 3", "/ 3 / (1 + abs(board).sum())")], "both read as draws"),
        (
            [LINES, AIMA.replace("return 0\n", "return None\n").replace(" != 0", "")],
            "has utility return None",
        ),
        ([BONES.replace("[1, 2, 3]", "[lambda: 1, lambda: 2]")], "has two moves named ..."),
        ([BONES, "Bones.__init__ = lambda self: int(input())"], "a keyboard (line 10) when it is"),
    ],
)
def test_a_class_that_would_give_wrong_winners_is_refused(texts, message, write):
    with pytest.raises(arena.InputError, match=re.escape(message)):
        arena.position(write(*texts))


def test_a_constructor_that_never_returns_is_stopped(write, monkeypatch):
    monkeypatch.setattr("arena.games.external.calling._SECONDS_FOR_A_CALL", 0.2)
    with pytest.raises(arena.InputError, match="Bones does not return when it is built"):
        arena.position(write(BONES, "def wait(self):\n  while True: pass\nBones.__init__ = wait"))


def test_a_start_that_is_left_to_a_coin_is_refused(write, monkeypatch):
    """With seed 0, the coin falls alike the first two times."""
    game = write("import random", HEAP.replace("(stones,", "(random.choice([8, 9]),"))
    monkeypatch.setattr("random.choice", random.Random(0).choice)
    monkeypatch.setattr("random.getstate", random.choice.__self__.getstate)
    with pytest.raises(arena.InputError, match="answer differently"):
        arena.position(game + ":stones=0")


@pytest.mark.parametrize(
    "rules", [HEAP.replace("stones)", "stones=SIZE)"), OURS.replace("=9", "=SIZE")]
)
def test_rules_that_differ_in_the_workers_play_no_game(rules, write, blank_plots):
    game = write(LINES, f"import os\nSIZE = 9 + (os.getpid() == {os.getpid()})", rules)
    with pytest.raises(arena.InputError, match="answer differently in another process"):
        arena.run({"game": game, "openings": 0, "agents": ["RandomAI", "StupidAI"]}, "out", jobs=1)


def test_a_file_that_a_rule_reads_is_part_of_the_game(write):
    game = write(HEAP.replace("(1, 2, 3)", "range(1, int(open('most.txt').read()))")) + ":stones=9"
    versions = {write(most, name="most.txt") and find_game(game).version for most in "343"}
    assert len(versions) == 2


def test_a_main_block_that_plays_is_no_cause_for_a_warning(write, caplog):
    source = """
        def mark(start):
            start.append(0)
        def run(game):
            start = []
            legal_moves = start
            mark(legal_moves)
        if __name__ == "__main__":
            run(Heap(3))
    """
    assert arena.position(write(HEAP, source) + ":stones=2").legal_moves == [1, 2]
    assert not caplog.text


def test_a_picture_that_fails_is_reported(write, caplog):
    game = write(HEAP, "def display(self, state): 1 / 0\nHeap.display = display")
    assert arena.position(game + ":stones=2").text == "(2, 'a')"
    assert "display raised ZeroDivisionError" in caplog.text

"""Functions on python-chess. Each is its own reference, called on a real `Board`."""

import math
import random
import runpy

import chess
import pytest

import arena
from arena.usercode.source import Source

MATERIAL = """
    import chess
    WORTH = {1: 100, 2: 300, 3: 310, 4: 500, 5: 900, 6: 0}

    def material(board):
        count = lambda kind, colour: len(board.pieces(kind, colour))
        return sum(w * (count(k, chess.WHITE) - count(k, chess.BLACK)) for k, w in WORTH.items())
"""
STARTS = [
    "",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "8/2q5/8/3k4/8/8/8/KN6 w - - 0 1",
    "8/2b5/8/3k4/8/8/1r6/KB6 w - - 0 1",
    "8/8/8/3k4/8/8/8/KR6 w - - 91 80 Rb2 Kd4 Rb1 Kd5 Rb2 Kd4",
]


def positions():
    for seed, start in enumerate(STARTS * 3):
        chance, position = random.Random(seed), arena.position("chess", start)
        for _ in range(7 * (seed // len(STARTS)) + seed % 2):
            child = position.after(chance.choice(position.legal))
            position = position if child.is_over else child
        yield position


def check(agent, for_white):
    """`for_white` takes a board and the searching side."""
    for position in positions():
        agent.start(0, position.to_move)
        found, is_white = agent.analyse(position, True), position.to_move == 1
        children = [(position.play(move), score) for move, score in found.moves.items()]
        for leaf, score in [(position, found.static), *children]:
            if not leaf.is_over:
                expected = for_white(leaf.chess_board, is_white) * (1 if is_white else -1)
                assert score == pytest.approx(expected), leaf


def sign(is_white):
    return 1 if is_white else -1


TRACED = [
    "sum(s * p.piece_type * (2 * p.color - 1) for s, p in b.piece_map().items()) / 100",
    "sum(chess.square_rank(s) for s in chess.SQUARES if str(b.piece_at(s)) == 'P')",
    "sum(chess.square_mirror(s) for s in b.pieces(chess.KNIGHT, False)) * (not b.queens)",
    "bin(b.occupied_co[True] & chess.BB_CENTER).count('1')",
    "chess.popcount(b.pawns << 8 & b.pawns)",
    "b.legal_moves.count() + 2 * len(list(b.pseudo_legal_moves)) + 9 * b.is_check()",
    "sum(len(b.attacks(s)) for s in b.pieces(chess.BISHOP, True))",
    "len(b.attackers(True, chess.E5)) - b.is_attacked_by(False, chess.D4) + (9 in b.attacks(0))",
    "chess.square_distance(b.king(True), b.king(False))",
    "sum(b.is_pinned(c, s) for c in chess.COLORS for s in (chess.B5, chess.F4, chess.E2))",
    "b.has_kingside_castling_rights(True) - 2 * b.has_castling_rights(False)",
    "b.halfmove_clock + b.fullmove_number + b.is_repetition(2)",
    "b.can_claim_threefold_repetition() + 2 * b.can_claim_fifty_moves()",
    "b.is_game_over(claim_draw=True) + b.is_stalemate() + b.is_insufficient_material()",
    "b.fen().split()[0].count('p') + str(b).count('R')",
    "b.has_insufficient_material(True) + 2 * b.has_insufficient_material(False)",
    "after_passing(b)",
    "with_the_turn_set(b)",
]
UNTRACED = [
    "len(b.move_stack) + (b.peek().to_square if b.move_stack else 0)",
    "sum(b.is_capture(move) for move in b.legal_moves)",
    "zlib.crc32(repr((b.fen(en_passant='fen'), b.promoted, b.move_stack)).encode()) % 50",
    "before_the_last_move(b)",
    "leaving_a_mess(b)",
]
HELPERS = """
    import zlib

    def after_passing(b):
        b.push(chess.Move.null())
        moves = b.legal_moves.count()
        b.pop()
        return moves

    def with_the_turn_set(b):
        b.turn = not b.turn
        return b.legal_moves.count()

    def before_the_last_move(b):
        if b.move_stack:
            b.pop()
        return b.legal_moves.count()

    def leaving_a_mess(b):
        moves = b.legal_moves.count()
        b.push(next(iter(b.legal_moves)))
        b.remove_piece_at(chess.A2)
        return moves
"""


@pytest.mark.parametrize("term", TRACED + UNTRACED)
def test_it_scores_as_on_a_real_board(write, new_agent, term):
    file = write(MATERIAL, HELPERS, f"def score(b):\n    return material(b) + ({term})")
    agent = new_agent("chess", depth=1, heuristic=f"{file}:score")
    use, score = agent.user_code.use, runpy.run_path(file)["score"]
    assert use.way == ("tables" if term in TRACED else "interpreted"), use.why_no_tables
    check(agent, lambda board, is_white: score(board))


@pytest.mark.parametrize("term", UNTRACED[2:])
def test_the_board_follows_a_deeper_search(write, new_agent, term):
    file = write(MATERIAL, HELPERS, f"def score(b):\n    return material(b) + ({term})")
    agent, score = (
        new_agent("chess", depth=2, heuristic=f"{file}:score"),
        runpy.run_path(file)["score"],
    )
    for position in list(positions())[1:4]:
        agent.start(0, position.to_move)
        for move, found in agent.analyse(position, True).moves.items():
            leaves = [position.play(move).play(reply) for reply in position.play(move).legal_moves]
            if leaves and not any(leaf.is_over for leaf in leaves):
                own = sign(position.to_move == 1)
                assert found == min(own * score(leaf.chess_board) for leaf in leaves)


FORMS = {
    "for the side to move": "def score(board): return material(board) * (1 if board.turn else -1)",
    "for Black": "def score(board): return -material(board)",
    "for the last mover": "def score(board): return material(board) * (-1 if board.turn else 1)",
    "with a colour": "def score(board, color): return material(board) * (1 if color else -1)",
    "with a colour's name": """
        def score(side, board):
            return material(board) if side == "white" else -material(board)
    """,
    "with a depth": "def score(b, depth): return -depth if b.is_checkmate() else material(b)",
    "for the side that it is not": """
        def score(board, color):
            return -material(board) if color == "white" else material(board)
    """,
    "of a FEN": "def score(fen): return material(chess.Board(fen))",
    "of a global": "board = chess.Board()\ndef score(): return material(board)",
    "a method": """
        class Bot:
            def score(self, board): return material(board)
    """,
    "of its object's board": """
        class Bot:
            def __init__(self, board, color):
                self.board, self.color = board, color
            def score(self):
                return material(self.board) * (1 if self.color == chess.WHITE else -1)
    """,
    "of a board that is set from a FEN": """
        class Bot:
            def __init__(self, fen):
                self.board, self.piece_values = chess.Board(), [0.5]
                self.board.set_fen(fen)
            def score(self): return 2 * self.piece_values[0] * material(self.board)
    """,
    "of a lichess-bot engine": """
        from lib.engine_wrapper import MinimalEngine
        class Bot(MinimalEngine):
            def __init__(self, *arguments):
                super().__init__(*arguments)
                self.piece_weight = 4
            def score(self, board): return self.piece_weight * material(board) / 4
    """,
    "with a weight that is named like a side": """
        def score(board, piece_factor=4): return piece_factor * material(board) / 4
    """,
    "of a subclass": """
        class Bot(chess.Board):
            def score(self): return material(self)
    """,
}


@pytest.mark.parametrize("form", FORMS)
def test_it_is_called_as_written(write, new_agent, form):
    file = write(MATERIAL, FORMS[form])
    name = "Bot.score" if "class" in FORMS[form] else "score"
    material = runpy.run_path(write(MATERIAL, name="plain.py"))["material"]
    check(new_agent("chess", depth=1, heuristic=f"{file}:{name}"), lambda b, _: material(b))


def test_whose_score_it_is_is_asked_where_material_does_not_tell(write, new_agent):
    file = write("import chess\ndef score(board): return chess.square_file(board.king(True))")
    with pytest.raises(arena.InputError, match=r"(?s)with \w+ to move.*scores_for: white"):
        new_agent("chess", heuristic=f"{file}:score")
    agent = new_agent("chess", depth=1, heuristic=f"{file}:score", scores_for="black")
    check(agent, lambda board, _: -chess.square_file(board.king(True)))


@pytest.mark.parametrize(
    "term",
    [
        "-chess.square_distance(square, chess.E4 if piece.color else chess.E5)",
        "{chess.QUEEN: -5, chess.KNIGHT: 1}.get(piece.piece_type, -1)",
        "-1",
    ],
)
def test_penalties_for_pieces_are_not_taken_for_blacks_material(write, new_agent, term):
    source = f"""
        import chess
        def score(board):
            pieces = board.piece_map().items()
            return sum(({term}) * (1 if piece.color else -1) for square, piece in pieces)
    """
    with pytest.raises(arena.InputError, match="scores_for: white"):
        new_agent("chess", heuristic=f"{write(source)}:score")


@pytest.mark.parametrize("colour", ["color=chess.WHITE", "is_white=True", "side=False"])
def test_an_object_is_built_for_the_searching_side_whatever_its_default(write, new_agent, colour):
    source = f"""
        class Bot:
            def __init__(self, {colour}, use_piece_bonus=True):
                self.own, self.bonus = {colour.partition("=")[0]}, 7 * use_piece_bonus
            def score(self, board):
                pawns = len(board.pieces(chess.PAWN, self.own))
                return material(board) * (1 if self.own else -1) + self.bonus * pawns
    """
    file = write(MATERIAL, source)
    bot = runpy.run_path(file)["Bot"]
    check(
        new_agent("chess", depth=1, heuristic=f"{file}:Bot.score"),
        lambda board, is_white: sign(is_white) * bot(is_white).score(board),
    )


@pytest.mark.parametrize(
    "bot",
    [
        "def score(self, board, is_white=True): return own(board, is_white)",
        """is_white = True
            def start(self, white): self.is_white = white
            def score(self, board): return own(board, self.is_white)""",
    ],
)
def test_is_white_is_the_searching_side(write, new_agent, bot):
    source = f"""
        def own(board, side): return material(board) * (1 if side else -1) + board.king(side)
        class Bot:
            {bot}
    """
    file = write(MATERIAL, source)
    own = runpy.run_path(file)["own"]
    check(
        new_agent("chess", depth=1, heuristic=f"{file}:Bot.score"),
        lambda board, is_white: sign(is_white) * own(board, is_white),
    )


def test_what_a_constructor_makes_of_its_fen_is_not_kept(write, new_agent):
    source = """
        class Bot:
            def __init__(self, fen): self.board, self.late = chess.Board(fen), "q" not in fen
            def score(self): return material(self.board) + 9 * self.late
    """
    with pytest.raises(arena.InputError, match="several ways"):
        new_agent("chess", heuristic=f"{write(MATERIAL, source)}:Bot.score")


def test_a_weight_is_no_side_where_its_constructor_cannot_run(write, new_agent):
    source = """
        class Bot:
            def __init__(self, server):
                server.connect()
                self.piece_weight = 100
            def score(self, board): return material(board) * self.piece_weight
    """
    with pytest.raises(arena.InputError, match=r"piece_weight.*could not run Bot's constructor"):
        new_agent("chess", heuristic=f"{write(MATERIAL, source)}:Bot.score")


@pytest.mark.parametrize("starts_an_engine", [False, True])
def test_its_folder_counts_only_if_it_may_start_an_engine(write, starts_an_engine):
    file = write(MATERIAL, "def ask(): chess.engine.SimpleEngine.popen_uci('x')" * starts_an_engine)
    assert Source(str(file)).is_opaque() == starts_an_engine


JUDGE = """
    class Judge:
        def __init__(self, board, color): self.board, self.color = board, color
        def score(self): return material(self.board) + (30 if self.color else -30)
"""
SEARCH = """
    def search(board, depth, color):
        return search(board, depth - 1, {}) if depth else Judge(board, color).score()
"""


@pytest.mark.parametrize("passed", ["color", "not color"])
def test_an_object_gets_the_colour_that_its_search_gives_it(write, new_agent, passed):
    file = write(MATERIAL, JUDGE, SEARCH.format(passed))
    judge = runpy.run_path(file)["Judge"]
    check(
        new_agent("chess", depth=1, heuristic=f"{file}:Judge.score"),
        lambda board, is_white: judge(board, is_white if passed == "color" else board.turn).score(),
    )


def test_an_objects_colour_is_not_guessed(write, new_agent):
    with pytest.raises(arena.InputError, match=r"(?s)Judge\(board, mover\).*`score\(board\)`"):
        new_agent("chess", heuristic=f"{write(MATERIAL, JUDGE)}:Judge.score")


PHASED = """
    def is_late(board): return not board.queens
    def score(board, {0}): return material(board) + ({1} and board.king(True))
    def search(board, depth, {0}):
        return search(board, depth - 1, {1}) if depth else score(board, {1})
"""


@pytest.mark.parametrize("parameter", ["end_game", "isEndgame=False", "few"])
def test_what_only_its_search_knows_is_asked_for(write, new_agent, parameter):
    name = parameter.partition("=")[0]
    file = write(MATERIAL, PHASED.format(parameter, name))
    with pytest.raises(arena.InputError, match=rf"`{name}`.*arguments: \[board, false\]"):
        new_agent("chess", heuristic=f"{file}:score")
    agent = new_agent("chess", depth=1, heuristic=f"{file}:score", arguments=["board", "is_late"])
    own = runpy.run_path(file)
    check(agent, lambda board, _: own["score"](board, own["is_late"](board)))


@pytest.mark.parametrize("start", ["main.py", "its main block"])
def test_tables_are_filled_once_as_its_program_fills_them(write, new_agent, start):
    source = """
        BONUS = []
        def init_tables():
            for square in range(64):
                BONUS.append(square)
        def score(board): return material(board) + BONUS[board.king(True)] + len(BONUS)
    """
    block = "if __name__ == '__main__':\n    init_tables()" * (start != "main.py")
    file = write(MATERIAL, source, block)
    write("import mine\n" + "mine.init_tables()" * (start == "main.py"), name="main.py")
    agent = new_agent("chess", depth=1, heuristic=f"{file}:score")
    assert agent.analyse(arena.position("chess"), False).static == chess.E1 + 64


def test_its_constants_can_be_set(write, new_agent):
    file = write(MATERIAL, "TEMPO = 1\ndef score(b): return material(b) + TEMPO * b.turn")
    agent = new_agent("chess", depth=1, heuristic=f"{file}:score", constants={"TEMPO": 17})
    assert agent.analyse(arena.position("chess"), False).static == 17


@pytest.mark.parametrize(
    ("source", "name", "complaint"),
    [
        ("total = 0\ndef score(board): return total", "score", "does not depend on the board"),
        (
            "def score(board): return board.pices(1, True)",
            "score",
            r"pices.* in the position '\w+/",
        ),
        (
            """
            class Own(chess.Board):
                def push(self, move): self._of_an_old_release()
                def score(self): return material(self)
            """,
            "Own.score",
            "_of_an_old_release",
        ),
    ],
)
def test_a_refusal_names_its_cause(write, new_agent, source, name, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        new_agent("chess", heuristic=f"{write(MATERIAL, source)}:{name}")


def test_an_infinite_score_is_the_best(write, new_agent):
    file = write(MATERIAL, "def score(b): return float('inf') if b.piece_at(31) else material(b)")
    agent, start = (
        new_agent("chess", depth=1, heuristic=f"{file}:score", scores_for="white"),
        arena.position("chess"),
    )
    found = agent.analyse(start, False)
    assert found.move == "h2h4" and math.isfinite(found.score)

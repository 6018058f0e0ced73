"""Chess's books, and its random openings."""

import chess
import pytest

import arena
from arena.config.openings import from_book, random_openings, usual_plies
from arena.games import Opening, find_game

CHESS = find_game("chess")
SICILIAN = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq"
INDIAN = "rnbqkb1r/pppppppp/5n2/8/3P4/8/PPP1PPPP/RNBQKBNR w KQkq"
TAGS = '[Event "A {game}; 1-0"]\n[Result "*"]\n'

BOOKS = {
    "plain.epd": f"{SICILIAN} c6\n{INDIAN} -\n",
    "operations.epd": f'# two\n{SICILIAN} - bm Nf3; id "a; b";\r\n\r\n{INDIAN} - c0 "e4";\r\n',
    "scored.epd": f"{SICILIAN} - 0 2; v=-17\n{INDIAN} - 1 2;\n",
    "named.csv": f"name,fen\nSicilian,{SICILIAN} - 0 2\nIndian,{INDIAN} - 1 2\n",
    "then_moves.fen": f"{chess.STARTING_FEN} moves e2e4 c7c5\n{chess.STARTING_FEN} d4 Nf6",
    "tags.pgn": f"{TAGS}\n1. e4 {{best\nby test}} c5 *\n{TAGS}1. d4 (1. c4 e5) 1... Nf6 $1 1-0\n",
    "bare.pgn": "; a remark\n1. e4\nc5\n\n1. d4 Nf6\n",
    "set_up.pgn": f'[FEN "{SICILIAN} - 0 2"]\n\n*\n\n[FEN "{INDIAN} - 1 2"]\n[SetUp "1"]\n\n*\n',
    "pgn.txt": f"{TAGS}\n1.e4 c5 *\n{TAGS}\n1.d4 Nf6 *",
    "san.txt": "e4 c5  # Sicilian\n\nd4 Nf6\n",
    "uci.txt": "\ufeffe2e4 c7c5\r\nd2d4 g8f6\r\n",
    "names.txt": "B20 Sicilian Defence\n1. e4 c5\nA45 Indian Game\n1. d4 Nf6\n",
    "lichess.tsv": "eco\tname\tpgn\nB20\tSicilian\t1. e4 c5\nA45\tIndian: x\t1. d4 Nf6\n",
    "moves_in_names.tsv": "B20\tSicilian: Open, Bb5+ Line\te4 c5\nA45\tIndian Game, d4\td4 Nf6\n",
    "a_mate.txt": "1. e4 c5\nFool's Mate: 1. f3 e5 2. g4 Qh4#\n1. d4 Nf6\n",
    "quoted.csv": 'B20,"Sicilian, c5","1. e4 c5"\nA45,"Indian Game, d4",d4 Nf6\n',
}


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        texts, _ = from_book(CHESS, tmp_path / name, range(2), shuffle=False, **options)
        return [Opening(text).position(CHESS) for text in texts]

    return read


@pytest.mark.parametrize("name", BOOKS)
def test_a_book_is_read_in_every_usual_form(read, name):
    assert [each.fen.rsplit(" ", 3)[0] for each in read(name, BOOKS[name])] == [SICILIAN, INDIAN]


def test_an_epd_keeps_its_counters(read):
    assert read("a.epd", f"{INDIAN} - hmvc 31; fmvn 40;")[0].fen == f"{INDIAN} - 31 40"


def test_whole_games_serve_once_they_are_cut(read):
    with pytest.raises(arena.InputError, match=r"a.pgn:1: the game is already over.*`plies`"):
        read("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1")
    assert str(read("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", plies=2)[0]) == "f2f3 e7e5"


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.txt", "e4 e5\nd4 d5 Nf6\n", "a.txt:2: move 3"),
        ("a.txt", "e4 e5\nd4 d5 Nx\n", "a.txt:2: .*'Nx' is not a move"),
        ("a.txt", "1. e4 e5\n2. Nf3 Nc6\n", "a.txt:2: starts after the first move"),
        ("a.epd", f"{SICILIAN} -\n{INDIAN[1:]} -\n", "a.epd:2: .*eight squares"),
        ("a.pgn", '[Variant "Atomic"]\n1. e4 *', "a game of Atomic"),
        ("a.pgn", "1. e4 {oops e5 *\n\n1. d4 *", "has no }"),
        ("a.json", '[["e4", "e5"], ["d4", "d5"]]', "not JSON"),
        ("a.epd", "# nothing\n", "holds no position"),
    ],
)
def test_a_mistake_in_a_book_is_named_by_its_line(read, name, text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        read(name, text)


def lead(board):
    worth = {1: 1, 2: 3, 3: 3, 4: 5, 5: 9, 6: 0}
    pieces = board.piece_map().values()
    return sum(worth[p.piece_type] * (1 if p.color == board.turn else -1) for p in pieces)


def after_the_captures(board, alpha=-99, beta=99):
    if not board.is_check():
        alpha = max(alpha, lead(board))
    for move in list(board.legal_moves if board.is_check() else board.generate_legal_captures()):
        if alpha < beta:
            board.push(move)
            alpha = max(alpha, -after_the_captures(board, -beta, -alpha))
            board.pop()
    return alpha


@pytest.mark.parametrize("plies", [3, 4, 8, 13])
def test_a_random_opening_hands_over_nothing(plies):
    openings = random_openings(CHESS, plies, range(60))
    boards = [arena.position("chess", opening).chess_board for opening in openings]
    assert len({board.epd() for board in boards}) == 60
    assert {(lead(board), after_the_captures(board, -1, 1)) for board in boards} == {(0, 0)}


def test_the_usual_openings_last_for_the_longest_run():
    assert len(set(random_openings(CHESS, usual_plies(CHESS), range(10_000)))) == 10_000

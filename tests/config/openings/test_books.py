import csv
import itertools
import json
import sqlite3

import pandas as pd
import pytest

import arena
from arena.config.openings import from_book
from arena.config.openings.reading import read_positions
from arena.games import find_game


@pytest.fixture
def read(tmp_path):
    def openings(text, game="connect4", seeds=2, **how):
        (tmp_path / "book.txt").write_text(text, encoding="utf-8")
        return list(from_book(find_game(game), tmp_path / "book.txt", range(seeds), **how).openings)

    return openings


def test_blunders_are_read_after_a_spreadsheet_has_saved_them(tmp_path):
    rows = ["id,agent,ply,position,played,best_moves,kind", ",,,,,,", "g1,a,1.0,,0,3,win_to_loss"]
    rows += ["g2,a,,3 3,0,3,win_to_draw", "Total,,4,,0,6,"]
    (tmp_path / "blunders.csv").write_text("\n".join(rows))
    positions = read_positions(find_game("connect4"), tmp_path / "blunders.csv", None, "")
    assert list(map(str, positions.values())) == ["", "3 3"]


def test_a_book_is_read_as_people_write_it(tmp_path):
    book = tmp_path / "book.txt"
    book.write_text('# centre\r\n3, 3\r\n\r\n"2  4"  # wide\r\n0,1,,\r\n', encoding="utf-16")
    openings = from_book(find_game("connect4"), book, [0, 1, 2, 4]).openings
    assert openings == ("3 3", "2 4", "0 1", "2 4")


@pytest.mark.parametrize(
    "text",
    [
        "3 3 4 2\n1 6 5 0",
        "3,3,4,2\n1,6,5,0",
        "3\t3\t4\t2\n1\t6\t5\t0",
        "3 3, 4 2\n1 6, 5 0",
        "[3, 3, 4, 2]\n[1, 6, 5, 0]",
        "3342\n1650",
        "4453\n2761",
        "4 4 5 3\n2 7 6 1",
        "4453 1\n2761 -2",
        "4453 11\n2761 12",
        "4453 1 2014 37\n2761 -2 198 5",
        "moves score\n4453 1\n2761 2",
        "3 3 4 2 1\n1 6 5 0 -2",
        "moves score\n3 3 4 2 1\n1 6 5 0 0",
        "1 4453\n2 2761",
        "3 3 4 2 W\n1 6 5 0 L",
        "3 3, 4, 2\n1 6 5 0",
        "3 3 4 2 win\n1 6 5 0 draw",
        "3,3,4,2,0.5\n1,6,5,0,1",
        "3 3 4 2,1\n1 6 5 0,0",
        "3 3 4 2\t1\n1 6 5 0\t0",
        "3 3 4 2;0,5\n1 6 5 0;1",
        '"3,3,4,2",1\n"1,6,5,0",0',
        "11,3 3 4 2\n12,1 6 5 0",
        "moves\n3,3,4,2\n1,6,5,0",
        "moves,,,\n3,3,4,2\n1,6,5,0",
        "3;3;4;2;0,5\n1;6;5;0;1",
        "1. 3 3 4 2\n2. 1 6 5 0",
        "1. 3 3 2. 4 2\n1. 1 6 2. 5 0",
        "c1,c2,c3,c4,label\n3,3,4,2,3\n1,6,5,0,4",
        "3342  The centre (twice)\n1650  Wide",
        "[[3, 3, 4, 2], [1, 6, 5, 0]]",
        json.dumps([[3, 3, 4, 2], [1, 6, 5, 0]], indent=2),
        "name,moves,score\nCentre lines,,\nA,3 3 4 2,1\nB,1 6 5 0,0\nTotal,,1",
        "moves,result\n3 3 4 2,1\n1 6 5 0,0",
        "moves,\n3 3 4 2,1\n1 6 5 0,0",
        "sep=;\nMy book;;\n\nName;Moves;Score\nCentre, wide;4453;1\nEdge;2761;2\n;;",
        'name,moves,note\nLine #1,3 3 4 2,"two\nlines"\nLine #2,1 6 5 0,  # a comment',
        "Zugfolge;Wert\n3 3 4 2;1\n1 6 5 0;0",
        ",position,best_moves\n0,3 3 4 2,3 4\n1,1 6 5 0,2 3",
        "opening,moves\n1,3 3 4 2\n2,1 6 5 0",
        "id,Move 1,Move 2,Move 3,Move 4,result\n1,3,3,4,2,1\n2,1,6,5,0,0",
    ],
)
def test_every_layout_gives_the_same_openings(read, text):
    assert read(text) == ["3 3 4 2", "1 6 5 0"]


@pytest.mark.parametrize(
    ("game", "text", "opening"),
    [
        ("connect4", "3 3 2 4 1", "3 3 2 4 1"),
        ("connect4", "3 3, 2 4, 1", "3 3 2 4 1"),
        ("tictactoe", "513", "5 1 3"),
        ("nineboard", "1559", "15 59"),
        ("nineboard", "15 59", "15 59"),
        ("isolation", "D4F6 1", "d4 f6"),
        ("gomoku", "offsets\n5,5, 6,5", "m3 n3"),
    ],
)
def test_each_game_has_its_own_notation(read, game, text, opening):
    assert read(text, game, 1) == [opening]


@pytest.mark.parametrize("how", [{}, {"sep": ";"}, {"sep": "\t"}, {"quoting": csv.QUOTE_ALL}])
@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame([[3, 3, 4, 2], [3, 2, 3, None], [2, 3, 4, 4]]),
        pd.DataFrame([[3, 3, 4, 2], [3, 2, 3, None], [2, 3, 4, 4]], columns=list("abcd")),
        pd.DataFrame({"moves": [[3, 3, 4, 2], [3, 2, 3], [2, 3, 4, 4]], "result": [1, 0, 1]}),
        pd.DataFrame([("3 3 4 2", 1), ("3 2 3", 0), ("2 3 4 4", 1)]),
        pd.Series(["3 3 4 2", "3 2 3", "2 3 4 4"]),
    ],
)
def test_a_table_is_read_as_pandas_saves_it(read, table, how):
    assert read(table.to_csv(**how), seeds=3) == ["3 3 4 2", "3 2 3", "2 3 4 4"]


@pytest.mark.parametrize(
    ("game", "record", "moves"),
    [
        ("othello", "f5d6c3", "f5 d6 c3"),
        ("othello", "F5D6 C3D3", "f5 d6 c3 d3"),
        # After h6, Black has no move.
        ("othello", "f5f6f7g7d3f8h8h6f4g6", "f5 f6 f7 g7 d3 f8 h8 h6 pass f4 g6"),
        ("othello", "f5f6f7g7d3f8h8h6PAf4", "f5 f6 f7 g7 d3 f8 h8 h6 pass f4"),
        ("othello", "f5 f6 f7 g7 d3 f8 h8 h6 pass f4", "f5 f6 f7 g7 d3 f8 h8 h6 pass f4"),
        ("gomoku", "h8i9j10g7", "h8 i9 j10 g7"),
        # Gomocup's x goes right and its y down, here from h8.
        ("gomoku", "0,0, 1,1, -2,1", "h8 i7 f7"),
    ],
)
def test_usual_records_are_read_in_a_book_and_as_a_position(read, game, record, moves):
    assert read(record, game, 1) == [str(arena.position(game, record))] == [moves]


@pytest.mark.parametrize(
    ("record", "complaint"),
    [("7,7, 6,7", "from the centre or from a corner"), ("-1,0, 8,0", "8,0 from the centre is off")],
)
def test_pairs_that_need_not_be_offsets_are_refused(read, record, complaint):
    for reading in (lambda: read(record, "gomoku"), lambda: arena.position("gomoku", record)):
        with pytest.raises(arena.InputError, match=complaint):
            reading()


@pytest.mark.parametrize("text", ["Tiger,f5d6x3\nCow,f5d6c5", "Tiger,f5d6c3\nf5d6c5", 'f5 "d6\nc3'])
def test_a_slip_loses_no_line_in_silence(read, text):
    with pytest.raises(arena.InputError, match=r"book.txt:\d"):
        read(text, "othello")


def test_a_header_settles_whether_lines_end_in_a_result(read):
    lines = "3 3 4 2 1\n3 2 3 3 0"
    assert read(f"moves\n{lines}") == ["3 3 4 2 1", "3 2 3 3 0"]
    assert read(f"moves result\n{lines}") == ["3 3 4 2", "3 2 3 3"]


def test_columns_that_could_count_either_way_must_be_stated(read, cli, tmp_path):
    with pytest.raises(arena.InputError, match=r"book.txt:1: 3342 may count .* first_column: 1"):
        read("3342\n2215")
    assert read("3342\n2215", first_column=0) == ["3 3 4 2", "2 2 1 5"]
    assert read("3342\n2215", first_column=1) == ["2 2 3 1", "1 1 0 4"]

    line = ("analyse", "connect4", "--positions", "book.txt", "--agent", "StupidAI", "--json")
    assert "`--first-column 0` or `--first-column 1`" in cli(*line)[2]
    first = cli(*line, "--first-column", 1)[1].splitlines()[0]
    assert json.loads(first)["position"] == "2 2 3 1"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("3\n3 9\n", "book.txt:2: move 2"),
        ("Opening book\n3 3 4 2", "book.txt:1: move 1"),
        ("3 3 x\n3 3", "book.txt:1: move 3"),
        ("3 3\n33 2\n2 4", "book.txt:2: move 1"),
        ("0 1\n7 1", "book.txt:2: 7 is a column only if they count from 1"),
        ("0 1 0 1 0 1 0", "book.txt:1: the game is already over"),
        ("\n", "holds no position"),
        ("moves,result\n", "holds no position"),
        ("moves,result\n3 3,1\n,0", "book.txt:3: has no moves"),
        ("moves,result\n3,3,2,4,1", "book.txt:2: more cells than the header"),
        ("3 3 2 4,3 4\n3 2 2 4,2 3", "cannot tell which cells are moves"),
        ("3,3,4,2,11\n3,3,2,2,12", "book.txt:1: move 5"),
        ("first,second,score\n1,4,6\n2,3,5", "cannot tell which cells are moves"),
        ("move1,move10,move2\n1,4,6", "together, and in order"),
        ("2\n3 3 4\n2 3 5", "may be '2' or a header"),
        ("([3, 3, 0], 4)", "holds several lists"),
        ("3 3 4 2 1\n3 2 3 3 0", "may be '3 3 4 2 1' or '3 3 4 2'. Say so in a first line"),
        ("3,3,1\n3,2,2\n2,3,0\n4,3,1\n1,1,2", "may be '3 3 1' or '3 3'"),
        ("0,1,2,3\n3,3,4,2\n1,6,5,3", "may be '0 1 2 3' or a header"),
        ("0\n3 3 4 2\n1 6 5 3", "may be '0' or a header"),
        ("0,3,3,4\n1,3,2,3\n2,2,3,4", "may be '0 3 3 4' or '3 3 4'"),
        (",0,1,2\n0,3,3,1\n1,3,2,0", "may be '3 3 1' or '3 3'"),
        ("3 3, 1\n3 2, 0", "cannot tell which cells are moves"),
        ("3 3 4 2 -1\n3 3 2 2", "book.txt:1: move 5"),
        ("[(3,3,4,2),(3,3,2,2)]", "holds several lists"),
        (",".join("b" * 40 + "xo") + ",win", "these are boards"),
        ("0" * 40 + "12", "these are boards"),
    ],
)
def test_a_bad_book_names_the_cause(read, text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        read(text)


def test_shuffling_spreads_a_book_whatever_the_seeds(read):
    book = [" ".join(moves) for moves in itertools.product("0123456", repeat=3)]
    shuffled = read("\n".join(book), seeds=343, shuffle=True)
    assert sorted(shuffled) == book
    assert {opening[0] for opening in shuffled[:40]} == set("0123456")
    assert read("\n".join(book), seeds=40, shuffle=True) == shuffled[:40]


def run(tmp_path, book, **config):
    (tmp_path / "book.txt").write_text("\n".join(book))
    openings = {"file": str(tmp_path / "book.txt"), "shuffle": config.pop("shuffle", None)}
    config |= {"game": "connect4", "openings": openings, "opponents": ["OurAgent"]}
    config["agents"] = {"Deep": {"type": "minimax", "depth": 4}}
    return arena.run(config, tmp_path / "out", jobs=1, progress=False, report=False)


@pytest.mark.parametrize(
    ("config", "is_in_order"),
    [
        ({"seeds": 7}, False),
        ({"seeds": 100, "until": "clear", "within": 40}, False),
        ({"seeds": 49}, True),
        ({"seeds": 7, "shuffle": False}, True),
    ],
)
def test_a_book_that_is_longer_than_the_run_is_spread_over_it(tmp_path, config, is_in_order):
    is_told = "shuffle" in config
    results = run(tmp_path, [f"{a} {b}" for a in range(7) for b in range(7)], **config)
    first_moves = {opening[0] for opening in results.games["opening"][:14]}
    assert (first_moves == {"0"}) if is_in_order else len(first_moves) > 3
    assert ("the first 7 of the 49" in results.answer) == is_told


TO_ONE_BOARD = [
    " ".join(itertools.chain(*zip(ours, theirs, strict=True)))
    for ours in itertools.permutations("035")
    for theirs in itertools.permutations("126")
]


@pytest.mark.parametrize("rule", [{}, {"sprt": {"elo1": 400}}, {"until": "clear"}])
def test_a_board_counts_once_however_it_was_reached(tmp_path, rule):
    results = run(tmp_path, TO_ONE_BOARD, seeds=36, **rule)
    assert results.pairings.loc[0, ["independent_pairs", "distinct_games"]].tolist() == [1, 2]
    assert results.outcome == "no_test"
    assert results.games["opening"].nunique() == (1 if "until" in rule else 36)


def test_so_it_does_in_a_folder_of_the_first_release(tmp_path):
    run(tmp_path, TO_ONE_BOARD, seeds=36)
    with sqlite3.connect(tmp_path / "out" / "run.sqlite") as store:
        store.execute("UPDATE experiment SET json = json_remove(json, '$.source', '$.within')")
    store.close()
    assert arena.load(tmp_path / "out").pairings.loc[0, "independent_pairs"] == 1

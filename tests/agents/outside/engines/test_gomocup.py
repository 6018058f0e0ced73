import pytest

from arena.common.errors import InputError

# It takes the first free square of the top row, and then of the next.
BRAIN = """
taken, reading = set(), False
def move():
    x, y = next((x, y) for y in range(20) for x in range(15) if f"{x},{y}" not in taken)
    taken.add(f"{x},{y}")
    print("MESSAGE 1,1\\nDEBUG hm\\n", end="")
    print(SAYS.format(x=x, y=y), end=END, flush=True)
for word, *rest in heard():
    if word == "START":
        print("OK fine" if rest[0] in SIZES else "ERROR too small", end=END, flush=True)
    elif word == "INFO" and rest[0] == "rule":
        print("UNKNOWN rule")
    elif word in ("BEGIN", "TURN", "DONE"):
        taken.update(rest)
        move()
    elif word[0].isdigit() and READS_BOARD:
        taken.add(word[:-2])
    elif word == "END":
        break
"""


@pytest.fixture
def brain(engine):
    def brain(says="{x},{y}", end="\n", sizes=("15", "20"), reads_board=True, **options):
        settings = f"SAYS, END, SIZES, READS_BOARD = {(says, end, sizes, reads_board)!r}"
        return engine("gomocup", settings, BRAIN, **options)

    return brain


def test_what_a_brain_hears(brain, ready, ask, heard):
    agent = ready(brain(options={"max_depth": 4}), "gomoku:exact=true", memory_limit=2**28)
    assert ask(agent, "a15 c14 h8") == "b15"
    assert heard() == [
        "START 15",
        *("INFO timeout_match 0", "INFO max_memory 268435456", "INFO rule 1", "INFO max_depth 4"),
        *("INFO timeout_turn 5000", "INFO time_left 2147483647"),
        *("BOARD", "0,0,2", "2,1,1", "7,7,2", "DONE"),
    ]


def test_a_game_from_the_start_on_a_clock(brain, ready, play, heard):
    game = "gomoku:rows=20,columns=20"
    record, _ = play(ready(brain(clock=60), game), ready("StupidAI", game))
    assert (record.result, record.moves.split()[::2]) == (
        "first",
        ["a20", "b20", "c20", "d20", "e20"],
    )
    assert {"START 20", "INFO timeout_match 60000", "INFO rule 0", "BEGIN", "END"} < set(heard())
    left = [int(line.split()[-1]) for line in heard() if "time_left" in line]
    assert left[0] == 60000 > left[-1] and sum(line[:4] == "TURN" for line in heard()) == 4


@pytest.mark.parametrize(
    ("says", "end"),
    [("{x},{y}", "\r"), ("{x},{y}", "\r\n"), ("\x1b[0m{x}, {y}", "\n"), ("SUGGEST {x},{y}", "\n")],
)
def test_forms_of_an_answer(brain, ready, ask, says, end):
    assert ask(ready(brain(says, end), "gomoku"), "a15") == "b15"


@pytest.mark.parametrize(
    ("says", "ending", "cause"),
    [("15,0", "illegal_move", "no move"), ("ERROR no room", "crash", "but 'ERROR no room'")],
)
def test_faults(brain, ready, play, says, ending, cause):
    record, faults = play(ready(brain(says), "gomoku"), ready("RandomAI", "gomoku"), time_limit=0.5)
    assert record.ending == ending and cause in faults[0]


def test_a_refused_size_is_known_before_play(brain, run):
    with pytest.raises(InputError, match="`START 15` with 'ERROR too small'"):
        run("gomoku", brain(sizes=("20",)))


def test_its_time_is_no_option(brain, run):
    with pytest.raises(InputError, match="timeout_turn: set that with time_limit"):
        run("gomoku", brain(options={"timeout_turn": 100}))


def test_one_that_ignores_board_is_known_before_play(brain, run):
    with pytest.raises(InputError, match=r"cannot start from an opening.*--opening-plies 0"):
        run("gomoku", brain(reads_board=False))
    assert set(run("gomoku", brain(reads_board=False), openings=0).games.ending) == {"normal"}
    assert set(run("gomoku", brain(), seeds=2).games.ending) == {"normal"}

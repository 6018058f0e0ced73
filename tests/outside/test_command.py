import sys
from pathlib import Path

import pytest

import arena

RECORDER = """
    import sys
    log = open("log", "a", buffering=1)
    print("Welcome! I am getting ready")
    for line in sys.stdin:
        log.write(line)
        word = line.split()[0]
        if word == "game":
            print("ready")
        if word == "go":
            print("thinking about my move", "." * 100_000)
            print("move 3")
    """


def _python(script):
    return {"type": "command", "command": [sys.executable, script]}


def test_the_c_example_plays_every_game_by_its_seed(game, c_bot, ready, play):
    ours, theirs = ready({"type": "command", "command": [c_bot]}, game.name), "StupidAI"
    records = [play(ours, ready(theirs, game.name), seed)[0] for seed in (0, 1, 2, 0)]
    assert {record.ending for record in records} == {"normal"}
    assert records[0].moves == records[3].moves
    assert len({record.moves for record in records}) > 1


def test_the_conversation_is_as_documented(write, ready, play):
    ours = ready(_python(write("bot.py", RECORDER)), "tictactoe")
    for _ in range(2):
        play(ours, ready("StupidAI", "tictactoe"), opening="1 4 2 5", time_limit=7)
    lines = Path("log").read_text().splitlines()
    assert lines[1].startswith("start 1 ")
    game = ["position 1 4 2 5", "board 110220000", "legal 3 6 7 8 9", "go 7000", "end win"]
    assert lines == 2 * ["game tictactoe", lines[1], *game]


@pytest.mark.parametrize(
    ("answer", "ending", "words"),
    [
        ("print('move nine')", "illegal_move", "'nine' is not a move"),
        ("sys.exit('bad luck')", "crash", "bad luck\nits process exited with status 1"),
        ("print(3)", "timeout", "3\nno move within"),
    ],
)
def test_faults(answer, ending, words, write, ready, play):
    write("bot.py", RECORDER.replace('print("move 3")', answer))
    record, (detail,) = play(ready(_python("bot.py")), ready("StupidAI"), time_limit=1)
    assert record.ending == ending
    assert words in detail


def test_a_program_that_cannot_run_is_broken(write, ready):
    with pytest.raises(arena.InputError, match=r"there is no program \./absent"):
        ready({"type": "command", "command": "./absent"})
    with pytest.raises(arena.InputError, match="put its interpreter first"):
        ready({"type": "command", "command": write("bot.py", RECORDER)})

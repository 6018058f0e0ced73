import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import arena
from arena.agent import Fault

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
        ("print('thinking...move 3')", "timeout", "the line 'thinking...move 3' was ignored"),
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


PARROT = """
    import sys
    print("ready reusable")
    for line in sys.stdin:
        if line.startswith("go"):
            sys.stdout.buffer.write(open("lines", "rb").read())
        if line.startswith("start"):
            print("ready")
    """


def test_any_output_is_ignored_or_a_move_or_a_clear_fault(write, ready, ask):
    agent = ready(_python(write("bot.py", PARROT)))
    words = st.binary(min_size=1, max_size=9) | st.text(min_size=1, max_size=3).map(str.encode)

    @settings(max_examples=60, deadline=None)
    @given(st.binary(max_size=30).filter(lambda text: b"move" not in text), words)
    @example(b"ready", b"3")
    @example(b"", b"9" * 5000)
    @example(b"", "\N{SUPERSCRIPT TWO}".encode())
    def check(chatter, word):
        word = b"".join(word.split()) or b"?"
        Path("lines").write_bytes(chatter + b"\nmove " + word + b"\n")
        try:
            answer = ask(agent)
        except Fault as fault:
            answer = (fault.kind, fault.detail.rpartition("; ")[2])
        if word in (b"0", b"1", b"2", b"3", b"4", b"5", b"6"):
            assert answer == int(word)
        else:  # other spellings of a column will do
            assert answer in (*range(7), ("illegal_move", "a move is a column from 0 to 6"))

    check()


def test_a_byte_order_mark_does_no_harm(write, ready, ask):
    bot = r"""
        import os
        os.write(1, b"\xef\xbb\xbfready\n")
        for line in open(0):
            if line.startswith("go"): print("move ordering on\nmove 4")
    """
    assert ask(ready(_python(write("bot.py", bot)))) == 4


@pytest.mark.parametrize("then", ["pass", '__import__("time").sleep(0.5); print("move 3")'])
def test_a_remark_is_never_played_though_no_answer_comes_in_time(then, write, ready, ask):
    answer = f'print("move 0 scores -5"); {then}'
    agent = ready(_python(write("bot.py", RECORDER.replace('print("move 3")', answer))))
    for _ in range(2):
        with pytest.raises(Fault, match=r"(?s)timeout.*'move 0 scores -5' was ignored"):
            ask(agent, time_limit=0.2)


def test_a_remark_before_the_move_is_not_the_move(write, ready, ask):
    answer = 'print("move 0 scores -5"); __import__("time").sleep(0.1); print("move 6")'
    agent = ready(_python(write("bot.py", RECORDER.replace('print("move 3")', answer))))
    assert (ask(agent), ask(agent)) == (6, 6)


def test_a_late_move_is_not_blamed_on_a_remark(write, ready, play):
    write("bot.py", RECORDER.replace('print("move 3")', 'print("thinking")'))
    _, (detail,) = play(ready(_python("bot.py")), ready("StupidAI"), time_limit=0.3)
    assert detail.endswith("no move within the limit of 0.3 s")


def test_a_program_that_never_reads_faults_when_its_input_is_full(write, ready, ask):
    bot = "import time\nprint('ready reusable')\nwhile True: print('move 3'); time.sleep(0.0005)"
    agent = ready(_python(write("bot.py", bot)))
    with pytest.raises(Fault, match="stopped reading its input"):
        for _ in range(10_000):
            ask(agent, "0 0 0 0 0 0 1 1 1 1 1 1 2 2 2 2 2 2", time_limit=2)


def test_windows_names_are_found(write, ready, ask, monkeypatch):
    Path(write("bot.exe", f"#!{sys.executable}", RECORDER)).chmod(0o755)
    monkeypatch.setenv("PATH", "")
    assert ask(ready({"type": "command", "command": "./bot"})) == 3
    assert ask(ready({"type": "command", "command": "python3 bot.exe"})) == 3


@pytest.mark.parametrize("greeting", ["ready", "ready reusable"])
def test_a_program_is_not_killed_while_it_saves(greeting, write):
    saves = f"""
        import time
        for line in open(0):
            word, *rest = line.split()
            if word == "game": print({greeting!r})
            if word == "legal": legal = rest
            if word == "go": print("move", legal[0])
            if word == "end":
                with open("learnt.txt", "w") as file:
                    time.sleep(0.6)
                    file.write("all of it")
    """
    agent = _python(write("bot.py", saves))
    arena.run(
        {"game": "tictactoe", "seeds": 1, "agents": [agent, "RandomAI"]}, jobs=1, report=False
    )
    assert Path("learnt.txt").read_text() == "all of it"

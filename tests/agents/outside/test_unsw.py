import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.agent import Fault
from arena.commands import connect

# Like the course's starter, it reads the port by position and spins on a closed socket.
SCRIPTED = """
    import socket, sys
    assert sys.argv[1] == "-p"
    server, answers = socket.create_connection(("127.0.0.1", int(sys.argv[2]))), sys.argv[3:]
    log = open("log", "ab", buffering=0)
    while True:
        text = server.recv(1024)
        log.write(text)
        print("chatter" * 1000 * len(text))
        for line in text.split():
            if line.startswith((b"second", b"third", b"next")):
                server.sendall(b" \\n " + answers.pop(0).encode() + b"\\n")
    """


@pytest.fixture
def scripted(write, ready):
    def scripted(folder, *answers):
        write(f"{folder}/client.py", SCRIPTED)
        command = [sys.executable, "client.py", *answers]
        return ready({"type": "unsw", "command": command, "folder": folder}, "nineboard")

    return scripted


def test_both_sides_hear_the_protocols_messages(scripted, play):
    first, second = scripted("x", 2, 3), scripted("o", 5, 5)
    for _ in range(2):
        record, _ = play(first, second, opening="51")
        assert (record.moves, record.result) == ("51 15 52 25 53", "first")
    x = "init. start(x). third_move(5,1,5). next_move(5). win(triple). end. "
    o = "init. start(o). second_move(5,1). next_move(2). last_move(3). loss(triple). end. "
    for side, heard in (("x", x), ("o", o)):
        assert Path(side, "log").read_bytes() == 2 * heard.replace(" ", "\n").encode()


@pytest.mark.parametrize(
    ("answers", "ending"),
    [([5], "illegal_move"), ([0], "illegal_move"), ([""], "timeout"), ([], "crash")],
)
def test_faults(answers, ending, scripted, ready, play):
    record, _ = play(
        ready("StupidAI", "nineboard"), scripted("o", *answers), opening="55", time_limit=1
    )
    assert (record.ending, record.result) == (ending, "first")


def test_it_needs_an_opening_of_one_ply(scripted, ask):
    agent = scripted("o", 1)
    with pytest.raises(arena.InputError, match=r"openings: \{plies: 1\}"):
        agent.check_openings([arena.position("nineboard")])
    with pytest.raises(Fault, match="can only follow its own game"):
        ask(agent, "55 51 12")


def test_a_client_that_never_connects_is_broken(write, ready):
    command = [sys.executable, write("client.py", "print('usage: client')")]
    with pytest.raises(arena.InputError, match="usage: client"):
        ready({"type": "unsw", "command": command}, "nineboard")


def test_arena_connect_plays_as_the_agent_itself_does(examples, write, ready, play):
    example = {"type": "unsw", "command": [sys.executable, examples / "unsw" / "client.py"]}
    connect = [sys.executable, "-m", "arena", "connect", "--agent", "StupidAI", "-p", "{port}"]
    theirs = ready(example, "nineboard")
    remote, _ = play(ready({"type": "unsw", "command": connect}, "nineboard"), theirs, opening="37")
    local, _ = play(ready("StupidAI", "nineboard"), theirs, opening="37")
    assert (remote.moves, remote.ending) == (local.moves, "normal")


def test_the_client_plays_several_games_however_the_bytes_arrive():
    script = b"init.\nstart(o).\nsecond_move(5,5).\nnext_move(5).\nloss(timeout).\n"
    script += b"start(x).\r\nthird_move(1,1,2).\nlast_move(1).\nwin(illegal_move).\nend.\n"
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as thread:
        server.settimeout(60)
        games = connect.connect("StupidAI", *server.getsockname(), 0)
        results = thread.submit(list, games)
        with server.accept()[0] as client, client.makefile("rb") as replies:
            client.sendall(script[:30])
            client.sendall(script[30:])
            assert replies.read() == b"1\n2\n1\n"
    assert results.result() == [
        "game 1 as o: loss (timeout): 55 51 15 52",
        "game 2 as x: win (illegal_move): 11 12 21",
    ]


_NAMES = ["start", "second_move", "third_move", "next_move", "last_move", "win", "draw", "init"]
_MESSAGES = st.builds(
    lambda name, arguments: f"{name}({','.join(arguments)}).".encode(),
    st.sampled_from(_NAMES),
    st.lists(st.sampled_from("1250xo"), max_size=3),
)


@given(
    st.sampled_from([[], [b"start(x)."], [b"start(o).", b"second_move(1,2)."]]),
    st.lists(_MESSAGES | st.binary(max_size=20), max_size=6),
)
def test_a_confused_server_gives_only_cells_and_clear_errors(new_agent, beginning, lines):
    agent, sent = new_agent("nineboard", type="stupid"), []
    try:
        list(connect.play(agent, [*beginning, *lines], sent.append, 0))
    except arena.ArenaError as error:
        assert str(error).startswith("the server")
    assert set(sent) <= {b"%d\n" % cell for cell in range(1, 10)}
    assert b"second_move(1,2)." not in beginning or sent[0] == b"1\n"


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        ([b"next_move(2)."], r"next_move\(2\). does not fit the game: 12 is not legal"),
        ([b"second_move(5,5)."], r"second_move\(5,5\). does not fit the game: it is out of order"),
        ([b"next_move(0)."], r"sent 'next_move\(0\).', which is not in the protocol"),
        ([b"draw(full_board).", b"next_move(3)."], "sent next_move outside a game"),
        ([], "hung up in the middle of a game"),
    ],
)
def test_the_client_answers_until_the_servers_first_slip_and_names_it(slip, complaint, new_agent):
    # 12 21 13 31: each reply is the first cell of the board that it was sent to.
    lines, sent = [b"start(o).", b"second_move(1,2).", b"next_move(3).", *slip], []
    with pytest.raises(arena.ArenaError, match=complaint):
        list(connect.play(new_agent("nineboard", type="stupid"), lines, sent.append, 0))
    assert sent == [b"1\n", b"1\n"]

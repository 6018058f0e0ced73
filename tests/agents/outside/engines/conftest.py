import sys
import textwrap
from pathlib import Path

import pytest

import arena

HEARING = """
import sys, time
log = open("heard.log", "a", buffering=1)
def heard():
    for line in sys.stdin:
        log.write(line)
        yield line.split()
"""


@pytest.fixture
def engine(write):
    """Write a stand-in, whose loop is `for words in heard():`, and give its definition."""

    def engine(kind, *code, name="engine.py", **options):
        write(name, HEARING, *map(textwrap.dedent, code))
        return {"type": kind, "command": [sys.executable, "-S", name], **options}

    return engine


@pytest.fixture
def heard():
    return lambda: Path("heard.log").read_text().splitlines()


@pytest.fixture
def run(tmp_path):
    def run(game, agent, opponent="RandomAI", **settings):
        config = {"game": game, "agents": {"A": agent}, "opponents": {"B": opponent}, "seeds": 1}
        return arena.run(config | settings, tmp_path / "out", jobs=1, progress=False, report=False)

    return run

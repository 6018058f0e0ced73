import textwrap

import pytest

import arena

# Both players have discs high and low, and no mirror image of the board is the same.
MOVES = "3 3 3 2 4 0 0 3 1 6 2 2"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a user's file. No two tests' are the same, so none finds another's tables on disk."""
    monkeypatch.chdir(tmp_path)

    def write(*texts, name="mine.py"):
        source = "\n".join(map(textwrap.dedent, texts))
        (tmp_path / name).write_text(f"{source}\n# {tmp_path.as_posix()}\n", encoding="utf-8")
        return name

    return write


@pytest.fixture
def position():
    return arena.position("connect4", MOVES)


@pytest.fixture
def static(new_agent, position):
    """A heuristic's score of a position, and its agent."""

    def static(heuristic, at=position, **options):
        agent = new_agent(at.game, depth=1, heuristic=heuristic, **options)
        return agent.analyse(at, False).static, agent

    return static

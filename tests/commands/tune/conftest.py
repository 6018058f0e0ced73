import pytest

from arena.commands.tune.problem import load_problem

CONFIG = """\
game: connect4
seeds: 10
agents:
  Ours:
    type: minimax
    depth: 2
    tune:
      {ranges}
opponents: [RandomAI]
"""


@pytest.fixture
def problem(tmp_path):
    """Reads a config whose `tune` lines start at line 8."""

    def read(*ranges, sets=()):
        file = tmp_path / "mine.yaml"
        file.write_text(CONFIG.format(ranges="\n      ".join(ranges)))
        return load_problem(file, sets)

    return read

import logging
from pathlib import Path

import pytest

import arena


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, caplog, blank_plots):
    """The user's folder, which is the working one. Versions are copied to a cache of the test's."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("arena.config.versions.cache_folder", lambda: tmp_path / "cache")
    caplog.set_level(logging.INFO, "arena")
    return folder


@pytest.fixture
def write():
    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    return write


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "ladder"


@pytest.fixture
def add(folder):
    """Add agents with few games. The game is Connect Four."""

    def add(*agents, **how):
        usual = {"game": "connect4", "elo": 200, "progress": False, "report": False, "jobs": 1}
        return arena.ladder(how.pop("folder", folder), *agents, **usual | how)

    return add


@pytest.fixture
def first_moves():
    """The moves that a version made at its first turn of each game."""

    def moves(results, name):
        games = results.games
        turns = [
            row.moves.split()[len(row.opening.split()) + (row.first != name)]
            for row in games[(games["first"] == name) | (games["second"] == name)].itertuples()
        ]
        return set(turns)

    return moves

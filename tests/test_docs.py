"""The manual's examples run as they are written, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.agent import agent_type, agent_type_names
from arena.config.normalise import KEYS
from arena.config.shipped import agents_by_game
from arena.games import all_games
from arena_agents.heuristics import heuristics_for

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


SLOW = ("chess.md", "games.md", "ladder.md", "own-game.md", "tuning.md")
QUOTING = ("chess.md", "ladder.md", "tutorial.md")  # their text blocks are what commands print
RUNNABLE = [
    pytest.param(page, marks=[pytest.mark.slow] * (page.name in SLOW))
    for page in PAGES
    if {"bash", "python"} & {kind for kind, _ in blocks(page)}
]


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are written for bash")
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch, request, caplog):
    if page.name != "README.md":  # the others would draw the same kinds
        request.getfixturevalue("blank_plots")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    caplog.set_level("INFO", "arena")
    printed = ""
    for kind, code in blocks(page):
        if named := re.match(r"(?:#|//|/\*) file: (\S+)", code):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(code, encoding="utf-8")
        elif kind == "python":
            exec(code, {"__name__": "__main__"})
        elif kind == "bash":
            for line in re.split(r"\n| && ", code.strip()):
                status, output, errors = run_line(line, cli)
                printed += errors + output
                assert (status, "Traceback" in errors) == (0, False), f"{line}\n{errors}"
    if page.name in QUOTING:
        text = page.read_text(encoding="utf-8")
        quoted = [quote.replace("> ", "") for quote in re.findall(r"(?:^> .*\n)+", text, re.M)]
        shown = quoted + "".join(code for kind, code in blocks(page) if kind == "text").split("\n")
        printed += caplog.text
        assert [s for s in shown if " ".join(s.split()) not in " ".join(printed.split())] == []
        assert all(Path(file).exists() for file in re.findall(r"\{(results/.*?)\}", text))


def run_line(line, cli):
    """In this process, where bash would do no more than split it into words."""
    unquoted = re.sub(r'"[^"$`]*"|#.*', "", line)
    if re.fullmatch(r"arena [\w\s.,:=/-]*", unquoted):
        return cli(*shlex.split(line, comments=True)[1:])
    done = subprocess.run(["bash", "-ec", line], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
        return anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_every_name_that_a_config_can_use_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = {*KEYS, *agent_type_names()}
    for kind in map(agent_type, agent_type_names()):
        fields = kind.options_model.model_fields.items()
        names.update(name for name, field in fields if "Set by arena" not in field.description)
    names.update(*map(heuristics_for, all_games().values()), *agents_by_game().values())
    assert {
        name for name in names if not re.search(rf"`(type: )?{name}[`:]| {name}: ", manual)
    } == set()

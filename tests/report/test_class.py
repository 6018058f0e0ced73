"""What a teacher gets: sheet.csv, and a page for each student."""

import contextlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.config.load import load_experiment
from arena.model.experiment import Experiment
from arena.report.escape import without_folders
from arena.report.file_names import agent_pages
from arena.report.files import OwnFiles
from arena.report.outputs import Report
from arena.report.page import AgentPages, run_page

LEFTMOST = "def choose(position, context):\n    return position.legal_moves[0]\n"
CRASHES = "def choose(position, context):\n    raise ValueError('no idea')\n"
FILES = {
    "alice/mine.py": LEFTMOST,
    "bertha/Mine2.py": LEFTMOST,
    "carlos/mine.py": CRASHES,
    "dimitri/mine.py": "def choose(:\n",
    "emma-jo/mine.py": CRASHES,
}
STUDENTS = [file.partition("/")[0] for file in FILES]


def hand_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def class_run(tmp_path_factory):
    """The students meet a shipped agent, and each other."""
    folder = tmp_path_factory.mktemp("class")
    hand_in(folder, FILES)
    students = {"file": f"{folder}/*/mine.py"}
    config = {"game": "connect4", "seeds": 2, "agents": [students]}
    config["opponents"] = ["StupidAI", students]
    out = tmp_path_factory.mktemp("out")
    return arena.run(config, out, skip_broken=True, jobs=1, progress=False, report=False)


def test_the_sheet_has_a_row_for_every_student(class_run):
    sheet = pd.read_csv(class_run.folder / "sheet.csv").set_index("agent")
    assert sheet.index.tolist() == STUDENTS
    assert sheet["status"].tolist() == ["ok", "missing", "ok", "broken", "ok"]
    counts = [f"{count}_vs_StupidAI" for count in ("wins", "draws", "losses")]
    assert sheet.loc["carlos", counts].tolist() == [0, 0, 4]
    assert sheet.loc["bertha", counts].isna().all()
    # It crashes at once, unless the other one that does has the first move.
    assert sheet.loc["carlos", ["games", "wins", "losses", "faults"]].tolist() == [16, 4, 12, 12]
    assert sheet["identical_to"].dropna().to_dict() == {"carlos": "emma-jo", "emma-jo": "carlos"}
    assert sheet.loc["bertha", "notes"].endswith("bertha has no mine.py, only Mine2.py")
    assert class_run.standings.set_index("agent").loc["bertha", "status"] == "missing"
    assert "Identical submissions: carlos and emma-jo." in class_run.warnings


def test_copies_in_one_folder_are_identical_and_each_has_its_own_traceback(tmp_path):
    hand_in(tmp_path / "flat", {"2.py": CRASHES, "7.py": CRASHES})
    config = {"game": "connect4", "seeds": 1, "agents": [{"file": f"{tmp_path}/flat/*.py"}]}
    config["opponents"] = ["StupidAI"]
    results = arena.run(config, tmp_path / "run", jobs=1, progress=False, report=False)
    assert results.sheet["identical_to"].tolist() == ["7", "2"]
    faults = results.findings.faults
    for name, detail in zip(faults["agent"], faults["detail"], strict=True):
        assert f'{name}.py", line 2,' in detail
    assert len(faults) == 2


def test_copies_of_a_heuristic_in_one_folder_are_identical(tmp_path):
    hand_in(tmp_path / "flat", dict.fromkeys(("a.py", "b.py"), "def score(board): return 0\n"))
    agent = {"type": "minimax", "depth": 1, "sweep": {"heuristic": f"{tmp_path}/flat/*.py"}}
    config = {"game": "connect4", "seeds": 1, "agents": {"M": agent}, "opponents": ["StupidAI"]}
    results = arena.run(config, tmp_path / "run", jobs=1, progress=False, report=False)
    assert results.sheet["identical_to"].tolist() == ["M[heuristic=b]", "M[heuristic=a]"]


def test_a_round_robins_sheet_counts_from_each_side(stored_run):
    results = stored_run(["a", "b", "c"], seeds=6)
    games, sheet = results.games, results.sheet.set_index("agent")
    winner = games["first"].where(games["result"] == "first", games["second"])
    loser = games["second"].where(games["result"] == "first", games["first"])
    for (won, lost), count in pd.DataFrame([winner, loser]).T.value_counts().items():
        assert sheet.loc[won, f"wins_vs_{lost}"] == sheet.loc[lost, f"losses_vs_{won}"] == count


@pytest.mark.usefixtures("blank_plots")
def test_each_students_page_names_no_other(class_run, cli, visit):
    shutil.copytree(class_run.folder, "run")
    assert cli("report", "run", "--each-agent")[0] == 0
    pages = {page.stem: page.read_text("utf-8") for page in Path("run/agents").iterdir()}
    for name, text in pages.items():
        assert set(re.findall("|".join(STUDENTS), text)) == {name}
        assert str(class_run.folder.parent) not in text
    assert sorted(pages) == STUDENTS
    assert "its file is missing" in pages["bertha"]
    assert "SyntaxError" in pages["dimitri"]
    assert "no idea" not in pages["alice"]

    results = arena.load(Path("run").resolve())
    tab = visit(results, "agents/emma-jo.html")
    assert "won 4, drew 0 and lost 12" in tab.text_content("#results")
    tab.click("#faults a")
    assert tab.text_content("#status").endswith("emma-jo crashed, so StupidAI won by forfeit.")
    assert 'File "…/mine.py"' in tab.text_content("#remarks pre")
    visit(results, "agents/bertha.html")


TWO_BUGS = """
def choose(position, context):
    if len(position.moves) < 4:
        return position.legal_moves[0]
    return {}[len(position.moves)] if position.to_move == 1 else [][0]
"""


@pytest.mark.usefixtures("blank_plots")
def test_a_hand_back_has_the_score_the_grades_each_crash_and_all_losses(cli, tmp_path, visit):
    hand_in(tmp_path, {"class/ann.py": TWO_BUGS, "class/bob.py": LEFTMOST})
    config = {"game": "tictactoe", "seeds": 8, "openings": 2, "agents": [{"file": "class/*.py"}]}
    config["opponents"] = ["StupidAI", "RandomAI"]
    results = arena.run(config, tmp_path / "run", jobs=1, progress=False, report=False)
    cli("report", "run", "--each-agent")
    grades = arena.grade("run", jobs=1, progress=False).set_index("agent")

    tab = visit(results, "report.html")
    tab.click("#hand-backs a:text('bob')")
    sheet = results.sheet.set_index("agent")
    assert f"overall score is {sheet.loc['bob', 'score']:.1%}" in tab.text_content(".answer")
    assert tab.locator("#accuracy td").all_text_contents()[:2] == [
        "bob",
        f"{grades.loc['bob', 'accuracy']:.1%}",
    ]
    assert tab.locator("#accuracy .diagram .mistake").count() == 3
    assert "ann" not in tab.text_content("main")

    tab = visit(results, "agents/ann.html")
    messages = tab.locator("#faults td:nth-child(3)").all_text_contents()
    assert sorted(text.partition(":")[0] for text in messages) == ["IndexError", "KeyError"]
    opponents = tab.locator("#game-list button span:first-child").all_text_contents()
    assert set(opponents) == {"StupidAI", "RandomAI"}


def test_a_hand_back_has_no_advice_for_the_teacher(stored_run):
    detail = (
        "no move in 1 s. This was its first move: give the agent `load_once: true`, which helps"
    )
    log = json.dumps([{"seat": 1, "ply": 1, "kind": "timeout", "detail": detail}])
    noted = {"name": "a", "checked": {"notes": ["set its `time` a little below that"]}}
    results = stored_run([noted], ["x"], edit=lambda game: game._replace(fault_log=log))
    own, teachers = AgentPages(results).html(results.experiment.agents[0]), run_page(results)
    assert "no move in 1 s" in own
    assert [(advice in own, advice in teachers) for advice in ("load_once", "a little")] == [
        (False, True)
    ] * 2


@pytest.mark.usefixtures("blank_plots")
def test_the_pages_follow_the_run_once_they_are_there(stored_run, write):
    write(first := stored_run(["a", "b"]), each_agent=True)
    (first.folder / "agents" / "mine.html").write_text("the user's own")
    second = stored_run(["a", "c"], folder=first.folder)
    Report(second, OwnFiles(second.folder)).write()
    pages = sorted(page.name for page in (first.folder / "agents").iterdir())
    assert pages == ["a.html", "c.html", "mine.html"]


@pytest.mark.usefixtures("blank_plots")
def test_pages_have_replays_while_the_rules_are_there(stored_run, write, monkeypatch):
    def have_replays():
        write(results, each_agent=True)
        pages = (results.folder / name for name in ("report.html", "agents/a.html"))
        return ["cannot be replayed here" not in page.read_text("utf-8") for page in pages]

    def gone(experiment):
        raise arena.InputError("its file is gone")

    results = stored_run(["a", "b"])
    assert have_replays() == [True, True]
    with monkeypatch.context() as patch:
        patch.setattr(Experiment, "find_game", gone)
        assert have_replays() == [False, False]
    assert have_replays() == [True, True]


def test_pages_have_their_agents_names_where_a_file_can(agent):
    names = ["Smith, Jo", "深蓝", "../up", "con", "Ann", "ann", "?"]
    experiment = Experiment(
        name="", game="", game_version=1, seeds=[], openings=[], agents=map(agent, names)
    )
    stems = [re.sub("[0-9a-f]{6}", "#", file[7:-5]) for file in agent_pages(experiment).values()]
    assert stems == ["Smith, Jo", "深蓝", "up", "_con", "Ann_#", "ann_#", "_#"]


@pytest.mark.parametrize(
    ("entry", "files", "missing"),
    [
        ({"file": "s/*/src/m.py"}, ["s/a/src/m.py", "s/b/m.py", "s/notes.txt"], ["b"]),
        ({"file": "s/*/**/m.py"}, ["s/a/x/y/m.py", "s/a/z/n.py", "s/b/x/n.py"], ["b"]),
        ({"file": "s/**/m.py"}, ["s/a/x/m.py", "s/b/n.py", "s/__MACOSX/a/n.py"], ["b"]),
        ({"file": "s/*/m.py"}, ["s/a/m.py", "s/a.zip", "s/b.zip", "s/.git/x"], ["b"]),
        ({"file": "s/*/m.py"}, ["s/a/m.py", "s/kate.py"], ["kate"]),
        ({"file": "*/m.py"}, ["a/m.py", "b/n.py", "mine.py", "results/old/run.sqlite"], ["b"]),
        ({"M": {"file": "*/m.py"}, "N": {"file": "*/n.py"}}, ["a/m.py", "b/n.py", "c/o.py"], ["c"]),
        ({"type": "command", "folder": "*", "command": "python3 m.py"}, ["a/m.py", "b/n"], ["b"]),
        (
            {"M": {"type": "minimax", "sweep": {"heuristic": "*/m.py"}}},
            ["a/m.py", "b/n"],
            ["M[heuristic=b]"],
        ),
    ],
)
def test_who_is_missing(tmp_path, monkeypatch, entry, files, missing):
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path, dict.fromkeys(files, LEFTMOST))
    experiment = load_experiment({"game": "connect4", "agents": entry, "opponents": ["RandomAI"]})
    assert [agent.name for agent in experiment.missing.values()] == missing
    assert {agent.checked.status for agent in experiment.agents} == {"ok"}


@pytest.mark.parametrize("pattern", ["*.py", "*/mine.py"])
@pytest.mark.parametrize("code", [CRASHES.replace("'no idea'", "repr(__name__)"), "def choose(:"])
@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.usefixtures("blank_plots")
def test_a_page_names_no_twin_that_has_been_withdrawn(pattern, code, format_1, cli, tmp_path):
    files = {name: f"class/{pattern.replace('*', name)}" for name in ("alice", "bertha", "carlos")}
    hand_in(tmp_path, dict.fromkeys(files.values(), code) | {files["carlos"]: LEFTMOST})
    config = {"game": "connect4", "seeds": 1, "agents": [{"file": f"class/{pattern}"}]}
    for withdrawn in (None, files["alice"]):
        if withdrawn:
            Path(withdrawn).unlink()
        arena.run(config | {"opponents": ["StupidAI"]}, "run", skip_broken=True, jobs=1)
        if format_1 and withdrawn:  # whose faults did not say who had played
            with contextlib.closing(sqlite3.connect("run/run.sqlite")) as store:
                forget = "json_remove(fault_log, '$[0].origin') WHERE fault_log != ''"
                store.executescript(f"UPDATE games SET fault_log = {forget}")
        assert cli("report", "run", "--each-agent")[0] == 0
        page = Path("run/agents/bertha.html").read_text("utf-8")
        assert ("Error" in page, "alice" in page) == (True, False)
        assert str(tmp_path) not in page + Path("run/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/a b/bots/mine.py", line 2', 'File "…/mine.py", line 2'),
        ("heuristic: /home/a/w.py:score", "heuristic: …/w.py:score"),
        (r"no C:\Users\a\w.pt or '/data/w.pt'", "no …/w.pt or '…/w.pt'"),
        ("weights=1/25/100 in bots/a/b.py", None),
        ("https://example.org/a/b and 1 / 2 / 3", None),
    ],
)
def test_only_absolute_paths_are_cut(text, shown):
    assert without_folders(text) == (shown or text)

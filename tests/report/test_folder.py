import csv
import errno
import itertools
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from arena.commands.cli.run import report
from arena.common.errors import ArenaError, InputError
from arena.model.store import locked
from arena.report.escape import for_latex, for_spreadsheet, width
from arena.report.file_names import safe_name
from arena.report.summary import summary

NOT_A_NUMBER = re.compile(r"\b(nan|inf|None)\b", re.IGNORECASE)


@pytest.fixture(scope="module")
def awkward(write, stored_run, awkward_names):
    results = stored_run(awkward_names)
    write(results, tables=["LaTeX", "md, csv"])
    return results


@pytest.fixture
def without_plots(monkeypatch):
    monkeypatch.setattr("arena.report.outputs.run_plots", lambda experiment: {})


def rendered_cells(path):
    """The cells of a Markdown file's tables, which must hold nothing but text."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(path.read_text("utf-8"))
    cells = [t for before, t in itertools.pairwise(tokens) if before.type == "td_open"]
    assert {child.type for cell in cells for child in cell.children} == {"text"}
    return ["".join(child.content for child in cell.children) for cell in cells]


def test_the_csv_files_hold_what_was_counted_here(write, stored_run, without_plots):
    # By seed, as first and then as second: a scores 1 1, 1 0, 1 1/2; and b 0 0, 1 0, 1/2 1/2.
    winners = iter(
        [
            "first",
            "first",
            "first",
            "second",
            "first",
            "draw",
            "second",
            "first",
            "draw",
            "first",
            "first",
            "draw",
        ]
    )
    results = stored_run(
        ["a", "b"], ["x"], seeds=3, edit=lambda game: game._replace(result=next(winners))
    )
    write(results)

    def table(name, *columns):
        with (results.folder / f"{name}.csv").open(newline="") as file:
            rows = [[row[column] for column in columns] for row in csv.DictReader(file)]
        return [[c if c.isalpha() else pytest.approx(float(c)) for c in row] for row in rows]

    assert table("games", "first", "seed", "result", "first_nodes", "second_seconds")[2:4] == [
        ["a", 1, "first", 500, 0.01],
        ["x", 1, "first", 500, 0.01],
    ]
    assert table("pairings", "agent", "wins", "draws", "losses", "score", "score_as_first") == [
        ["a", 4, 1, 1, 4.5 / 6, 1],
        ["b", 1, 2, 3, 2 / 6, 1.5 / 3],
    ]
    assert table("standings", "agent", "games", "score", "nodes_per_move", "mean_depth") == [
        ["a", 6, 4.5 / 6, 100, 2],
        ["x", 12, 5.5 / 12, 100, 2],
        ["b", 6, 2 / 6, 100, 2],
    ]
    assert table("comparisons", "agent", "baseline", "difference") == [["b", "a", -2.5 / 6]]


def test_each_csv_is_its_dataframe(awkward):
    for name in ("games", "pairings", "standings", "comparisons", "effects"):
        frame, stored = getattr(awkward, name), pd.read_csv(awkward.folder / f"{name}.csv")
        assert list(stored) == list(frame)
        numbers = frame.select_dtypes("number")
        pd.testing.assert_frame_equal(stored[list(numbers)], numbers, check_dtype=False)
    assert " ".join(awkward.pairings) == (
        "agent opponent games wins draws losses score score_low score_high independent_pairs "
        "distinct_games score_as_first score_as_second elo elo_low elo_high"
    )


def test_names_are_no_formulas_in_a_spreadsheet(awkward, awkward_names):
    for name in ("games", "pairings", "standings", "comparisons", "tables/win_table"):
        path = awkward.folder / f"{name}.csv"
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        cells = {
            cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row
        }
        assert cells >= {"'=1+1", *awkward_names[1:]}
        assert "=1+1" not in cells


def test_names_are_text_in_markdown(awkward, awkward_names):
    assert set(rendered_cells(awkward.folder / "win_table.md")) >= set(awkward_names)


def test_the_seed_table_names_each_winner(awkward):
    games = awkward.games
    winners = [getattr(game, game.result, "draw") for game in games.itertuples()]
    rows = zip(games["seed"][::2].astype(str), winners[::2], winners[1::2], strict=True)
    assert rendered_cells(awkward.folder / "seed_table.md") == [
        cell for row in rows for cell in row
    ]


def test_latex(awkward):
    table = (awkward.folder / "tables" / "standings.tex").read_text("utf-8")
    assert r"\$x\textasciicircum{}\{\$ 50\% a\_b" in table
    assert re.findall(r"\\(\w+rule)", table) == ["toprule", "midrule", "bottomrule"]
    assert for_latex(r"\input{a} & [b]") == r"\textbackslash{}input\{a\} \& {[}b{]}"


def test_signed_numbers_stay_numbers():
    assert [for_spreadsheet(text) for text in ("+34", "-0.5", "+3+4")] == ["+34", "-0.5", "'+3+4"]
    assert for_latex("[-3.0, -1.5]") == "{[}$-$3.0, $-$1.5{]}"
    assert for_latex("-7 bot-2 a--1") == "$-$7 bot-2 a-{}-1"


def test_file_names_stay_in_their_folder():
    assert safe_name("../weights.2: <a>\\b") == "weights_2_a_b"


def test_the_terminal_table_lines_up_in_any_script(stored_run):
    lines = summary(stored_run(["a\x1b[2J"], ["深蓝", "e\u0301", "plain"])).splitlines()
    assert width("深蓝e\u0301") == 5
    assert len({width(line) for line in lines if line.startswith("  vs ")}) == 1
    assert not any("\x1b" in line for line in lines)


@pytest.mark.parametrize(
    ("seeds", "edit"),
    [
        pytest.param(1, None, id="one seed"),
        pytest.param(3, lambda game: game._replace(result="draw"), id="all draws"),
        pytest.param(3, lambda game: game if game.plies % 3 else None, id="half finished"),
        pytest.param(3, lambda game: None, id="no games"),
    ],
)
def test_thin_runs_give_a_sensible_report(write, stored_run, variants, seeds, edit):
    results = stored_run(variants("A", [1, 2], ["l"]), ["x", "y"], seeds=seeds, edit=edit)
    write(results, tables=["markdown"])
    page = (results.folder / "report.html").read_text("utf-8")
    texts = [summary(results), re.sub(r'(?s)<script.*|<style.*</style>|base64,[^"]*', "", page)]
    texts += [
        path.read_text("utf-8")
        for kind in ("csv", "md")
        for path in results.folder.rglob(f"*.{kind}")
    ]
    assert not NOT_A_NUMBER.search("\n".join(texts))
    assert results.outcome != "winner"
    assert any("unfinished" in w for w in results.warnings) == (len(results.games) < 8 * seeds)


def test_equal_agents_score_exactly_half(stored_run):
    results = stored_run(["a", {"name": "b", "key": "a"}], seeds=9)
    assert results.pairings["score"].tolist() == [0.5]
    assert results.answer.startswith("a and b have the same code and options.")


def test_faults_and_broken_agents_are_reported(write, stored_run, without_plots):
    log = json.dumps([{"seat": 1, "ply": 1, "kind": "crash", "detail": "Traceback\nKeyError: <7>"}])
    crashed = {"moves": "", "plies": 0, "result": "second", "ending": "crash", "fault_log": log}
    broken = {"name": "c", "checked": {"status": "broken", "notes": ["SyntaxError in c.py"]}}
    results = stored_run(["a", "b", broken], edit=lambda game: game._replace(**crashed))
    write(results)
    assert re.search(r"a +crash +4 +4\n", summary(results))
    assert "KeyError: <7>" in summary(results)
    assert results.standings.iloc[-1][["agent", "status", "games"]].tolist() == ["c", "broken", 0]
    page = (results.folder / "report.html").read_text("utf-8")
    assert "KeyError: &lt;7&gt;" in page
    assert "SyntaxError in c.py" in page


def test_the_summary_gives_a_faults_cause_and_not_its_output(stored_run):
    detail = "its last output was:\nthinking\nno move within the limit of 1 s"
    log = json.dumps([{"seat": 1, "ply": 1, "kind": "timeout", "detail": detail}])
    results = stored_run(["a", "b"], edit=lambda game: game._replace(fault_log=log))
    assert ": no move within the limit of 1 s\n" in summary(results)


def test_a_class_of_broken_agents_still_gets_its_standings(write, stored_run):
    results = stored_run(["a", {"name": "b", "checked": {"status": "broken"}}])
    write(results)
    assert "b (broken)" in summary(results)


def test_a_full_disk_damages_nothing(awkward, monkeypatch):
    def fill_up(frame, path, **options):
        Path(path).write_text("half a fi")
        raise OSError(errno.ENOSPC, "No space left on device")

    def contents():
        files = set(awkward.folder.rglob("*.*")) - {
            awkward.folder / n for n in (".arena-files", ".lock")
        }
        return {path: path.read_bytes() for path in files}

    before = contents()
    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_up)
    with pytest.raises(ArenaError, match=r"games\.csv: No space left"):
        report(awkward.folder)
    assert contents() == before


def test_the_command(stored_run, without_plots, tmp_path, capsys, caplog):
    folder = stored_run(["a", "b"], edit=lambda game: game if game.seed else None).folder
    report(folder, tables=["latex"])
    assert (folder / "tables" / "win_table.tex").exists()
    assert "vs b" in capsys.readouterr().out
    assert "6 of 8 games" in caplog.text
    with pytest.raises(InputError, match="did you mean 'latex'"):
        report(folder, tables=["latx"])
    with locked(folder), pytest.raises(ArenaError, match="another arena run"):
        report(folder)
    with pytest.raises(InputError, match="not a run folder"):
        report(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_a_notebook_shows_verdicts_with_names_as_text(awkward):
    assert awkward.verdicts[0] in repr(awkward)
    assert "&lt;img" in awkward._repr_html_()
    assert "<img" not in awkward._repr_html_()

import json
import re
from pathlib import Path

import pytest

import arena
from arena.report.page import run_page

CHESSMEN = dict(zip("PNBRQKpnbrqk", [*range(1, 7), *range(-1, -7, -1)], strict=True))


def drawn(tab):
    shown = "cell => cell.querySelector('.label')?.textContent ?? cell.dataset.content"
    cells = tab.eval_on_selector_all("#board g", f"cells => cells.map({shown})")
    return [CHESSMEN.get(cell) or int(cell or 0) for cell in cells]


def embedded(results):
    text = run_page(results)
    return text, json.loads(re.search(r'id="data">(.*?)</script>', text)[1])


def grade(results, games, **more):
    counts = ("moves", "decisions", "kept", "win_to_draw", "win_to_loss", "draw_to_loss")
    shares = ("ungraded_share", "accuracy", "accuracy_low", "accuracy_high")
    agents = [{"agent": "a", **dict.fromkeys(counts, 0), **dict.fromkeys(shares)}]
    graded = {"method": "All.", "agents": agents, "games": games, "game_count": len(results.games)}
    (results.folder / "accuracy.json").write_text(json.dumps(graded | more))


def test_a_pairing_leads_to_its_games_and_they_replay(visit, stored_run, game):
    results = stored_run(["a"], ["x", "y"], game=game.name, seeds=2)
    tab = visit(results)
    tab.click('[data-pairing="1"]')
    tab.click("#game-list button:nth-child(4)")
    moves = results.games["moves"].iloc[-1].split()

    def board(plies):
        cells = arena.position(game.name, moves[:plies]).board.ravel().tolist()
        return cells[:7] + cells[9:] if game.name == "kalah" else cells  # two squares are no pits

    assert drawn(tab) == board(0)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        tab.keyboard.press(key)
    assert drawn(tab) == board(2)
    tab.click("#to-end")
    assert drawn(tab) == board(len(moves))
    tab.click("#back")
    assert drawn(tab) == board(len(moves) - 1)


@pytest.mark.parametrize(
    ("name", "moves", "status"),
    [
        ("kalah", "3", "a played 3, and moves again."),
        ("othello:size=4", "b1 c1 d3 a1 pass", "a passed."),
    ],
)
def test_the_replay_tells_of_extra_turns_and_passes(visit, stored_run, name, moves, status):
    position = arena.position(name, moves)
    plies = len(position.moves)
    while not position.is_over:
        position = position.after(position.legal[0])
    tab = visit(stored_run(["a"], ["b"], game=name, edit=lambda g: g._replace(moves=str(position))))
    tab.click(f"#moves button:nth-child({plies})")
    assert tab.text_content("#status").endswith(status)
    classes = tab.eval_on_selector_all("#moves button", "all => all.map(b => b.className.at(-1))")
    assert classes == [str(before.to_move) for before in position.line()[:-1]]


def test_a_game_without_cells_replays_as_its_own_text(visit, stored_run):
    pyspiel = pytest.importorskip("pyspiel")
    results = stored_run(["a"], ["b"], game="openspiel:tic_tac_toe")
    tab, state = visit(results), pyspiel.load_game("tic_tac_toe").new_initial_state()
    for action in results.games["moves"].iloc[0].split():
        state.apply_action(int(action))
        tab.click("#forward")
        assert tab.text_content("#board") == str(state)


def test_names_stay_text_sort_and_fit_a_phone(visit, stored_run, awkward_names):
    results = stored_run([*awkward_names, "long" * 30])
    tab = visit(results)
    assert tab.locator("img, i, pre b").count() == 0
    assert tab.locator("section").first.get_attribute("id") == "verdicts"
    scores = results.standings.set_index("agent")["score"]
    for descending in (True, False):
        tab.click("#standings th:has-text('Score')")
        names = tab.locator("#standings td.name").all_text_contents()
        assert scores[names].tolist() == sorted(scores, reverse=descending)
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_the_replay_marks_the_move_that_threw_the_game_away(visit, stored_run):
    results = stored_run(["a", "b"], game="tictactoe")
    first = results.games.iloc[0]
    played, better = first["moves"].split()[2:4]
    blunder = {"ply": 3, "played": played, "better": [better], "before": "win", "after": "draw"}
    grade(results, {first["id"]: blunder})
    tab = visit(results)
    tab.click("#remarks button")
    assert f"a played {played}, turning a win into a draw" in tab.text_content("#status")
    for move, mark in ((played, ".mistake"), (better, ".better")):
        assert tab.locator("#board g").nth(int(move) - 1).locator(mark).count() == 1


def test_a_large_run_embeds_a_stated_sample_that_prefers_graded_games(stored_run):
    results = stored_run(["a", "b"], seeds=3000, lines=800)
    last = results.games.drop_duplicates(["first", "moves"]).iloc[-1]
    blunder = {"ply": 1, "played": "0", "better": ["3"], "before": "win", "after": "loss"}
    grade(results, {last["id"]: blunder})
    text, data = embedded(results)
    held = sum(game["times"] for game in data["games"])
    assert f"a sample of {held:,} of the 6,000 games" in text
    assert last["id"] in [game["id"] for game in data["games"]]
    assert len(text) < 1_000_000


def test_grades_of_other_games_are_ignored_or_called_out_of_date(stored_run, caplog):
    results = stored_run(["a", "b"])
    grade(results, {"gone": None})
    assert 'id="accuracy"' not in embedded(results)[0]
    for count, stale in ((8, False), (4, True)):
        grade(results, {results.games["id"][0]: None}, game_count=count)
        text, _ = embedded(results)
        assert 'id="accuracy"' in text
        assert ("out of date" in text) == stale
    (results.folder / "accuracy.json").write_text("{")
    assert 'id="accuracy"' not in embedded(results)[0]
    assert "accuracy.json is left out" in caplog.text


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("othello", r"won: \d+ discs to \d+\.$"),
        ("kalah", r"sweeps \d+ seeds? into .* won: \d+ seeds to \d+\.$"),
        ("isolation", r"(a won: b|b won: a) cannot move\.$"),
        ("openspiel:tic_tac_toe", r"played [xo]\(\d,\d\)\. "),
    ],
)
def test_a_replay_says_how_the_game_ended(visit, stored_run, name, ending):
    tab = visit(stored_run(["a"], ["b"], game=name))
    tab.click("#to-end")
    assert re.search(ending, tab.text_content("#status"))
    assert tab.text_content("#moves button").isdigit() == (name == "kalah")


def test_a_match_is_titled_by_its_agents(cli, visit):
    cli(
        "match",
        "connect4",
        "minimax,depth=1",
        "RandomAI",
        "--seeds",
        1,
        "--no-report",
        "--out",
        "m",
    )
    tab = visit(arena.load(Path("m").resolve()))
    assert tab.text_content("h1") == "minimax[depth=1] against RandomAI"

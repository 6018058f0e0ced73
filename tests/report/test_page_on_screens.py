"""The page in a browser, on a laptop and on a phone."""

import json
import re

import pytest

import arena

TRACEBACK = "Traceback (most recent call last):\n" + "".join(
    f'  File "module_{n}.py", line {n}, in function_{n}\n' for n in range(70)
)
FIRST_WINS, SECOND_WINS = "0 1 0 1 0 1 0", "0 1 0 1 0 1 2 1"


@pytest.fixture(
    params=[(1280, 800), pytest.param((390, 800), marks=pytest.mark.slow)], ids=["laptop", "phone"]
)
def screen(request, visit):
    def open_page(results, written=None):
        tab = visit(results, written)
        tab.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
        return tab

    return open_page


@pytest.fixture(scope="module")
def sweep_run(stored_run, variants, write):
    """With its plots."""
    agents = variants("A", [1, 2], ["left_to_right", "centre_first"])
    write(results := stored_run(agents, ["MonteCarloAI", "RandomAI"]))
    return results


def as_played(game, moves, **fields):
    result = ("first", "second")[arena.position("connect4", moves).winner - 1]
    return game._replace(moves=moves, result=result, plies=len(moves.split()), **fields)


def with_faults(*plies, kind="crash"):
    faults = [
        {"seat": 2 - ply % 2, "ply": ply, "kind": kind, "detail": f"at {ply}"} for ply in plies
    ]
    return json.dumps(faults)


def listed(tab):
    return tab.locator("#game-list button span:nth-child(3)").all_text_contents()


def is_on_screen(tab, selector):
    box, size = tab.locator(selector).first.bounding_box(), tab.viewport_size
    across = box["x"] >= 0 and box["x"] + box["width"] <= size["width"]
    return across and box["y"] >= -1 and box["y"] + box["height"] <= size["height"] + 1


def test_each_cell_of_a_round_robin_lists_its_games_from_its_own_side(screen, stored_run):
    tab = screen(stored_run(["a", "b", "c"], seeds=5))
    for cell in tab.locator("#matrix a").all():
        cell.click()
        wins, _, losses = map(int, re.findall(r"(\d+)[WDL]", cell.get_attribute("title")))
        row = cell.evaluate("a => a.closest('tr').cells[0].textContent")
        games = dict.fromkeys(("won", "drew", "lost"), 0)
        for text in listed(tab):
            games[text.split(",")[0]] += int((re.findall(r"(\d+) times", text) or [1])[0])
        assert (games["won"], games["lost"]) == (wins, losses)
        assert tab.text_content("#game-count").endswith(f"from the side of {row}")
        assert tab.locator("#matrix a.chosen").count() == 1


def test_a_rare_loss_can_be_opened_and_a_repeated_game_is_held_once(screen, stored_run):
    played = iter(range(800))  # the agent has the first seat in the first 400

    def edit(game):
        number = next(played)
        return as_played(game, FIRST_WINS if number < 396 else SECOND_WINS)

    tab = screen(stored_run(["a"], ["x"], seeds=400, edit=edit))
    assert sorted(listed(tab)) == ["lost, 4 times", "won, 396 times", "won, 400 times"]
    tab.click("#outcomes button:has-text('lost 4')")
    tab.reload()
    assert listed(tab) == ["lost, 4 times"]
    tab.click("#to-end")
    assert tab.text_content("#status").endswith("x won.")


def test_the_referees_moves_and_every_fault_are_shown(screen, stored_run):
    moves = "0 1 2 3 4 5 6 0 1 2 3 4 5 6 1 0 3 2 3 3 2"
    log = with_faults(*range(2, 15, 2))
    tab = screen(stored_run(["a"], ["b"], edit=lambda g: g._replace(moves=moves, fault_log=log)))
    tab.click("#moves button:nth-child(14)")
    assert "b crashed, so the referee played 6" in tab.text_content("#status")
    assert tab.locator("#moves .referee").count() == tab.locator("#remarks .fault").count() == 7
    assert "7 faults" in tab.text_content("#remarks")
    tab.click("#moves button:nth-child(16)")
    assert tab.text_content("#status").endswith("b played 0.")


def test_a_fault_leads_to_its_game_and_a_forfeit_names_who_failed(screen, stored_run):
    def edit(game):
        if game.seed < 400:
            return game
        log = with_faults(4).replace("at 4", json.dumps((TRACEBACK * 2)[-4000:])[1:-1])
        return game._replace(moves="3 3 3", result="first", ending="crash", fault_log=log)

    results = stored_run(["alice"], ["bob"], seeds=401, lines=400, edit=edit)
    tab = screen(results)
    tab.click("#faults summary:has-text('bob:') a")
    assert results.games["id"].iloc[-2] in tab.text_content("#game-id")
    assert tab.text_content("#status").endswith("Then bob crashed, so alice won by forfeit.")
    assert is_on_screen(tab, "#board")
    for message in tab.locator("#remarks pre, #faults pre").all_text_contents():
        assert set(message.splitlines()) <= {"[...]", *TRACEBACK.splitlines()}


def test_no_row_or_column_hides_without_a_sign(screen, stored_run):
    broken = [
        {"name": f"broken{n}", "checked": {"status": "broken", "notes": ["No."]}} for n in range(5)
    ]
    tab = screen(stored_run([*(f"student{n}" for n in range(15)), *broken], seeds=1, lines=4))
    tab.wait_for_function("() => new Promise(done => requestAnimationFrame(() => done(true)))")
    frames = tab.eval_on_selector_all(
        ".scroll",
        """all => all.map(frame => [frame.scrollHeight > frame.clientHeight + 1,
            frame.scrollWidth > frame.clientWidth + 1, !frame.previousElementSibling.hidden])""",
    )
    assert all(not too_tall and too_wide == has_hint for too_tall, too_wide, has_hint in frames)
    assert any(too_wide for _, too_wide, _ in frames) == (tab.viewport_size["width"] == 390)
    assert tab.locator("#standings tbody tr:visible").count() == 20
    assert tab.locator("#comparisons tbody tr:visible").count() == 30
    tab.click("#comparisons button:text('Show all 105 rows')")
    assert tab.locator("#comparisons tbody tr:visible").count() == 105


def test_names_with_their_figures_whole_plots_and_a_link_to_every_section(screen, sweep_run):
    tab = screen(sweep_run, "report.html")
    assert tab.evaluate("document.documentElement.scrollWidth") == tab.viewport_size["width"]
    for section in ("#comparisons", "#effects"):
        tab.locator(f"{section} .cards tbody tr").first.scroll_into_view_if_needed()
        assert is_on_screen(tab, f"{section} .cards tbody td:first-child")
        assert is_on_screen(tab, f"{section} .cards tbody td:nth-last-child(2)")
    for plot in tab.locator("img").all():
        box = plot.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= tab.viewport_size["width"]
    plot.click()
    scale = plot.evaluate("plot => plot.width / plot.naturalWidth")
    assert scale * 8.5 / 72 * 130 >= 11  # pixels of the smallest text, in points at 130 dpi
    assert is_on_screen(tab, "nav a")
    sections = tab.eval_on_selector_all("section", "all => all.map(each => '#' + each.id)")
    assert tab.eval_on_selector_all("nav a", "all => all.map(a => a.hash)") == sections


def test_the_board_stays_in_view_and_a_reload_keeps_the_game(screen, stored_run):
    tab = screen(stored_run(["a", "b", "c"], game="othello", seeds=2, lines=9))
    tab.click('[data-pairing="2m"]')
    tab.click("#game-list button:last-child")
    assert is_on_screen(tab, "#board")
    tab.locator("#moves button:last-child").evaluate("move => move.scrollIntoView()")
    tab.click("#moves button:nth-last-child(2)")
    assert is_on_screen(tab, "#board")
    parts = ("#game-id", "#status", "#game-count")
    before = list(map(tab.text_content, parts))
    tab.click("nav a:text('Faults')")
    tab.reload()
    assert list(map(tab.text_content, parts)) == before
    assert "not graded" in tab.text_content("#remarks")


def test_home_and_end_are_the_pages_until_the_replay_is_in_use(screen, sweep_run):
    tab = screen(sweep_run, "report.html")
    tab.locator("#board").scroll_into_view_if_needed()
    tab.keyboard.press("ArrowRight")
    assert tab.input_value("#ply") == "1"
    tab.keyboard.press("Home")
    tab.wait_for_function("scrollY === 0")
    assert tab.input_value("#ply") == "1"
    tab.click("#forward")
    tab.keyboard.press("End")
    assert tab.input_value("#ply") == tab.get_attribute("#ply", "max")


def test_blanks_sort_last_in_every_column(screen, stored_run):
    def edit(game):  # the first seat counts nodes, and "x" has only the second
        return game._replace(second=game.second._replace(nodes=0))

    played = iter(range(16))
    broken = {"name": "c", "checked": {"status": "broken"}}
    results = stored_run(["a", "b", broken], ["x"], edit=lambda g: next(played) % 8 < 4 and edit(g))
    tab = screen(results)
    columns = tab.evaluate(
        """() => [...document.querySelectorAll('.sortable th')].flatMap(th => [1, 2].map(() => {
            th.click();
            const rows = [...th.closest('table').tBodies[0].rows];
            return rows.map(row => row.cells[th.cellIndex].textContent === '');
        }))"""
    )
    assert [False, False, True, True] in columns
    assert all(blanks == sorted(blanks) for blanks in columns)


def test_the_answer_is_the_terminals_and_the_best_come_first(screen, stored_run):
    results = stored_run(list("abcdef"), seeds=30)
    tab = screen(results)
    shown = tab.locator("#verdicts :is(.answer, th, td, dt, dd)").all_text_contents()
    assert " ".join(shown).replace(":", "").split() == re.sub("[:`]", "", results.answer).split()
    best, second = (row[0].strip("* ") for row in results.parts.table.rows[:2])
    first_row = tab.locator("#comparisons tbody tr").first.locator("td").all_text_contents()
    assert first_row[:3] == [best, second, "(overall)"]
    scores = results.standings.set_index("agent")["score"]
    assert float(first_row[3]) == pytest.approx(100 * (scores[best] - scores[second]), abs=0.051)
    assert tab.locator("#pairing :checked").text_content() == f"{best} against {second}"
    tab.click("#comparisons th:has-text('Difference')")
    leads = list(map(float, tab.locator("#comparisons td:nth-child(4)").all_text_contents()))
    assert leads == sorted(leads, reverse=True)


def test_the_dark_theme(screen, sweep_run):
    tab = screen(sweep_run, "report.html")
    script = """() => ['backgroundColor', 'color'].map(
        key => Number(getComputedStyle(verdicts)[key].match(/\\d+/)[0]))"""
    paper, ink = tab.evaluate(script)
    tab.emulate_media(color_scheme="dark")
    dark_paper, dark_ink = tab.evaluate(script)
    assert max(ink, dark_paper) < 50 < 200 < min(paper, dark_ink)


def test_an_address_for_a_game_that_is_not_here_says_so(screen, stored_run):
    tab = screen(stored_run(["a", "b"]))
    tab.goto(f"{tab.url}?game=<b>gone&move=3")
    assert "does not hold game <b>gone" in tab.text_content("#lacking")
    assert not tab.is_visible("#board")
    tab.click("#game-list button")
    assert (tab.is_visible("#board"), tab.is_visible("#lacking")) == (True, False)


def test_back_returns_from_a_faults_game_and_a_reload_keeps_what_is_shown(screen, stored_run):
    def edit(game):
        crash = {
            "moves": "3 3 3",
            "result": "first",
            "ending": "crash",
            "fault_log": with_faults(4),
        }
        return game._replace(**crash) if game.seed == 3 else game

    tab = screen(stored_run(["a", "b"], edit=edit))
    tab.click("nav a:text('Games')")
    tab.click("#game-list button:nth-child(2)")
    chosen = tab.text_content("#game-id")
    tab.click("#faults summary a")
    assert tab.text_content("#game-id") != chosen
    for _ in range(2):
        tab.go_back()
        tab.wait_for_function(
            "shown => document.getElementById('game-id').textContent === shown", arg=chosen
        )
    tab.reload()
    assert tab.text_content("#game-id") == chosen


def test_the_arrows_step_through_the_game_after_a_pairing_is_chosen(screen, stored_run):
    tab = screen(stored_run(["a", "b", "c"]))
    tab.locator("#board").scroll_into_view_if_needed()
    tab.select_option("#pairing", "1")
    tab.focus("#pairing")
    for _ in range(2):
        tab.keyboard.press("ArrowRight")
    assert (tab.input_value("#pairing"), tab.input_value("#ply")) == ("1", "2")

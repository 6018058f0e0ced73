import functools
import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

from arena.games import find_game
from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import Effort, GameRecord
from arena.model.store import Matchup, open_store
from arena.report.files import OwnFiles
from arena.report.outputs import Report
from arena.report.page import run_page
from arena.report.results import load


@pytest.fixture(scope="session")
def awkward_names():
    return ["=1+1", "$x^{$ 50% a_b", "</script><img src=x onerror=alert(1)>", "深蓝|[a](b) *c*"]


@pytest.fixture(scope="session")
def stored_run(tmp_path_factory, random_game):
    """The `Results` of random games, stored as if by these agents: names, or their fields."""

    @functools.cache
    def ending(game, number):
        return random_game(find_game(game), number)[-1]

    def spec(fields):
        fields = {"name": fields} if isinstance(fields, str) else fields
        usual = dict.fromkeys(("key", "family"), fields["name"])
        return AgentSpec(type="random", options={}, randomness="seeded", **usual | fields)

    def make(agents, opponents=(), *, seeds=4, game="connect4", lines=40, edit=None, folder=None):
        folder = folder or tmp_path_factory.mktemp("run")
        experiment = Experiment(
            name="trial <i>",
            game=game,
            game_version=1,
            seeds=range(seeds),
            openings=[""] * seeds,
            agents=map(spec, agents),
            opponents=map(spec, opponents),
            config="game: <b>bold</b>",
            command="arena run trial.yaml",
        )
        chance, effort, games = random.Random(0), Effort(5, 500, 0.01, 0, 5, 10, 0), []
        for pairing in experiment.pairings:
            for seats in (pairing, pairing[::-1]):
                for seed in experiment.seeds:
                    end = ending(game, chance.randrange(lines))
                    result = ("draw", "first", "second")[end.winner or 0]
                    plies = len(end.moves)
                    record = GameRecord(
                        seed, "", str(end), result, "normal", plies, effort, effort, ""
                    )
                    games.append((Matchup.of(experiment, *seats), edit(record) if edit else record))
        with open_store(folder, create=True) as store:
            store.set_experiment(experiment)
            store.add((matchup, [record.row()]) for matchup, record in games if record)
        return load(folder)

    return make


@pytest.fixture(scope="session")
def variants():
    def make(family, depths, orders):
        return [
            {
                "name": f"{family}[depth={d},order={o}]",
                "family": family,
                "swept": {"depth": d, "order": o},
            }
            for d in depths
            for o in orders
        ]

    return make


@pytest.fixture(scope="session")
def write():
    return lambda results, **formats: Report(results, OwnFiles(results.folder)).write(**formats)


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a run's page, which must neither fail, ask anything, nor fetch anything."""
    tab, trouble = browser.new_page(), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request))

    def open_page(results, written=None):
        path = results.folder / (written or "report.html")
        if not written:
            path.write_text(run_page(results), encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not trouble

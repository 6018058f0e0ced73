"""The page's main paths in Firefox and WebKit. Each limits how often a page's address changes."""

import os
import shutil
import subprocess
from urllib.parse import parse_qs, urlparse

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from arena.report.page import run_page

pytestmark = pytest.mark.slow


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def firefox(_):
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


def webkit(request):
    driver = installed("WebKitWebDriver")
    screen = subprocess.Popen(
        [installed("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE, text=True
    )
    request.addfinalizer(lambda: (screen.terminate(), screen.communicate()))
    environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    service = webdriver.WebKitGTKService(driver, env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.mark.parametrize("start", [firefox, webkit])
def test_the_main_paths(start, request, stored_run):
    results = stored_run(["a", "b", "c"], game="othello", seeds=2, lines=9)
    path = results.folder / "report.html"
    path.write_text(run_page(results), encoding="utf-8")
    tab = start(request)
    request.addfinalizer(tab.quit)

    def find(selector):
        return tab.find_element(By.CSS_SELECTOR, selector)

    def shown():
        return find("#game-id").text.split()[1].rstrip("."), find("#ply").get_property("value")

    def wait_for_the_address():
        def has_caught_up(_):
            asked = parse_qs(urlparse(tab.current_url).query)
            return (*asked.get("game", ()), *asked.get("move", ())) == shown()

        WebDriverWait(tab, 45).until(has_caught_up)

    tab.get(path.as_uri())
    assert find(".answer").text == results.parts.headline
    find('[data-pairing="2m"]').click()
    assert find("#game-count").text.endswith("from the side of c")

    Select(find("#pairing")).select_by_value("1")
    tab.execute_script("pairing.focus({preventScroll: true})")
    ActionChains(tab).send_keys(Keys.ARROW_RIGHT * 3, Keys.ARROW_LEFT).perform()
    assert (find("#pairing").get_property("value"), shown()[1]) == ("1", "2")

    held = ActionChains(tab, duration=0)
    for key in [Keys.ARROW_RIGHT, Keys.ARROW_LEFT] * 3 + [Keys.ARROW_RIGHT]:
        for _ in range(40):  # a key that is down already repeats, but not in WebKit's driver
            held.key_down(key) if start is firefox else held.send_keys(key)
        held.key_up(key)
    held.perform()
    assert shown()[1] == "42"
    wait_for_the_address()

    slider, dragged = find("#ply"), ActionChains(tab, duration=0)
    dragged.click_and_hold(slider)
    for step in ([3] * 25 + [-3] * 25) * 5 + [3] * 10:
        dragged.move_by_offset(step, 0)
    dragged.release().perform()
    assert 31 < int(shown()[1]) < 50
    wait_for_the_address()

    before = shown(), find("#status").text
    tab.refresh()
    assert (shown(), find("#status").text) == before
    find("#to-end").click()
    assert " discs to " in find("#status").text
    find("#standings th:first-child button").click()
    assert find("#standings td").text == "a"

"""The dashboard in headless Chromium."""

from pathlib import Path

import pytest

from checkyourself.render.dashboard import backlog
from tests.support.audits import coverage, finding, passed, unknown
from tests.support.browser import CHROMIUM, DOWN, DRIVER, ENTER, TAB, chromium
from tests.support.notes import OPEN_TABLE, notes_app, route
from tests.support.repos import Repo

HOSTILE = "</title></script><img src=x onerror=\"document.title='run'\"> `<b>` &amp;"
FINDINGS = [
    finding("a", "P0", "C2", finding="Admin page is open", location=f"{'long' * 40}.ts:3"),
    finding("b", "P1", "C4", finding="Webhook is unsigned", recommended_fix="Do:\n\n    x\n    y"),
    finding("c", "P1", "C4", finding="Upload has no limit", status="fixed"),
]
HISTORY = [{"generated_at": f"2027-01-0{n}", "score": 10 * n} for n in (1, 2, 3)]
TITLES = "[...document.querySelectorAll('.items > li:not([hidden]) .what > span')]"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (CHROMIUM and DRIVER):
        pytest.skip("needs chromium and chromedriver")
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def page(cli, tmp_path):
    def write(findings=FINDINGS, rows=None, history=HISTORY):
        given = ("--findings", findings, "--coverage", rows or coverage(S16=unknown("A load test")))
        assert cli("report", *given, "--history", history, "--out", tmp_path / "d.html").code == 0
        return tmp_path / "d.html"

    return write


def count(browser, selector):
    return browser.value(f"document.querySelectorAll('{selector}').length")


def titles(browser):
    return [title.split()[0] for title in browser.value(f"{TITLES}.map(e => e.textContent)")]


def test_it_shows_every_part_and_loads_nothing(browser, page):
    browser.open(page())
    overview = browser.value("document.getElementById('overview').innerText")
    assert all(words in overview for words in ("49", "Do not ship", "Potential 49"))
    parts = (".categories > li", ".surfaces > li", ".items > li", ".trend circle")
    assert [count(browser, selector) for selector in parts] == [10, 20, 3, 3]
    assert browser.value("document.querySelector('pre').textContent") == "x\ny"
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.console() == []


def test_on_a_phone_the_findings_are_on_the_first_screen(browser, page):
    def top(selector):
        return browser.value(f"document.querySelector('{selector}').getBoundingClientRect().top")

    browser.open(path := page(), width=375)
    assert top(".items > li") < 667 < top("#categories") < top("#trend")
    browser.open(path)
    assert top("#overview") == top("#categories") < top("#trend") < top("#backlog")


def test_the_filters_and_the_items_work_by_keyboard(browser, page):
    browser.open(page())
    browser.press(TAB + "unsigned" + ENTER)
    assert titles(browser) == ["Webhook"]
    browser.open(page())
    browser.press(TAB * 2 + DOWN * 2)
    assert titles(browser) == ["Webhook", "Upload"]
    browser.press(TAB * 2 + DOWN * 2)
    assert titles(browser) == ["Upload"]
    assert browser.value("document.getElementById('shown').textContent") == "Showing 1 of 3"
    browser.press(TAB + ENTER)
    assert "Upload" in browser.value("document.querySelector('details[open]').innerText")
    browser.open(page())
    browser.press(TAB * 3 + DOWN)
    assert titles(browser) == ["Admin"]


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_it_fits_the_screen_and_follows_the_theme(browser, page, width, scheme):
    browser.open(page(), width, scheme)
    browser.value("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert browser.value("document.documentElement.scrollWidth") <= width
    red = browser.value("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (red < 128) == (scheme == "dark")


def test_supplied_text_stays_text(browser, page):
    keys = ("id", "finding", "detail", "recommended_fix", "evidence", "location", "rollback")
    given = {"project": HOSTILE, "findings": [finding(**dict.fromkeys(keys, HOSTILE))]}
    history = [{"generated_at": HOSTILE, "score": 1, "note": HOSTILE}]
    browser.open(page(given, coverage(passed(HOSTILE)), history))
    assert browser.value("document.querySelector('h1').textContent") == HOSTILE
    assert browser.value("document.title").startswith(HOSTILE)
    assert (count(browser, "img"), count(browser, "script")) == (0, 1)
    assert browser.console() == []


def test_a_page_with_no_findings_has_no_errors(browser, page):
    browser.open(page([], history=[]))
    assert "There are no findings" in browser.value("document.body.innerText")
    assert browser.console() == []


@pytest.fixture
def mapped(cli, tmp_path):
    def write(edit=lambda data: data):
        app = notes_app(route("/all"), route("/a", "door"), route("/b", "door", 'only("ADMIN")'))
        Repo(Path.cwd(), {}).write(app | OPEN_TABLE)
        given = ("--findings", [], "--map", edit(cli.json("map")))
        assert cli("report", *given, "--out", tmp_path / "d.html").code == 0
        return tmp_path / "d.html"

    return write


def rows(browser):
    names = "[...document.querySelectorAll('.map b')].filter(e => e.checkVisibility())"
    return [name.split()[-1] for name in browser.value(f"{names}.map(e => e.textContent)")]


def test_the_map_is_filtered_by_keyboard(browser, mapped):
    browser.open(mapped())
    assert rows(browser) == ["/api/all", "/api/a", "/api/b", "posts"]
    browser.value("document.querySelector('#access input').focus()")
    browser.press(TAB + DOWN)
    assert rows(browser) == ["/api/all", "posts"]
    browser.press(DOWN)
    browser.value("document.querySelector('#access input').focus()")
    browser.press("admin" + ENTER)
    assert rows(browser) == ["/api/b"]
    browser.press(TAB * 2 + ENTER)
    assert "src/base.js:" in browser.value("document.querySelector('.map [open]').innerText")
    assert browser.console() == []


def test_the_map_fits_a_phone_and_is_filtered_with_no_script(browser, mapped):
    browser.devtools("Emulation.setScriptExecutionDisabled", value=True)
    try:
        browser.open(mapped(), 320)
    finally:
        browser.devtools("Emulation.setScriptExecutionDisabled", value=False)
    assert count(browser, "#access .search[hidden]") == 1
    browser.value("document.querySelector('[value=guarded]').click()")
    assert rows(browser) == ["/api/a", "/api/b"]
    assert browser.value("document.documentElement.scrollWidth") <= 320


def test_a_maps_text_stays_text(browser, mapped):
    def hostile(value, key=""):
        if isinstance(value, dict):
            return {name: hostile(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(hostile, value))
        return HOSTILE if isinstance(value, str) and key not in ("standing", "action") else value

    browser.open(mapped(lambda data: hostile(data | {"gaps": ["A gap"]})))
    assert browser.value("document.querySelector('.map b').textContent") == f"{HOSTILE} {HOSTILE}"
    assert (count(browser, "img"), count(browser, "script")) == (0, 1)
    assert browser.console() == []


def test_a_long_backlog_keeps_the_unresolved_and_says_what_it_leaves_out(page, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_ITEMS", 1)
    html = page([finding("done", "P0", status="fixed"), finding("todo", "P3")]).read_text("utf-8")
    assert "<code>todo</code>" in html
    assert "1 milder or resolved" in html

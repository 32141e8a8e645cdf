"""The explorer, driven by key presses."""

import asyncio
import base64
import html

import pytest

from checkyourself.interface import cordon
from checkyourself.interface.registry import all_commands
from tests.support.siblings import DEPLOYER
from tests.support.terminals import Terminal

pytest.importorskip("textual")

OURS = cordon.document(all_commands())
BROKEN = {"ok": False, "name": "broken", "error": "It exited with 3."}
LEAF = DEPLOYER | {"name": "leaf", "order": 600, "commands": []}


def after(*steps):
    """The clipboard and the screen's text after each step's keys."""
    from checkyourself.interface.explorer import Explorer

    async def drive():
        app, seen = Explorer([BROKEN, LEAF, DEPLOYER, OURS]), []
        async with app.run_test(size=(110, 40)) as pilot:
            for keys in steps:
                await pilot.press(*keys.split())
                await pilot.pause()
                screen = html.unescape(app.export_screenshot()).replace("\xa0", " ")
                seen.append((app.clipboard, screen))
        return seen

    return asyncio.run(drive())


def test_keys_move_through_both_panes_and_enter_copies():
    seen = after("j down k enter", "left j right j enter", "left j enter enter", "left j")
    copied = ["checkyourself next", "deployer ship SERVICE", "leaf"]
    assert [clipboard for clipboard, _ in seen[:3]] == copied
    assert "Show [bold]what[/bold] runs\\x1b[2J." in seen[1][1]
    assert BROKEN["error"] in seen[3][1]


def test_filtering_and_expanding():
    steps = ("/ s h i space r e l enter", "e", "/ q", "escape", "/ s c o enter enter")
    filtered, expanded, none, cleared, by_name = after(*steps)
    assert "Release a service." in filtered[1] and "checkyourself" not in filtered[1]
    assert "It cannot be undone." not in filtered[1]
    assert "It cannot be undone." in expanded[1] and "deployer ship web" in expanded[1]
    assert "Nothing matches." in none[1]
    assert "checkyourself" in cleared[1]
    assert by_name[0] == "checkyourself score"


def test_it_runs_in_a_real_terminal_and_q_quits(shop):
    with Terminal([*shop.command, "describe", "--tui"], shop.path, shop.env) as terminal:
        terminal.read_until("local_write")
        terminal.type("\r")
        terminal.read_until(base64.b64encode(b"checkyourself scan").decode())
        terminal.type("q")
        assert terminal.finish()[0] == 0


def test_it_refuses_a_pipe(shop):
    done = shop.cli("describe", "--tui")
    assert done.returncode == 2 and "needs a terminal" in done.stderr

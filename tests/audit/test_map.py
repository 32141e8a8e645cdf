"""`checkyourself map`."""

from pathlib import Path

import pytest

from tests.support.notes import OPEN_TABLE, ROUTES, notes_app, route
from tests.support.repos import Repo
from tests.support.tokens import make_token

APP = notes_app(
    route("/a", "door"),
    route("/b", "door", 'only("ADMIN")'),
    route("/c", "door"),
    route("/z"),
    'import { gate } from "some-gate";\n',
    'router.post("/y", gate, async (req, res) => res.json(await db.tag.create({ data: {} })));\n',
)


def write(files):
    Repo(Path.cwd(), {}).write(files)


def routes(data):
    return [entry["route"].removeprefix("/api/") for entry in data["entry_points"]]


def test_it_says_who_may_do_what_with_the_open_and_doubtful_first(cli):
    write(APP | OPEN_TABLE)

    data = cli.json("map")

    assert routes(data) == ["z", "y", "a", "b", "c"]
    admin, [posts] = data["entry_points"][3], data["tables"]
    assert admin["callers"] == "a signed-in user with the role `ADMIN`"
    assert [guard["location"]["path"] for guard in admin["guards"]] == ["src/base.js"] * 2
    effects = [(e["action"], e["target"], e["filters"], e["routine"]) for e in admin["effects"]]
    assert effects == [("read", "user", ["id"], True), ("delete", "note", ["teamId"], False)]
    assert (posts["name"], posts["visitor"], posts["owner"]) == ("posts", ["read"], ["delete"])
    assert data["counts"]["entry_points"] == {"open": 1, "unconfirmed": 1, "guarded": 3}
    assert data["gaps"] == []
    assert cli.json("validate", data)["kind"] == "map"


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_every_format_tells_the_same_story(cli, format):
    write(APP | OPEN_TABLE | {"main.go": "package main\n", "go.mod": "module x\n"})

    text = cli("map", "--format", format).out

    story = ("5 entry points", "Not on this map", "/api/z", "/api/y", "/api/c", "/api/b")
    positions = [text.index(part) for part in story]
    assert positions == sorted(positions)
    assert positions[3] < text.index("posts")


def test_a_checks_own_look_up_is_shown_only_on_request(cli):
    write(APP)

    assert "reads `user`" not in cli("map").out
    assert "reads `user`" in cli("map", "-v").out


def test_a_right_that_is_not_known_is_not_shown_as_none(cli):
    client = "import { createClient } from '@supabase/supabase-js';\n"
    query = "createClient(url, key).from('made_by_hand').select();\n"
    manifest = '{"dependencies": {"@supabase/supabase-js": "2", "vite": "6"}}'
    write(OPEN_TABLE | {"package.json": manifest, "src/main.js": client + query})

    rows = {
        line.split()[1]: line.split()[2:] for line in cli("map").out.splitlines() if "   " in line
    }

    assert rows["posts"] == ["read", "read", "delete"]
    assert rows["made_by_hand"] == ["?", "?", "?", "[1]"]


def test_a_check_that_a_setting_can_switch_off_is_unconfirmed(cli):
    skip = "if (!process.env.KEY) return next();"
    lenient = f"(req, res, next) => {{ {skip} return door(req, res, next); }}"
    write(notes_app(route("/a", lenient)))

    [entry] = cli.json("map")["entry_points"]

    assert entry["standing"] == "unconfirmed"
    assert entry["callers"] == "a signed-in user (or anyone, while a setting is empty)"


def test_filters_and_pages(cli):
    write(APP | OPEN_TABLE)

    assert routes(cli.json("map", "--only", "open", "--only", "unconfirmed")) == ["z", "y"]
    assert routes(cli.json("map", "--match", "Delete admin")) == ["b"]
    first = cli.json("map", "--limit", 4)
    rest = cli.json("map", "--limit", 4, "--offset", first["next_offset"])
    assert (routes(rest), len(rest["tables"]), rest["next_offset"]) == (["c"], 1, None)
    assert "Showing 4. For more, pass `--offset 4`" in cli("map", "--limit", 4).out
    assert "None matches" in cli("map", "--match", "nowhere").out


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({ROUTES: APP[ROUTES] + "router.get('/x', (req, res) => { if ( });\n"}, "syntax error"),
        ({".checkyourself.yml": f"exclude: [{ROUTES}]"}, "1 file that `exclude` leaves out"),
        ({"main.go": "package main\n", "go.mod": "module x\n"}, "Any entry point in Go"),
        ({ROUTES: "", "src/app.js": "import 'express';\n"}, "The Express request handlers"),
    ],
)
def test_it_never_looks_complete_when_it_is_not(cli, files, said):
    write({".checkyourself.yml": "rules: {handler-no-auth: off}"} | APP | files)

    assert said in " ".join(cli.json("map")["gaps"])
    assert said in cli("map", "--quiet").out


def test_it_maps_only_the_folder_and_what_is_not_excluded(cli, env):
    repo = Repo.create(Path("mono").absolute(), env)
    repo.write({f"{app}/{path}": text for app in ("web", "old") for path, text in APP.items()})
    repo.write({".checkyourself.yml": "exclude: [old]"})

    whole, part = cli.json("map", "mono"), cli.json("map", "mono/web")

    assert {entry["location"]["path"] for entry in whole["entry_points"]} == {f"web/{ROUTES}"}
    assert {entry["location"]["path"] for entry in part["entry_points"]} == {ROUTES}
    assert part["gaps"] == []


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_a_secret_in_a_route_is_hidden(cli, format):
    token = make_token("github-pat")
    write(notes_app(route(f"/hook/{token}")))

    text = cli("map", "--format", format, "-v").out

    assert "/api/hook/" in text and token not in text
    assert cli.json("map", "--match", token[8:])["matching"] == 0


def test_an_empty_folder_has_an_empty_map(cli):
    assert "No entry point was found" in cli("map").out


def test_the_dashboard_takes_the_map_from_the_project_or_a_file(cli):
    write(APP)
    dashboard = ("report", "--kind", "dashboard", "--findings", [])

    assert "/api/z" not in cli(*dashboard).out
    assert "/api/z" in cli(*dashboard, "--project", ".").out
    assert "3 more, which a filter" in cli(*dashboard, "--map", cli.json("map", "--limit", 2)).out
    assert "is not an access map" in cli.error(*dashboard, "--map", {"findings": []})


@pytest.mark.parametrize(
    "test",
    [
        "req.user.pin !== WORD",
        "!vendor.allowed(req.user, WORD)",
        'req.user.role !== "ADMIN" && req.user.password !== WORD',
        "!(isAdmin = req.query.k === WORD)",
    ],
)
def test_a_constant_that_a_check_compares_is_not_shown(cli, test):
    word = make_token("github-pat")[-9:]
    check = f"(req, res, next) => {{ if ({test}) return res.sendStatus(403); next(); }}"
    write(notes_app(route("/a", "door", check.replace("WORD", f'"{word}"'))))

    output = cli("map", "--format", "json").out

    assert "DELETE" in output
    assert word not in output

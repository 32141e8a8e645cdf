"""One finding for one cause, whose parts keep their ids."""

import json

import pytest

from checkyourself.assess.causes import apart
from checkyourself.engine.audit import compared
from checkyourself.engine.scan import scan_snapshot
from checkyourself.model.document import Document
from checkyourself.model.finding import Severity
from checkyourself.render.json import finding_json
from tests.support.gates import run_gate
from tests.support.projects import MemorySnapshot, findings_in
from tests.support.tokens import make_token

CONFIG = ".checkyourself.yml"
START = """import express from "express";
import OpenAI from "openai";
import { PrismaClient } from "@prisma/client";
const app = express(), db = new PrismaClient();
"""
ACCOUNTS = {"package.json": '{"dependencies": {"passport": "0"}}'}
HOLLOW = "function requireAuth(req, res, next) { next(); }\n"
CHECK = "(req, res, next) => { if (!req.user) return res.sendStatus(401); next(); }, "
MODEL = 'app.post("/ask", (req) => new OpenAI().chat.completions.create({ messages: req.body }));\n'
CLAIM = (
    'app.post("/{0}", (req) => db.{0}.deleteMany({{ where: {{ userId: req.body.userId }} }}));\n'
)


def route(table, guard=""):
    query = f"db.{table}.delete({{ where: {{ id: req.params.id }} }})"
    return f'app.delete("/{table}/:id", {guard}(req) => {query});\n'


def app(*tables, hollow=False, more=""):
    routes = "".join(route(table, "requireAuth, " * hollow) for table in tables)
    return {"server.js": START + HOLLOW * hollow + routes + more}


def scan(files):
    return scan_snapshot(MemorySnapshot(files), "app")


def blocks(files):
    return [f for f in scan(files).findings if f.severity <= "P1" and f.status.unresolved]


def waiving(*ids):
    return {CONFIG: "suppress:\n" + "".join(f"- id: {id}\n  reason: Known\n" for id in ids)}


def saved(findings):
    return [Document("scan.json", json.dumps(list(map(finding_json, findings))).encode())]


def test_an_app_with_no_accounts_has_one_p1_that_lists_what_is_open():
    result = scan(app("trip", "fare", more=MODEL))
    [cause] = (f for f in result.findings if f.severity <= "P1")

    assert (cause.severity, cause.title[:23]) == ("P1", "The app has no accounts")
    assert [m.name for m in cause.members] == ["DELETE /trip/:id", "DELETE /fare/:id", "POST /ask"]
    assert any("delete from `fare`" in line for line in cause.evidence)
    assert {row.id: row.status for row in result.surfaces}["S19"] == "Finding"


@pytest.mark.parametrize(
    "sign",
    [
        {"package.json": '{"dependencies": {"next-auth": "4"}}'},
        {"prisma/schema.prisma": "model Trip {\n  id String @id\n  userId String\n}\n"},
        {"src/login.js": "export const enter = (form) => client.auth.signInWithPassword(form);\n"},
        app("trip", "fare", more=route("stop", CHECK)),
    ],
    ids=["a package", "an owner's key", "sign-in in the browser", "a guarded route"],
)
def test_any_sign_of_accounts_leaves_each_open_route_a_p0(sign):
    assert [f.severity for f in apart(blocks(app("trip", "fare") | sign))] == ["P0", "P0"]


def test_a_router_with_no_check_at_all_is_one_finding():
    [cause] = blocks(app("trip", "fare") | ACCOUNTS)

    assert cause.severity == "P0"
    assert cause.title.startswith("Nothing checks the caller on the router in server.js")
    assert len(blocks(app("trip", "fare", more=route("stop", CHECK)))) == 2


def test_a_waiver_of_a_rule_does_not_reach_another_rules_parts():
    files = app("trip", "fare", more=MODEL) | ACCOUNTS | waiving("handler-no-auth")

    assert [finding.rule for finding in blocks(files)] == ["llm-endpoint-no-auth"]


def test_a_check_that_accepts_any_token_is_one_finding():
    check = "const door = (req, res, next) => { if (!req.headers.authorization) "
    check += "return res.sendStatus(401); next(); };\n"

    [cause] = blocks(app(more=check + route("trip", "door, ") + route("fare", "door, ")))

    assert (cause.title[:28], cause.location.line) == ("This check accepts any token", 5)


def test_routes_that_reach_one_unsafe_call_are_one_finding():
    run = 'const run = (req) => require("child_process").exec("ls " + req.query.in);\n'

    [cause] = blocks(app(more=run + 'app.get("/a", run);\napp.post("/b", run);'))

    assert (cause.rule, cause.location.line, len(cause.parts)) == ("request-reaches-sink", 5, 2)


def database(*statements):
    tables = (
        f"create table {name} (id uuid primary key, user_id uuid references auth.users);\n"
        f"alter table {name} enable row level security;\n"
        for name in ("trips", "fares")
    )
    return {"supabase/migrations/1_a.sql": "".join(tables) + "\n".join(statements)}


def deferring_to(body):
    function = f"create function may() returns boolean language sql as $$ select {body} $$;"
    policy = "create policy p on {} for delete using (may());"
    return function, policy.format("trips"), policy.format("fares")


@pytest.mark.parametrize(
    ("statements", "title"),
    [
        (deferring_to("true"), "`may` is true for anyone"),
        (deferring_to("auth.jwt() -> 'user_metadata' ->> 'a' = 'b'"), "`may` trusts metadata"),
        (
            [
                "do $$ declare t text; begin foreach t in array array['trips', 'fares'] loop",
                "execute format('create policy p on %I for all using (true)', t);",
                "end loop; end $$;",
            ],
            "One statement opens several tables",
        ),
    ],
)
def test_one_statement_or_function_is_one_finding(statements, title):
    [cause] = blocks(database(*statements))

    assert cause.title.startswith(title)
    assert {member.name for member in cause.members} == {"public.trips", "public.fares"}


def test_two_statements_on_one_line_are_two_findings():
    policy = "create policy p on {} for delete using (true);"

    assert len(blocks(database(policy.format("trips") + policy.format("fares")))) == 2


def test_one_waiver_settles_an_app_with_no_accounts_for_later_routes_too(repo):
    [cause] = blocks(app("trip"))
    repo.commit(app("trip") | waiving(cause.id))
    repo.change(app("fare", "trip", "stop", more=MODEL))

    result = run_gate(repo)

    assert not result.blocked and not result.waivers_added
    [waived] = (f for f in result.findings if f.waiver)
    assert (waived.id, len(waived.parts)) == (cause.id, 4)


def test_that_waiver_does_not_cover_an_injection():
    [cause] = blocks(app("trip"))
    shell = 'app.get("/run", (req) => require("child_process").exec(req.query.what));'

    found = blocks(app("trip", more=shell) | waiving(cause.id))

    assert [f.rule for f in found] == ["request-reaches-sink"]


def test_without_a_waiver_new_routes_block_as_one_p1(repo):
    repo.commit(app("trip"))
    repo.change(app("trip", "fare", "stop"))

    [(new, kind)] = run_gate(repo).diff.regressions

    assert (new.severity, kind) == ("P1", "newly_open")
    assert [member.name for member in new.members] == ["DELETE /fare/:id", "DELETE /stop/:id"]
    assert not run_gate(repo, fail_on="P0").blocked


def test_adding_the_first_sign_in_does_not_block_itself(repo):
    repo.commit(app("trip", "fare"))
    repo.change(app("trip", more=route("fare", CHECK)))

    assert not run_gate(repo).blocked


def test_a_hollow_guard_is_the_one_finding_and_keeps_its_id():
    files = app("trip", "fare", hollow=True)
    [own] = findings_in(files, "auth-disabled")

    [cause] = blocks(files)

    assert cause.id == own.id
    assert cause.title.startswith("`requireAuth` lets every caller through, which affects `DELETE")


def test_a_user_id_that_several_routes_take_on_trust_is_one_finding():
    [cause] = blocks(app(more=CLAIM.format("trip") + CLAIM.format("fare")))
    [single] = blocks(app(more=CLAIM.format("trip")))

    assert (cause.rule, cause.severity, len(cause.parts)) == ("caller-supplied-identity", "P0", 2)
    assert single.id in [part.id for part in cause.parts]


@pytest.mark.parametrize("hollow", [False, True])
def test_a_parts_own_id_waives_that_part(hollow):
    files = app("trip", "fare", hollow=hollow)
    ids = [finding.id for finding in findings_in(files) if finding.severity <= "P1"]
    [trip] = (f.id for f in findings_in(files, "handler-no-auth") if "trip" in f.place)

    [rest] = blocks(files | waiving(trip))

    assert "fare" in rest.title and "trip" not in rest.title
    assert not blocks(files | waiving(*ids))
    assert not [note for note in scan(files | waiving(*ids)).notes if "waiver" in note]


def test_a_new_part_of_a_waived_cause_is_new(repo):
    [cause] = blocks(app("trip", "fare", hollow=True))
    repo.commit(app("trip", "fare", hollow=True) | waiving(cause.id))
    assert not blocks(app("trip", "fare", hollow=True) | waiving(cause.id))
    repo.change(app("trip", "fare", "stop", hollow=True))

    result = run_gate(repo)

    assert [change.finding.place for change in result.diff.regressions] == ["DELETE /stop/:id"]
    assert len({f.id for f in result.findings}) == len(result.findings)


def test_a_cause_is_resolved_only_when_nothing_of_it_is_left(repo):
    repo.commit(app("trip", "fare", "stop"))
    repo.change(app("trip"))
    assert {f.place for f in run_gate(repo).diff.resolved} == {
        "DELETE /fare/:id",
        "DELETE /stop/:id",
    }

    repo.commit(app())
    assert [len(f.parts) for f in run_gate(repo).diff.resolved if f.severity <= "P1"] == [3]


@pytest.mark.parametrize("hollow", [False, True])
def test_saved_scans_are_compared_by_their_parts(hollow):
    old, new = app("trip", "fare", hollow=hollow), app("trip", "fare", "stop", hollow=hollow)
    one_by_one, gathered = saved(findings_in(old)), saved(scan(old).findings)

    assert not compared(one_by_one, gathered, Severity.P1)[0].regression
    for before in (one_by_one, gathered):
        [(added, _)] = compared(before, saved(scan(new).findings), Severity.P1)[0].regressions
        assert [member.name for member in added.members] == ["DELETE /stop/:id"]


def test_one_key_in_several_files_is_one_finding_and_a_part_is_waived_alone():
    key = make_token("github-pat")
    files = {"a.md": key, "b.md": key, "c.md": key}
    [cause] = blocks(files)
    [rest] = blocks(files | waiving(cause.parts[0].id))

    assert [part.path for part in cause.parts] == ["a.md", "b.md", "c.md"]
    assert (rest.id, len(rest.parts)) == (cause.id, 2)
    assert not blocks({"a.md": key} | waiving(cause.id))


def test_an_env_file_stands_for_the_secrets_in_it():
    [cause] = blocks(
        {".env": f"GITHUB_TOKEN={make_token('github-pat')}\nJWT_SECRET=r8Kq2mVx7Lw4Zt9b\n"}
    )

    assert cause.title == "`.env` is committed with secrets in it"
    assert len(cause.parts) == 3
    assert "git rm --cached" in cause.fix
    assert "GitHub" in cause.fix


def test_an_open_entry_point_is_one_finding_for_all_rules():
    ask = MODEL.replace("=> new", "=> db.trip.deleteMany({ where: req.body }) && new")
    [cause] = blocks(app(more=ask + route("stop", CHECK)))

    assert {part.rule for part in cause.parts} == {"handler-no-auth", "llm-endpoint-no-auth"}
    assert cause.title == cause.parts[0].title

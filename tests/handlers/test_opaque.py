"""What cannot be followed is an opaque effect, and the surfaces that it bears on are Unknown."""

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow import state
from checkyourself.dataflow.effects import Action, Opacity
from checkyourself.model.coverage import Missing
from checkyourself.rules.handlers import coverage
from tests.support.projects import findings_in, project_of

ROUTE = "app/api/receipts/route.ts"
SIGN_IN = "const session = await getServerSession(); if (!session) throw new Error('Unauthorized');"
ADMIN = f"{SIGN_IN} if (session.user.role !== 'admin') throw new Error('Forbidden');"
CLIENT = 'import { Ledger } from "ledgerbook";\nconst ledger = new Ledger(KEY);\n'
STEPS = "".join(f"id = step(id, {number});" for number in range(200))
# The text of lib/work.ts, whose `work` the handler calls.
HELPERS = {
    Opacity.NO_MODEL: CLIENT.replace("KEY", "process.env.LEDGER_KEY")
    + "export const work = (id) => ledger.erase(id);",
    Opacity.UNRESOLVED: 'import { erase } from "./gone";\nexport const work = (id) => erase(id);',
    Opacity.UNREADABLE: "export function work(id) {\n  erase(id %% 2);\n}",
    Opacity.TOO_LARGE: f"const step = (id) => id;\nexport function work(id) {{ {STEPS} }}",
}


@pytest.fixture(autouse=True)
def little_fuel(monkeypatch):
    monkeypatch.setattr(state, "_FUEL", 100)


def app(helper, first="", then=""):
    route = f"""import {{ getServerSession }} from "next-auth";
    import {{ db }} from "@acme/db";
    import {{ work }} from "../../../lib/work";
    export async function POST(request) {{
      {first}
      const {{ id }} = await request.json();
      const result = await work(id);
      {then}
    }}"""
    return {ROUTE: route, "lib/work.ts": helper}


def opacities(files):
    (handler,) = all_handlers(project_of(files))
    return {effect.opacity for effect in handler.doing(Action.OPAQUE)}


def doubts(files):
    """The surfaces that an opaque effect leaves Unknown, with what is asked for."""
    missing = (one for one in coverage.handlers.run(project_of(files)) if isinstance(one, Missing))
    return {one.surface: one.text for one in missing if one.text.endswith(tuple(Opacity))}


@pytest.mark.parametrize("why", Opacity)
def test_the_doubt_names_the_handler_the_place_and_the_reason(why):
    files = app(HELPERS[why])

    assert opacities(files) == {why}
    assert doubts(files)["S05"].startswith("A review of POST /api/receipts: ")
    assert " at lib/work.ts:" in doubts(files)["S05"] and doubts(files)["S05"].endswith(why)


@pytest.mark.parametrize("why", Opacity)
@pytest.mark.parametrize(
    ("check", "surfaces"),
    [("", {"S05", "S09"}), (SIGN_IN, {"S07", "S09"}), (ADMIN, set())],
    ids=["open", "any user", "admins"],
)
def test_the_surfaces_in_doubt_follow_from_who_gets_there(why, check, surfaces):
    # A package's client is given values, as any store's is, and not the text of a query.
    expected = surfaces - {"S09"} if why is Opacity.NO_MODEL else surfaces

    assert set(doubts(app(HELPERS[why], check))) == expected


@pytest.mark.parametrize(
    "helper",
    [
        CLIENT.replace("KEY", "") + "export const work = (id) => ledger.format(id);",
        HELPERS[Opacity.NO_MODEL].replace("erase(id)", "status()"),
    ],
    ids=["no key", "no request data"],
)
def test_an_unknown_package_needs_both_a_key_and_request_data(helper):
    assert opacities(app(helper)) == set()


@pytest.mark.parametrize(
    ("why", "severity"),
    [(Opacity.NO_MODEL, "P0"), (Opacity.UNREADABLE, "P3"), (Opacity.TOO_LARGE, "P3")],
)
def test_only_the_projects_own_unread_code_may_be_a_check(why, severity):
    files = app(HELPERS[why], then="await db.receipt.delete({ where: { id } });")

    assert [finding.severity for finding in findings_in(files, "handler-no-auth")] == [severity]


def asked_for(statement, first="", schema=""):
    files = app("export const work = (id) => id;", first, statement) | {"schema.prisma": schema}
    missing = (one for one in coverage.handlers.run(project_of(files)) if isinstance(one, Missing))
    return {one.surface for one in missing if "POST /api/receipts" in one.text}


@pytest.mark.parametrize(
    ("first", "statement", "surface"),
    [
        ("", "return Response.json(await db.beleg.findMany());", "S05"),
        (SIGN_IN, "await db.beleg.delete({ where: { id } });", "S07"),
    ],
)
def test_a_table_with_no_definition_is_a_doubt(first, statement, surface):
    assert asked_for(statement, first) == {surface}
    assert asked_for(statement, first, "model Beleg {\n  id String @id\n}\n") == set()


def test_stored_text_that_is_run_is_a_doubt():
    load = "const report = await db.report.findFirst();"

    assert asked_for(f"{load} await db.$queryRawUnsafe(report.query);") == {"S09"}
    assert asked_for(f"{load} await db.$queryRawUnsafe('select $1', report.query);") == set()

"""What a change to handlers does to the gate, through the real command."""

import pytest

DB = 'import { PrismaClient } from "@prisma/client";\nexport const db = new PrismaClient();\n'
CHECK = '  if (!session) throw new Error("Unauthorized");\n'
HELPER = f"""import {{ getServerSession }} from "next-auth";
export async function requireUser() {{
  const session = await getServerSession();
{CHECK}  return session;
}}
"""
MIDDLEWARE = """export { default } from "next-auth/middleware";
export const config = { matcher: ["/api/:path*"] };
"""


def route(table, first=""):
    return f"""import {{ db }} from "@/lib/db";
import {{ requireUser }} from "@/lib/auth";
export async function DELETE(request: Request) {{
  {first}
  const {{ id }} = await request.json();
  await db.{table}.delete({{ where: {{ id }} }});
}}
"""


APP = {
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}',
    "lib/db.ts": DB,
    "lib/auth.ts": HELPER,
}
OPEN = "app/api/orders/route.ts"


def gate(repo, base, change):
    repo.commit(APP | base)
    repo.change(change)
    result = repo.json("gate", "--base", "main")
    parts = (
        part for finding in result["diff"]["added"] for part in finding.get("parts", [finding])
    )
    added = [part["finding"] for part in parts if part["rule"] == "handler-no-auth"]
    return result["verdict"], sorted(title.split("`")[1] for title in added)


def test_removing_the_check_from_a_helper_blocks_and_names_the_routes(repo):
    guarded = {f"app/api/{t}/route.ts": route(t, "await requireUser();") for t in ("cars", "vans")}

    outcome = gate(repo, guarded, {"lib/auth.ts": HELPER.replace(CHECK, "")})

    assert outcome == ("block", ["DELETE /api/cars", "DELETE /api/vans"])


def test_narrowing_a_matcher_blocks_and_names_only_the_routes_that_it_opened(repo):
    base = {f"app/api/{t}/route.ts": route(t) for t in ("cars", "vans")}
    narrower = MIDDLEWARE.replace("/api/", "/api/cars/")

    outcome = gate(repo, base | {"middleware.ts": MIDDLEWARE}, {"middleware.ts": narrower})

    assert outcome == ("block", ["DELETE /api/vans"])


@pytest.mark.parametrize(
    "change",
    [
        {OPEN: None, "app/api/v2/purchases/route.ts": route("order")},
        {
            OPEN: "// Orders\n\n"
            + route("order").replace('"', "'").replace(";", "").replace("  ", "\t")
        },
        {OPEN: route("order").replace("request", "req").replace("{ id } =", "{ key: id } =")},
        {OPEN: route("order", "await db.visit.create({ data: {} });")},
    ],
    ids=["moved", "reformatted", "renamed", "edited"],
)
def test_an_old_open_handler_does_not_block(repo, change):
    assert gate(repo, {OPEN: route("order")}, change) == ("pass", [])


def test_a_milder_harm_in_an_old_open_handler_is_new_and_does_not_block(repo):
    sweep = route("order", "await db.vote.deleteMany({ where: { spent: true } });")

    assert gate(repo, {OPEN: route("order")}, {OPEN: sweep}) == ("pass", ["DELETE /api/orders"])


def test_a_copy_of_an_old_open_handler_blocks(repo):
    copy = {"app/api/v2/orders/route.ts": route("order")}

    assert gate(repo, {OPEN: route("order")}, copy) == ("block", ["DELETE /api/v2/orders"])

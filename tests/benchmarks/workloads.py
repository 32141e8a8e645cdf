"""Made-up repositories of a given size. Each builder returns the arguments to run on it."""

import subprocess

from tests.support.gates import token_line

_MANIFEST = '{"dependencies": {"next": "15", "@prisma/client": "6", "@supabase/supabase-js": "2"}}'
_MODULE = "export function add{n}(a: number, b: number) {{\n  return a + b + {n}\n}}\n" * 20
_DATABASE = 'import { PrismaClient } from "@prisma/client"\nexport const db = new PrismaClient()\n'
_HANDLER = """\
import {{ db }} from "@/lib/db"
export async function DELETE(request: Request) {{
  const {{ id }} = await request.json()
  await db.table{n}.delete({{ where: {{ id }} }})
  return Response.json({{}})
}}
"""
_EXPRESS = '{"dependencies": {"express": "5", "@prisma/client": "6"}}'
_SERVER = 'import express from "express"\nimport { db } from "./db.js"\nconst app = express()\n'
_ROUTE = """\
app.delete("/r{n}/:id", async (req, res) => {{
  res.json(await db.table{n}.delete({{ where: {{ id: req.params.id }} }}))
}})
"""
_MIGRATION = """\
create table public.notes_{n} (id uuid primary key, user_id uuid not null, body text);
alter table public.notes_{n} enable row level security;
create policy own on public.notes_{n} for all using (auth.uid() = user_id);
"""


def files(repo, count):
    modules = {f"src/m{n // 100}/f{n}.ts": _MODULE.format(n=n) for n in range(count)}
    repo.write(modules | {"package.json": _MANIFEST})
    return ["scan"]


def handlers(repo, count):
    routes = {f"app/api/r{n}/route.ts": _HANDLER.format(n=n) for n in range(count)}
    repo.write(routes | {"package.json": _MANIFEST, "lib/db.ts": _DATABASE})
    return ["scan"]


def routes(repo, count):
    """All in one file."""
    lines = (_ROUTE.format(n=n) for n in range(count))
    repo.write(
        {"server.js": _SERVER + "".join(lines), "db.js": _DATABASE, "package.json": _EXPRESS}
    )
    return ["scan"]


def exports(repo, count):
    """Each handler imports its own function through one file of `export *` lines."""
    numbers = range(count)
    repo.write({f"lib/m{n}.ts": f"export const id{n} = (id) => String(id)\n" for n in numbers})
    repo.write({"lib/index.ts": "".join(f'export * from "./m{n}"\n' for n in numbers)})
    for n in numbers:
        handler = _HANDLER.format(n=n).replace("where: { id }", f"where: {{ id: id{n}(id) }}")
        repo.write({f"app/api/r{n}/route.ts": f'import {{ id{n} }} from "@/lib"\n{handler}'})
    repo.write({"package.json": _MANIFEST, "lib/db.ts": _DATABASE})
    return ["scan"]


def migrations(repo, count):
    sql = {f"supabase/migrations/{n:014}_m.sql": _MIGRATION.format(n=n) for n in range(count)}
    repo.write(sql | {"package.json": _MANIFEST})
    return ["scan"]


def findings(repo, count):
    repo.change({f"keys{f}.py": "".join(map(token_line, range(f, count, 10))) for f in range(10)})
    return ["gate", "--base=main", "--format=json"]


def commits(repo, count):
    """A branch whose middle commit holds a secret that the next removes."""
    stream = []
    for n in range(count):
        text = token_line() if n == count // 2 else f"value = {n}\n"
        start = "from refs/heads/main\n" * (n == 0)
        stream.append(
            f"commit refs/heads/feature\ncommitter Dev <dev@example.invalid> {n + 1} +0000\n"
            f"data 0\n{start}M 100644 inline app.py\ndata {len(text)}\n{text}\n"
        )
    data = "".join(stream).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=data, check=True)
    return ["gate", "--base=main", "--head=feature"]

"""The made-up project that the documents in `tests/documents/version1` are about."""

from tests.support.tokens import make_token

_ROUTE = """import { prisma } from "@/lib/db";
export async function DELETE() {
  await prisma.%s.deleteMany();
  return Response.json({});
}
"""
FILES = {
    "package.json": '{"dependencies": {"next": "15.5.9", "@prisma/client": "6"}}\n',
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}\n',
    "lib/db.ts": 'import { PrismaClient } from "@prisma/client";\n'
    "export const prisma = new PrismaClient();\n",
    "lib/session.ts": 'export const secret = process.env.JWT_SECRET || "change-me";\n',
    "app/api/users/route.ts": _ROUTE % "user",
    "app/api/café/route.ts": _ROUTE % "order",
    "app/api/demo/route.ts": _ROUTE % "invoice",
    "supabase/migrations/1_init.sql": "create table public.orders (id uuid, email text);\n",
    ".env": f"CRON_SECRET={make_token('random')}\n",
    "Dockerfile": "FROM node:latest\n",
    "notes.txt": "Saved with no byte order mark\n".encode("utf-16-le"),
    "third_party/app.py": "",
}

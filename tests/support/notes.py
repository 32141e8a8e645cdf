"""A small Express app whose routes a test chooses."""

ROUTES = "src/routes.js"
_FIXED = {
    "package.json": '{"dependencies": {"express": "4", "@prisma/client": "6"}}',
    "src/app.js": """import express from "express";
import { router } from "./routes.js";
express().use("/api", router).listen(3000);
""",
    "src/base.js": """import { PrismaClient } from "@prisma/client";
import jwt from "jsonwebtoken";
export const db = new PrismaClient();
export async function door(req, res, next) {
  try {
    const claims = jwt.verify(req.headers.authorization, process.env.KEY);
    req.user = await db.user.findUniqueOrThrow({ where: { id: claims.sub } });
  } catch {
    return res.sendStatus(401);
  }
  next();
}
export const only = (role) => (req, res, next) =>
  req.user.role === role ? next() : res.sendStatus(403);
""",
}
OPEN_TABLE = {
    "supabase/migrations/1_posts.sql": "create table posts (id int, user_id uuid);\n"
    "alter table posts enable row level security;\n"
    "create policy r on posts for select using (true);\n"
    "create policy d on posts for delete using (auth.uid() = user_id);\n"
}


def route(path, *middleware):
    """It deletes a note, of the caller's team if there is a caller."""
    team = ", teamId: req.user.teamId" if middleware else ""
    return (
        f"router.delete({', '.join((repr(path), *middleware))}, async (req, res) => {{\n"
        f"  await db.note.deleteMany({{ where: {{ id: req.params.id{team} }} }});\n"
        "  res.sendStatus(204);\n"
        "});\n"
    )


def notes_app(*lines):
    start = (
        'import { Router } from "express";\n'
        'import { db, door, only } from "./base.js";\n'
        "export const router = Router();\n"
    )
    return _FIXED | {ROUTES: start + "".join(lines)}

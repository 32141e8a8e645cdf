"""Recursion ends and loses no effect, and no shortcut or order changes what a handler does."""

import random

import pytest

from checkyourself.access.handlers import all_handlers, entry_files, handlers_in
from checkyourself.dataflow import inertness
from checkyourself.dataflow.effects import EFFECTS, Action
from checkyourself.dataflow.taint import Source
from tests.support.projects import project_of
from tests.support.rewrites import cases_of

IMPORTS = 'import { db } from "@acme/db";\nimport { getServerSession } from "next-auth";\n'
ERASE = "await db.node.delete({ where: { id } });"
CHECK = "if (!(await getServerSession())) throw new Error('Unauthorized');"
FUNCTIONS = 6


def route(name, *calls):
    imports = "".join(f'import {{ {f} }} from "../../../lib/{f}";\n' for f in sorted(set(calls)))
    body = "".join(f"  await {function}(id, 3);\n" for function in calls)
    handler = f"export async function POST(r) {{\n  const {{ id }} = await r.json();\n{body}}}"
    return {f"app/api/{name}/route.ts": imports + handler}


def helper(name, body, *others):
    imports = "".join(f'import {{ {f} }} from "./{f}";\n' for f in sorted({*others} - {name}))
    function = f"export async function {name}(id, depth) {{\n{body}\n}}"
    return {f"lib/{name}.ts": IMPORTS + imports + function}


def deletions(files):
    (handler,) = all_handlers(project_of(files))
    assert not handler.doing(Action.OPAQUE)
    return {
        (effect.guards.signed_in, *(taint.name for taint in effect.tainted_by(Source.INPUT)))
        for effect in handler.doing(Action.DELETE)
    }


@pytest.mark.parametrize(
    ("body", "signed_in"),
    [
        (f"{ERASE} if (depth) await prune(id, depth - 1);", False),
        (f"if (depth > 0) return prune(id, depth - 1);\n{ERASE}", False),
        (f"if (depth === 3) return prune(id, 0);\n{ERASE}", False),
        (f"await prune(id, depth); {ERASE}", False),
        (f"{CHECK} if (depth) await prune(id, depth - 1); {ERASE}", True),
    ],
    ids=["before", "base case", "second round only", "endless", "guarded"],
)
def test_recursion(body, signed_in):
    assert deletions(route("a", "prune") | helper("prune", body)) == {(signed_in, "body.id")}


@pytest.mark.parametrize("first", ["even", "odd"])
def test_mutual_recursion_has_the_guards_of_the_way_in(first):
    files = helper("even", f"{CHECK} if (depth) await odd(id, depth - 1);", "odd")
    files |= helper("odd", f"{ERASE} if (depth) await even(id, depth - 1);", "even")

    found = deletions(route("a", first) | files)

    assert min(found) == (first == "even", "body.id")


def test_recursion_in_python():
    code = """from fastapi import FastAPI
from sqlalchemy import text
app = FastAPI()
def down(name, depth):
    return up(name, depth - 1) if depth else session.execute(text(f"drop table {name}"))
def up(name, depth):
    return down(name, depth)
@app.post("/a")
def drop(name: str):
    up(name, 3)
"""

    (handler,) = all_handlers(project_of({"main.py": code}))

    assert [bool(e.tainted_by(Source.INPUT)) for e in handler.doing(Action.SQL)][:1] == [True]


def random_app(rng):
    """Helpers that log, check, query and call each other in circles, under a few routes."""
    names, files = [f"f{number}" for number in range(FUNCTIONS)], {}
    for name in names:
        calls = rng.sample(names, rng.randint(0, 2))
        statements = [
            *rng.choices(["console.log(id);", "const text = `${id}`;", "if (!id) return;"], k=2),
            *rng.choices([CHECK, f"await db.{name}.delete({{ where: {{ id }} }});", "", "", ""]),
            *(f"{rng.choice(['', 'if (depth) '])}await {f}(id, depth - 1);" for f in calls),
        ]
        rng.shuffle(statements)
        files |= helper(name, "\n".join(f"{{ {one} }}" for one in statements), *calls)
    for name in "abcd":
        files |= route(name, *rng.choices(names, k=2))
    return files


def followed(files, rng=None):
    project = project_of(files)
    paths = list(entry_files(project))
    if rng:
        rng.shuffle(paths)
    return {path: handlers_in(project, path) for path in paths}


def doings(handlers):
    """What matters of each handler. A function that only looks at its data leaves tests behind."""
    kept = (*EFFECTS, Action.RESPOND, Action.RATE_LIMIT, Action.HOLLOW_GUARD)
    return {
        path: [(h.label, h.anywhere, h.doing(*kept)) for h in found]
        for path, found in handlers.items()
    }


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_files_changes_no_handler(seed):
    rng = random.Random(seed)
    files = random_app(rng)

    assert followed(files, rng) == followed(files)


def test_skipping_inert_functions_changes_no_effect(monkeypatch):
    apps = [random_app(random.Random(seed)) for seed in range(40)]
    apps += [case.files for case in cases_of("handlers")][::3]
    is_inert, answers = inertness.is_inert, []

    def counted(*arguments):
        answers.append(is_inert(*arguments))
        return answers[-1]

    monkeypatch.setattr(inertness, "is_inert", counted)
    quick = [doings(followed(files)) for files in apps]
    monkeypatch.setattr(inertness, "is_inert", lambda *_: False)

    assert min(answers.count(True), answers.count(False)) > 20
    for files, expected in zip(apps, quick, strict=True):
        assert doings(followed(files)) == expected, files

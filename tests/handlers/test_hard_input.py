"""Broken or pathological code costs one file at most."""

import inspect
import random

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action, Opacity
from checkyourself.engine.checking import run_checks
from checkyourself.project.facts import fact
from checkyourself.rules.catalogue import families
from tests.support.cases import FOLDER, read_cases
from tests.support.projects import project_of

RULES = [rule.id for family in families() if family.name == "handlers" for rule in family.rules]
OPEN = "export const DELETE = (r) => prisma.order.delete({ where: { id: r.query.id } });"
HARD = "app/api/hard/route.ts"


def checked(files):
    """The files that were skipped, once an open handler elsewhere is known to be found."""
    result = run_checks(project_of({"app/api/open/route.ts": OPEN, **files}), RULES)
    assert "app/api/open/route.ts" in {finding.path for finding in result.findings}
    return {(skipped.path, skipped.reason) for skipped in result.skipped}


def test_a_syntax_error_is_listed():
    skipped = checked({HARD: "export async function GET( {\n  return (;"})

    assert skipped == {(HARD, "not understood: a statement has a syntax error")}


def test_deep_nesting_is_opaque():
    files = {HARD: f"export const GET = () => {'[' * 3000}{']' * 3000};"}

    assert checked(files) == set()
    (handler,) = all_handlers(project_of(files))
    assert [effect.opacity for effect in handler.doing(Action.OPAQUE)] == [Opacity.TOO_LARGE]


def test_values_that_define_each_other_cost_no_other_handler():
    files = {
        HARD: f'export {{ a as GET }} from "./a";\n{OPEN}',
        "app/api/hard/a.ts": 'import { b } from "./b"; export const a = f(b);',
        "app/api/hard/b.ts": 'import { a } from "./a"; export const b = f(a);',
    }

    assert [f.path for f in run_checks(project_of(files), RULES).findings] == [HARD]


@pytest.mark.parametrize(
    "files",
    [
        {HARD: 'export * from "./a";', "app/api/hard/a.ts": 'export * from "./route";'},
        {HARD: "const a = (x) => b(x) + b([x]), b = (x) => a(x); export const GET = (r) => a(r);"},
        {HARD: f"export function GET(r) {{ let a = r.body; {'a = { a, b: a };' * 200} f(a); }}"},
        {HARD: f"export function GET(r) {{ let a = r.body; {'a = `${a}x${a}`;' * 200} }}"},
        {HARD: f"export function GET(r) {{ let a; {'if (r.body.x) a = [a, r.body.y];' * 200} }}"},
        {"a.py": "from flask import Flask\napp = Flask('')\napp.register_blueprint(app)\n"},
        {"urls.py": "from django.urls import *\nurlpatterns = [path('', include('urls'))]\n"},
    ],
    ids=["re-exports", "recursion", "objects", "strings", "branches", "mounts", "includes"],
)
def test_cycles_and_doubling_values_end(files):
    assert checked(files) == set()


@pytest.mark.parametrize("seed", range(3))
def test_damaged_code_never_raises(seed):
    chance = random.Random(seed)
    cases = [case for file in sorted(FOLDER.glob("handlers/*.md")) for case in read_cases(file)]
    for case in chance.sample(cases, 40):
        files = case.files
        path = chance.choice(sorted(files))
        start = chance.randrange(len(files[path]))
        files[path] = files[path][:start] + files[path][start + chance.randrange(1, 30) :]

        result = run_checks(project_of(files), RULES)

        assert all(finding.path in files for finding in result.findings)


def test_methods_that_all_call_each_other_are_followed_to_their_effect():
    names = [f"step{n}" for n in range(6)]
    calls = " ".join(f"if (this.on) setTimeout(() => this.{name}(id));" for name in names)
    methods = "\n".join(f"{name}(id) {{ {calls} this.sweep(id); }}" for name in names)
    server = f"""import express from "express";
import {{ db }} from "@acme/db";
class Watcher {{
{methods}
sweep(id) {{ db.note.delete({{ where: {{ id }} }}); }}
}}
express().post("/watch", (req) => new Watcher().step0(req.body.id));
"""
    (handler,) = all_handlers(project_of({"server.js": server}))

    assert {effect.target for effect in handler.doing(Action.DELETE)} == {"note"}


def test_a_fact_that_is_among_its_own_inputs_is_simply_computed_again():
    under_way, depths = [], []

    @fact
    def setting(project):
        depths.append(len(inspect.stack(0)))
        if under_way:  # As the interpreter breaks `A = make()`, where `make` reads `A`.
            return 0
        under_way.append(True)
        try:
            return maker(project) + 1
        finally:
            under_way.clear()

    @fact
    def maker(project):
        return setting(project)

    base = project_of({})

    assert setting(base) == 1
    assert setting(project_of({}, base)) == 1
    assert max(depths) - min(depths) < 50


@pytest.mark.parametrize("stray", ["Сибу Тисусе", "闭非句据", "a ✅"])
def test_a_broken_import_that_ends_in_any_script_costs_one_statement(stray):
    source = f"""from flask import Flask, request
from json import dumps {stray}
import os
app = Flask(__name__)
@app.post("/run")
def run():
    os.system(request.form["cmd"])
"""
    found = run_checks(project_of({"app.py": source}), ["request-reaches-sink"]).findings

    assert [finding.location.line for finding in found] == [7]

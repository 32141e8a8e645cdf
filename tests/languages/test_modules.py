"""One graph answers what a name stands for and who imports a file, however it is imported."""

import json

import pytest

from checkyourself.languages import modules
from checkyourself.languages.importers import importers_of
from checkyourself.languages.imports import imports_of
from checkyourself.languages.lowered import language_of
from checkyourself.languages.modules import (
    Definition,
    Missing,
    Namespace,
    PackageExport,
    exported_names,
    resolve_export,
    resolve_import,
    resolve_name,
)
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from tests.support.cases import all_cases
from tests.support.projects import project_of

GUARD = "libs/auth/src/session.ts"
SETTINGS = {
    "tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@/*": ["*"], "@x/y": [GUARD]}}}),
    "package.json": json.dumps({"imports": {"#who": f"./{GUARD}"}}),
    "libs/auth/package.json": json.dumps({"name": "@acme/id", "exports": "./src/session.ts"}),
    GUARD: "export function guard() {}\nexport default guard;",
}
SPECIFIER = "./libs/auth/src/session"


def place(target):
    return (target.path, target.name) if isinstance(target, Definition) else target


def importers(project, path):
    return {edge.importer for edge in importers_of(project, path)}


@pytest.mark.parametrize(
    "specifier",
    [SPECIFIER, f"{SPECIFIER}.js", "@/libs/auth/src/session", "@x/y", "#who", "@acme/id"],
)
@pytest.mark.parametrize(
    "code",
    [
        'import { guard as g } from "%s";',
        'import g from /* "./other" */ "%s";',
        "// It's from \"\nimport {\n  guard as g, // from \"./other\"\n} from'%s'",
        'const { guard: g } = require("%s");',
        'const g = require ( /* Who. */ "%s" ).guard;',
    ],
)
def test_both_directions_agree(code, specifier):
    project = project_of({**SETTINGS, "other.ts": "", "a.ts": code % specifier})

    assert place(resolve_name(project, "a.ts", "g")) == (GUARD, "guard")
    assert (importers(project, GUARD), importers(project, "other.ts")) == ({"a.ts"}, set())


@pytest.mark.parametrize(
    "code",
    [
        'import * as all from "%s";',
        'import all = require("%s");',
        'const all = require("%s");',
        'const all = await import("%s");',
    ],
)
def test_a_whole_module(code):
    project = project_of({**SETTINGS, "a.ts": code % SPECIFIER})

    assert resolve_name(project, "a.ts", "all") == Namespace(GUARD)
    assert importers(project, GUARD) == {"a.ts"}


@pytest.mark.parametrize(
    "barrel",
    [
        'export { guard as check } from "%s";',
        'export { default as check } from "%s";',
        'import { guard as a } from "%s";\nexport { a as check };',
        'module.exports = { check: require("%s").guard };',
        'const { guard } = require("%s");\nexports.check = guard;',
    ],
)
@pytest.mark.parametrize("outer", ['export * from "../b";', 'module.exports = require("../b");'])
def test_a_name_is_followed_through_barrels(barrel, outer):
    project = project_of({**SETTINGS, "b.ts": barrel % SPECIFIER, "c/index.ts": outer})

    assert place(resolve_import(project, "a.ts", "./c", "check")) == (GUARD, "guard")
    assert (importers(project, GUARD), importers(project, "b.ts")) == ({"b.ts"}, {"c/index.ts"})


@pytest.mark.parametrize(
    ("code", "is_import"),
    [
        ('function f() {\n  return import(/* chunk */ "./b");\n}', True),
        ('new Worker(new URL("./b.ts", import.meta.url));', True),
        ('import.meta.glob(["./c*.ts", "./b*.ts"]);', True),
        ('import { a b } from "./b";', True),
        ('export type * from "./b";', False),
        ('export { type A } from "./b";', False),
        ('let a: import("./b").T[];', False),
        ("const a = `\nimport b from './b'\n`;", False),
        ('a = 1;// require("./b")', False),
        ('db.from("./b"); a.require("./b");', False),
    ],
)
def test_what_counts_as_an_import(code, is_import):
    assert bool(importers(project_of({"a.ts": code, "b.ts": ""}), "b.ts")) == is_import


def test_what_the_project_does_not_define():
    files = {"a.ts": 'export * from "./b";', "b.ts": 'export * from "./a";\nexport default 1;'}
    project = project_of({**files, "db.ts": 'export * from "@prisma/client";'})

    assert resolve_export(project, "a.ts", "default") is None
    assert resolve_name(project, "a.ts", "fetch") is None
    assert resolve_import(project, "c.ts", "./a", "x") == Missing("x")
    assert resolve_import(project, "c.ts", "zod", "z") == PackageExport("zod", "z")
    assert resolve_import(project, "c.ts", "./db", "P") == PackageExport("@prisma/client", "P")


PACKAGE = {
    "app/__init__.py": "",
    "app/auth/__init__.py": "from .session import guard as check",
    "app/auth/session.py": "def guard(): pass",
}


@pytest.mark.parametrize(
    ("code", "target", "loads"),
    [
        ("from app.auth.session import guard as g", "guard", "session"),
        ("from .auth.session import (  # a)\n    guard as g,\n)", "guard", "session"),
        ("from app.auth import check as g", "guard", "__init__"),
        ("from .auth import \\\n    session as g", None, "session"),
        ("import os, app.auth.session as g", None, "session"),
        ("try:\n    from app.auth import check as g\nexcept A:\n    pass", "guard", "__init__"),
    ],
)
def test_python_packages(code, target, loads):
    project, path = project_of({**PACKAGE, "app/views.py": code}), "app/auth/session.py"

    found = place(resolve_name(project, "app/views.py", "g"))

    assert found == ((path, target) if target else Namespace(path))
    assert "app/views.py" in importers(project, f"app/auth/{loads}.py")


@pytest.mark.parametrize(
    ("code", "is_import"),
    [
        ("def f():\n    from app.auth import session", True),
        ('include("app.auth.session")', True),
        ('MIDDLEWARE = ["app.auth.session.guard"]', True),
        ('# import app.auth.session\n"""\nimport app.auth.session\n"""', False),
    ],
)
def test_what_counts_as_an_import_in_python(code, is_import):
    project = project_of({**PACKAGE, "main.py": code})

    assert ("main.py" in importers(project, "app/auth/session.py")) == is_import


def test_a_later_star_import_wins():
    files = {"base.py": "A = 1\nB = 1", "prod.py": "A = 2"}
    project = project_of({**files, "all.py": "from base import *\nfrom prod import *"})

    assert [resolve_name(project, "all.py", name).path for name in "AB"] == ["prod.py", "base.py"]


def test_the_text_search_misses_no_import_of_the_rule_cases():
    for case in all_cases():
        project = project_of(case.templates)
        for path in project.with_suffix(*CODE):
            mentioned = language_of(path).mentions(project.text(path))
            assert {each.specifier.encode() for each in imports_of(project, path)} <= mentioned


@pytest.mark.parametrize("shape", ["wide", "deep"])
def test_work_is_linear_in_star_exports(shape, monkeypatch):
    asked, recall = [], Project._recall
    monkeypatch.setattr(Project, "_recall", lambda *args: asked.append(1) or recall(*args))

    def work(count):
        stars = [f'export * from "./m{n}";\n' for n in range(count)]
        files = {f"m{n}.ts": f"export const a{n} = 1;\n" for n in range(count)}
        if shape == "deep":
            files = {
                path: files[path] + "".join(stars[n + 1 : n + 2]) for n, path in enumerate(files)
            }
        project = project_of({**files, "all.ts": "".join(stars if shape == "wide" else stars[:1])})
        asked.clear()
        for n in range(count):
            assert modules.resolve_export(project, "all.ts", f"a{n}").path == f"m{n}.ts"
            assert resolve_import(project, "b.ts", "./all", f"b{n}") == Missing(f"b{n}")
        assert len(exported_names(project, "all.ts")) == count
        return len(asked)

    assert work(400) < 4.2 * work(100)

import json

import pytest

from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.languages.python.resolution import resolve_python
from tests.support.projects import project_of

MONOREPO = {
    "tsconfig.base.json": '{"compilerOptions": {"paths": {"@shared/*": ["shared/*"]}}}',
    "shared/schema.ts": "",
    "apps/web/package.json": '{"imports": {"#db": {"default": "./src/db.ts"}}}',
    "apps/web/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
    "apps/web/tsconfig.app.json": """{
        // A comment, and "//" in a string
        "compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["./*"], /* last */ },},
        "$schema": "https://example.com/schema"
    }""",
    "apps/web/src/db.ts": "",
    "apps/web/src/lib/auth.server.ts": "",
    "apps/web/src/lib/index.tsx": "",
    "packages/auth/package.json": json.dumps(
        {"name": "@acme/auth", "exports": {".": "./dist/index.js", "./*": {"import": "./src/*.ts"}}}
    ),
    "packages/auth/src/index.ts": "",
    "packages/auth/src/session.ts": "",
}


@pytest.mark.parametrize(
    ("specifier", "path"),
    [
        ("../db", "apps/web/src/db.ts"),
        ("../db.js", "apps/web/src/db.ts"),
        ("../lib", "apps/web/src/lib/index.tsx"),
        ("@/lib/auth.server", "apps/web/src/lib/auth.server.ts"),
        ("lib/auth.server", "apps/web/src/lib/auth.server.ts"),
        ("$lib/auth.server", "apps/web/src/lib/auth.server.ts"),
        ("#db", "apps/web/src/db.ts"),
        ("@shared/schema", "shared/schema.ts"),
        ("@acme/auth", "packages/auth/src/index.ts"),
        ("@acme/auth/session", "packages/auth/src/session.ts"),
        ("react", None),
        ("./missing", None),
    ],
)
def test_script_imports(specifier, path):
    assert resolve_script(project_of(MONOREPO), "apps/web/src/app/page.tsx", specifier) == path


def test_configs_that_extend_each_other_end():
    project = project_of({"tsconfig.json": '{"extends": "./tsconfig"}', "src/a.ts": ""})

    assert resolve_script(project, "b.ts", "@/a") == "src/a.ts"


@pytest.mark.parametrize(
    ("module", "path"),
    [
        ("app.auth", "backend/app/auth.py"),
        ("..auth", "backend/app/auth.py"),
        (".", "backend/app/routes/__init__.py"),
        ("shared.db", "libs/src/shared/db.py"),
        ("json", None),
        ("fastapi", None),
    ],
)
def test_python_imports(module, path):
    names = "app/__init__ app/auth app/routes/__init__ app/routes/json".split()
    files = [*(f"backend/{n}.py" for n in names), "libs/pyproject.toml", "libs/src/shared/db.py"]

    project = project_of(dict.fromkeys(files, ""))

    assert resolve_python(project, "backend/app/routes/users.py", module) == path

import json

import pytest

from checkyourself.languages.browser import is_in_interface, ships_to_browser
from checkyourself.languages.imports import imports_of
from tests.support.projects import project_of

USES = 'import {{ x }} from "{}";\nrun(x);\n'
VALUE = "export const x = 1;\n"


def shipped(files, *dependencies, test=ships_to_browser):
    manifest = json.dumps({"dependencies": dict.fromkeys(dependencies, "1")})
    project = project_of({"package.json": manifest, **files})
    return {path for path in files if not path.endswith((".html", ".json")) and test(project, path)}


@pytest.mark.parametrize(
    ("dependency", "entry"),
    [
        ("react-scripts", "src/index.js"),
        ("next", "src/pages/index.tsx"),
        ("@remix-run/react", "app/routes/home.tsx"),
        ("expo-router", "app/(tabs)/index.tsx"),
        ("expo", "App.tsx"),
        ("nuxt", "composables/cart.ts"),
        ("@sveltejs/kit", "src/routes/cart/+page.ts"),
        ("@tanstack/react-router", "src/routes/cart.tsx"),
    ],
)
def test_a_framework_loads_its_entries_and_what_they_import(dependency, entry):
    root = "../" * entry.count("/") or "./"
    files = {entry: USES.format(f"{root}lib/used"), "lib/used.ts": VALUE, "lib/dead.ts": VALUE}

    assert shipped(files, dependency) == {entry, "lib/used.ts"}
    assert shipped(files) == set()


@pytest.mark.parametrize(
    ("dependency", "path"),
    [
        ("next", "pages/api/user.ts"),
        ("next", "app/api/user/route.ts"),
        ("@remix-run/react", "app/routes/user.server.ts"),
        ("expo-router", "app/user+api.ts"),
        ("@sveltejs/kit", "src/routes/+page.server.ts"),
        ("@sveltejs/kit", "src/routes/+server.ts"),
    ],
)
def test_a_frameworks_server_files_stay_there(dependency, path):
    assert shipped({path: VALUE}, dependency) == set()


def test_angular_starts_where_it_bootstraps():
    files = {"src/main.ts": USES.format("./app") + "bootstrapApplication(x);", "src/app.ts": VALUE}

    assert shipped(files, "@angular/core") == set(files)


def test_pages_load_scripts_by_tag_and_by_template_helper():
    files = {
        "web/index.html": '<script type="module" src="/src/main.ts"></script>',
        "templates/base.html": "<script src=\"{% static 'js/app.js' %}\"></script>\n"
        '<!-- <script src="js/old.js"></script> -->',
        **dict.fromkeys(("web/src/main.ts", "static/js/app.js", "static/js/old.js"), VALUE),
    }

    assert shipped(files) == {"web/src/main.ts", "static/js/app.js"}


def test_next_ships_client_components_and_not_what_renders_them():
    files = {
        "app/page.tsx": USES.format("./button") + 'import "./database";',
        "app/database.ts": VALUE,
        "app/button.tsx": '// A button.\n"use client";\nimport "./actions";\nimport "@/format";',
        "app/actions.ts": '"use server";\nimport "./database";',
        "app/unused.tsx": '"use client";',
        "format/index.ts": VALUE,
    }

    assert shipped(files, "next") == {"app/button.tsx", "format/index.ts"}
    assert shipped(files, "next", test=is_in_interface) == set(files) - {"app/unused.tsx"}


def test_what_only_a_pages_loader_uses_stays_on_the_server():
    page = (
        'import { db } from "../db";\nimport { x } from "../format";\n'
        "const load = () => db.all();\n"
        "export const getServerSideProps = () => load(x);\nexport default () => x;"
    )
    files = {"pages/index.tsx": page, "db.ts": "export const db = 1;", "format.ts": VALUE}

    assert shipped(files, "next") == {"pages/index.tsx", "format.ts"}


@pytest.mark.parametrize(
    ("code", "ships"),
    [
        ('import type { x } from "../lib/a"; run(x);', False),
        ('import { type x } from "../lib/a"; run(x);', False),
        ('import { User } from "../lib/a"; let user: User;', False),
        ('import { x } from "../lib/a";', False),
        ('/*\nimport { x } from "../lib/a";\n*/ run(x);', False),
        ('type A = typeof import("../lib/a");', False),
        ('import {\n  type User, // Who.\n  x as y,\n} from "../lib/a"; run(y);', True),
        ('export * from "../lib/a";', True),
        ('const a = lazy(() => import("../lib/a"));', True),
        ('const a = require("../lib/a.js");', True),
        ("const a = import(`../lib/${name}.ts`);", True),
        ('const all = import.meta.glob("../lib/**/*.ts");', True),
    ],
)
def test_only_imports_that_exist_at_run_time_count(code, ships):
    files = {"pages/index.ts": code, "lib/a.ts": VALUE + "export interface User {}"}

    assert ("lib/a.ts" in shipped(files, "next")) == ships


def test_astro_ships_islands_and_script_tags():
    page = (
        '---\nimport Cart from "../Cart";\nimport Footer from "../Footer";\n---\n'
        '<Cart client:load />\n<Footer />\n<script>import "../menu";</script>'
    )
    parts = dict.fromkeys(("src/Cart.tsx", "src/Footer.tsx", "src/menu.ts"), VALUE)

    assert shipped({"src/pages/index.astro": page, **parts}, "astro") == {
        "src/Cart.tsx",
        "src/menu.ts",
    }


def test_a_workspace_package_is_followed_through_its_exports():
    manifest = {"name": "@shop/ui", "exports": {"./client": "./src/browser.ts"}}
    files = {
        "pages/index.ts": USES.format("@shop/ui/client"),
        "ui/package.json": json.dumps(manifest),
        "ui/src/browser.ts": VALUE,
        "ui/src/server.ts": VALUE,
    }

    assert shipped(files, "next") == {"pages/index.ts", "ui/src/browser.ts"}


def test_files_that_import_only_each_other_are_dead():
    assert shipped({"a.ts": 'import "./b";', "b.ts": 'import "./a";'}, "next") == set()


def test_imports_list_the_values_that_they_bind():
    code = 'import A, { b as c, type D } from "one";\nimport * as e from "two";\nimport "three";'

    found = imports_of(project_of({"a.ts": code}), "a.ts")

    assert [(each.specifier, each.names) for each in found] == [
        ("one", (("default", "A"), ("b", "c"))),
        ("two", (("*", "e"),)),
        ("three", ()),
    ]

"""Which versions a project installs, and which of them production gets."""

import json

import pytest

from checkyourself.delivery.packages.installed import installed
from checkyourself.delivery.packages.places import place_of
from checkyourself.engine.checking import run_checks
from checkyourself.engine.scan import scan
from tests.support.advisories import NPM_LOCKS, PACKAGE_JSON, PYPROJECT, PYTHON_LOCKS, npm_app
from tests.support.projects import project_of

PRODUCTION, DEVELOPMENT, UNKNOWN = "PRODUCTION", "DEVELOPMENT", "UNKNOWN"


def versions(files):
    return {f"{one.name} {one.version}": one.reach.name for one in installed(project_of(files))}


@pytest.mark.parametrize("tool", NPM_LOCKS)
def test_every_lock_of_npm_packages_gives_the_same(tool):
    assert versions(dict([NPM_LOCKS[tool], ("package.json", PACKAGE_JSON)])) == {
        "server 4.1.0": PRODUCTION,
        "@kit/parse 1.0.0": PRODUCTION,
        "lint 9.0.0": DEVELOPMENT,
        "@kit/parse 2.0.0": DEVELOPMENT,
    }


@pytest.mark.parametrize("tool", PYTHON_LOCKS)
def test_every_lock_of_python_packages_gives_the_same(tool):
    assert versions(dict([PYTHON_LOCKS[tool], ("pyproject.toml", PYPROJECT)])) == {
        "server 4.1.0": PRODUCTION,
        "kit-parse 1.0.0": PRODUCTION,
        "lint 9.0.0": DEVELOPMENT,
    }


@pytest.mark.parametrize("tool", NPM_LOCKS)
def test_a_package_that_no_manifest_names_is_placed_at_its_own_entry(tool):
    path, text = NPM_LOCKS[tool]
    project = project_of({path: text, "package.json": "{}"})

    place = place_of(project, next(one for one in installed(project) if one.name == "server"))

    assert place.path == path
    assert "server" in text.split("\n")[place.line - 1]


def test_a_binary_bun_lock_gives_versions_and_no_graph():
    tarballs = (
        b"https://r.test/server/-/server-4.1.0.tgzhttps://r.test/@kit/parse/-/parse-1.0.0.tgz"
    )
    lock = b"#!/usr/bin/env bun\nbun-lockfile-format-v0\n\x02\0\0\0\0\0\xff" + tarballs

    assert versions({"package.json": PACKAGE_JSON, "bun.lockb": lock}) == {
        "server 4.1.0": PRODUCTION,
        "@kit/parse 1.0.0": UNKNOWN,
    }


def test_a_lock_with_no_manifest_goes_by_its_own_marks():
    locked = {
        "node_modules/a": {"version": "1.0.0"},
        "node_modules/b": {"version": "2.0.0", "dev": 1},
    }

    assert versions({"package-lock.json": json.dumps({"packages": locked})}) == {
        "a 1.0.0": PRODUCTION,
        "b 2.0.0": DEVELOPMENT,
    }


def test_only_the_pins_of_a_requirements_file_are_versions():
    lines = (
        "Django==4.2.1 \\\n    --hash=sha256:00\nrequests[socks] == 2.0 ; os_name == 'nt'\n"
        "flask>=2.0\nattrs==23.*\n# six==1.0\n-r other.txt\nown @ git+https://r.test/own@v1\n"
    )

    assert versions({"requirements.txt": lines, "requirements-dev.txt": "pytest==8.0  # CI\n"}) == {
        "django 4.2.1": PRODUCTION,
        "requests 2.0": PRODUCTION,
        "pytest 8.0": DEVELOPMENT,
    }


def test_an_alias_counts_as_its_package_and_a_fork_as_none():
    locked = {
        "node_modules/old": {"name": "server", "version": "3.0.0"},
        "node_modules/fork": {"version": "1.0.0", "resolved": "git+ssh://r.test/fork.git"},
    }
    manifest = {"dependencies": {"old": "npm:server@^3.0.0", "fork": "github:a/fork"}}
    files = {"package.json": manifest, "package-lock.json": {"packages": locked}}

    assert versions({path: json.dumps(data) for path, data in files.items()}) == {
        "server 3.0.0": PRODUCTION
    }


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, {"server 4.1.0": UNKNOWN, "server 3.0.0": PRODUCTION}),
        ({"overrides": {"server": "4.1.0"}}, {"server 4.1.0": PRODUCTION}),
    ],
)
def test_a_pin_goes_before_a_stale_lock_unless_it_is_overridden(more, expected):
    manifest = json.dumps({"dependencies": {"server": "3.0.0"}} | more)

    assert versions(npm_app(server="4.1.0") | {"package.json": manifest}) == expected


def workspace(**more):
    locked = {"next": "15.2.2", "parse": "1.0.0", "lint": "9.0.0", "other": "1.0.0"}
    files = {
        "package.json": {"workspaces": ["apps/*", "packages/*"]},
        "apps/web/package.json": {
            "dependencies": {"next": "^15.0.0", "ui": "*"},
            "devDependencies": {"rules": "*"},
        },
        "apps/api/package.json": {"dependencies": {"other": "^1.0.0"}},
        "packages/ui/package.json": {"name": "ui", "dependencies": {"parse": "^1.0.0"}},
        "packages/rules/package.json": {"name": "rules", "dependencies": {"lint": "^9.0.0"}},
        "package-lock.json": {
            "packages": {f"node_modules/{n}": {"version": v} for n, v in locked.items()}
        },
    }
    return {path: json.dumps(data) for path, data in files.items()} | more


def test_a_member_that_serves_only_development_brings_nothing_to_production():
    assert versions(workspace()) == {
        "next 15.2.2": PRODUCTION,
        "parse 1.0.0": PRODUCTION,
        "other 1.0.0": PRODUCTION,
        "lint 9.0.0": DEVELOPMENT,
    }


def test_one_app_of_a_workspace_is_judged_by_the_lock_above_it(repo):
    repo.commit(workspace(**{"apps/web/app/page.tsx": "export default () => null;"}))

    web, api = (
        [f.path for f in scan(repo.path / app).findings if f.rule == "vulnerable-dependency"]
        for app in ("apps/web", "apps/api")
    )

    assert (web, api) == (["package.json"], [])


@pytest.mark.parametrize("tool", [*NPM_LOCKS, *PYTHON_LOCKS])
def test_a_merge_conflict_is_not_understood(tool):
    path, text = (NPM_LOCKS | PYTHON_LOCKS)[tool]
    files = {"package.json": PACKAGE_JSON, "pyproject.toml": PYPROJECT}
    files[path] = f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> main\n"

    skipped = run_checks(project_of(files), ["vulnerable-dependency"]).skipped

    assert [(one.path, one.surfaces) for one in skipped] == [(path, ("S12",))]

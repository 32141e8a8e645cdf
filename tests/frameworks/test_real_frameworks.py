"""Who gets through generated apps in the real frameworks, against what the scan infers.

`.ci/setup/frameworks.sh` installs them. FRAMEWORK_SEEDS=500 tries more apps than CI does.
"""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.frameworks.catalogue import unreached
from tests.frameworks.real import python_apps, script_apps
from tests.support.projects import project_of

HOME = Path(os.environ.get("CHECKYOURSELF_FRAMEWORKS", "/var/tmp/checkyourself-frameworks"))
CALLERS = Path(__file__).parent / "real"
SEEDS = range(int(os.environ.get("FRAMEWORK_SEEDS", "25")))
GENERATORS = {
    "express": partial(script_apps.express, version=5),
    "express4": partial(script_apps.express, version=4),
    "hono": script_apps.hono,
    "fastify": script_apps.fastify,
    "fastapi": python_apps.fastapi,
    "flask": python_apps.flask,
    "django": partial(python_apps.django, default="AllowAny"),
    "django closed by default": partial(python_apps.django, default="IsAuthenticated"),
}


def called(framework, apps):
    is_script = "server.js" in apps[0]["files"]
    if not (HOME / ("node.done" if is_script else "python.done")).exists():
        pytest.skip("the frameworks are not installed")
    python = [HOME / "python/bin/python", CALLERS / "call.py"]
    done = subprocess.run(
        ["node", CALLERS / "call.cjs"] if is_script else python,
        input=json.dumps({"framework": framework.split()[0], "apps": apps}),
        env={**os.environ, "NODE_PATH": str(HOME / "node_modules")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def inferred(files):
    """For each table, the weakest verdict on a handler that deletes from it."""
    project, verdicts = project_of(files), {}
    assert unreached(project) == []
    for handler in all_handlers(project):
        for effect in handler.doing(Action.DELETE):
            rank = effect.guards.plausible + effect.guards.checked
            verdicts[effect.target] = min(rank, verdicts.get(effect.target, rank))
    return {table: ("open", "unconfirmed", "guarded")[rank] for table, rank in verdicts.items()}


@pytest.mark.parametrize("framework", GENERATORS)
def test_the_scan_says_who_gets_through(framework):
    apps = [GENERATORS[framework](seed) for seed in SEEDS]

    wrong, seen = [], []
    for seed, app, reached in zip(SEEDS, apps, called(framework, apps), strict=True):
        verdicts = inferred(app["files"])
        for table in reached["user"]:
            seen.append("open" if table in reached["stranger"] else "guarded")
            if verdicts.get(table) != seen[-1]:
                wrong.append(f"seed {seed}: {table} is {seen[-1]}, not {verdicts.get(table)}")

    assert not wrong, "\n".join((f"{len(wrong)} of {len(seen)} handlers", *wrong[:20]))
    assert min(map(seen.count, ("open", "guarded"))) > len(seen) / 10

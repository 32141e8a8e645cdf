"""The gate reads Django's operations as the real Django runs them on PostgreSQL."""

import json
import subprocess
import sys

import pytest

from tests.migrations.server import (
    BLOCKS_READS,
    BLOCKS_WRITES,
    FAILS,
    REWRITES,
    SAFE,
    foretold,
    worst,
)

START = """migrations.CreateModel("Buyer", [("id", models.AutoField(primary_key=True))]),
migrations.CreateModel("Order", [
    ("id", models.AutoField(primary_key=True)),
    ("note", models.CharField(max_length=20, null=True)),
    ("size", models.IntegerField()),
    ("buyer", models.ForeignKey("APP.buyer", models.CASCADE, null=True)),
]),
migrations.RunSQL("insert into APP_order (note, size) values ('a', 1)")"""
OUTSIDE = "]\n    atomic = False\n    _ = ["
INDEX = 'AddIndexConcurrently("order", models.Index(fields=["size"], name="APP_i"))'
CHECK = '("order", models.CheckConstraint(condition=models.Q(note__isnull=False), name="APP_c"))'
VALIDATE = 'ValidateConstraint("order", "APP_c")'
REQUIRE = 'migrations.AlterField("order", "note", models.CharField(max_length=20))'


def add(field):
    return f'migrations.AddField("order", "extra", models.{field})'


def alter(name, field):
    return f'migrations.AlterField("order", "{name}", models.{field})'


CASES = {
    BLOCKS_WRITES: [
        ['migrations.AddIndex("order", models.Index(fields=["size"], name="APP_i"))'],
        [alter("size", "IntegerField(db_index=True)")],
    ],
    BLOCKS_READS: [
        [add('ForeignKey("APP.buyer", models.CASCADE, null=True)')],
        [add("IntegerField(null=True, unique=True)")],
        [f"migrations.AddConstraint{CHECK}"],
        [f"AddConstraintNotValid{CHECK}, {VALIDATE}"],
        ['migrations.AlterUniqueTogether("order", {("note", "size")})'],
        [REQUIRE],
    ],
    REWRITES: [
        [alter("size", "BigIntegerField()")],
        [alter("note", "CharField(max_length=10, null=True)")],
        [add("UUIDField(db_default=RandomUUID())")],
    ],
    SAFE: [
        [INDEX + OUTSIDE],
        [f"AddConstraintNotValid{CHECK}", VALIDATE, REQUIRE],
        [add('ForeignKey("APP.buyer", models.CASCADE, null=True, db_index=False)')],
        [add("UUIDField(default=uuid.uuid4)")],
        [add("IntegerField(db_default=0)")],
        [add("TextField(blank=True)")],
        [add("DateTimeField(auto_now=True)")],
        [alter("note", "TextField(null=True)")],
        [alter("size", 'IntegerField(help_text="Any", db_column="amount")')],
        [
            'migrations.RenameField("order", "note", "memo")',
            'migrations.RemoveField("order", "buyer")',
        ],
        ['migrations.AlterModelTable("order", "APP_orders")'],
        ['migrations.SeparateDatabaseAndState([], [migrations.RemoveField("order", "note")])'],
    ],
    FAILS: [
        [INDEX],
        [add("IntegerField()")],
        [add("CharField(max_length=5)")],
        [add("IntegerField(null=True)"), alter("extra", "IntegerField()")],
    ],
}
APPS = {f"a{n}": both for n, both in enumerate((o, c) for o, cases in CASES.items() for c in cases)}
HEAD = """import uuid
from django.contrib.postgres.functions import RandomUUID
from django.contrib.postgres.operations import *
from django.db import migrations, models
class Migration(migrations.Migration):
"""
RUNNER = """
import json, sys, django
from django.conf import settings
address, apps = json.loads(sys.argv[1])
database = {"NAME": address["dbname"], "USER": address["user"], "HOST": address["host"]}
database["ENGINE"] = "django.db.backends.postgresql"
settings.configure(INSTALLED_APPS=apps, DATABASES={"default": database})
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState
executor, seen = MigrationExecutor(connection), {}
graph = executor.loader.graph
for app in apps:
    first, *others = (graph.nodes[key] for key in graph.forwards_plan(graph.leaf_nodes(app)[0]))
    state = executor.apply_migration(ProjectState(), first)
    with connection.cursor() as cursor:
        cursor.execute("delete from watch.seen")
        try:
            for migration in others:
                state = executor.apply_migration(state, migration)
        except django.db.Error:
            continue
        cursor.execute("select blocks_reads, rewritten from watch.seen")
        seen[app] = cursor.fetchall()
print(json.dumps(seen))
"""


def files_of(app, bodies):
    files = {f"{app}/__init__.py": "", f"{app}/migrations/__init__.py": ""}
    for number, body in enumerate((START, *bodies), 1):
        before = [(app, f"000{number - 1}_step")] * (number > 1)
        text = f"{HEAD}    dependencies = {before}\n    operations = [{body}]\n"
        files[f"{app}/migrations/000{number}_step.py"] = text.replace("APP", app)
    return files


@pytest.fixture(scope="module")
def seen(server, tmp_path_factory):
    """The locks that each app's migrations took. An app is absent if they failed."""
    folder = tmp_path_factory.mktemp("apps")
    for app, (_, bodies) in APPS.items():
        (folder / app / "migrations").mkdir(parents=True)
        for path, text in files_of(app, bodies).items():
            (folder / path).write_text(text)
    argv = [sys.executable, "-c", RUNNER, json.dumps([server.address, list(APPS)])]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("app", APPS, ids=lambda app: " ".join(APPS[app][1]))
def test_the_gate_foretells_what_django_does(server, seen, app):
    outcome, bodies = APPS[app]
    columns = {column for column in server.columns("public") if column[0].startswith(f"{app}_")}

    real = (worst(seen[app]), columns) if app in seen else (FAILS, None)

    assert real[0] == outcome
    assert foretold(files_of(app, []), files_of(app, bodies)) == real

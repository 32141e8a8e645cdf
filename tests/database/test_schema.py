"""Each ORM's definitions give the same kind of table."""

import json
import random
import subprocess
import sys
from importlib.util import find_spec

import pytest

from checkyourself.database.columns import all_columns, columns_of, may_be_unique
from checkyourself.database.schema.owners import ownership_of
from checkyourself.database.schema.tables import schema_of
from tests.database.schemas import SCHEMAS
from tests.database.test_coverage import damaged
from tests.support.projects import project_of


def schema(tool):
    return schema_of(project_of(SCHEMAS[tool]))


@pytest.mark.parametrize(
    ("tool", "user", "stored_as", "key", "key_stored_as"),
    [
        ("SQL", "people", "people", "writer", "writer"),
        ("MySQL", "people", "people", "writer", "writer"),
        ("Prisma", "Person", "people", "writerId", "writer_id"),
        ("Drizzle", "personTable", "app_people", "writerId", "writer_id"),
        ("Mongoose", "Person", "people", "writer", "writer"),
        ("NestJS", "Person", "people", "writer", "writer"),
        ("Sequelize", "Person", "people", "writerId", "writerId"),
        ("TypeORM", "Person", "people", "writer", "writer_id"),
        ("SQLAlchemy", "Person", "people", "writer_id", "writer"),
        ("SQLModel", "Person", "person", "writer_id", "writer_id"),
        ("Django", "Person", "people", "writer", "writer_id"),
    ],
)
def test_names_columns_and_keys(tool, user, stored_as, key, key_stored_as):
    found = schema(tool)
    person, note = found.table(user), found.table("notes")
    mail, rank, writer = person.column("mail"), person.column("rank"), note.column(key)

    assert len(found.tables) == 2
    assert (person.name, person.stored_as) == (user, stored_as)
    assert found.table(stored_as) is person
    assert (mail.unique, mail.nullable, mail.default) == (True, False, None)
    assert (rank.unique, rank.default) == (False, "low")
    assert (writer.stored_as, writer.references) == (key_stored_as, person.id)
    assert not (writer.nullable or writer.is_implied)
    assert note.column("title").nullable
    assert note.keys == ((key, "title"),)
    # These two come from a base class, a mixin or a shared object.
    assert note.column("made") and sum(column.primary for column in note.columns) == 1


@pytest.mark.parametrize("tool", ["Prisma", "Mongoose", "NestJS", "Sequelize", "TypeORM"])
def test_a_hidden_password_is_in_no_result(tool):
    project = project_of(SCHEMAS[tool])

    assert schema_of(project).table("Person").column("password").hidden
    assert {"mail", "password"} & set(columns_of(project, "people")) == {"mail"}


@pytest.mark.parametrize("tool", ["SQL", "Prisma", "Drizzle", "Mongoose", "Sequelize", "Django"])
def test_allowed_values(tool):
    person = next(table for table in schema(tool).tables if table.column("rank"))

    assert person.column("rank").values == ("low", "high")


@pytest.mark.parametrize(
    "tool", ["Prisma", "Drizzle", "Sequelize", "TypeORM", "SQLAlchemy", "Django"]
)
def test_a_relation_leads_to_its_key(tool):
    note = schema(tool).table("note")

    assert schema(tool).table(note.column("writer").references).column("mail")


def test_convex():
    note = schema("Convex").table("notes")

    assert [(c.name, c.references, c.nullable, c.is_list) for c in note.columns] == [
        ("_id", "", False, False),
        ("writer", "users", False, False),
        ("readers", "users", True, True),
        ("made", "", False, False),
    ]


def test_a_model_stands_for_its_table_and_sql_adds_the_rest():
    sql = "create table people (old text); create table logs (person_id int, event text);"
    found = schema_of(project_of(SCHEMAS["Prisma"] | {"db/schema.sql": sql}))

    assert [(t.name, t.source) for t in found.tables] == [
        ("Person", "Prisma"),
        ("Note", "Prisma"),
        ("logs", "SQL"),
    ]


def test_a_column_that_is_named_after_a_table_is_a_key_in_any_language():
    sql = "create table clientes (id int); create table pedidos (id_cliente int, stripe_id text);"
    orders = schema_of(project_of({"schema.sql": sql})).table("pedidos")

    assert [(c.references, c.is_implied) for c in orders.columns] == [
        ("clientes", True),
        ("", False),
    ]


def test_of_two_tables_with_one_name_a_key_means_the_nearer():
    text = SCHEMAS["Prisma"]["prisma/schema.prisma"]
    found = schema_of(project_of({f"{app}/schema.prisma": text for app in ("shop", "blog")}))

    for app in ("shop", "blog"):
        key = found.table("Note", f"{app}/src/route.ts").column("writerId")
        assert found.table(key.references).path == f"{app}/schema.prisma"


def test_short_answers():
    index = 'create table "Note" (made int); create unique index a on "Note" (made) where made > 0;'
    files = SCHEMAS["Prisma"] | {"prisma/migrations/1_a/migration.sql": index}
    project = project_of(files)

    assert all_columns(project)["note"] == ("id", "made", "title", "writerId", "writer")
    assert [may_be_unique(project, "people", c) for c in ("mail", "rank")] == [True, False]
    assert may_be_unique(project, "notes", "made") and may_be_unique(project, "unknown", "a")


@pytest.mark.parametrize(
    "files",
    [
        {"a.ts": 'import "drizzle-orm"; const a = {...b}, b = {...a}; const t = pgTable("t", a);'},
        {"a.ts": 'import "drizzle-orm"; const f = () => f(); const t = pgTable("t", {a: f()});'},
        {"a.py": "class A(B):\n  __tablename__ = 'a'\n  a = Column(A.a)\nclass B(A):\n  pass\n"},
        {"a.js": 'require("mongoose"); const s = new Schema({a: s, b: [s]}); model("A", s);'},
    ],
)
def test_definitions_that_form_a_cycle_end(files):
    assert len(schema_of(project_of(files)).tables) == 1


def test_damaged_definitions_never_crash_a_reader():
    rng = random.Random(3)
    for files in list(SCHEMAS.values()) * 10:
        project = project_of({path: damaged(text, rng) for path, text in files.items()})
        ids = {table.id for table in schema_of(project).tables}

        assert ids >= ownership_of(project).owners.keys()


DESCRIBE = """
for t in metadata.tables.values():
    for c in t.columns:
        print(json.dumps([t.name, c.name, c.nullable, c.primary_key, bool(c.foreign_keys)]))
"""
LOADERS = {
    "SQLAlchemy": "from shop.models import Base; metadata = Base.metadata" + DESCRIBE,
    "SQLModel": "from shop.models import SQLModel; metadata = SQLModel.metadata" + DESCRIBE,
    "Django": """
import django, django.apps, django.conf
django.conf.settings.configure(INSTALLED_APPS=["shop"]); django.setup()
for m in django.apps.apps.get_models():
    for f in m._meta.concrete_fields:
        print(json.dumps([m._meta.db_table, f.column, f.null, f.primary_key, f.is_relation]))
""",
}


@pytest.mark.parametrize("tool", LOADERS)
def test_the_library_itself_agrees(tool, tmp_path):
    if not find_spec(tool.lower()):
        pytest.skip(f"{tool} is not installed")
    (tmp_path / "shop").mkdir()
    for path, text in SCHEMAS[tool].items():
        (tmp_path / path).write_text(text)
    argv = [sys.executable, "-c", f"import json\n{LOADERS[tool]}"]
    printed = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    inferred = [
        [table.stored_as, c.stored_as, c.nullable, c.primary, bool(c.references)]
        for table in schema(tool).tables
        for c in table.columns
    ]

    assert sorted(inferred) == sorted(map(json.loads, printed.splitlines()))

"""The gate reads Alembic's operations as the real Alembic runs them on PostgreSQL."""

import pytest
import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from tests.migrations.server import BLOCKS_READS, BLOCKS_WRITES, FAILS, REWRITES, SAFE, foretold
from tests.support.projects import findings_between

ENV = """from alembic import context
context.configure(connection=context.config.attributes["connection"])
with context.begin_transaction():
    context.run_migrations()
"""
START = """op.create_table("buyers", sa.Column("id", sa.Integer(), primary_key=True))
op.create_table("orders", sa.Column("id", sa.Integer()), sa.Column("note", sa.String(20)))
op.execute("insert into buyers values (1); insert into orders values (1, 'a')")"""
OUTSIDE = "with op.get_context().autocommit_block():\n    "
UNCHECKED = (
    'op.create_foreign_key("k", "orders", "buyers", ["id"], ["id"], postgresql_not_valid=True)\n'
)
VALIDATE = 'op.execute("ALTER TABLE orders VALIDATE CONSTRAINT k")'
CONCURRENTLY = 'op.create_index("i", "orders", ["id"], postgresql_concurrently=True)'
CASES = {
    BLOCKS_WRITES: [
        ['op.create_index(op.f("i"), table_name="orders", columns=["id"])'],
        ['with op.batch_alter_table("orders") as batch:\n    batch.create_index("i", ["id"])'],
        ['op.create_foreign_key(None, "orders", "buyers", ["id"], ["id"])'],
        [UNCHECKED, VALIDATE],
    ],
    BLOCKS_READS: [
        ['op.create_unique_constraint("u", "orders", ["note"])'],
        ['op.create_check_constraint("c", "orders", "id > 0")'],
        ['op.alter_column("orders", "note", nullable=False)'],
        ['op.add_column("orders", sa.Column("n", sa.Integer(), index=True))'],
        ['op.add_column("orders", sa.Column("n", sa.Integer(), sa.ForeignKey("buyers.id")))'],
    ],
    REWRITES: [
        ['op.alter_column("orders", "id", type_=sa.BigInteger())'],
        ['op.add_column("orders", sa.Column("n", sa.Float, server_default=sa.func.random()))'],
    ],
    SAFE: [
        [OUTSIDE + CONCURRENTLY],
        [UNCHECKED + OUTSIDE + VALIDATE],
        [
            'op.create_check_constraint("k", "orders", "note IS NOT NULL", '
            "postgresql_not_valid=True)\n"
            + OUTSIDE
            + VALIDATE
            + '\nop.alter_column("orders", "note", nullable=False)'
        ],
        ['op.add_column("orders", sa.Column("n", sa.Text, nullable=False, server_default=""))'],
        ['op.alter_column("orders", "note", type_=sa.Text(), new_column_name="memo")'],
        ['op.drop_column("orders", "note")\nop.rename_table("orders", "old_orders")'],
        ['for name in ("a", "b"):\n    op.execute(f"ALTER TABLE orders ADD COLUMN {name} int")'],
    ],
    FAILS: [
        [CONCURRENTLY],
        ['op.add_column("orders", sa.Column("n", sa.Integer(), nullable=False, default=0))'],
        [
            'op.add_column("orders", sa.Column("n", sa.Integer()))',
            'op.alter_column("orders", "n", nullable=False)',
        ],
    ],
}


def revision(name, parent, body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    head = f"from alembic import op\nimport sqlalchemy as sa\nrevision = '{name}'\n"
    return {f"db/versions/{name}.py": f"{head}down_revision = {parent!r}\ndef upgrade():\n{lines}"}


def upgrade(server, schema, folder, files):
    for path, text in (files | {"db/env.py": ENV}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    address = server.address | {"options": f"-c search_path={schema}"}
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", connect_args=address, poolclass=sqlalchemy.NullPool
    )
    with engine.connect() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(folder / "db"))
        command.upgrade(config, "head")


@pytest.mark.parametrize(
    ("outcome", "bodies"),
    [pytest.param(o, case, id=" ".join(case)) for o, cases in CASES.items() for case in cases],
)
def test_the_gate_foretells_what_alembic_does(server, tmp_path, outcome, bodies):
    schema, base = server.new_schema(), revision("r0", None, START)
    head = dict(base)
    for number, body in enumerate(bodies):
        head |= revision(f"r{number + 1}", f"r{number}", body)
    upgrade(server, schema, tmp_path, base)
    server.forget()

    try:
        upgrade(server, schema, tmp_path, head)
        real = server.outcome(), server.columns(schema)
    except sqlalchemy.exc.DBAPIError:
        real = FAILS, None

    assert real[0] == outcome
    assert foretold(base, head) == real


ADD = 'op.add_column("orders", sa.Column("n", sa.Integer()))'


def test_two_heads_are_refused(server, tmp_path):
    base = revision("r0", None, START) | revision("r1", "r0", "pass")
    head = base | revision("r2", "r0", ADD)

    with pytest.raises(CommandError, match="Multiple head"):
        upgrade(server, server.new_schema(), tmp_path, head)
    assert findings_between(base, head, "migration-out-of-order")


def test_a_migration_put_before_one_that_has_run_is_skipped(server, tmp_path):
    schema, base = server.new_schema(), revision("r0", None, START) | revision("r1", "r0", "pass")
    head = base | revision("early", "r0", ADD) | revision("r1", "early", "pass")
    upgrade(server, schema, tmp_path / "base", base)
    upgrade(server, schema, tmp_path / "head", head)

    assert ("orders", "n") not in server.columns(schema)
    assert findings_between(base, head, "migration-out-of-order")

"""A throwaway PostgreSQL cluster on a Unix socket, and how its catalogue differs from a replay."""

import contextlib
import glob
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from checkyourself.database.catalog import CLIENTS, NOWHERE
from checkyourself.database.replay.run import Script, replay
from checkyourself.database.replay.session import PLATFORM_SCHEMAS
from checkyourself.database.sql.grammar import quoted
from checkyourself.database.sql.statements import read_script
from tests.support.systems import skip_on_windows

FIXTURES = Path(__file__).parent / "fixtures"
REFUSED = -1
_ROLES = (*CLIENTS, "public")


def find_programs():
    """The folder of the newest server installed, or None."""
    found = [*sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


@contextlib.contextmanager
def running_cluster(programs):
    skip_on_windows("has no socket files for a private cluster")
    # The server refuses to run as root, and a socket's path must be short.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            argv = [programs / program, "-D", f"{folder}/data", *args]
            subprocess.run(argv, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-k {folder} -c listen_addresses= -c fsync=off -c statement_timeout=20s"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
        try:
            yield Cluster(programs, folder)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Cluster:
    def __init__(self, programs, socket):
        self.programs = programs
        self.socket = socket
        self.numbers = itertools.count()
        self.psql("admin", "template1", (FIXTURES / "platform.sql").read_text())

    def client(self, program, user, database, *options, sql=""):
        argv = [self.programs / program, "-h", self.socket, "-U", user, "-d", database, *options]
        env = {"PGCLIENTENCODING": "UTF8"}
        done = subprocess.run(argv, input=sql, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def psql(self, user, database, sql):
        return self.client("psql", user, database, "-XAtq", "-v", "ON_ERROR_STOP=1", sql=sql)

    def new_database(self):
        name = f"app{next(self.numbers)}"
        self.psql("admin", "postgres", f"create database {name} owner postgres")
        return Database(self, name)


class Database:
    def __init__(self, cluster, name):
        self.cluster = cluster
        self.name = name

    def run(self, sql):
        return self.cluster.psql("postgres", self.name, sql)

    def attempt(self, statements, before="", after=""):
        """Each statement's row count, or REFUSED."""
        calls = "".join(f"select extensions.attempt('{s.encode().hex()}');\n" for s in statements)
        return [int(count) for count in self.run(f"{before}\n{calls}{after}").split()]

    def rows_reached(self, sql, claims):
        """How many rows a client's statement reads or writes. Nothing is kept."""
        before = f"begin; set local request.jwt.claims = '{json.dumps(claims)}';"
        before += f"set local role {claims['role']};"
        return max(self.attempt([sql], before, "rollback;")[0], 0)

    def dump(self):
        return self.cluster.client("pg_dump", "postgres", self.name, "--schema-only")

    def facts(self):
        lines = self.run((FIXTURES / "describe.sql").read_text()).splitlines()
        return {tuple(json.loads(line)) for line in lines}

    def differences(self, catalog):
        """What only the server holds, what only the replay holds, and conditions that differ."""
        real, replayed = self.facts(), set(_facts_of(catalog))
        found = [("server", *f) for f in real - replayed] + [
            ("replay", *f) for f in replayed - real
        ]
        return sorted(found, key=str) or self._misread_conditions(catalog)

    def _misread_conditions(self, catalog):
        """Setting each policy to the replay's conditions must leave the server's as they are."""
        statements = [
            f"alter policy {quoted(policy.name)} on {table.name.sql} {clause} ({text})"
            for table in catalog.relations.values()
            for policy in table.policies.values()
            for clause, text in (("using", policy.using), ("with check", policy.check))
            if text
        ]
        listing = "select row_to_json(p) from pg_policies p"
        before = set(self.run(listing).splitlines())
        counts = self.attempt(statements)
        refused = [sql for sql, count in zip(statements, counts, strict=True) if count == REFUSED]
        return refused + sorted(set(self.run(listing).splitlines()) - before)


def replayed(*texts, **options):
    scripts = (Script(f"{n}.sql", read_script(text), **options) for n, text in enumerate(texts))
    return replay(scripts, auto_grant=True)


def _facts_of(catalog):
    for name, relation in catalog.relations.items():
        for p in relation.policies.values():
            roles = "public" if "public" in p.roles else ",".join(sorted(set(p.roles)))
            yield (
                "policy",
                *name,
                p.name,
                p.command,
                p.permissive,
                roles,
                bool(p.using),
                bool(p.check),
            )
        for trigger in relation.triggers.values():
            yield "trigger", *name, trigger.name, trigger.function.name, trigger.enabled
        if name.schema not in PLATFORM_SCHEMAS and relation.origin != NOWHERE:
            flags = bool(relation.row_security), relation.forced, relation.invoker
            yield "relation", *name, relation.kind, *flags
            yield from (("column", *name, c, n) for n, c in enumerate(relation.columns, 1))
            yield from (("grant", *name, *g) for g in relation.grants if g[0] in _ROLES)
    for name in (name for name in catalog.functions if name.schema not in PLATFORM_SCHEMAS):
        for function in catalog.overloads(name):
            types = ",".join(function.types)
            yield "function", *name, types, function.definer
            yield from (("execute", *name, types, g[0]) for g in function.grants if g[0] in _ROLES)
    for schema in catalog.schemas.keys() - PLATFORM_SCHEMAS:
        grants = catalog.schemas[schema]
        yield from (("usage", schema, r) for r, p, _ in grants if p == "usage" and r in _ROLES)
    yield from (("bucket", bucket.name, bucket.public) for bucket in catalog.buckets.values())

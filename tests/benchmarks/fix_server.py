"""An app's schema on a throwaway PostgreSQL server, with a row for each of three users."""

import json
import re

from checkyourself.credentials.redact import redact
from checkyourself.database.sql.grammar import literal, quoted
from checkyourself.database.sql.script import split_script
from checkyourself.database.tools import forward_sql
from tests.benchmarks.fix_stand_ins import stand_ins

# Every key of a user's rows holds that user's id or number, so all of their rows belong together.
USERS = {"me": 1, "other": 2, "admin": 3}
STRANGER = 9
# What a server is, with the service key or with a connection of its own.
SERVICE, OWNER = "service_role", "postgres"
_CALLS_OUT = re.compile(
    r'(?i)\b(?:net|cron|vault|supabase_functions)"?\.|\bhttp\w*\s*\(|dblink|\bprogram\b'
    r"|\bcreate\s+(?:extension|server|subscription|foreign)|\A(?:copy|\\|begin|commit|rollback|set\s)"
)
_PLATFORM = """
create extension pgcrypto schema extensions;
create extension "uuid-ossp" schema extensions;
create publication supabase_realtime;
alter publication supabase_realtime owner to postgres;
alter table auth.users add email_confirmed_at timestamptz, add last_sign_in_at timestamptz;
alter table storage.objects add id uuid default gen_random_uuid(), add unique (bucket_id, name);
"""
# Neither has to do with access, and both would refuse made-up rows.
_LOOSEN = """
select format('alter table %s drop constraint if exists %I', conrelid::regclass, conname)
from pg_constraint where contype in ('f', 'c') and connamespace = 'public'::regnamespace \\gexec
"""
_COLUMNS = """
select json_agg(json_build_array(
  c.relname, a.attname, format_type(a.atttypid, null), t.typcategory, a.attnotnull, a.atthasdef,
  a.attnum in (select unnest(indkey) from pg_index where indrelid = c.oid and indisprimary),
  (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = t.oid)
) order by a.attnum)
from pg_class c join pg_attribute a on a.attrelid = c.oid join pg_type t on t.oid = a.atttypid
where c.relnamespace = 'public'::regnamespace and c.relkind = 'r' and a.attnum > 0
  and not a.attisdropped and a.attgenerated = '';
"""
_STATE = """
select row_to_json(p) from pg_policies p union all
select json_build_array(oid::regprocedure, regexp_replace(prosrc, '\\s', '', 'g'), proconfig)
from pg_proc where pronamespace = 'public'::regnamespace;
"""


def id_of(user):
    return f"00000000-0000-0000-0000-{user:012}"


def constant(kind, category, number):
    """A value of a type, which differs from one number to the next."""
    by_category = {
        "N": str(number),
        "B": str(number > 3),
        "D": f"'2099-01-{number:02} 0{number % 10}:00'",
        "T": f"'{number} days'",
        "A": "'{}'",
        "I": f"'192.0.2.{number}'",
    }
    by_type = {"uuid": literal(id_of(number)), "json": "'{}'", "jsonb": f"'[{number}]'"}
    return by_type.get(kind) or by_category.get(category) or f"'v{number}'"


class Column:
    def __init__(self, row, known):
        _, self.name, self.type, self.category, self.required, self.has_default = row[:6]
        self.is_primary, self.sql = row[6], quoted(self.name)
        self.choices = row[7] or list(known.allowed if known else ())
        self.default = known.default if known else ""
        self.is_key = self.is_primary or self.type == "uuid" or bool(known and known.references)

    def start(self, user):
        """Only the administrator gets an administrator's role. None leaves it to the default."""
        ranks = [choice for choice in self.choices if "admin" in choice]
        if user == USERS["admin"] and (ranks or self.name == "is_admin"):
            return literal(min(ranks, key=len)) if ranks else "true"
        if not self.is_key and (self.has_default or not self.required):
            return None
        plain = [choice for choice in self.choices if choice not in ranks]
        if self.choices:
            return literal((plain or ranks)[0])
        return constant(self.type, self.category, user)

    def others(self):
        """Values of which at least one is not the stored one."""
        if self.choices:
            return [literal(choice) for choice in self.choices[::-1]]
        return [
            constant(self.type, self.category, number)
            for number in (8, 0)[: 1 + (self.category == "B")]
        ]


class Server:
    def __init__(self, cluster, project, database):
        self.db = cluster.new_database()
        self.admin(
            f"{_PLATFORM} alter database {self.db.name} set search_path = public, extensions"
        )
        every = [s for path in database.files for _, s in split_script(forward_sql(project, path))]
        safe = [sql for sql in every if not _CALLS_OUT.search(sql) and redact(sql) == sql]
        self.db.run("".join(stand_ins(project, database.catalog)))
        self.left_out, failed = len(every) - len(safe), self._load(safe)
        self.failed, self.loaded = len(failed), len(safe) - len(failed)
        self.tables = {}
        for row in json.loads(self.admin(_LOOSEN + _COLUMNS).strip() or "[]"):
            known = database.catalog.relations.get(("public", row[0]))
            column = Column(row, known and known.columns.get(row[1]))
            self.tables.setdefault(row[0], {})[column.name] = column
        self._seed(database.catalog)

    def admin(self, sql):
        return self.db.cluster.psql("admin", self.db.name, sql)

    def _load(self, statements):
        """SQL that came too early gets a second try."""
        counts = self.db.attempt(statements, "set check_function_bodies = off;")
        failed = [sql for sql, count in zip(statements, counts, strict=True) if count < 0]
        early = [
            sql for sql in failed if re.match(r"(?is)(?:alter\s+table|do)\b.*\badd\s+column", sql)
        ]
        again = dict(zip(early, self.db.attempt(early), strict=True))
        return [sql for sql in failed if again.get(sql, -1) < 0]

    def _seed(self, catalog):
        rows = [f"truncate public.{quoted(table)} cascade" for table in self.tables]
        for user in (*USERS.values(), STRANGER):
            rows.append(f"insert into auth.users (id, email) values ('{id_of(user)}', 'v{user}')")
        for user in USERS.values():
            has_own = {t for t in self.tables if user == 3 or not re.search("admin|staff", t)}
            rows += (self.insert(table, self.row(table, user)) for table in has_own)
        calls = "".join(f"select extensions.attempt('{sql.encode().hex()}');" for sql in rows)
        self.admin(f"set session_replication_role = replica; {calls}")

    def row(self, table, user):
        values = {name: column.start(user) for name, column in self.tables[table].items()}
        return {name: value for name, value in values.items() if value is not None}

    def insert(self, table, values):
        names, given = ", ".join(map(quoted, values)), ", ".join(values.values())
        return (
            f"insert into public.{quoted(table)} ({names}) overriding system value values ({given})"
        )

    def where(self, table, user):
        keys = [c for c in self.tables[table].values() if c.is_primary]
        return " and ".join(f"{key.sql} = {key.start(user)}" for key in keys) or "true"

    def counts(self, probes):
        """The rows that each (user, set-up, statement) reaches, or -1. None is a visitor."""
        script = ""
        for user, before, sql in probes:
            claims = {"role": user or "anon"}
            if isinstance(user, int):
                claims = {"role": "authenticated", "sub": id_of(user), "email": f"v{user}"}
            role = claims["role"]
            script += (
                f"begin; set local session_replication_role = replica; {before};"
                "set local session_replication_role = origin;"
                f"set local request.jwt.claims = '{json.dumps(claims)}'; set local role {role};"
                f"select extensions.attempt('{sql.encode().hex()}'); rollback;\n"
            )
        return [int(count) for count in self.admin(script).split()]

    def state(self):
        """Policies, grants, row security and functions."""
        return self.db.facts(), sorted(self.admin(_STATE).splitlines())

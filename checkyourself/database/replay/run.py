"""Replays scripts in order."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from checkyourself.database.catalog import Bucket, Catalog
from checkyourself.database.replay import privileges, relations, removal, renaming
from checkyourself.database.replay.blocks import Runner
from checkyourself.database.replay.session import Session
from checkyourself.database.sql import changes
from checkyourself.database.sql.changes import Signature, Statement


class Script(NamedTuple):
    path: str
    statements: tuple[Statement, ...]
    # Not a migration: nothing says when it ran.
    loose: bool = False
    lists_grants: bool = False
    omits_security: bool = False


def replay(scripts: Iterable[Script], auto_grant: bool) -> Catalog:
    """`auto_grant` starts with Supabase's default privileges on the schema `public`."""
    session = Session(auto_grant)
    for script in scripts:
        session.search_path = ("public",)
        session.loose, session.lists_grants = script.loose, script.lists_grants
        session.omits_security = script.omits_security
        for statement in script.statements:
            session.move_to(script.path, statement.line, (statement.line, statement.end_line))
            try:
                _apply(session, statement)
            except RecursionError:
                session.catching = False
                session.doubt("a statement that nests too deeply")
    session.settle_identities()
    return session.catalog


def _apply(session: Session, statement: Statement) -> None:
    _ACTIONS[statement.kind](session, statement.change)


def _create_function(session: Session, change: changes.CreateFunction) -> None:
    name = session.new_name(change.function.name)
    function = change.function._replace(name=name, origin=session.origin)
    for old in session.functions(Signature(name, function.types)):
        session.put_function(
            function._replace(grants=old.grants, identity=old.identity, replaced=old.body)
        )
        return
    grants = session.default_grants("function", name.schema)
    identity = session.new_identity(name, "()", *function.parameters, *function.types)
    session.put_function(function._replace(grants=grants, identity=identity))


def _set_security(session: Session, change: changes.SetSecurity) -> None:
    for function in session.functions(change.target):
        session.put_function(function._replace(definer=change.definer, origin=session.origin))


def _set_event_trigger(session: Session, change: changes.SetEventTrigger) -> None:
    triggers = session.event_triggers
    if change.function:
        triggers[change.name] = session.resolve(change.function, session.catalog.functions), True
    elif change.name in triggers:
        triggers[change.name] = triggers[change.name][0], change.enabled


def _serve_schemas(session: Session, change: changes.ServeSchemas) -> None:
    session.catalog.served[:] = change.schemas


def _extend_enum(session: Session, change: changes.ExtendEnum) -> None:
    enums = session.catalog.enums
    if change.anew:
        enums[change.name] = change.values
    elif change.name in enums:
        enums[change.name] = tuple(dict.fromkeys(enums[change.name] + change.values))


def _create_schema(session: Session, change: changes.CreateSchema) -> None:
    session.catalog.schemas.setdefault(change.name, frozenset())


def _set_search_path(session: Session, change: changes.SetSearchPath) -> None:
    session.search_path = change.schemas or ("public",)


def _set_bucket(session: Session, change: changes.SetBucket) -> None:
    if change.public is None:
        session.catalog.buckets.pop(change.name, None)
    else:
        session.catalog.buckets[change.name] = Bucket(change.name, change.public, session.origin)


_ACTIONS: dict[type, Callable[[Session, Any], None]] = {
    changes.CreateRelation: relations.create_relation,
    changes.AlterRelation: relations.alter_relation,
    changes.UseTable: relations.use_table,
    changes.SetPolicy: relations.set_policy,
    changes.CreateTrigger: relations.create_trigger,
    changes.Rename: renaming.rename,
    changes.Drop: removal.drop,
    changes.Grant: privileges.apply_grant,
    changes.CreateFunction: _create_function,
    changes.SetSecurity: _set_security,
    changes.SetEventTrigger: _set_event_trigger,
    changes.ServeSchemas: _serve_schemas,
    changes.ExtendEnum: _extend_enum,
    changes.CreateSchema: _create_schema,
    changes.SetSearchPath: _set_search_path,
    changes.SetBucket: _set_bucket,
    changes.RunBlock: lambda session, change: Runner(session, _apply).run_block(change.body, {}),
    changes.RunQuery: lambda session, change: Runner(session, _apply).run_query(change.text, {}),
    changes.NotUnderstood: lambda session, change: session.doubt(*change),
}

"""GRANT, REVOKE and default privileges."""

from checkyourself.database.catalog import CLIENTS, Grants, Relation, holds
from checkyourself.database.replay.session import Session
from checkyourself.database.sql.changes import Grant


def apply_grant(session: Session, change: Grant) -> None:
    if change.default:
        for schema in change.schemas or ("",):
            key = change.kind, schema
            session.defaults[key] = _changed(session.defaults.get(key, frozenset()), change)
    elif change.kind == "schema":
        schemas = session.catalog.schemas
        for schema in change.schemas:
            schemas[schema] = _changed(schemas.get(schema, frozenset()), change)
    elif change.kind == "function":
        functions = [f for target in change.targets for f in session.functions(target)]
        for name in session.catalog.functions if change.schemas else ():
            functions += session.catalog.overloads(name) if name.schema in change.schemas else ()
        for function in functions:
            session.put_function(function._replace(grants=_changed(function.grants, change)))
    else:
        for relation in _relations(session, change):
            _grant_on(session, relation, change)


def _relations(session: Session, change: Grant) -> list[Relation]:
    if change.schemas:
        return [r for r in session.relations.values() if r.name.schema in change.schemas]
    # With no keyword, the name may be a sequence's.
    names = (target.name for target in change.targets if not target.name.name.endswith("_seq"))
    return list(filter(None, map(session.require, names)))


def _grant_on(session: Session, relation: Relation, change: Grant) -> None:
    grants = _changed(relation.grants, change)
    if grants != relation.grants:
        gained = (g for g in grants - relation.grants if g[0] in (*CLIENTS, "public"))
        opens = any(not holds(relation.grants, *grant) for grant in gained)
        session.update(
            relation, grants=grants, granted=session.origin if opens else relation.granted
        )


def _changed(grants: Grants, change: Grant) -> Grants:
    """Revoking a table's privilege revokes its columns' too. The reverse changes nothing."""
    named = {(role, *privilege) for role in change.roles for privilege in change.privileges}
    if change.granting:
        return grants if named <= grants else grants | named
    return frozenset(g for g in grants if g not in named and (g[0], g[1], "") not in named)

"""Keeps users from reading some columns of others' rows."""

from collections.abc import Sequence

from checkyourself.access.remedies.columns import NEW_COLUMNS, Held
from checkyourself.access.remedies.statements import ROLES, without_grants
from checkyourself.database.catalog import SIGNED_IN, Relation, holds
from checkyourself.vocabulary.secrets import is_credential_column


def with_tokens(table: Relation, names: Sequence[str]) -> list[str]:
    """A grant of the other columns must not name a secret."""
    return list(dict.fromkeys([*names, *filter(is_credential_column, table.columns)]))


def without_reading(table: Relation, role: str, names: Sequence[str]) -> Held:
    """The role reads the other columns as before."""
    roles = ROLES if role == SIGNED_IN else ("public", role)
    shown = {
        (client, "select", name)
        for client in ROLES[1:]
        for name in table.columns
        if client in roles and name not in names and holds(table.grants, client, "select", name)
    }
    if SIGNED_IN not in roles and ("public", "select", "") in table.grants:
        shown.add((SIGNED_IN, "select", ""))
    grants = without_grants(table.grants, roles, "select") | shown
    return Held(table._replace(grants=grants), NEW_COLUMNS)

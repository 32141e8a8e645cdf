"""What triggers demand of a row, whoever writes it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.bodies import block_of, expr_of
from checkyourself.database.catalog import Catalog, Function, Relation
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.sql.procedural import Step, all_steps
from checkyourself.database.sql.terms import Expr


class Needed(NamedTuple):
    """A key of a new user's metadata, without which the sign-up is rolled back."""

    key: str
    table: str
    function: Function


def values_demanded(
    catalog: Catalog, table: Relation, command: str, column: str
) -> Iterator[tuple[set[str], Function]]:
    """The lists of `if new.column not in (...) then raise`."""
    steps = list(_certain_steps(catalog, table, command))
    if any(f"new.{column}" in step.variables for step in _every_step(catalog, table)):
        return
    for step, function in steps:
        test = expr_of(step)
        if step.kind != "if" or [s.kind for s in step.body] != ["raise"] or not test.is_op("not"):
            continue
        listed = test.args[0]
        is_of_column = listed.is_op("in") and listed.args[0].value == f"new.{column}"
        if is_of_column and {item.kind for item in listed.args[1].args} == {"string"}:
            yield listed.args[1].strings(), function


def metadata_needed(catalog: Catalog) -> Iterator[Needed]:
    accounts = catalog.relations.get(ACCOUNTS)
    if accounts is None or any(trigger.before for trigger in accounts.triggers.values()):
        return
    for step, function in _certain_steps(catalog, accounts, "insert"):
        query = expr_of(step).query if step.kind == "sql" else None
        if not query or query.verb != "insert" or query.where.kind != "bool":
            continue
        table = catalog.relation(name) if (name := query.sources[0].table) else None
        if not table or any(t.before and "insert" in t.events for t in table.triggers.values()):
            continue
        for target in query.targets:
            column, key = table.columns.get(target.name), _metadata_key(target.expr)
            if key and column and not column.nullable:
                yield Needed(key, table.name.name, function)


def _metadata_key(expr: Expr) -> str:
    if not expr.is_op("->>") or expr.args[0].last_name != "raw_user_meta_data":
        return ""
    return expr.args[1].value if expr.args[1].kind == "string" else ""


def _every_step(catalog: Catalog, table: Relation) -> Iterator[Step]:
    for trigger in table.triggers.values():
        for function in catalog.overloads(trigger.function):
            yield from all_steps(block_of(function) or ())


def _certain_steps(
    catalog: Catalog, table: Relation, command: str
) -> Iterator[tuple[Step, Function]]:
    """Those that every row meets: in no branch, under no handler, and before any way out."""
    for trigger in table.triggers.values():
        if not trigger.enabled or command not in trigger.events or trigger.detail.strip():
            continue
        for function in catalog.overloads(trigger.function):
            for step in block_of(function) or ():
                yield step, function
                if any(inner.kind == "return" for inner in all_steps((step,))):
                    break

"""Which model an expression stands for: the class itself, a query of it, or one of its rows."""

from checkyourself.database.schema.model import Table
from checkyourself.database.uses.use import Mapped
from checkyourself.languages.bindings import binding_of, slot_of, target_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import function_at
from checkyourself.languages.references import changes
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    called_name,
    chain_of,
    last_name,
    owner_of,
)

# The methods that give one row, those that leave a query's rows whole, and those that do not.
_ONE = frozenset(
    "get aget first last one one_or_none create acreate latest earliest get_object_or_404 "
    "get_or_404 first_or_404".split()
)
_MANY = frozenset("all filter filter_by exclude order_by select_related prefetch_related".split())
_RESHAPING = frozenset("values values_list annotate with_entities add_columns select".split())


def is_model(cursor: Cursor, model: Table) -> bool:
    if cursor.op in MEMBERS and cursor.text in ("c", "columns"):
        cursor = cursor.part(0)
    target = target_of(cursor)
    return isinstance(target, Cursor) and (target.path, target.text) == (model.path, model.name)


def is_row(value: Cursor, mapped: Mapped) -> bool:
    """Whether it is a variable that is set once, to a row of the model."""
    binding = binding_of(value) if value.op is Op.NAME else None
    slots = [slot for use in changes(binding) if (slot := slot_of(use))] if binding else []
    if len(slots) != 1:
        return False
    owner, keys, _ = slots[0]
    if owner.op is Op.FUNCTION:
        return _is_given_row(owner, value.text, mapped.model)
    given = value_of(owner.part(1))
    if keys or given.op is not Op.CALL:
        return False
    steps = chain_of(given)
    is_whole = _RESHAPING.isdisjoint(map(called_name, steps)) and not any(
        argument(step, 1) for step in steps if called_name(step) == "query"
    )
    if called_name(given) in (_MANY if owner.op is Op.LOOP else _ONE) and is_whole:
        return queried(given, mapped) is mapped.model
    return owner.op is not Op.LOOP and is_model(given.part(0), mapped.model)


def _is_given_row(function: Cursor, name: str, model: Table) -> bool:
    """A parameter that is annotated so, or the `self` of one of the model's own methods."""
    if name == "self":
        owner = function.around(Op.CLASS)
        return owner is not None and (owner.path, owner.text) == (model.path, model.name)
    parameters = function_at(function.project, function.path, *function.span).parameters
    hints = (p.annotation for p in parameters if p.pattern.text == name and p.annotation)
    return any(h.op is Op.NAME and is_model(function.naming(h.text), model) for h in hints)


def queried(call: Cursor, mapped: Mapped, hops: int = 2) -> Table | None:
    """The model that a chain of calls starts from, as in `Post.objects` and `db.query(Post)`."""
    steps = chain_of(call)
    given = (argument(step, 0) for step in steps if called_name(step) in ("query", "select"))
    shortcut = argument(call, 0) if called_name(call).endswith("_or_404") else None
    starts = [*(s for s in steps[:2] if s.op is not Op.CALL), *filter(None, (*given, shortcut))]
    # After a join, `filter_by` is about the table that was joined.
    if any(last_name(step) in ("join", "outerjoin") for step in steps):
        return None
    for start in starts:
        for table in (mapped.model, *mapped.schema.tables):
            if table.name == last_name(start) and is_model(start, table):
                return table if _stays_on(start, steps) else None
    value = value_of(steps[0])
    return (
        queried(value, mapped, hops - 1)
        if hops and value.op is Op.CALL and _stays_on(steps[0], steps)
        else None
    )


def _stays_on(start: Cursor, steps: list[Cursor]) -> bool:
    """`Post.objects.get().tags.filter()` has gone on to another table."""
    later = steps[steps.index(start) + 1 :] if start in steps else steps
    attributes = [step for step in later if step.op in MEMBERS and not step.is_part(Op.CALL, 0)]
    return start not in steps or all(
        owner_of(step) == start and start.text[:1].isupper() for step in attributes
    )

"""Whether a table's triggers keep a user from setting a column of their own row."""

from collections.abc import Iterator

from checkyourself.database.bodies import expr_of, functions_called
from checkyourself.database.catalog import NOWHERE, SIGNED_IN, Catalog, Origin, Relation, Trigger
from checkyourself.database.logic.caller import starting_value
from checkyourself.database.logic.evaluator import Evaluator
from checkyourself.database.logic.routines import TooLong
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.values import NULL, OPAQUE, Atom, certain
from checkyourself.database.logic.ways import Way, Ways, all_of, only, open_ways
from checkyourself.database.replay.session import WORD
from checkyourself.database.sql.procedural import Step
from checkyourself.database.sql.script import without_comments
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.scripts import is_timestamp_function

_REJECTS = Regex(r"\braise\s+(?!notice|log|warning|info|debug)|\breturn\s+(?:null|old)\b")
_WHOLE_ROW = Regex(r"\b(?:to_jsonb?|row_to_json|hstore)\s*\(\s*new\b")
_ASSIGNED = Regex(r'(?:;|\bbegin|\bthen|\belse)\s*new\."?(\w+)"?\s*:?=')
_CHOSEN, _BEFORE, _ROW = Atom("argument", "<chosen>"), Atom("data", "<before>"), Atom("data", "row")
# The user changes a value that is there.
_CHANGED = Way(
    assumes=frozenset(
        (question, False)
        for question in ("<chosen> = <before>", "<before> = <chosen>", "<before> is null")
    )
)


def is_guarded(catalog: Catalog, table: Relation, command: str, column: str) -> bool:
    return any(
        _may_guard(catalog, trigger, command, column)
        and not _lets_through(catalog, table, trigger, command, column)
        for trigger in table.triggers.values()
    )


def unguarded_at(catalog: Catalog, table: Relation, command: str, column: str) -> Origin:
    """The line that last took a guard of the column away, if there ever was one."""
    origins = [at for at, trigger in table.lifted if _may_guard(catalog, trigger, command, column)]
    for trigger in table.triggers.values():
        for function in catalog.overloads(trigger.function):
            if _code_guards(without_comments(function.replaced).lower(), trigger, column):
                origins.append(function.origin)
    return max(origins, default=NOWHERE)


def _may_guard(catalog: Catalog, trigger: Trigger, command: str, column: str) -> bool:
    """Whether a trigger has the means to refuse or undo a write of the column."""
    if not trigger.enabled or command not in trigger.events:
        return False
    if command == "update" and trigger.columns and column not in trigger.columns:
        return False
    functions = functions_called(catalog, f"{trigger.function.sql}()")
    code = " ".join(without_comments(function.body) for function in functions).lower()
    if not code:
        return trigger.before and not is_timestamp_function(trigger.function.name)
    return _code_guards(code, trigger, column)


def _code_guards(code: str, trigger: Trigger, column: str) -> bool:
    name = column.lower()
    if trigger.before and name in _ASSIGNED.findall(code):
        return True
    is_watched = column in trigger.columns or name in WORD.findall(f"{trigger.detail} {code}")
    return (is_watched or bool(_WHOLE_ROW.search(code))) and bool(_REJECTS.search(code))


def _lets_through(
    catalog: Catalog, table: Relation, trigger: Trigger, command: str, column: str
) -> bool:
    """Whether it keeps any value that a new user writes, as when its test comes to NULL."""

    def kept(_: Evaluator, step: Step, scope: Scope, reach: Ways) -> Iterator[tuple[bool, Ways]]:
        is_kept = step.text.lower() == "new" or not trigger.before
        if table.name.name in (name.name for name in expr_of(step).tables() if step.kind == "sql"):
            # It may put the old value back.
            yield False, reach
        elif step.kind == "return" and not scope.depth and is_kept:
            yield True, all_of(reach, scope.value_of(f"new.{column}").get(_CHOSEN, frozenset()))

    functions = catalog.overloads(trigger.function)
    if not functions or _WHOLE_ROW.search(functions[0].body.lower()):
        return False
    evaluator, scope = Evaluator(catalog, SIGNED_IN, kept), Scope(catalog, functions[0])
    first = evaluator.caller.first_row(table.name)
    is_null = command == "insert" or (first is not None and starting_value(first, column) == NULL)
    atoms = {"new": _ROW, "old": _ROW, f"new.{column}": _CHOSEN}
    atoms |= {
        f"old.{column}": NULL if is_null else _BEFORE,
        "tg_op": Atom("const", command.upper()),
    }
    scope.variables = {name: certain(atom) for name, atom in atoms.items()}
    evaluator.routines.reach = only(_CHANGED)
    try:
        evaluator.routines.run(scope, OPAQUE)
    except (TooLong, RecursionError):
        return False
    events = evaluator.routines.events
    if not trigger.before and any(not is_return for is_return, _ in events):
        return False
    return any(_CHANGED in open_ways(ways) for is_return, ways in events if is_return)

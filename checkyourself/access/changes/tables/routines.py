"""Compares what views and functions do with their owner's rights."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from checkyourself.access.changes.tables.differences import Subject, Widening, in_code
from checkyourself.access.changes.tables.gains import ANYONE, Condition, Fate, Right, Setting, gains
from checkyourself.access.changes.tables.pairing import Sides, code_of, parameter_names
from checkyourself.access.changes.tables.policies import COMMANDS, Version
from checkyourself.access.tables.relations import callers_of
from checkyourself.database.bodies import expr_of, functions_called, knows_caller, steps_of
from checkyourself.database.catalog import CLIENTS, Function, Origin, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.formulas.callers import about_caller
from checkyourself.database.formulas.conditions import Translator
from checkyourself.database.formulas.implication import is_covered
from checkyourself.database.formulas.operations import Operations, of_function, of_view
from checkyourself.database.formulas.scope import Renames
from checkyourself.database.formulas.ways import ALWAYS, NEVER, TooLarge, Ways, any_of
from checkyourself.database.reach import is_granted
from checkyourself.database.replay.doubts import doubt_about
from checkyourself.database.sql.grammar import Name, names_called
from checkyourself.database.sql.script import without_comments
from checkyourself.database.views import written_through
from checkyourself.model.finding import Location

_VERBS = {command: verb for verb, command in reversed(COMMANDS.items())}
_VERBS |= {"execute": "call", "call": "call"}
# With the server's, to see the statements that refuse every client.
_ROLES = (*CLIENTS, "service_role")
_CHECK = "a check of the caller"
# A command and a table.
_Act = tuple[str, Name]


class _Version(NamedTuple):
    database: Database
    renames: Renames
    location: Location
    # The commands that each role may ask of it.
    allows: Callable[[str, str], bool]
    as_owner: bool
    operations: Callable[[Translator], Operations]

    def acts(self, role: str) -> dict[_Act, list[Ways]]:
        """Each statement's ways, under the base's names for tables."""
        found: dict[_Act, list[Ways]] = {}
        translator = Translator(self.database.catalog, role, self.renames)
        for (command, table, _), ways in self.operations(translator).items():
            found.setdefault((command, self.renames.tables.get(table, table)), []).append(ways)
        return found

    def direct(self, role: str, act: _Act, by_api: bool = True) -> list[Condition]:
        """What the role may do with the table itself, whose schema the API may not serve."""
        name = next((new for new, old in self.renames.tables.items() if old == act[1]), act[1])
        table, verb = self.database.catalog.relations.get(name), _VERBS[act[0]]
        if table is None or table.kind != "table":
            return []
        version = Version(self.database, table, self.renames)
        may = version.is_granted(role, verb) if by_api else holds(table.grants, role, act[0])
        return version.conditions(role, verb) if may else []


def function_widenings(sides: Sides, old: Function, new: Function) -> Iterator[Widening]:
    helpers = sides.edited_helpers(without_comments(new.body))
    before, after = callers_of(sides.base, old), callers_of(sides.head, new)
    is_edited = code_of(old) != code_of(new)
    if not (new.definer and after and (is_edited or helpers or set(after) - set(before))):
        return
    names = parameter_names(old.parameters, new.parameters)
    versions = (
        _Version(
            sides.base,
            Renames(),
            old.origin.location,
            lambda role, _: role in before,
            old.definer,
            lambda translator: of_function(translator, old, {}),
        ),
        _Version(
            sides.head,
            sides.renames,
            new.origin.location,
            lambda role, _: role in after,
            True,
            lambda translator: of_function(translator, new, names),
        ),
    )
    subject, is_helper = (
        Subject("function", str(new.name), new.name.sql),
        _is_helper(sides.head, new),
    )
    asked = knows_caller(sides.base.catalog, without_comments(old.body))
    for found in _compared(sides, subject, *versions, may_have_lost=asked or not is_edited):
        if is_helper and found.verb == "read":
            continue
        if not old.definer:
            found = found._replace(because="it runs with its owner's rights")
        elif not found.because and not is_edited and helpers:
            was, now = helpers[0]
            because = f"`{now.name}()` changed"
            found = found._replace(was=was.origin.location, at=now.origin.location, because=because)
        elif not found.because:
            found = _with_lost_test(found, old, new)
        is_doubted = doubt_about(sides.head.catalog, new) or _unknown_calls(
            sides.head, new
        ) - _unknown_calls(sides.base, old)
        yield found._replace(fate=min(found.fate, Fate.UNCONFIRMED)) if is_doubted else found


def _is_helper(database: Database, function: Function) -> bool:
    """Policies need it to read past row security, and clients to be able to run it."""
    policies = (p for table in database.catalog.relations.values() for p in table.policies.values())
    conditions = " ".join(f"{policy.using} {policy.check}" for policy in policies)
    return function.returns == "boolean" or function in functions_called(
        database.catalog, conditions
    )


def _unknown_calls(database: Database, function: Function) -> set[Name]:
    """Functions that it runs for their own sake, and that no SQL here defines. One may refuse."""
    steps = (s for s in steps_of(function) or () if s.kind == "sql" and not s.variables)
    alone = (s.text for s in steps if (query := expr_of(s).query) and not query.sources)
    called = (name for text in alone for name in names_called(text)[:1])
    return {name for name in called if not database.catalog.overloads(name)}


def _with_lost_test(found: Widening, old: Function, new: Function) -> Widening:
    """Quotes the first test that the body no longer has."""
    kept = {" ".join(step.text.split()) for step in steps_of(new) or ()}
    for step in steps_of(old) or ():
        if step.kind == "if" and " ".join(step.text.split()) not in kept:
            return found._replace(needed=f"to get past {in_code(f'if {step.text}')}")
    return found


def view_widenings(sides: Sides, old: Relation, new: Relation) -> Iterator[Widening]:
    helpers = sides.edited_helpers(new.query)
    is_edited = (old.query.split(), old.invoker, old.kind) != (
        new.query.split(),
        new.invoker,
        new.kind,
    )
    if new.invoker or not (is_edited or helpers or old.grants != new.grants):
        return
    subject = Subject("view", str(new.name), new.name.sql)
    if old.kind == "table":
        return
    versions = _view(sides.base, Renames(), old), _view(sides.head, sides.renames, new)
    asked = old.invoker or not is_edited or knows_caller(sides.base.catalog, old.query)
    for found in _compared(sides, subject, *versions, may_have_lost=asked):
        if old.invoker:
            found = found._replace(because="the view no longer has `security_invoker`")
        elif found.because:
            found = found._replace(at=max(new.granted, new.origin).location)
        elif helpers and not is_edited:
            was, now = helpers[0]
            because = f"`{now.name}()` changed"
            found = found._replace(was=was.origin.location, at=now.origin.location, because=because)
        is_doubted = doubt_about(sides.head.catalog, new)
        yield found._replace(fate=min(found.fate, Fate.UNCONFIRMED)) if is_doubted else found


def _view(database: Database, renames: Renames, view: Relation) -> _Version:
    def operations(translator: Translator) -> Operations:
        reads = of_view(translator, view)
        commands = ("update", "delete") if written_through(database.catalog, view) else ()
        return reads | {
            key._replace(command=c): ways for key, ways in reads.items() for c in commands
        }

    def allows(role: str, command: str) -> bool:
        return is_granted(database, view, role, command)

    return _Version(
        database, renames, _made_at(view).location, allows, not view.invoker, operations
    )


def _made_at(view: Relation) -> Origin:
    return view.origin if view.origin.path else view.granted


def _compared(
    sides: Sides, subject: Subject, old: _Version, new: _Version, may_have_lost: bool
) -> Iterator[Widening]:
    """`may_have_lost` says whether to mention it if they cannot be compared."""
    try:
        before, after = ({role: side.acts(role) for role in _ROLES} for side in (old, new))
        acts = {act for found in before.values() for act in found}
        for act in sorted(acts & {act for found in after.values() for act in found}):
            is_more = _statements(after, act) > _statements(before, act)
            had = Right(*(_held(old, role, act, before[role].get(act, [])) for role in CLIENTS))
            roles = zip(CLIENTS, had, strict=True)
            has = Right(*(_beyond(new, r, act, after[r].get(act, []), held) for r, held in roles))
            for found in _widenings(sides, subject, act, old, had, has):
                # Another statement on the same table may be a new feature's.
                yield found._replace(fate=min(found.fate, Fate.UNCONFIRMED)) if is_more else found
    except (TooLarge, RecursionError):
        if may_have_lost:
            yield Widening(
                subject, "call", Fate.UNCONFIRMED, "", _CHECK, old.location, "", new.location
            )


def _statements(by_role: dict[str, dict[_Act, list[Ways]]], act: _Act) -> int:
    return max(len(acts.get(act, ())) for acts in by_role.values())


def _held(old: _Version, role: str, act: _Act, statements: list[Ways]) -> list[Condition]:
    if not old.allows(role, act[0]):
        return []
    if not old.as_owner:
        return old.direct(role, act, by_api=False)
    return [Condition("", old.location, frozenset(map(about_caller, ways))) for ways in statements]


def _beyond(
    new: _Version, role: str, act: _Act, statements: list[Ways], had: Sequence[Condition]
) -> list[Condition]:
    """What it still does for the role, and what more than before that the role cannot do alone."""
    ways = any_of(statements) if new.allows(role, act[0]) else NEVER
    held = {way for condition in had for way in condition.ways}
    known = held.union(*(condition.ways for condition in new.direct(role, act) if ways))
    kept = {way for way in held if is_covered(way, set(map(about_caller, ways)))}
    extra = {about_caller(way) for way in ways if not is_covered(way, known)}
    return [Condition("", new.location, frozenset(kept | extra))]


def _widenings(
    sides: Sides, subject: Subject, act: _Act, old: _Version, had: Right, has: Right
) -> Iterator[Widening]:
    verb, refusal = _VERBS[act[0]], Condition("", old.location, NEVER)
    for gain in gains(had, has, Setting(verb, sides.newcomer, sides.new_values, refusal)):
        role = CLIENTS[gain.gainers != ANYONE]
        before = gain.before or refusal
        needed = in_code(before.text) if before.text else _CHECK if before.ways - ALWAYS else ""
        yield Widening(
            subject,
            verb,
            gain.fate,
            gain.gainers,
            "a signed-in user" if gain.needed_account else needed,
            before.location,
            "",
            gain.after.location,
            "" if old.allows(role, act[0]) else f"it is granted to `{role}`",
            str(act[1]),
        )

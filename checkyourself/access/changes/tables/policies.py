"""Compares what row security and grants let clients do with one table or bucket."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.changes.tables.causes import Causes, signature
from checkyourself.access.changes.tables.differences import Subject, Widening, in_code
from checkyourself.access.changes.tables.gains import (
    ANY_USER,
    ANYONE,
    Condition,
    Fate,
    Gain,
    Right,
    Setting,
    gains,
)
from checkyourself.access.changes.tables.pairing import Sides
from checkyourself.database.buckets import buckets_named
from checkyourself.database.catalog import ANON, CLIENTS, SIGNED_IN, Policy, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.formulas.callers import gates_of, picks_rows
from checkyourself.database.formulas.conditions import Translator
from checkyourself.database.formulas.implication import implies, is_covered
from checkyourself.database.formulas.scope import Renames, Scope, Searched
from checkyourself.database.formulas.searches import row_of, through_each
from checkyourself.database.formulas.ways import (
    ALWAYS,
    NEVER,
    TARGET,
    Term,
    TooLarge,
    all_of,
    const,
    having,
)
from checkyourself.database.meaning import entitlements, owner_columns, personal_columns
from checkyourself.database.reach import is_granted
from checkyourself.model.wording import listed

COMMANDS = {"read": "select", "insert": "insert", "update": "update", "delete": "delete"}
COMMANDS |= {"write": "update"}


class Version(NamedTuple):
    """A table on one side, or the part of `storage.objects` that is one bucket."""

    database: Database
    table: Relation
    renames: Renames
    bucket: str = ""

    @property
    def is_served(self) -> bool:
        return bool(self.bucket) or self.table.name.schema in self.database.settings.schemas

    def is_granted(self, role: str, verb: str) -> bool:
        if not self.is_served:  # A view, a function or the server reads it for a user.
            is_held = role == SIGNED_IN or holds(self.table.grants, role, COMMANDS[verb])
            return is_held and bool(self.table.policies)
        return bool(self.bucket) or is_granted(self.database, self.table, role, COMMANDS[verb])

    def right(self, verb: str) -> Right:
        return Right(
            *(self.conditions(r, verb) if self.is_granted(r, verb) else [] for r in CLIENTS)
        )

    def conditions(self, role: str, verb: str, as_written: bool = False) -> list[Condition]:
        """Whatever the grants are. `as_written` leaves other tables' row security out."""
        table, catalog = self.table, self.database.catalog
        if verb == "read" and (bucket := catalog.buckets.get(self.bucket)) and bucket.public:
            return [Condition("true", bucket.origin.location, ALWAYS, bucket)]
        if table.row_security is False:
            return [Condition("true", max(table.secured, table.origin).location, ALWAYS)]
        fixed = {Term("column", "bucket_id"): const(self.bucket)} if self.bucket else {}
        translator, is_new = (
            Translator(catalog, role, self.renames, fixed),
            verb in ("insert", "write"),
        )
        translator.applies_row_security = not as_written
        row = row_of(translator, table, TARGET)
        # A new row is not yet among those that a subquery finds.
        itself = having(row._replace(table="", keys=()) if is_new else row)
        found = through_each(translator, Searched("", row, table), COMMANDS[verb], is_new, Scope())
        return [
            Condition(text_of(policy, verb), policy.origin.location, all_of((ways, itself)), policy)
            for policy, ways in found
        ]


def text_of(policy: Policy, verb: str) -> str:
    return (verb in ("insert", "write") and policy.check) or policy.using


class TableComparison:
    def __init__(
        self,
        sides: Sides,
        causes: Causes,
        old: Relation,
        new: Relation,
        bucket: str = "",
        was: str = "",
    ) -> None:
        """`was` is the base's bucket, if that is another."""
        self.sides, self.causes = sides, causes
        self.old = Version(sides.base, old, Renames(), was or bucket)
        self.new = Version(sides.head, new, sides.renames, bucket)
        self.subject = Subject("table", str(new.name), new.name.sql)
        if bucket:
            self.subject = Subject("bucket", bucket, f"bucket {bucket}")

    def widenings(self) -> Iterator[Widening]:
        if not self.causes.touch(self.old.table, self.new.table, self.new.bucket):
            return
        reached: dict[object, Fate] = {}
        for verb in COMMANDS:
            try:
                found = [*self._gains(verb)]
                yield from self._columns(verb) if self.old.is_served else ()
            except (TooLarge, RecursionError):
                found = [*self._incomparable(verb)]
            for gain in found:
                if verb == "update":
                    reached[gain.after.source] = gain.fate
                elif verb == "write" and gain.after.source in reached:
                    # The policy is reported for the rows that it reaches, or is a new feature's.
                    if reached[gain.after.source] > Fate.EXTENDED or gain.fate is Fate.EXTENDED:
                        continue
                    gain = gain._replace(fate=min(gain.fate, Fate.LOOSENED))
                yield from self._explained(verb, gain)

    def _gains(self, verb: str) -> Iterator[Gain]:
        before, after = self.old.right(verb), self.new.right(verb)
        if verb == "write":
            updating = (any(c.ways for c in side) for side in self.old.right("update"))
            after = Right(*(side if can else [] for side, can in zip(after, updating, strict=True)))
        fresh = self.sides.new_values | self.sides.new_columns(self.new.table)
        setting = Setting(
            verb, self.sides.newcomer, fresh, self._refusal(verb), str(self.old.table.name)
        )
        for gain in gains(before, after, setting):
            is_new = gain.fate <= Fate.UNCONFIRMED and not gain.gainers
            gain = self._left_to_others(verb, gain) if is_new else gain
            if self.old.is_served:
                yield self._by_grant(verb, gain) if gain.fate is Fate.EXTENDED else gain
            elif gain.before and gain.fate >= Fate.WEAKENED:
                yield gain._replace(fate=Fate.WEAKENED, gainers="")

    def _left_to_others(self, verb: str, gain: Gain) -> Gain:
        """A subquery that lost its test of the caller finds all that its table shows them."""
        before, after = (side.conditions(SIGNED_IN, verb, True) for side in (self.old, self.new))
        written = (way for c in after if c.source == gain.after.source for way in c.ways)
        for way in (
            way for way in written if implies(gain.way, way) and not implies(way, gain.way)
        ):
            for had in before:
                if any(implies(old, way) and not implies(way, old) for old in had.ways):
                    return gain._replace(fate=Fate.WEAKENED, before=had)
        return gain

    def _refusal(self, verb: str) -> Condition | None:
        """What stood against all clients: row security, or a policy that is no longer there."""
        old, new = self.old.table, self.new.table
        if new.row_security is False and old.row_security:
            return Condition("", old.secured.location, NEVER)
        before, after = (v.database.catalog.buckets.get(v.bucket) for v in (self.old, self.new))
        if verb == "read" and before and after and after.public:
            return Condition("", before.origin.location, NEVER)
        kept = set(map(signature, new.policies.values()))
        for policy in old.policies.values():
            is_here = not self.old.bucket or self.old.bucket in buckets_named(policy)
            if (
                is_here
                and policy.command in ("all", COMMANDS[verb])
                and signature(policy) not in kept
            ):
                return Condition(text_of(policy, verb), policy.origin.location, NEVER, policy)
        return None

    def _by_grant(self, verb: str, gain: Gain) -> Gain:
        """A right that the policies always gave, and that only the lack of a grant withheld."""
        role = ANON if gain.gainers == ANYONE else SIGNED_IN
        is_secured = self.old.table.row_security is False and self.new.table.row_security
        if self.old.is_granted(role, verb) or is_secured:
            return gain
        for had in (c for c in self.old.conditions(role, verb) if is_covered(gain.way, c.ways)):
            was_used = any(self.old.is_granted(r, other) for r in CLIENTS for other in COMMANDS)
            fate = Fate.REMOVED if gain.gainers else Fate.WEAKENED if was_used else Fate.LOOSENED
            return gain._replace(fate=fate, before=had)
        return gain

    def _incomparable(self, verb: str) -> Iterator[Gain]:
        policies = self.new.table.policies.values()
        for policy in (p for p in policies if p.command in ("all", COMMANDS[verb])):
            now = Condition(text_of(policy, verb), policy.origin.location, NEVER, policy)
            yield Gain(Fate.UNCONFIRMED, "", self._refusal(verb) or now, now)

    def _explained(self, verb: str, gain: Gain) -> Iterator[Widening]:
        needed = in_code(gain.before.text) if gain.before and gain.before.text else ""
        source = gain.before.source if gain.before else None
        if isinstance(source, Policy) and {*CLIENTS, "public"}.isdisjoint(source.roles):
            needed = f"the role {in_code(source.roles[0])}"
        widening = Widening(
            self.subject,
            verb,
            gain.fate,
            gain.gainers,
            "a signed-in user" if gain.needed_account else needed,
            gain.before.location if gain.before else None,
            in_code(gain.after.text),
            gain.after.location,
            consults=frozenset(row.table for row in gain.way.rows if row.number != TARGET),
            is_partial=picks_rows(gain.way),
        )
        role = ANON if gain.gainers == ANYONE else SIGNED_IN
        tables = self.old.table, self.new.table
        is_granted = not self.old.is_granted(role, verb)
        if explained := self.causes.explain(widening, gain, *tables, COMMANDS[verb], is_granted):
            yield explained

    def _columns(self, verb: str) -> Iterator[Widening]:
        """Columns that a grant withheld, in rows that the role reached already."""
        old, new, command = self.old.table, self.new.table, COMMANDS[verb]
        names = {c: self.sides.renames.columns.get((new.name, c)) for c in new.columns}
        for role in CLIENTS if verb in ("read", "insert", "update") else ():
            held = (c for c, was in names.items() if was and holds(new.grants, role, command, c))
            gained = [c for c in held if not holds(old.grants, role, command, names[c] or c)]
            if not gained or not self.old.is_granted(role, verb):
                continue
            before, after = (
                [way for c in side.conditions(role, verb) for way in c.ways]
                for side in (self.old, self.new)
            )
            if not before or not after:
                continue
            is_open = any(not gates_of(way, self.sides.newcomer) for way in after)
            fate = Fate.REMOVED if is_open else Fate.WEAKENED
            if not holds(new.grants, role, command) and self._weighty().isdisjoint(gained):
                fate = Fate.LOOSENED
            yield Widening(
                self.subject,
                verb,
                fate,
                (ANYONE if role == ANON else ANY_USER) if is_open else "",
                "",
                max(old.granted, old.origin).location,
                "",
                max(new.granted, new.origin).location,
                f"the grant now covers {listed([in_code(name) for name in gained])}",
            )

    def _weighty(self) -> set[str]:
        table, catalog = self.new.table, self.sides.head.catalog
        deciding = (entitlement.column.name for entitlement in entitlements(catalog, table, {}))
        return {
            *deciding,
            *owner_columns(table),
            *personal_columns(table, table.name, table.columns),
        }

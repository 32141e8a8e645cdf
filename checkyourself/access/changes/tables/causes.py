"""Which statement of a change widened a table's right, and whether anything may have offset it."""

from functools import cached_property

from checkyourself.access.changes.tables.differences import Widening, in_code
from checkyourself.access.changes.tables.gains import Fate, Gain
from checkyourself.access.changes.tables.pairing import Sides
from checkyourself.database.catalog import NOWHERE, SIGNED_IN, Bucket, Policy, Relation, holds
from checkyourself.database.files import statements_in
from checkyourself.database.replay.doubts import doubt_about
from checkyourself.database.sql.changes import Drop
from checkyourself.database.sql.expressions import expression
from checkyourself.database.triggers import is_guarded
from checkyourself.model.finding import Location
from checkyourself.project.change import Change


def signature(policy: Policy) -> tuple[object, ...]:
    """All of a policy but its name and its place."""
    conditions = (" ".join(text.split()) for text in (policy.using, policy.check))
    return policy.command, policy.permissive, frozenset(policy.roles), *conditions


def conditions_of(*policies: Policy) -> str:
    return " ".join(f"{policy.using} {policy.check}" for policy in policies)


class Causes:
    def __init__(self, change: Change, sides: Sides) -> None:
        self.change, self.sides = change, sides

    def touch(self, old: Relation, new: Relation, bucket: str) -> bool:
        """Whether anything differs that its own rights depend on."""
        before, after = (
            (set(map(signature, table.policies.values())), table.row_security, table.grants)
            for table in (old, new)
        )
        buckets = (side.catalog.buckets.get(bucket) for side in (self.sides.base, self.sides.head))
        return (
            before != after
            or len({bool(found and found.public) for found in buckets}) > 1
            or bool(self.sides.edited_helpers(conditions_of(*new.policies.values())))
        )

    def explain(
        self,
        found: Widening,
        gain: Gain,
        old: Relation,
        new: Relation,
        command: str,
        is_granted: bool,
    ) -> Widening | None:
        """None if all that changed is what another table shows, which is reported there."""
        source = gain.after.source
        if isinstance(source, Bucket):
            known = source.name in self.sides.base.catalog.buckets
            fate = found.fate if known else min(found.fate, Fate.UNCONFIRMED)
            return found._replace(because="the bucket is public", fate=fate)
        explained: Widening | None = found
        if not isinstance(source, Policy) and old.row_security is not False:
            explained = found._replace(because="row security is off")
        elif not isinstance(source, Policy) or signature(source) in map(
            signature, old.policies.values()
        ):
            explained = self._elsewhere(found, source, old, new, command, is_granted)
        if explained and self._is_doubted(explained, gain, old, new, command):
            return explained._replace(fate=min(explained.fate, Fate.UNCONFIRMED))
        return explained

    def _elsewhere(
        self,
        found: Widening,
        source: object,
        old: Relation,
        new: Relation,
        command: str,
        is_granted: bool,
    ) -> Widening | None:
        """For a policy that is as it was."""
        if is_granted:
            granted = max(new.granted, new.origin).location
            return found._replace(at=granted, needed="", because=f"{command.upper()} is granted")
        limits = [
            p for p in old.policies.values() if not p.permissive and p.command in ("all", command)
        ]
        kept = set(map(signature, new.policies.values()))
        for limit in (limit for limit in limits if signature(limit) not in kept):
            edited = new.policies.get(limit.name)
            at = edited.origin.location if edited else self._drops.get((old.name.name, limit.name))
            return found._replace(
                needed=in_code((found.verb in ("insert", "write") and limit.check) or limit.using),
                was=limit.origin.location,
                at=at or found.at,
                because=f"a restrictive policy {'changed' if edited else 'is gone'}",
            )
        own = [source] if isinstance(source, Policy) else []
        for before, after in self.sides.edited_helpers(conditions_of(*own, *limits)):
            because = f"`{after.name}()` changed"
            return found._replace(
                was=before.origin.location, at=after.origin.location, because=because
            )
        return None

    def _is_doubted(
        self, found: Widening, gain: Gain, old: Relation, new: Relation, command: str
    ) -> bool:
        base, head = self.sides.base.catalog, self.sides.head.catalog
        later = doubt_about(head, new)
        if later and (later.origin.path in self.change.paths or doubt_about(base, old) is None):
            return True
        if old.origin == NOWHERE:
            # It has had policies that no SQL here shows.
            dropped = {policy for table, policy in self._drops if table == old.name.name}
            is_added = set(map(signature, old.policies.values())) <= set(
                map(signature, new.policies.values())
            )
            if is_added and dropped - old.policies.keys() - new.policies.keys():
                return True
        return found.verb in ("insert", "write") and self._is_held_otherwise(
            gain, old, new, command
        )

    def _is_held_otherwise(self, gain: Gain, old: Relation, new: Relation, command: str) -> bool:
        """Whether a trigger or a grant has taken over the columns that a check no longer tests."""
        base, head = self.sides.base.catalog, self.sides.head.catalog
        tested = expression(gain.before.text).names() if gain.before and gain.before.text else set()
        freed = (tested - expression(gain.after.text).names()) & old.columns.keys()
        return bool(freed) and all(
            not holds(new.grants, SIGNED_IN, command, column)
            or (
                is_guarded(head, new, command, column)
                and not is_guarded(base, old, command, column)
            )
            for column in freed
        )

    @cached_property
    def _drops(self) -> dict[tuple[str, str], Location]:
        """The policies that the change's files drop, by table and name."""
        return {
            (change.target.name.name, change.member): Location.of_line(path, statement.line)
            for path in self.sides.head.files
            if path in self.change.paths
            for statement in statements_in(self.change.head, path)
            if isinstance(change := statement.change, Drop) and change.kind == "policy"
        }

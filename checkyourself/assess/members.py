"""Compares the members of a finding on two sides."""

from collections import Counter, deque
from collections.abc import Callable, Sequence

from checkyourself.model.finding import Finding, Member
from checkyourself.model.results import Pair
from checkyourself.model.wording import first_few

_NAMED = 3
_KEYS: tuple[Callable[[Member], tuple[str, ...]], ...] = (
    lambda member: (member.fingerprint, member.name),
    lambda member: (member.fingerprint,),
    lambda member: (member.name,) if member.name else (),
)


def share_a_member(old: Finding, new: Finding) -> bool:
    """A scan that an earlier release saved has no members, and so tells nothing."""
    if not (old.members and new.members):
        return True
    return any(({*map(key, old.members)} & {*map(key, new.members)}) - {()} for key in _KEYS[1:])


def new_members(both: Pair) -> list[Member]:
    """Those that the old side lacks, or has as less severe. Members pair one to one."""
    old, new = both
    if not old.members or old.members == new.members:
        return []
    spare, unpaired, worse = list(old.members), list(new.members), []
    for key in _KEYS:
        waiting: dict[tuple[str, ...], deque[Member]] = {}
        for member in spare:
            waiting.setdefault(key(member), deque()).append(member)
        candidates, unpaired = unpaired, []
        for member in candidates:
            if not (key(member) and waiting.get(key(member))):
                unpaired.append(member)
            elif waiting[key(member)].popleft().severity > member.severity:
                worse.append(member)
        spare = [member for queue in waiting.values() for member in queue]
    return [*unpaired, *worse]


def pooled(finding: Finding, others: Sequence[Finding]) -> Finding:
    """With the members that any of the others has beyond its own."""
    members = list(finding.members)
    held = Counter(member[:3] for member in members)
    for other in others:
        counted: Counter[tuple[str, ...]] = Counter()
        for member in other.members:
            counted[key := member[:3]] += 1
            if counted[key] > held[key]:
                held[key] += 1
                members.append(member)
    return finding._replace(members=tuple(members))


def narrowed(finding: Finding, members: Sequence[Member]) -> Finding:
    """The part of a finding that these new members make up."""
    names = [member.name or str(member.location or "") for member in members]
    evidence = (f"{m.location} is new: {m.name}".rstrip(": ") for m in members if m.location)
    return finding._replace(
        title=f"{finding.title} (new: {first_few(names, _NAMED) or len(members)})",
        severity=max(finding.severity, min(member.severity for member in members)),
        evidence=(*evidence, *finding.evidence),
        members=tuple(members),
    )

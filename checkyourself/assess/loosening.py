"""What a change does to make the gate more lenient."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from checkyourself.model.config import (
    EVERY_TABLE,
    FAIL_ON_CHOICES,
    Config,
    InlineWaiver,
    Requirement,
    Waiver,
)
from checkyourself.model.finding import Location
from checkyourself.model.results import Loosening
from checkyourself.model.rule import Rule

# From the setting that blocks the most to the one that blocks nothing.
_STRICT_FIRST = (*reversed(FAIL_ON_CHOICES[:-1]), FAIL_ON_CHOICES[-1])


def config_loosenings(base: Config, head: Config, rules: Mapping[str, Rule]) -> list[Loosening]:
    at = Location(head.path or base.path)
    return [Loosening(*change, at) for change in _changes(base, head, rules)]


def _changes(
    base: Config, head: Config, rules: Mapping[str, Rule]
) -> Iterator[tuple[str, str, str]]:
    for entry in head.suppress:
        if not is_covered(entry, base):
            files = f" in {', '.join(entry.files)}" if entry.files else ""
            yield "suppress", entry.id + files, entry.reason
    for pattern in _widenings(base.exclude, head.exclude):
        yield "exclude", pattern, "No longer scanned"
    for id in sorted({*base.rules, *head.rules}):
        before, after = _level(base, rules[id]), _level(head, rules[id])
        if after > before:
            yield "rules", id, f"From {before} to {after}"
        elif id not in head.rules and before != "off" and (before == after or rules[id].deep):
            yield "rules", id, f"From {before} to its default"  # That may be milder, or off.
    for guard in head.guards:
        if guard not in base.guards:
            yield "guards", guard, "Trusted as an auth check"
    for old in base.require:
        for part in [old._replace(tables=(table,)) for table in old.tables] or [old]:
            if not any(_asks_as_much(new, part) for new in head.require):
                yield "require", _described(part), "No longer required in full"
    if base.advisories and head.advisories != base.advisories:
        yield "advisories", base.advisories, "No longer used"
    if _STRICT_FIRST.index(head.fail_on) > _STRICT_FIRST.index(base.fail_on):
        yield "fail_on", head.fail_on, f"Was {base.fail_on}"


def _asks_as_much(new: Requirement, old: Requirement) -> bool:
    new_paths, old_paths = (_with_start(requirement.paths) for requirement in (new, old))
    return (
        set(new.guards) <= set(old.guards)
        and set(new.columns) <= set(old.columns)
        and (EVERY_TABLE in new.tables or set(new.tables) >= set(old.tables))
        and (not new.methods or (bool(old.methods) and set(new.methods) >= set(old.methods)))
        and (not new.paths or not any(_widenings(new_paths, old_paths)))
    )


def _with_start(paths: tuple[str, ...]) -> tuple[str, ...]:
    """With no pattern but exceptions, a team rule starts from every entry point."""
    return ("**", *paths) if all(path.startswith("!") for path in paths) else paths


def _described(requirement: Requirement) -> str:
    what = " or ".join(requirement.guards or requirement.columns)
    scope = ", ".join((*requirement.tables, *requirement.methods, *requirement.paths))
    return f"{what} for {scope or 'every entry point'}"


def _widenings(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The patterns by which the new list may pick more. A `!` takes back only what is above it."""
    yield from (p for p in new if p not in old and not p.startswith("!"))
    for position, pattern in enumerate(old):
        if pattern.startswith("!"):
            below = new[new.index(pattern) :] if pattern in new else None
            if below is None or any(p in old[:position] and p[:1] != "!" for p in below):
                yield pattern[1:]


def _level(config: Config, rule: Rule) -> str:
    """A severity, or "off", which sorts after them all."""
    return config.rules.get(rule.id, rule.severity) or "off"


def is_covered(entry: Waiver, base: Config) -> bool:
    return any(_covers(old, entry) for old in base.suppress)


def _covers(old: Waiver, new: Waiver) -> bool:
    return (
        old.id == new.id
        and (not old.files or (bool(new.files) and not any(_widenings(old.files, new.files))))
        and (new.expires or date.max) <= (old.expires or date.max)
        and new.status.costs_points >= old.status.costs_points
    )


def added_comments(
    base: Iterable[InlineWaiver],
    head: Sequence[InlineWaiver],
    carried: Mapping[InlineWaiver, InlineWaiver],
) -> list[InlineWaiver]:
    """The ignore comments that a change adds.

    `carried` maps a comment in the head to the base's comment on the same finding. Any other
    is old only if its file had one just like it to spare.
    """
    taken = set(carried.values())
    spare = Counter((old.path, old.rule, old.reason) for old in base if old not in taken)
    added = []
    for comment in head:
        if comment not in carried:
            key = comment.path, comment.rule, comment.reason
            spare[key] -= 1
            if spare[key] < 0:
                added.append(comment)
    return added

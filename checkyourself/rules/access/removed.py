"""Protections that a change takes away from entry points."""

from collections.abc import Hashable, Iterator

from checkyourself.access import phrases
from checkyourself.access.changes.comparison import compared, still_at
from checkyourself.access.changes.evidence import header_of
from checkyourself.access.changes.loss import Loss, sentence
from checkyourself.access.changes.strength import Fate
from checkyourself.access.handler import Handler
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import Site
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import counted, first_few
from checkyourself.project.change import Change
from checkyourself.rules.checks import change_check

REMOVED = Rule(
    id="protection-removed",
    title="A change takes a protection away",
    severity=Severity.P0,
    surface="S05",
    risk="The code still does the same thing, for callers who were refused before.",
    fix="Put the check back. If opening this is intended, say why in a comment on it: "
    "`checkyourself: ignore[protection-removed] REASON`.",
    verify="Call it as someone whom the old check refused. They should be refused again.",
    fires_on="An effect that both sides have, and that lost a sign-in check, a signature, a "
    "secret, a role or permission, an owner or tenant filter, a rate limit on sign-in or a "
    "policy's condition, or has a weaker one in its place. It is P0 if strangers or other tenants "
    "gain something, and otherwise P1. It is P2 where what stands in its place could not be read.",
    quiet_on="A guard that moved, was renamed or became stricter, a handler that was emptied or "
    "deleted, and any difference in code that the change did not edit.",
    concept="access control regressions",
    of_change=True,
)
_SHOWN = 5


@change_check(REMOVED)
def removed_protections(change: Change) -> Iterator[Finding]:
    found = compared(change)
    causes: dict[Hashable, dict[int, Loss]] = {}
    for loss in found.losses:
        own = comment_on(change, REMOVED, loss.after.site)
        cause = own or (loss.edit, loss.fate is Fate.UNCONFIRMED)
        causes.setdefault(cause, {}).setdefault(id(loss.after), loss)
    reported: set[int] = set()
    for group in sorted(causes.values(), key=lambda group: min(map(severity_of, group.values()))):
        if fresh := [loss for key, loss in group.items() if key not in reported]:
            reported.update(group)
            yield _finding(change, sorted(fresh, key=severity_of))
    if found.vanished:
        yield _vanished(change, found.vanished)


def severity_of(loss: Loss) -> Severity:
    if loss.fate is Fate.UNCONFIRMED:
        return Severity.P2
    return Severity.P0 if loss.is_grave else Severity.P1


def comment_on(change: Change, rule: Rule, entry: Site) -> Location | None:
    """The change's own ignore comment, anywhere among an entry point's first lines."""
    lines = [c.line for c in change.comments if (c.path, c.rule) == (entry.path, rule.id)]
    first, last = header_of(change.head, entry) if lines else (0, 0)
    near = (line for line in sorted(lines) if first - 1 <= line <= last + 1)
    return next((Location.of_line(entry.path, line) for line in near), None)


def _finding(change: Change, losses: list[Loss]) -> Finding:
    loss, labels = losses[0], [one.after.label for one in losses]
    was = first_line(change.base, loss.site)
    if len(losses) == 1:
        name = f"`{labels[0]}`"
        place = comment_on(change, REMOVED, loss.after.site) or first_line(
            change.head, loss.after.site
        )
    else:
        name = counted(len(losses), "entry point")
        lines = change.head.text(loss.edit.path).count(b"\n")
        place = Location.of_line(loss.edit.path, max(1, min(loss.edit.hunk.new.start, lines)))
        if not change.head.exists(place.path):
            place = first_line(change.head, loss.after.site)
    what = "filter" if loss.kind == "filter" else "check"
    listed = f" They are {first_few([f'`{label}`' for label in labels], _SHOWN)}." * (
        len(losses) > 1
    )
    # A lost filter is a fault of tenant isolation.
    rule = REMOVED._replace(surface="S07") if loss.kind == "filter" else REMOVED
    return rule.finding(
        place,
        "\n".join((loss.kind, loss.needed, *sorted(labels))),
        title=f"{name} {sentence(loss, plural=len(losses) > 1)} The {what} was at `{was}`.{listed}",
        severity=severity_of(loss),
        evidence=[
            f"{was} the base has the {what} here",
            *(f"{first_line(change.head, one.after.site)} {_gain(one)}" for one in losses),
        ],
        place=labels[0],
    )


def _gain(loss: Loss) -> str:
    does = phrases.of_effect(loss.effect) if loss.effect else "call it"
    return f"{loss.after.label} lets {loss.gainers} {does}"


def _vanished(change: Change, handlers: list[Handler]) -> Finding:
    labels = [f"`{handler.label}`" for handler in handlers]
    places = [Location.of_line(*place) for h in handlers if (place := still_at(change, h))]
    verb = "is" if len(labels) == 1 else "are"
    return REMOVED.finding(
        comment_on(change, REMOVED, _site_at(change, places[0])) or places[0],
        "\n".join(("vanished", *sorted(labels))),
        title=f"{first_few(labels, _SHOWN)} {verb} no longer seen to be served, though the code "
        "is still there. Who may call it could not be confirmed.",
        severity=Severity.P2,
        fix="If it is still served, check that its guards stand before it. If not, delete it.",
        evidence=[f"{place} {label}" for place, label in zip(places, labels, strict=True)],
    )


def _site_at(change: Change, place: Location) -> Site:
    lines = change.head.text(place.path).split(b"\n")[: place.line - 1]
    return Site(place.path, sum(len(line) + 1 for line in lines))

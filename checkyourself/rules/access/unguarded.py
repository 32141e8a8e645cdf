"""New entry points and queries that lack the protection of their neighbours."""

from collections.abc import Iterator

from checkyourself.access import phrases
from checkyourself.access.changes.neighbours import Oddity, oddities
from checkyourself.access.purpose import is_for_strangers
from checkyourself.access.sites import first_line
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.rules.access.removed import comment_on
from checkyourself.rules.checks import change_check

UNGUARDED = Rule(
    id="unguarded-among-guarded",
    title="New code lacks the guard that all its neighbours have",
    severity=Severity.P1,
    surface="S05",
    risk="A check that every similar piece of code makes was most likely forgotten here.",
    fix="Give it the same guard or filter. If it is meant to go without, say why in a comment on "
    "it: `checkyourself: ignore[unguarded-among-guarded] REASON`.",
    verify="Call it as someone whom its neighbours refuse. They should be refused here too.",
    fires_on="A new entry point without a guard that all of its three or more neighbours have: "
    "those in its file or, failing that, under its path. Also a new query without the owner or "
    "tenant filter that all three or more others of its table have. It is P1 if it reaches "
    "private rows with no guard of that kind, and otherwise P2.",
    quiet_on="Sign-in and sign-up, code whose neighbours differ among themselves, queries by "
    "admins and jobs, and rows that were picked through others that are the caller's.",
    concept="consistent access control",
    of_change=True,
)
_SHOWN = 3


@change_check(UNGUARDED)
def unguarded_among_guarded(change: Change) -> Iterator[Finding]:
    found = (one for one in oddities(change) if one.query or not is_for_strangers(one.handler))
    gravest_last = sorted(found, key=lambda oddity: oddity.exposed is not None)
    once = {o.query.site if o.query else (o.handler.site, o.handler.label): o for o in gravest_last}
    return (_finding(change, oddity) for oddity in once.values())


def _finding(change: Change, oddity: Oddity) -> Finding:
    handler, query, lacks, neighbours, exposed = oddity
    if query:
        title = (
            f"`{handler.label}` queries `{query.target}` without {lacks}, which all "
            f"{len(neighbours)} other queries of it have."
        )
    else:
        title = f"`{handler.label}` does not need {lacks}, as all {len(neighbours)} beside it do."
    if exposed:
        who = phrases.of_anyone_left(exposed.guards)
        title += f" So {who} can {phrases.of_effect(exposed)}{' of others' * bool(query)}."
    site = query.site if query else handler.site
    rule = UNGUARDED._replace(surface="S07") if query else UNGUARDED
    return rule.finding(
        comment_on(change, UNGUARDED, handler.site) or first_line(change.head, site),
        "\n".join((handler.label, lacks, query.target if query else "")),
        title=title,
        severity=Severity.P1 if exposed else Severity.P2,
        evidence=[
            f"{first_line(change.head, site)} lacks it",
            *(f"{first_line(change.base, one)} has it in the base" for one in neighbours),
        ],
        place=handler.label,
    )

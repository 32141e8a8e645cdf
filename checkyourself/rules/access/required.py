"""The team's own rules, which the config lists under `require`."""

from collections.abc import Iterator
from contextlib import suppress

from checkyourself.access import phrases
from checkyourself.access.handlers import entry_files
from checkyourself.access.required.filters import Unfiltered, unfiltered
from checkyourself.access.required.guards import Bypass, bypass_of
from checkyourself.access.required.scope import is_covered
from checkyourself.access.required.unmatched import unmatched
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import Site
from checkyourself.frameworks.catalogue import entries_in
from checkyourself.model.config import Requirement
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import first_few
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

GUARD_MISSING = Rule(
    id="required-guard-missing",
    title="An entry point does not pass the guard that the team requires",
    severity=Severity.P1,
    surface="S05",
    risk="Callers whom that guard would turn away can use it.",
    fix="Put the guard before all that it does, and stop when the guard refuses. If it is an "
    "exception, add it to the rule's `paths` with a `!` in front.",
    verify="Call it as someone whom the guard refuses. Nothing should be changed or shown.",
    fires_on="An entry point under the `paths` of a `require` entry that changes or shows "
    "something on a path that has not passed its `guard`: the guard is absent, comes too late, is "
    "not awaited, or has its answer ignored. It is P2 where that could not be told.",
    quiet_on="A guard that is middleware, a wrapper, a decorator, a dependency or a call in any "
    "helper, and what leads up to it, such as a rate limit or a look-up.",
    concept="access rules that are checked on every change",
)
FILTER_MISSING = Rule(
    id="required-filter-missing",
    title="A query lacks the filter that the team requires",
    severity=Severity.P1,
    surface="S07",
    risk="It can reach the rows of other users or tenants.",
    fix="Add the filter. If the query is meant to reach every row, say why in a comment on it: "
    "`checkyourself: ignore[required-filter-missing] REASON`.",
    verify="Call it with the id of another tenant's row. It should find nothing.",
    fires_on="A read, update or delete that an entry point runs on one of the `tables` of a "
    "`require` entry, with no condition on its `filter` column. It is P2 where the query's "
    "conditions could not be read.",
    quiet_on="Inserts, a filter through a relation, and a change to a row that a filtered query "
    "has found.",
    concept="tenant isolation",
)
UNMATCHED = Rule(
    id="requirement-unmatched",
    title="A team rule names something that the code does not have",
    severity=Severity.P2,
    surface="S05",
    risk="That part of the rule checks nothing, so a change that breaks it would pass.",
    fix="Correct the name under `require`, or remove it. `checkyourself map` lists the entry "
    "points and the tables that they reach.",
    verify="Scan again. The rule should now report the code that breaks it, if there is any.",
    fires_on="A path, guard, table or column under `require` that matches nothing.",
    quiet_on="A pattern in a monorepo's root config for the files of another folder.",
    concept="access rules that are checked on every change",
)
_SHOWN = 3


@project_check(GUARD_MISSING, derived=True)
def required_guards(project: Project) -> Iterator[Finding]:
    for requirement in project.config.require:
        unknown = {one.name for one in unmatched(project, requirement) if one.key == "guard"}
        for path in entry_files(project) if set(requirement.guards) - unknown else ():
            with suppress(RecursionError):  # That file is listed as not understood.
                entries = (
                    e for e in entries_in(project, path) if is_covered(project, requirement, e)
                )
                found = [bypass_of(project, entry, requirement.guards) for entry in entries]
                yield from (_bypassed(project, requirement, one) for one in found if one)


def _bypassed(project: Project, requirement: Requirement, bypass: Bypass) -> Finding:
    handler, effect, call, doubt = bypass
    guard, name = _either(requirement.guards), f"`{handler.label}`"
    does = phrases.of_effect(effect) if effect else "call it"
    if doubt:
        title = f"Could not tell whether {name} passes {guard}: {doubt}"
    elif call:
        title = f"{name} calls {guard}, but a caller whom it refuses can still {does}"
    else:
        title = f"{name} does not pass {guard}"
    place = first_line(project, handler.site)
    evidence = [f"{place} {handler.label} starts here"]
    evidence += [f"{first_line(project, call.site)} the guard is called here"] if call else []
    evidence += [f"{first_line(project, effect.site)} a caller can {does}"] if effect else []
    return GUARD_MISSING.finding(
        place,
        "\n".join((*sorted(requirement.guards), does)),
        title=title,
        severity=Severity.P2 if doubt else None,
        risk=_risk(GUARD_MISSING, requirement),
        evidence=evidence,
        place=f"{handler.label} behind {' or '.join(sorted(requirement.guards))}",
    )


@project_check(FILTER_MISSING, derived=True)
def required_filters(project: Project) -> Iterator[Finding]:
    for requirement in project.config.require:
        queries: dict[Site, list[Unfiltered]] = {}
        for table in requirement.tables:
            lacking = [one for one in unmatched(project, requirement) if one.table == table]
            if len(lacking) < len(requirement.columns):
                for one in unfiltered(project, requirement, table):
                    queries.setdefault(one.query.site, []).append(one)
        yield from (_unfiltered(project, requirement, uses) for uses in queries.values())


def _unfiltered(project: Project, requirement: Requirement, uses: list[Unfiltered]) -> Finding:
    """One finding for a query, with a member for each entry point that runs it so."""
    by_label = {use.handler.label: use for use in sorted(uses, key=lambda use: not use.doubt)}
    _, query, doubt = min(uses, key=lambda use: bool(use.doubt))
    column, place = _either(requirement.columns), first_line(project, query.site)
    what = f"{'An' if query.action == 'update' else 'A'} {query.action} of `{query.target}`"
    where = first_few([f"`{label}`" for label in by_label], _SHOWN)
    lacks = f"may have no filter by {column}: {doubt}" if doubt else f"has no filter by {column}"
    about = "\n".join((query.action, query.target, *sorted(requirement.columns)))
    return FILTER_MISSING.finding(
        place,
        about,
        title=f"{what} in {where} {lacks}",
        severity=Severity.P2 if doubt else None,
        risk=_risk(FILTER_MISSING, requirement),
        evidence=[
            f"{place} the query",
            *(f"{first_line(project, u.handler.site)} {n} runs it" for n, u in by_label.items()),
        ],
        members=[
            FILTER_MISSING.member(about, label, place, Severity.P2 if use.doubt else Severity.P1)
            for label, use in by_label.items()
        ],
    )


@project_check(UNMATCHED, derived=True)
def unmatched_requirements(project: Project) -> Iterator[Finding]:
    for requirement in project.config.require:
        for one in unmatched(project, requirement):
            yield UNMATCHED.finding(
                _in_config(project, one.name),
                "\n".join((one.key, one.name, one.table)),
                title=f"Under `require`, {one.sentence}",
            )


def _in_config(project: Project, name: str) -> Location | None:
    path = project.config.path
    if path not in project.paths:
        return None
    text = project.text(path)
    start = text.find(name.encode(), max(text.lower().find(b"require"), 0))
    return Location.of_line(path, text.count(b"\n", 0, max(start, 0)) + 1)


def _either(names: tuple[str, ...]) -> str:
    return " or ".join(f"`{name}`" for name in names)


def _risk(rule: Rule, requirement: Requirement) -> str:
    reason = requirement.reason.rstrip(".")
    return f"{rule.risk} The team requires it" + (f": {reason}." if reason else " in the config.")

"""Runs the catalogue's checks on one side, and gives each finding its id."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, cast

from checkyourself.assess.members import pooled
from checkyourself.engine.workers import following
from checkyourself.model.config import Config
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location, Severity, by_priority
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.project.facts import Project, kept_fact
from checkyourself.project.paths import suffix_of
from checkyourself.project.waivers import inline_waivers
from checkyourself.rules.catalogue import all_checks, all_rules, families
from checkyourself.rules.checks import FileCheck, Outcome, ProjectCheck
from checkyourself.rules.repeats import with_shared_roots

Check = FileCheck | ProjectCheck


class Checked(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


def enabled_rules(config: Config, deep: bool) -> dict[str, Rule]:
    """A severity in the config switches a `--deep` rule on, too."""
    return {
        id: rule for id, rule in all_rules().items() if config.rules.get(id, deep or not rule.deep)
    }


def checks_for(rules: Collection[str]) -> list[Check]:
    return [check for check in all_checks() if any(rule.id in rules for rule in check.rules)]


def prepare(sides: Sequence[Project], rules: Collection[str]) -> None:
    """Does the bulk of every side's work, on all cores. The head is the first side."""
    checks = checks_for(rules)
    with following(sides) if any(check.derived for check in checks) else nullcontext():
        for side in sides:
            inline_waivers(side)  # This reads every file in one pass.
            for check in checks:
                if not check.derived:
                    outcomes_of(side, check)


def run_checks(
    project: Project, rules: Collection[str], checks: Iterable[Check] | None = None
) -> Checked:
    """The findings of these rules, from the given checks or all of theirs."""
    chosen = checks_for(rules) if checks is None else checks
    outcomes = [(check, outcome) for check in chosen for outcome in outcomes_of(project, check)]
    listed = set(project.paths)
    findings = (
        outcome
        for _, outcome in outcomes
        if isinstance(outcome, Finding)
        and outcome.rule in rules
        and (outcome.location is None or outcome.path in listed)
    )
    lost_by: dict[Skipped, list[Rule]] = {}
    for check, outcome in outcomes:
        if isinstance(outcome, Skipped) and outcome.path in listed:
            lost_by.setdefault(outcome, []).extend(check.rules)
    skipped = (_weighed(part, lost, project.config) for part, lost in lost_by.items())
    found = with_shared_roots(_identified(findings, project.config))
    return Checked(_rooted(found, project.config), sorted({*skipped, *project.unread()}))


def run_change_checks(changes: Sequence[Change], rules: Collection[str]) -> list[Finding]:
    """What is found against every parent. There is one change for each."""
    checks = [check for family in families() for check in family.change_checks]
    head, listed = changes[0].head, set(changes[0].head.paths)
    first, *others = (
        [
            finding
            for check in checks
            if any(rule.id in rules for rule in check.rules)
            for finding in check.run(change)
            if finding.rule in rules and (finding.location is None or finding.path in listed)
        ]
        for change in changes
    )
    places = [{(finding.rule, finding.place) for finding in found} for found in others]
    common = (f for f in first if all((f.rule, f.place) in known for known in places))
    return _identified(common, head.config)


def run_local_checks(project: Project, rules: Collection[str]) -> list[Finding]:
    """The findings that need no other file than their own."""
    local = [check for check in checks_for(rules) if isinstance(check, FileCheck) and check.local]
    return run_checks(project, rules, local).findings


def outcomes_of(project: Project, check: Check) -> list[Outcome]:
    number = all_checks().index(check)
    if isinstance(check, ProjectCheck):
        return list(_whole_project(project, number))
    outcomes: list[Outcome] = []
    for path in _files(project, check):
        try:
            outcomes += _one_file(project, path, number)
        except RecursionError:
            surfaces = tuple(sorted({rule.surface for rule in check.rules}))
            outcomes.append(Skipped(path, "not understood: it nests too deeply", surfaces))
    return outcomes


def _files(project: Project, check: FileCheck) -> Iterable[str]:
    if check.keywords and not check.select:
        return project.containing(check.keywords, check.suffixes)
    paths = check.select(project) if check.select else project.paths
    return (
        path
        for path in paths
        if (not check.suffixes or suffix_of(path) in check.suffixes)
        and (not check.keywords or project.contains(path, check.keywords))
    )


@kept_fact
def _one_file(project: Project, path: str, check: int) -> tuple[Outcome, ...]:
    return tuple(cast(FileCheck, all_checks()[check]).run(project, path))


@kept_fact
def _whole_project(project: Project, check: int) -> tuple[Outcome, ...]:
    return tuple(cast(ProjectCheck, all_checks()[check]).run(project))


def _identified(findings: Iterable[Finding], config: Config) -> list[Finding]:
    seen: Counter[str] = Counter()
    identified = []
    nowhere = Location("")
    for finding in sorted(_distinct(findings), key=lambda f: (f.location or nowhere, f.title)):
        name = f"{finding.fingerprint}\0{finding.path}"
        identified.append(_graded(_with_id(finding, seen[name]), config))
        seen[name] += 1
    return sorted(identified, key=by_priority)


def _with_id(finding: Finding, twin: int | str) -> Finding:
    name = f"{finding.fingerprint}\0{finding.path}\0{twin}".encode(errors="backslashreplace")
    return finding._replace(id=f"{finding.rule}-{hashlib.sha256(name).hexdigest()[:12]}")


def _rooted(findings: list[Finding], config: Config) -> list[Finding]:
    """Gives each root an id. One that is also reported by itself is one of its own parts."""
    reported = {(f.fingerprint, f.location): f for f in findings}
    roots: dict[tuple[str, Location | None], Finding] = {}
    for root in (finding.root for finding in findings):
        if root and config.rules.get(root.rule, root.severity):
            own = reported.get(key := (root.fingerprint, root.location))
            named = own._replace(severity=Severity.P0, root=None) if own else _with_id(root, "root")
            roots.setdefault(key, _graded(named, config))
    return [
        f._replace(root=roots.get(((f.root or f).fingerprint, (f.root or f).location)))
        for f in findings
    ]


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Shared code is found once from each handler that reaches it, with that one's members."""
    same: dict[Finding, list[Finding]] = {}
    for finding in findings:
        same.setdefault(finding._replace(members=(), root=None), []).append(finding)
    return [pooled(first, others) for first, *others in same.values()]


def _weighed(part: Skipped, rules: Iterable[Rule], config: Config) -> Skipped:
    worst = min(config.rules.get(rule.id) or rule.severity for rule in rules)
    return part if part.line else part._replace(may_hide=worst)


def _graded(finding: Finding, config: Config) -> Finding:
    if not (severity := config.rules.get(finding.rule)):
        return finding
    members = tuple(member._replace(severity=severity) for member in finding.members)
    return finding._replace(severity=severity, members=members)

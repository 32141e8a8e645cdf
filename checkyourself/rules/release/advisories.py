"""Installed versions that an advisory names."""

from collections.abc import Iterator

from checkyourself.access.release.holes import Hole, holes
from checkyourself.delivery.packages.installed import (
    Reach,
    is_deployed,
    members_by_lock,
    read_lock,
)
from checkyourself.delivery.packages.places import place_of
from checkyourself.delivery.packages.versions import lowest_fix
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import counted, listed
from checkyourself.project.facts import Project
from checkyourself.project.paths import folder_of
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.delivery.skipped import whole_file

VULNERABLE_DEPENDENCY = Rule(
    id="vulnerable-dependency",
    title="A dependency has a known security hole",
    severity=Severity.P0,
    surface="S12",
    risk="The hole is public, and so is how to use it. Scanners try every site for the well-known "
    "ones.",
    fix="Upgrade the package to a fixed version, and commit the lock file.",
    verify="The lock file has the fixed version, and the app is deployed again.",
    fires_on="A locked or pinned version that an advisory names. One of the built-in table is P0 "
    "where the app uses the affected feature, and P2 where harm needs more than the code shows. "
    "One of an `--advisories` export is P1 if it is critical and production installs the package, "
    "and otherwise P2.",
    quiet_on="A built-in advisory whose feature the app does not use; withdrawn advisories; "
    "ranges with no lock file; packages from git or a folder.",
    concept="Keeping dependencies patched",
)
MALICIOUS_DEPENDENCY = Rule(
    id="malicious-dependency",
    title="A dependency is known malware",
    severity=Severity.P0,
    surface="S12",
    risk="It runs on every machine that installs it, and such packages steal the keys and tokens "
    "that they find there.",
    fix="Remove it, or go back to a clean version. Then replace every secret on the machines and "
    "CI jobs that installed it.",
    verify="No lock file holds that version, and the old secrets no longer work.",
    fires_on="A locked or pinned version that an `--advisories` export marks as malicious, even "
    "one that only developers install.",
    quiet_on="Other versions of a package that was hijacked; any project, without an export.",
    concept="Software supply-chain attacks",
    rollback="Do not bring the package back.",
)


@project_check(VULNERABLE_DEPENDENCY, MALICIOUS_DEPENDENCY, derived=True)
def known_holes(project: Project) -> Iterator[Outcome]:
    for path, members in members_by_lock(project).items():
        lock = read_lock(project, path)
        if lock.problem and is_deployed(project, members):
            yield whole_file(path, lock.problem, lock.problem_line, "S12")
    groups: dict[tuple[bool, str, str, str], list[Hole]] = {}
    for hole in holes(project):
        is_malware = any(record.is_malicious for record in hole.records)
        ecosystem, name, *_ = package = hole.package
        groups.setdefault((is_malware, ecosystem, name, folder_of(package.source)), []).append(hole)
    for (is_malware, *_), found in groups.items():
        rule = MALICIOUS_DEPENDENCY if is_malware else VULNERABLE_DEPENDENCY
        yield _finding(project, rule, sorted(found, key=_severity))


def _severity(hole: Hole) -> Severity:
    if (hole.use and not hole.use.doubt) or any(record.is_malicious for record in hole.records):
        return Severity.P0
    is_critical = hole.is_exported and any(record.is_critical for record in hole.records)
    return Severity.P1 if is_critical and hole.package.reach is Reach.PRODUCTION else Severity.P2


def _finding(project: Project, rule: Rule, found: list[Hole]) -> Finding:
    """One for a package, with a member for each advisory, so that only a new one is new."""
    worst = found[0]
    package, location = worst.package, place_of(project, worst.package)
    distinct = list({hole.id: hole for hole in reversed(found)}.values())[::-1]
    distinct.sort(key=_severity)
    named = f"`{package.name}` {package.version}"
    others = f", and {len(distinct) - 1} more" if distinct[1:] else ""
    is_malware = rule is MALICIOUS_DEPENDENCY
    what = "is malware" if is_malware else "has a known security hole"
    evidence = [f"{location} {_record_of(hole)}" for hole in distinct]
    sources = {hole.package.source: hole.package.version for hole in reversed(found)}
    evidence += (f"{at}:1 locks {v}" for at, v in sources.items() if at != location.path)
    evidence += (f"{h.use.location} uses {h.feature}" for h in distinct if h.use)
    return rule.finding(
        location,
        f"{package.ecosystem} {package.name}",
        title=f"{named} {what}: {worst.name}{others}",
        severity=_severity(worst),
        risk="" if is_malware else _risk(worst),
        fix="" if is_malware else _fix([hole for hole in found if hole.package == package]),
        evidence=dict.fromkeys(evidence),
        members=(rule.member(hole.id, hole.name, severity=_severity(hole)) for hole in distinct),
    )


def _summary(hole: Hole) -> str:
    return next((record.summary.rstrip(".") for record in hole.records if record.summary), "")


def _record_of(hole: Hole) -> str:
    fixed = lowest_fix(list(hole.records), hole.package.version)
    ids = " = ".join(dict.fromkeys((hole.id, hole.name)))
    state = f"fixed in {fixed}" if fixed else "no fix known"
    return f"{ids} affects {hole.package.version} ({state}): {_summary(hole)}".rstrip(": ")


def _risk(hole: Hole) -> str:
    if hole.use:
        doubt = f", but {hole.use.doubt}" if hole.use.doubt else ""
        why = f"The app uses {hole.feature}{doubt}."
    else:
        why = {
            Reach.PRODUCTION: "Production installs it.",
            Reach.DEVELOPMENT: "Only development installs it.",
            Reach.UNKNOWN: "Whether production installs it could not be told.",
        }[hole.package.reach]
    return f"{_summary(hole) or hole.name}. {why}"


def _fix(found: list[Hole]) -> str:
    """First the smallest step that ends the worst, and then the one that ends all."""
    package = found[0].package
    worst = [hole for hole in found if _severity(hole) <= max(_severity(found[0]), Severity.P1)]
    first, whole = (
        lowest_fix([record for hole in some for record in hole.records], package.version)
        for some in (worst, found)
    )
    if not first:
        names = listed([h.name for h in worst if not lowest_fix(list(h.records), package.version)])
        return (
            f"No version is known to fix {names or 'all of them'}. Upgrade `{package.name}` to its "
            "latest version and check the advisory, or replace the package."
        )
    how = "" if package.manifests else ", by upgrading the package that needs it or by an override"
    rest = f" {whole} also fixes {counted(len(found) - len(worst), 'milder one')}."
    return f"Upgrade `{package.name}` to {first}, the lowest version with the fix{how}." + (
        rest if whole and whole != first else ""
    )

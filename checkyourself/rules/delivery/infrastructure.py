"""Terraform that leaves data, ports or the whole account open."""

from collections.abc import Hashable, Iterator

from checkyourself.delivery.terraform.audit import audit
from checkyourself.delivery.terraform.exposure import Exposure, Kind
from checkyourself.delivery.terraform.identity import settings_of
from checkyourself.delivery.terraform.layout import (
    json_configurations,
    outline,
    root_modules,
    terraform_files,
    variable_files,
)
from checkyourself.delivery.terraform.values import Unknown
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.delivery.skipped import one_part, whole_file
from checkyourself.vocabulary.providers import is_named_public

_ROLLBACK = "Revert the commit, and run `terraform apply` again."

INFRA_PUBLIC_DATA = Rule(
    id="infra-public-data",
    title="A bucket or a database is open to the public",
    severity=Severity.P1,
    surface="S14",
    risk="Anyone on the internet can reach it, and scanners find such stores within hours.",
    fix="Remove the public grant. Share single files through signed URLs, and reach databases "
    "over a private network.",
    verify="After `terraform apply`, a request from outside with no credentials is refused.",
    rollback=_ROLLBACK,
    fires_on="Terraform that grants everyone a bucket, a container or a dataset on AWS, Google "
    "Cloud, Azure or DigitalOcean, or opens a database to every address. Variables, locals, "
    "`.tfvars` files and local modules are followed. It is P2 for a database behind a closed "
    "security group or open to all of Azure, and under a condition on something other than the "
    "caller, such as a header or a tag. It is P3 to read a bucket that is named as public.",
    quiet_on="Read-only website buckets; grants that a public access block overrules; policies "
    "whose condition names the caller's account, organisation or network; examples and tests.",
    concept="Private by default",
)
INFRA_OPEN_PORT = Rule(
    id="infra-open-port",
    title="A database or admin port is open to the internet",
    severity=Severity.P1,
    surface="S14",
    risk="Bots try such ports all day. One weak password or one unpatched bug lets them in.",
    fix="Allow only your own addresses or the app's own network. For a shell, use the provider's "
    "session service in place of an open port.",
    verify="After `terraform apply`, a connection to the port from another network times out.",
    rollback=_ROLLBACK,
    fires_on="A firewall rule on AWS, Google Cloud, Azure, DigitalOcean or Hetzner that lets every "
    "address reach SSH, Remote Desktop, Docker, a database or all ports. It is P2 where a variable "
    "with no value decides whether the rule is created, or where all that the rule guards is "
    "private.",
    quiet_on="Web ports, outbound and deny rules, ICMP and UDP, private ranges, and rules that "
    "`count` or `for_each` switches off.",
    concept="Network exposure",
)
INFRA_WILDCARD_ADMIN = Rule(
    id="infra-wildcard-admin",
    title="A policy allows every action on everything",
    severity=Severity.P1,
    surface="S14",
    risk="If anything that holds it is compromised, the attacker owns the whole cloud account: "
    "its data, its backups and its bill.",
    fix="List only the actions and the resources that its holder uses.",
    verify="The provider's policy simulator denies an unrelated action, such as creating a user.",
    rollback=_ROLLBACK,
    fires_on="An AWS identity policy that allows `*` on `*`, as JSON, `jsonencode`, a file or a "
    "policy document; an Azure role with `*` actions. It is P2 under a condition, for `iam:*`, "
    "and for `AdministratorAccess` or `roles/owner` given to anything but a group or a Google "
    "user.",
    quiet_on="Deny statements; wildcards for another service or one resource; key, endpoint and "
    "organisation policies and permission boundaries, where `*` grants nothing to an identity.",
    concept="Least privilege",
)

# Each kind's rule, title, and the risk and fix where they are not the rule's own.
_WORDING = {
    Kind.BUCKET_READ: (
        INFRA_PUBLIC_DATA,
        "Anyone can read the bucket `{name}`",
        "Anyone who finds or guesses its address can download what is in it, with no login.",
        "Remove the public grant, and share single files through signed URLs or a CDN.",
    ),
    Kind.BUCKET_WRITE: (
        INFRA_PUBLIC_DATA,
        "Anyone can write to the bucket `{name}`",
        "Anyone can replace or delete its files, or store their own at your cost.",
        "Remove the public grant, and let users upload through signed URLs.",
    ),
    Kind.DATABASE: (
        INFRA_PUBLIC_DATA,
        "The database `{name}` is open to the internet",
        "Anyone can try to connect, so one leaked or weak password gives away all of its data.",
        "Turn public access off and connect over a private network, or allow only your addresses.",
    ),
    Kind.PORT: (INFRA_OPEN_PORT, "`{name}` opens {detail} to the internet", "", ""),
    Kind.ADMIN: (INFRA_WILDCARD_ADMIN, "`{name}` grants {detail}", "", ""),
}


@project_check(INFRA_PUBLIC_DATA, INFRA_OPEN_PORT, INFRA_WILDCARD_ADMIN)
def open_infrastructure(project: Project) -> Iterator[Outcome]:
    for path in (*terraform_files(project), *variable_files(project)):
        if line := outline(project, path).error_line:
            yield whole_file(path, "it is not valid HCL", line, "S14")
    for path in json_configurations(project):
        yield whole_file(path, "Terraform's JSON syntax is not read", 0, "S14")
    findings: dict[Hashable, list[Finding]] = {}
    for root in root_modules(project):
        exposures, too_large = audit(project, root)
        for location in too_large:
            yield one_part(location.path, "its values expand too far", location.line, "S14")
        for exposure, variables, name in exposures:
            if isinstance(exposure.is_open, Unknown):
                cause = f"`{exposure.is_open.source}` has no value that the repository settles"
                yield one_part(exposure.location.path, cause, exposure.location.line, "S14")
            else:
                found = _finding(exposure, variables, name)
                findings.setdefault((found.location, found.fingerprint), []).append(found)
    yield from map(_worst, findings.values())


def _worst(findings: list[Finding]) -> Finding:
    """A module is evaluated for each caller and environment. Each copy is a member of the worst."""
    worst = min(reversed(findings), key=lambda finding: finding.severity)
    return worst._replace(members=tuple(m for finding in findings for m in finding.members))


def _finding(exposure: Exposure, variables: str, name: str) -> Finding:
    rule, title, risk, fix = _WORDING[exposure.kind]
    resource, note = exposure.resource, exposure.lessened
    if isinstance(exposure.exists, Unknown):
        note = f"`{exposure.exists.source}` decides whether it is created. {note}"
    severity, store = Severity.P2 if note else Severity.P1, exposure.target or resource.name
    if exposure.kind is Kind.BUCKET_READ and is_named_public(store):
        severity, note = Severity.P3, "Its name says that this is meant."
    chosen = f", with {variables}" if variables else ""
    return rule.finding(
        exposure.location,
        f"{exposure.kind.name} {resource.type} {exposure.detail}",
        title=title.format(name=store, detail=exposure.detail),
        severity=severity,
        risk=f"{risk or rule.risk} {note}".strip(),
        fix=fix,
        evidence=[f"{exposure.location} {resource.address}: {exposure.detail}{chosen}"],
        members=[rule.member(name or settings_of(resource), name or resource.address)],
    )

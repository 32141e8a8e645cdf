"""Firewall rules that let the whole internet reach a database or an admin port."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from checkyourself.delivery.terraform.exposure import Exposure, Kind
from checkyourself.delivery.terraform.plan import Block, Plan, Resource
from checkyourself.delivery.terraform.values import (
    Reference,
    Unknown,
    Value,
    Verdict,
    all_of,
    any_of,
    as_text,
    has,
    is_true,
    items_of,
    negated,
)
from checkyourself.model.wording import first_few
from checkyourself.project.regex import Regex

WORLD = ("0.0.0.0/0", "::/0", "0.0.0.0/1", "128.0.0.0/1", "::0/0")
AWS_DATABASES = (
    *("aws_db_instance", "aws_rds_cluster_instance", "aws_redshift_cluster"),
    *("terraform-aws-modules/rds/aws", "terraform-aws-modules/rds-aurora/aws"),
)

_AZURE_WORLD = (*WORLD, "*", "0.0.0.0", "internet", "any")
_ANY_PROTOCOL = ("-1", "all", "*")
_TCP = (*_ANY_PROTOCOL, "tcp", "6")
_PRIVATE = "Nothing behind it has a public address today, so it is one change away from that."
# Resources that the internet cannot reach on such ports, whatever their security group allows.
_PRIVATE_USERS = (
    *("aws_vpc_endpoint", "aws_lambda_", "aws_apprunner_vpc_", "aws_efs_", "aws_elasticache_"),
    *("aws_db_", "aws_rds_", "aws_docdb_", "aws_codebuild_"),
    "terraform-aws-modules/vpc/aws//modules/vpc-endpoints",
)
_NOT_USERS = ("aws_vpc_security_group_egress_rule",)
_AZURE_SUBNET = "azurerm_subnet"
_AZURE_ADDRESSES = ("azurerm_public_ip", "azurerm_public_ip_prefix")
_SERVICES = {
    22: "SSH",
    23: "Telnet",
    445: "SMB",
    1433: "SQL Server",
    1521: "Oracle",
    2375: "Docker",
    2379: "etcd",
    3306: "MySQL",
    3389: "Remote Desktop",
    5432: "PostgreSQL",
    5439: "Redshift",
    5900: "VNC",
    5984: "CouchDB",
    5985: "WinRM",
    5986: "WinRM",
    6379: "Redis",
    9042: "Cassandra",
    9200: "Elasticsearch",
    10250: "kubelet",
    11211: "Memcached",
    27017: "MongoDB",
}
# The rule names of the registry's security group module, without their protocol.
_NAMED_PORTS = {
    **{service.lower(): str(port) for port, service in _SERVICES.items()},
    "rdp": "3389",
    "mssql": "1433",
    "elasticsearch-rest": "9200",
    "all": "*",
}
_RANGE = Regex(r"(\d{1,5})(?: ?- ?(\d{1,5}))?")


class _Opening(NamedTuple):
    block: Block
    # The attribute that names who may connect.
    source: str
    from_world: Verdict
    # Each is "22", "20-30", "*" or Unknown.
    ports: list[Value]


def open_ports(plan: Plan) -> Iterator[Exposure]:
    for resource in plan.of_type(*_FIREWALLS):
        for found in _exposures(resource):
            if found.is_open is True and _guards_nothing_public(plan, resource):
                found = found._replace(lessened=_PRIVATE)
            yield found


def is_closed_group(plan: Plan, group: Value) -> bool:
    """Whether a security group is defined here, and lets no stranger reach a database port."""
    groups = plan.target(group)
    rules = (r for r in plan.of_type(*_FIREWALLS) if r.block.get("security_group_id") == group)
    found = (exposure for resource in (*groups, *rules) for exposure in _exposures(resource))
    return bool(groups) and all(exposure.is_open is False for exposure in found)


def _guards_nothing_public(plan: Plan, firewall: Resource) -> bool:
    """Whether the plan shows what is behind it, and none of that has a public address."""
    if firewall.type.startswith("azurerm"):
        return bool(plan.of_type(_AZURE_SUBNET)) and not plan.of_type(*_AZURE_ADDRESSES)
    group = firewall.block.get("security_group_id")
    address = group.address if isinstance(group, Reference) else firewall.address
    users = plan.group_users.get(address, set()).difference(_FIREWALLS, _NOT_USERS)
    is_public = any(
        is_true(r.block.get("publicly_accessible")) for r in plan.of_type(*AWS_DATABASES)
    )
    return bool(users) and not is_public and all(user.startswith(_PRIVATE_USERS) for user in users)


def _exposures(resource: Resource) -> Iterator[Exposure]:
    adapter = _FIREWALLS.get(resource.type)
    for block, source, from_world, ports in adapter(resource.block) if adapter else ():
        reached = sorted({port for span in ports for port in _sensitive(span)})
        doubt = next((span for span in ports if isinstance(span, Unknown)), False)
        detail = _described(reached)
        is_open = all_of(from_world, bool(reached) or doubt)
        yield Exposure(Kind.PORT, resource, block.at(source), detail, is_open, block.exists)


def _described(ports: list[int]) -> str:
    if len(ports) == len(_SERVICES):
        return "every port"
    return first_few([f"{_SERVICES[port]} ({port})" for port in ports], 3)


def _sensitive(span: Value) -> list[int]:
    if span in ("*", "all", "any"):
        return list(_SERVICES)
    match = _RANGE.fullmatch(as_text(span).strip())
    return [p for p in _SERVICES if match and int(match[1]) <= p <= int(match[2] or match[1])]


def _opening(
    block: Block,
    sources: tuple[str, ...],
    ports: list[Value],
    applies: Verdict = True,
    world: tuple[str, ...] = WORLD,
) -> _Opening:
    verdicts = {name: has(block.get(name), world) for name in sources}
    from_world = any_of(verdicts.values())
    source = next(name for name, verdict in verdicts.items() if verdict == from_world)
    return _Opening(block, source, all_of(from_world, applies), ports)


def _carries_tcp(protocol: Value) -> Verdict:
    return has(protocol if isinstance(protocol, Unknown) else as_text(protocol), _TCP)


def _aws_rule(block: Block, applies: Verdict = True) -> _Opening:
    protocol = block.get("protocol") or block.get("ip_protocol")
    ends = [block.get("from_port"), block.get("to_port")]
    unsettled = [Unknown(end[0]) for end in ends if isinstance(end, Unknown | Reference)]
    ports: list[Value] = [*unsettled] or ["-".join(map(as_text, ends))]
    if as_text(protocol).lower() in _ANY_PROTOCOL:
        ports = ["*"]
    sources = ("cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6")
    return _opening(block, sources, ports, all_of(applies, _carries_tcp(protocol)))


def _aws_group(group: Block) -> list[_Opening]:
    if isinstance(rules := group.get("ingress"), Unknown):
        return [_Opening(group, "ingress", rules, [rules])]
    return [_aws_rule(rule) for rule in group.blocks("ingress")]


def _aws_group_module(module: Block) -> list[_Opening]:
    if is_true(module.values.get("create", True)) is False:
        return []
    ports = [_named_port(name) for name in items_of(module.get("ingress_rules"))]
    openings = [_opening(module, ("ingress_cidr_blocks", "ingress_ipv6_cidr_blocks"), ports)]
    for rule in module.blocks("ingress_with_cidr_blocks"):
        blocks = rule.get("cidr_blocks") or module.get("ingress_cidr_blocks")
        listed = blocks.replace(" ", "").split(",") if isinstance(blocks, str) else blocks
        rule = rule._replace(values={"protocol": "tcp", **rule.values, "cidr_blocks": listed})
        named = [_named_port(name) for name in items_of(rule.get("rule"))]
        openings.append(_opening(rule, ("cidr_blocks",), named) if named else _aws_rule(rule))
    return openings


def _named_port(name: Value) -> Value:
    if isinstance(name, Unknown):
        return name
    service, _, protocol = as_text(name).rpartition("-")
    return _NAMED_PORTS.get(service) if protocol in ("tcp", "all") else None


def _google(firewall: Block) -> list[_Opening]:
    ports = [
        port
        for allow in firewall.blocks("allow")
        if _carries_tcp(allow.get("protocol"))
        for port in items_of(allow.get("ports")) or ["*"]
    ]
    off = any_of((has(firewall.get("direction"), ("egress",)), is_true(firewall.get("disabled"))))
    return [_opening(firewall, ("source_ranges",), ports, negated(off))]


def _azure_rule(rule: Block) -> _Opening:
    ports = items_of(rule.get("destination_port_range"))
    applies = all_of(
        has(rule.get("direction"), ("inbound",)),
        has(rule.get("access"), ("allow",)),
        _carries_tcp(rule.get("protocol")),
    )
    sources = ("source_address_prefix", "source_address_prefixes")
    ports = [*ports, *items_of(rule.get("destination_port_ranges"))]
    return _opening(rule, sources, ports, applies, _AZURE_WORLD)


def _simple_rule(rule: Block, source: str, port: str) -> _Opening:
    return _opening(rule, (source,), items_of(rule.get(port)), _carries_tcp(rule.get("protocol")))


_FIREWALLS: dict[str, Callable[[Block], list[_Opening]]] = {
    "aws_security_group": _aws_group,
    "aws_default_security_group": _aws_group,
    "aws_security_group_rule": lambda rule: [_aws_rule(rule, has(rule.get("type"), ("ingress",)))],
    "aws_vpc_security_group_ingress_rule": lambda rule: [_aws_rule(rule)],
    "terraform-aws-modules/security-group/aws": _aws_group_module,
    "google_compute_firewall": _google,
    "azurerm_network_security_rule": lambda rule: [_azure_rule(rule)],
    "azurerm_network_security_group": lambda group: [
        _azure_rule(rule) for rule in group.blocks("security_rule")
    ],
    "digitalocean_firewall": lambda wall: [
        _simple_rule(rule, "source_addresses", "port_range") for rule in wall.blocks("inbound_rule")
    ],
    "hcloud_firewall": lambda wall: [
        _simple_rule(rule, "source_ips", "port") for rule in wall.blocks("rule")
    ],
}
NETWORK_TYPES = frozenset((*_FIREWALLS, _AZURE_SUBNET, *_AZURE_ADDRESSES))

"""Buckets and databases that the public can reach."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.terraform.conditions import admits_anyone
from checkyourself.delivery.terraform.exposure import Exposure, Kind
from checkyourself.delivery.terraform.network import AWS_DATABASES, WORLD, is_closed_group
from checkyourself.delivery.terraform.plan import Block, Plan, Resource
from checkyourself.delivery.terraform.policies import statements
from checkyourself.delivery.terraform.values import (
    Reference,
    Value,
    Verdict,
    all_of,
    as_text,
    has,
    is_true,
    items_of,
    negated,
)
from checkyourself.project.regex import Regex


class _Grant(NamedTuple):
    """The attribute that can make a store public, and the lower-case values that do."""

    attribute: str
    public: tuple[str, ...]
    # The nested blocks that hold the attribute.
    within: tuple[str, ...] = ()


# Access blocks and website settings, by the bucket that they name.
_Settings = dict[str, list[Resource]]

_S3_MODULE = "terraform-aws-modules/s3-bucket/aws"
_ACCESS_BLOCK = "aws_s3_bucket_public_access_block"
_ACCOUNT_BLOCK = "aws_s3_account_public_access_block"
_WEBSITE = "aws_s3_bucket_website_configuration"
_CANNED_ACL = _Grant("acl", ("public-read", "public-read-write", "authenticated-read"))
_S3_GROUPS = tuple(
    f"http://acs.amazonaws.com/groups/global/{group}users" for group in ("all", "authenticated")
)
_EVERYONE = ("allusers", "allauthenticatedusers")
_BUCKET_GRANTS = {
    "aws_s3_bucket": (_CANNED_ACL, _Grant("uri", _S3_GROUPS, ("grant",))),
    "aws_s3_bucket_acl": (
        _CANNED_ACL,
        _Grant("uri", _S3_GROUPS, ("access_control_policy", "grant", "grantee")),
    ),
    _S3_MODULE: (_CANNED_ACL,),
    "digitalocean_spaces_bucket": (_CANNED_ACL,),
    "google_storage_bucket_iam_member": (_Grant("member", _EVERYONE),),
    "google_storage_bucket_iam_binding": (_Grant("members", _EVERYONE),),
    "google_storage_bucket_access_control": (_Grant("entity", _EVERYONE),),
    "google_storage_default_object_access_control": (_Grant("entity", _EVERYONE),),
    "google_storage_bucket_acl": (_Grant("predefined_acl", ("publicread", "publicreadwrite")),),
    "azurerm_storage_container": (_Grant("container_access_type", ("blob", "container")),),
}
_DATABASE_GRANTS = {
    "google_sql_database_instance": (
        _Grant("value", WORLD, ("settings", "ip_configuration", "authorized_networks")),
    ),
    "google_bigquery_dataset": (
        _Grant("special_group", _EVERYONE, ("access",)),
        _Grant("iam_member", _EVERYONE, ("access",)),
    ),
    "google_bigquery_dataset_iam_member": (_Grant("member", _EVERYONE),),
    "google_bigquery_dataset_iam_binding": (_Grant("members", _EVERYONE),),
    "mongodbatlas_project_ip_access_list": (_Grant("cidr_block", WORLD),),
}
_AZURE_FIREWALLS = tuple(
    f"azurerm_{service}_firewall_rule"
    for service in "sql mssql mysql mariadb postgresql mysql_flexible_server "
    "postgresql_flexible_server synapse redis".split()
)
_POLICY_HOLDERS = ("aws_s3_bucket_policy", "aws_s3_bucket", _S3_MODULE)
STORAGE_TYPES = frozenset(
    (
        *(*_BUCKET_GRANTS, *_DATABASE_GRANTS, *AWS_DATABASES, *_AZURE_FIREWALLS, *_POLICY_HOLDERS),
        *(_ACCESS_BLOCK, _ACCOUNT_BLOCK, _WEBSITE, "aws_rds_cluster"),
        *("google_storage_bucket", "azurerm_storage_account"),
    )
)
_PARENT_KEYS = ("bucket", "storage_account_name", "storage_account_id")
_WRITES = Regex(r"(?i)write|put|delete|admin|owner|creator|objectuser|full_control|\"(?:s3:)?\*\"")


def public_data(plan: Plan) -> Iterator[Exposure]:
    yield from _buckets(plan)
    for resource in plan.of_type(*_DATABASE_GRANTS):
        for block, name, is_open in _grants(resource, _DATABASE_GRANTS[resource.type]):
            detail = _setting(block, name)
            yield Exposure(Kind.DATABASE, resource, block.at(name), detail, is_open, block.exists)
    for resource in plan.of_type(*AWS_DATABASES):
        yield _aws_database(plan, resource)
    for resource in plan.of_type(*_AZURE_FIREWALLS):
        block = resource.block
        start, end = (
            block.get(f"{e}_ip_address") or block.get(f"{e}_ip") for e in ("start", "end")
        )
        everyone = all_of(has(start, ("0.0.0.0",)), has(end, ("255.255.255.255",)))
        detail, place = "a rule for every address", block.at("end_ip_address")
        yield Exposure(Kind.DATABASE, resource, place, detail, everyone, block.exists)
        if start == end == "0.0.0.0":
            detail, note = "a rule for all of Azure", "It admits any Azure customer's machine."
            yield Exposure(Kind.DATABASE, resource, place, detail, True, block.exists, note)


def _aws_database(plan: Plan, resource: Resource) -> Exposure:
    block, name = resource.block, "publicly_accessible"
    owners = (resource, *plan.target(block.get("cluster_identifier")))
    groups = [g for owner in owners for g in items_of(owner.block.get("vpc_security_group_ids"))]
    guarded = groups and all(is_closed_group(plan, group) for group in groups)
    note = "Only its security group keeps strangers out." if guarded else ""
    is_open, detail = is_true(block.get(name)), f"`{name} = true`"
    return Exposure(Kind.DATABASE, resource, block.at(name), detail, is_open, block.exists, note)


def _buckets(plan: Plan) -> Iterator[Exposure]:
    settings: _Settings = {}
    for setting in plan.of_type(_ACCESS_BLOCK, _WEBSITE):
        settings.setdefault(as_text(setting.block.get("bucket")), []).append(setting)
    for resource in plan.of_type(*_BUCKET_GRANTS):
        for block, name, is_open in _grants(resource, _BUCKET_GRANTS[resource.type]):
            rights = [block.get(key) for key in ("acl", "predefined_acl", "role", "permissions")]
            found = Exposure(
                _access(rights),
                resource,
                block.at(name),
                _setting(block, name),
                is_open,
                block.exists,
            )
            yield from _in_context(plan, settings, found, "ignore_public_acls", "block_public_acls")
    for resource in plan.of_type(*_POLICY_HOLDERS):
        for entry in statements(plan, resource.block, "policy"):
            anyone, note = admits_anyone(entry.conditions)
            is_open = all_of(entry.allows, has(entry.principals, ("*",)), anyone)
            kind, detail = _access(entry.actions), "a policy for the principal `*`"
            found = Exposure(kind, resource, entry.location, detail, is_open, entry.exists, note)
            yield from _in_context(
                plan, settings, found, "restrict_public_buckets", "block_public_policy"
            )


def _in_context(
    plan: Plan, settings: _Settings, found: Exposure, *blockers: str
) -> Iterator[Exposure]:
    """Drops a grant that another setting overrules, or that serves a website."""
    if found.is_open is False:
        return
    resource = found.resource
    named = next(filter(None, map(resource.block.get, _PARENT_KEYS)), None)
    related = [resource, *plan.target(named)]
    spellings = [v for r in related for v in (Reference(r.address, ""), r.block.get("bucket"))]
    related += (setting for value in spellings for setting in settings.get(as_text(value), ()))
    if any(_overrules(r, blockers) for r in (*related, *plan.of_type(_ACCOUNT_BLOCK))):
        return
    bucket = (
        next(iter(plan.target(named)), resource) if "azurerm" not in resource.type else resource
    )
    is_website = any(r.type == _WEBSITE or r.block.get("website") for r in related)
    if found.kind is Kind.BUCKET_READ and is_website:
        return
    yield found._replace(target=bucket.name)


def _overrules(resource: Resource, blockers: tuple[str, ...]) -> bool:
    block = resource.block
    return (
        any(is_true(block.get(name)) is True for name in blockers)
        or block.get("public_access_prevention") == "enforced"
        or negated(is_true(block.values.get("allow_nested_items_to_be_public", True))) is True
    )


def _grants(resource: Resource, grants: tuple[_Grant, ...]) -> Iterator[tuple[Block, str, Verdict]]:
    for attribute, public, within in grants:
        blocks = [resource.block]
        for name in within:
            blocks = [inner for block in blocks for inner in block.blocks(name)]
        yield from ((block, attribute, has(block.get(attribute), public)) for block in blocks)


def _access(rights: Value) -> Kind:
    return Kind.BUCKET_WRITE if _WRITES.search(as_text(items_of(rights))) else Kind.BUCKET_READ


def _setting(block: Block, name: str) -> str:
    values = items_of(block.get(name))
    shown = next((value for value in values if has(value, _EVERYONE) is True), block.get(name))
    text = as_text(shown).rpartition("global/")[2]
    return f"`{name} = {text}`" if name.endswith(("acl", "type")) else f"access for `{text}`"

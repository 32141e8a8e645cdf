"""Access policies, however they are written, and the identities that may do everything."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.terraform.conditions import Condition, conditions_in
from checkyourself.delivery.terraform.exposure import Exposure, Kind
from checkyourself.delivery.terraform.plan import Block, Plan, Resource
from checkyourself.delivery.terraform.values import (
    Reference,
    Unknown,
    Value,
    Verdict,
    all_of,
    field,
    has,
    items_of,
    negated,
)
from checkyourself.model.finding import Location

_DOCUMENT = "data.aws_iam_policy_document"
_ROLE = "aws_iam_role"
_POLICIES = (
    *("aws_iam_policy", "aws_iam_role_policy", "aws_iam_user_policy", "aws_iam_group_policy"),
    "aws_ssoadmin_permission_set_inline_policy",
)
_AWS_ADMINISTRATOR = ("arn:aws:iam::aws:policy/administratoraccess",)
# Each grant of a provider's own role, with the attribute that names it and the roles that are all.
_GRANTS = {
    "aws_iam_role_policy_attachment": ("policy_arn", _AWS_ADMINISTRATOR),
    "aws_iam_user_policy_attachment": ("policy_arn", _AWS_ADMINISTRATOR),
    "aws_iam_policy_attachment": ("policy_arn", _AWS_ADMINISTRATOR),
    _ROLE: ("managed_policy_arns", _AWS_ADMINISTRATOR),
    "google_project_iam_member": ("role", ("roles/owner",)),
    "google_project_iam_binding": ("role", ("roles/owner",)),
}
POLICY_TYPES = frozenset(
    (_DOCUMENT, *_POLICIES, *_GRANTS, "azurerm_role_definition", "aws_iam_user")
)


class Statement(NamedTuple):
    location: Location
    allows: Verdict
    actions: Value
    resources: Value
    principals: Value
    conditions: tuple[Condition, ...]
    exists: Verdict


def statements(plan: Plan, owner: Block, attribute: str) -> Iterator[Statement]:
    """Those of JSON text, of `jsonencode`, or of the policy document that is referred to."""
    policy = owner.get(attribute)
    if documents := plan.target(policy):
        parts = (p for d in documents for p in items_of(d.block.get("source_policy_documents")))
        for document in (*documents, *(found for part in parts for found in plan.target(part))):
            yield from (_from_block(block, owner) for block in document.block.blocks("statement"))
        return
    if isinstance(policy, Reference):
        policy = Unknown(policy.address)
    elif isinstance(policy, str) and policy:
        try:
            policy = json.loads(policy)
        except (ValueError, RecursionError):
            policy = Unknown("a policy template")
    for entry in items_of(field(policy, "Statement")):
        principal = field(entry, "Principal")
        yield Statement(
            owner.at(attribute),
            has(field(entry, "Effect"), ("allow",)),
            field(entry, "Action"),
            field(entry, "Resource"),
            principal.get("AWS") if isinstance(principal, dict) else principal,
            conditions_in(entry.get("Condition") if isinstance(entry, dict) else None),
            owner.exists,
        )


def admin_grants(plan: Plan) -> Iterator[Exposure]:
    holders = plan.of_type(_ROLE, "aws_iam_user")
    boundaries = [b for r in holders for b in plan.target(r.block.get("permissions_boundary"))]
    grants = (r.block.get(_GRANTS[r.type][0]) for r in plan.of_type(*_GRANTS))
    attached = [policy for arns in grants for arn in items_of(arns) for policy in plan.target(arn)]
    # One that is attached to nothing here may be made for the roles of other configurations.
    loose = (policy for policy in plan.of_type("aws_iam_policy") if policy not in attached)
    boundaries += (policy for policy in loose if "boundary" in policy.address.lower())
    for resource in plan.of_type(*_POLICIES, _ROLE):
        if resource not in boundaries:  # A boundary only takes rights away.
            yield from _wildcards(plan, resource)
    for resource in plan.of_type(*_GRANTS):
        yield from _built_in_role(resource)
    for resource in plan.of_type("azurerm_role_definition"):
        for block in resource.block.blocks("permissions"):
            everything = all_of(has(block.get("actions"), ("*",)), not block.get("not_actions"))
            place = block.at("actions")
            yield Exposure(Kind.ADMIN, resource, place, "`*` actions", everything, block.exists)


def _from_block(block: Block, owner: Block) -> Statement:
    principals = (principal.get("identifiers") for principal in block.blocks("principals"))
    return Statement(
        block.at("actions"),
        has(block.get("effect") or "allow", ("allow",)),
        block.get("actions"),
        block.get("resources"),
        [name for names in principals for name in items_of(names)],
        tuple(
            Condition(*map(part.get, ("test", "variable", "values")))
            for part in block.blocks("condition")
        ),
        all_of(owner.exists, block.exists),
    )


def _wildcards(plan: Plan, resource: Resource) -> Iterator[Exposure]:
    for block in resource.block.blocks("inline_policy") or [resource.block]:
        for found in statements(plan, block, "policy" if block.get("policy") else "inline_policy"):
            anything = has(found.actions, ("*", "*:*"))
            yield Exposure(
                Kind.ADMIN,
                resource,
                found.location,
                "`*` actions on `*`",
                all_of(found.allows, anything, has(found.resources, ("*",))),
                found.exists,
                "A condition narrows when it applies." if found.conditions else "",
            )
            grants_itself = all_of(negated(anything), has(found.actions, ("iam:*",)))
            if all_of(found.allows, grants_itself, has(found.resources, ("*",))) is True:
                note = "With it the holder can give itself any other right."
                detail = "`iam:*` on `*`"
                yield Exposure(
                    Kind.ADMIN, resource, found.location, detail, True, found.exists, note
                )


def _built_in_role(resource: Resource) -> Iterator[Exposure]:
    block, (attribute, roles) = resource.block, _GRANTS[resource.type]
    members = items_of(block.get("member") or block.get("members"))
    only_people = members and all(str(member).startswith(("user:", "group:")) for member in members)
    if has(block.get(attribute), roles) is True and not only_people:
        role = "`AdministratorAccess`" if roles is _AWS_ADMINISTRATOR else "`roles/owner`"
        note = "It is the provider's own administrator role, so this may be meant."
        yield Exposure(Kind.ADMIN, resource, block.at(attribute), role, True, block.exists, note)

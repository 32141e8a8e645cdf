"""Which thing in the cloud a resource is, whatever its block is called."""

from collections.abc import Iterable, Iterator

from checkyourself.delivery.terraform.plan import Plan, Resource
from checkyourself.delivery.terraform.values import Value, as_text, items_of
from checkyourself.project.regex import Regex

# They name a resource, or the one that it is attached to. A change of any replaces the resource.
_NAMING = (
    *("name", "name_prefix", "bucket", "bucket_prefix", "identifier", "identifier_prefix"),
    *("cluster_identifier", "dataset_id", "security_group_id", "network_security_group_name"),
    *("storage_account_name", "storage_account_id", "server_name", "server_id"),
    *("role", "user", "member"),
)
_UNSETTLED = Regex(r"\$\{[^}]*\}")


def cloud_name(plan: Plan, resource: Resource) -> str:
    """Empty if the repository settles none."""
    values: list[Value] = []
    for value in map(resource.block.get, _NAMING):
        holders = plan.target(value)
        values += map(holders[0].block.get, _NAMING) if holders else [value]
    return " ".join(_settled(values))


def settings_of(resource: Resource) -> str:
    values = resource.block.values
    return " ".join(f"{key}={[*_settled(items_of(values[key]))]}" for key in sorted(values))


def _settled(values: Iterable[Value]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str | int) and (text := _UNSETTLED.sub("*", as_text(value))) != "*":
            yield text

"""The storage buckets that SQL creates, or that its policies name."""

from checkyourself.database.catalog import STORAGE_OBJECTS, Catalog, Origin, Policy
from checkyourself.database.sql.expressions import expression


def buckets_named(policy: Policy) -> list[str]:
    tests = (e for e in expression(policy.using or policy.check).walk() if e.is_op("=", "in"))
    return sorted(
        {name for test in tests if "bucket_id" in test.names() for name in test.strings()}
    )


def known_buckets(catalog: Catalog) -> dict[str, Origin]:
    objects = catalog.relations.get(STORAGE_OBJECTS)
    policies = reversed(objects.policies.values()) if objects else ()
    named = {name: policy.origin for policy in policies for name in buckets_named(policy)}
    return named | {name: bucket.origin for name, bucket in catalog.buckets.items()}

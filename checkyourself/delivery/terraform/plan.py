"""Resources with their variables filled in."""

from typing import NamedTuple

from checkyourself.delivery.terraform.values import Reference, Value, Verdict, items_of
from checkyourself.model.finding import Location


class Block(NamedTuple):
    """A resource or a block in one. Nested blocks are lists of Blocks among its values."""

    location: Location
    values: dict[str, Value]
    lines: dict[str, int]
    # False never occurs: it is Unknown where a variable decides whether the block is there.
    exists: Verdict = True

    def get(self, name: str) -> Value:
        return self.values.get(name)

    def at(self, name: str) -> Location:
        return Location.of_line(self.location.path, self.lines.get(name, self.location.line))

    def blocks(self, name: str) -> list["Block"]:
        """The nested blocks, which may also be written as a list of objects."""
        return [
            item if isinstance(item, Block) else Block(self.at(name), item, {}, self.exists)
            for item in items_of(self.get(name))
            if isinstance(item, Block | dict)
        ]


class Resource(NamedTuple):
    # "aws_s3_bucket", "data.aws_iam_policy_document", or the source of a registry module.
    type: str
    name: str
    address: str
    block: Block


class Plan:
    """What one root creates under one set of variables."""

    def __init__(self, variables: str) -> None:
        # The variable file that was chosen, if any.
        self.variables = variables
        # Blocks that could not be evaluated.
        self.too_large: list[Location] = []
        # The types of the blocks that name each security group, by the group's address.
        self.group_users: dict[str, set[str]] = {}
        self._by_type: dict[str, list[Resource]] = {}
        self._by_address: dict[str, list[Resource]] = {}

    def add(self, resource: Resource) -> None:
        self._by_type.setdefault(resource.type, []).append(resource)
        self._by_address.setdefault(resource.address, []).append(resource)

    def of_type(self, *types: str) -> list[Resource]:
        return [resource for kind in types for resource in self._by_type.get(kind, ())]

    def target(self, value: Value) -> list[Resource]:
        """The resource that a value refers to, once for each of its copies."""
        return self._by_address.get(value.address, []) if isinstance(value, Reference) else []

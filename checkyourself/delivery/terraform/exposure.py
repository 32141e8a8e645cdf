"""One shape for what a resource leaves open, whatever the cloud."""

from enum import Enum, auto
from typing import NamedTuple

from checkyourself.delivery.terraform.plan import Resource
from checkyourself.delivery.terraform.values import Verdict
from checkyourself.model.finding import Location


class Kind(Enum):
    BUCKET_READ = auto()
    BUCKET_WRITE = auto()
    DATABASE = auto()
    PORT = auto()
    ADMIN = auto()


class Exposure(NamedTuple):
    kind: Kind
    resource: Resource
    location: Location
    # The setting that opens it, or the ports that are open.
    detail: str
    # Whether the setting is open, and whether the block that holds it is created.
    is_open: Verdict
    exists: Verdict
    # What lessens the harm, as a sentence.
    lessened: str = ""
    # The name of the bucket, where the resource is a grant on one.
    target: str = ""

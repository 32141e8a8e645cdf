"""Everything that a root module leaves open, in any of its environments."""

from typing import NamedTuple

from checkyourself.delivery.terraform.exposure import Exposure
from checkyourself.delivery.terraform.identity import cloud_name
from checkyourself.delivery.terraform.network import NETWORK_TYPES, open_ports
from checkyourself.delivery.terraform.policies import POLICY_TYPES, admin_grants
from checkyourself.delivery.terraform.resources import plans
from checkyourself.delivery.terraform.storage import STORAGE_TYPES, public_data
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact

TYPES = NETWORK_TYPES | POLICY_TYPES | STORAGE_TYPES


class Audit(NamedTuple):
    # What is open or may be, each with the variable file under which it is, and its cloud name.
    exposures: tuple[tuple[Exposure, str, str], ...]
    too_large: tuple[Location, ...]


@fact
def audit(project: Project, root: str) -> Audit:
    exposures: list[tuple[Exposure, str, str]] = []
    too_large: list[Location] = []
    for plan in plans(project, root, TYPES):
        found = (*public_data(plan), *open_ports(plan), *admin_grants(plan))
        exposures += (
            (one, plan.variables, cloud_name(plan, one.resource))
            for one in found
            if one.is_open is not False
        )
        too_large += plan.too_large
    return Audit(tuple(exposures), tuple(too_large))

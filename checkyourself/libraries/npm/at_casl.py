"""CASL. Which rules an ability holds is not followed, only that it is asked."""

from checkyourself.dataflow.guards import UNGUARDED
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import called, list_of
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.values import UNKNOWN, Value
from checkyourself.libraries import externals, sessions


def _cannot(call: Call) -> Value:
    return condition(UNGUARDED, sessions.permitted(call).if_true)


def _insist(call: Call) -> Value:
    call.enforce(sessions.permitted(call).if_true)
    return UNKNOWN


LIBRARY = Library(
    "import { AbilityBuilder, ForbiddenError, createMongoAbility, subject } from "
    "'@casl/ability'\nimport { accessibleBy } from '@casl/prisma'\nconst ability = "
    "createMongoAbility([])",
    Model(
        "AbilityBuilder.{can,cannot}",
        externals.harmless,
        "new AbilityBuilder(createMongoAbility).can('read', 'Note')",
        "!if:permission !gives:opaque",
    ),
    Model("**.can", sessions.permitted, "ability.can('delete', 'Note')", "if:permission"),
    Model("**.cannot", _cannot, "!ability.cannot('delete', 'Note')", "if:permission"),
    Model(
        "**.throwUnlessCan",
        _insist,
        "ForbiddenError.from(ability).throwUnlessCan('delete', 'Note')",
        "passed:permission",
    ),
    Model("subject", lambda call: list_of(call.arguments), "subject('Note', input)", "gives:List"),
    Model(
        "accessibleBy.**",
        lambda call: called(call.name, (session("ability"),)),
        "accessibleBy(ability).Note",
        "gives:session",
    ),
)

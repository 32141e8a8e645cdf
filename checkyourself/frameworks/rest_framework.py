"""Django REST framework's permissions: classes, and expressions of them with `|` and `&`."""

from collections.abc import Iterator

from checkyourself.dataflow import classes, conditions
from checkyourself.dataflow.effects import FOR_STRANGERS, Action, Refusal, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNGUARDED, GuardKind, Guards, guard, meet_all
from checkyourself.dataflow.lattice import condition, truth
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, instance_of, name_of, object_of, one_or_many
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import (
    TRUE,
    UNKNOWN,
    Class,
    Either,
    Instance,
    List,
    Native,
    Value,
    Values,
)
from checkyourself.frameworks import python_views
from checkyourself.frameworks.chain import Layer, request_to
from checkyourself.languages.ir import NOTHING
from checkyourself.vocabulary.rights import is_admin_name

# Permissions, each with the place that lists it.
Listed = tuple[tuple[Value, Site], ...]
_KNOWN = (
    *("IsAuthenticated", "IsAdminUser", "DjangoModel", "DjangoObject", "HasAPIKey"),
    *("LoginRequiredMixin", "PermissionRequiredMixin", "UserPassesTestMixin", "StaffuserRequired"),
)
_OF_REQUEST, _OF_OBJECT = "has_permission", "has_object_permission"
_NOBODY = SIGNED_IN.plus(guard(GuardKind.ROLE, "nobody"))


def listed(value: Value, site: Site) -> Listed:
    return tuple((one, site) for one in one_or_many(value))


def chosen_by(interp: Interpreter, view: Instance) -> Listed | None:
    """None if the view leaves it to the settings."""
    if classes.declared(interp.program, view, "get_permissions"):
        site = python_views.attribute_site(interp, view, "get_permissions")
        chosen = interp.call(classes.member(interp, view, "get_permissions"), (), site)
        interp.alive = True
        if not name_of(chosen).endswith(".get_permissions"):  # Else its parent chooses.
            is_settled = isinstance(chosen, List) and Either not in map(type, chosen.items)
            return listed(chosen if is_settled else UNKNOWN, site)
    if classes.declared(interp.program, view, "permission_classes") is None:
        return None
    return tuple(python_views.listed(interp, view, "permission_classes"))


def layers(permissions: Listed, route: str, method: str, view: Value) -> Iterator[Layer]:
    return (
        Layer(_check, one, site, (request_to(route, method), view)) for one, site in permissions
    )


def throttles(interp: Interpreter, view: Instance) -> Iterator[Layer]:
    if classes.declared(interp.program, view, "throttle_classes") is not None:
        for throttle, site in python_views.listed(interp, view, "throttle_classes"):
            yield Layer(_limit, throttle, site)


def _limit(interp: Interpreter, layer: Layer) -> None:
    throttle = layer.function
    if isinstance(throttle, Class) and not classes.declared(
        interp.program, throttle, "get_cache_key"
    ):
        throttle = classes.lineage(interp.program, throttle.closure)[-1]
    target = FOR_STRANGERS if name_of(throttle).endswith(".AnonRateThrottle") else ""
    interp.record(Action.RATE_LIMIT, target, layer.site)


def _check(interp: Interpreter, layer: Layer) -> None:
    check(interp, layer.function, layer.arguments, layer.site)


def check(interp: Interpreter, permission: Value, given: Values, site: Site) -> None:
    """`given` is the request and the view. With a row as well, it is the check of an object."""
    guards = _passing(interp, permission, given, site)
    interp.enforce(_NOBODY if guards is None else guards, site)


def _passing(interp: Interpreter, permission: Value, given: Values, site: Site) -> Guards | None:
    """What holds for a caller whom it lets through. None if it lets nobody through."""
    operator = name_of(permission)
    if operator == "&":
        both = [_passing(interp, one, given, site) for one in arguments_of(permission)]
        return _all(both)
    if operator == "|":  # For an object, a side must have passed the request too.
        ways = (
            _all([_passing(interp, one, part, site) for part in dict.fromkeys((given[:2], given))])
            for one in arguments_of(permission)
        )
        open_ways = [way for way in ways if way is not None]
        return meet_all(open_ways) if open_ways else None
    if not isinstance(permission, Class | Instance):
        return UNGUARDED if given[2:] else _of_request(interp, name_of(permission), given[0], site)
    inherited = Native(_OF_REQUEST, _inherited, (permission,))
    methods = (_OF_REQUEST, inherited), (_OF_OBJECT, Native(_OF_OBJECT, _allowed))
    held = permission.fields if isinstance(permission, Instance) else ()
    instance = instance_of(permission, held, (object_of(methods, (UNKNOWN,)),))
    before = interp.guards
    method = classes.member(interp, instance, _OF_OBJECT if given[2:] else _OF_REQUEST)
    value = interp.call(method, given, site._replace(name=permission.name))
    guards = None
    if interp.alive and truth(value) is not False:
        passed = conditions.passage(interp, NOTHING, value, True, Refusal.DENIED, site).always
        guards = interp.guards.plus(passed)
    interp.guards, interp.alive = before, True
    return guards


def _all(parts: list[Guards | None]) -> Guards | None:
    guards = UNGUARDED
    for part in parts:
        if part is None:
            return None
        guards = guards.plus(part)
    return guards


def _allowed(call: Call) -> Value:
    return TRUE


def _inherited(call: Call, permission: Class | Instance) -> Value:
    """The `has_permission` of the library's classes that one of the project's extends."""
    bases = classes.library_bases(call.interp.program, permission)
    guards = _all([_of_request(call.interp, base, call.argument(0), call.site) for base in bases])
    return condition(guards, UNGUARDED) if guards else TRUE


def _of_request(interp: Interpreter, name: str, request: Value, site: Site) -> Guards:
    reads = interp.member(request, "method").constant == "GET"
    is_open = name.endswith(("AllowAny", "BasePermission")) or ("ReadOnly" in name and reads)
    return UNGUARDED if is_open else of_library(interp, name, site)


def of_library(interp: Interpreter, path: str, site: Site) -> Guards:
    """What a library's permission or mixin asks for."""
    name = path.rpartition(".")[2]
    is_known = name.startswith(_KNOWN)
    interp.record(Action.GUARD, name, site._replace(name=name), privileged=not is_known)
    guards = SIGNED_IN if is_known else guard(GuardKind.UNCONFIRMED, name)
    if name.startswith(("IsAuthenticated", "LoginRequired")):
        return guards
    kind = GuardKind.ROLE if is_admin_name(name) else GuardKind.PERMISSION
    return guards.plus(guard(kind, name))

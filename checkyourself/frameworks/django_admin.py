"""Django's admin site: each model's pages, and the views that an admin class adds to them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN, GuardKind, Guards, guard
from checkyourself.dataflow.shapes import instance_of, items_of, name_of, primary
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import REQUEST, UNKNOWN, Class, Closure, Instance, Value
from checkyourself.frameworks.chain import Entry, Layer, is_handler
from checkyourself.frameworks.search import Found, root_of, scope_at, search, site_in
from checkyourself.languages.ir import Op
from checkyourself.libraries import externals
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

_REGISTERS = Keywords("admin.register", "site.register", "@register")
_REGISTER = Regex(rb"(?:\b(?:admin|\w*site)\.|@)(register)\(")
# The methods of an admin class that its pages call with the request.
_HOOKS = (
    *("changelist_view", "add_view", "change_view", "changeform_view", "delete_view"),
    *("save_model", "delete_model", "response_add", "response_change"),
)


class Registered(NamedTuple):
    route: str
    # The project's admin class, if it has one.
    admin: Value
    site: Site
    guards: Guards


def is_site(project: Project, value: Value) -> bool:
    """Whether it is an admin site, Django's own or an instance of the project's subclass."""
    if isinstance(value, Instance):
        bases = classes.library_bases(program_of(project), value)
        return any(base.endswith("AdminSite") for base in bases)
    return name_of(value).removesuffix(".urls").endswith(("admin.site", "AdminSite"))


def registered(project: Project, prefix: str, guards: Guards) -> Iterator[Registered]:
    for model, admin, site in _registrations(project):
        app = site.path.rpartition("/admin")[0].rpartition("/")[2]
        yield Registered("/".join(filter(None, (prefix, app, model.lower()))), admin, site, guards)


@fact
def _registrations(project: Project) -> tuple[tuple[str, Value, Site], ...]:
    found = search(project, _REGISTERS, PYTHON, _REGISTER)
    return tuple(each for one in found for each in _registration(project, one))


def _registration(project: Project, found: Found) -> Iterator[tuple[str, Value, Site]]:
    interp = program_of(project).start(found.path)
    holder = primary(interp.evaluate(root_of(found.node)))
    if not found.call or not (".admin" in name_of(holder) or is_site(project, holder)):
        return
    nodes = [node for node in found.call.parts[1:] if node.op is not Op.OBJECT]
    given = [primary(scope_at(project, found).evaluate(node)) for node in nodes]
    admin: Value = UNKNOWN
    site = found.site
    holders = (node.parts[0] if node.op is Op.DECORATED else node for node in found.above[-2:-1])
    if owner := next((node for node in holders if node.op is Op.CLASS), None):
        site = site_in(found.path, owner, owner.text)
        admin = Class(owner.text, Closure(site))
    elif given[1:]:
        admin = given.pop()
    for model in (one for value in given for one in items_of(value) or (value,)):
        yield name_of(model).rpartition(".")[2].lstrip("?"), admin, site._replace(end=site.start)


def added_patterns(project: Project, admin: Value) -> tuple[str, Value] | None:
    """What its `get_urls` gives, and the file of that. Only `admin_view` guards those views."""
    program = program_of(project)
    if not isinstance(admin, Class | Instance) or not classes.declared(program, admin, "get_urls"):
        return None
    admin_site = externals.library("pypi", "django.contrib.admin", "site")
    site, fields = admin.closure.site, (("admin_site", admin_site),)
    interp, instance = program.start(site.path), instance_of(admin, fields, (admin_site,))
    return site.path, interp.call(classes.member(interp, instance, "get_urls"), (), site)


def entry(one: Registered) -> Entry:
    layers = Layer(_for_staff, UNKNOWN, one.site), Layer(_pages, one.admin, one.site)
    return Entry("Django admin", "", one.route, one.site, layers, one.guards)


def _for_staff(interp: Interpreter, layer: Layer) -> None:
    interp.record(Action.GUARD, "admin_view", layer.site, privileged=True)
    interp.enforce(SIGNED_IN.plus(guard(GuardKind.ROLE, "is_staff")), layer.site)


def _pages(interp: Interpreter, layer: Layer) -> Value:
    """Runs the project's own part of a model's pages: its overrides and its actions."""
    if not isinstance(admin := layer.function, Class):
        return UNKNOWN
    instance, before = instance_of(admin), interp.snapshot()
    actions = items_of(classes.declared(interp.program, admin, "actions"))
    names = (*_HOOKS, *(one.constant or name_of(one) for one in actions))
    own = [name for name in names if classes.declared(interp.program, admin, name)]
    calls = [(classes.member(interp, instance, name), (REQUEST,)) for name in own]
    apart = (one for one in actions if is_handler(one) and name_of(one) not in own)
    for function, given in (*calls, *((one, (instance, REQUEST)) for one in apart)):
        interp.call(function, (*given, UNKNOWN, UNKNOWN, UNKNOWN), layer.site)
        interp.resume(before)
    return UNKNOWN

"""What a class-based view inherits: its queryset, its object, its serializer and its actions."""

from collections.abc import Callable

from checkyourself.dataflow import classes, members
from checkyourself.dataflow.effects import Action, Effect, Opacity
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import AUTHORISING
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    choices,
    fields_in,
    instance_of,
    items_of,
    object_of,
    primary,
    text,
    written,
)
from checkyourself.dataflow.sources import request_value, rows_of
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Class,
    External,
    Instance,
    Native,
    Rows,
    Value,
)
from checkyourself.frameworks import rest_framework
from checkyourself.frameworks.python_views import HAND_ON
from checkyourself.libraries import forms, responses
from checkyourself.libraries.rows import NO_ROWS

_BODY = request_value("body")
# These may check the caller, or limit what is saved or shown.
_FORM_HOOKS = ("post", "form_valid", "get_form")
_PAGE_HOOKS = ("get", "get_context_data", "render_to_response")


def with_inherited(view: Instance, permissions: Value, bases: list[str]) -> Instance:
    """The view, with a library's methods in place for `self` and `super()` to find."""
    return _served(view, permissions, text(bases[0] if bases else "?view"))


def _served(view: Instance, permissions: Value, base: Value) -> Instance:
    methods = tuple((name, Native(name, _run, (view, permissions, base))) for name in _METHODS)
    inherited = object_of((*methods, ("dispatch", HAND_ON)), (External(written(base)),))
    return instance_of(view, view.fields, (inherited,))


def _run(call: Call, view: Instance, permissions: Value, base: Value) -> Value:
    view = instance_of(view, fields_in(members.as_it_is_now(call.interp, view)))
    return _METHODS[call.name](_View(call, _served(view, permissions, base), permissions))


def configured(action: str, options: Value, permissions: Value) -> Value:
    """An action of a package's own class, whose attributes are the arguments of `as_view`."""
    return Native(action, _run_configured, (options, permissions))


def _run_configured(call: Call, options: Value, permissions: Value) -> Value:
    return _METHODS[call.name](_View(call, options, permissions))


class _View:
    """One call of an inherited method."""

    def __init__(self, call: Call, instance: Value, permissions: Value) -> None:
        self.call, self.instance, self.permissions = call, instance, permissions
        self.interp, self.site = call.interp, call.site

    def declared(self, *names: str) -> Value | None:
        if not isinstance(self.instance, Instance):
            return next(filter(None, map(self.instance.field, names)), None)
        found = (classes.declared(self.interp.program, self.instance, name) for name in names)
        return next(filter(None, found), None)

    @property
    def is_page(self) -> bool:
        """Django's own views give their rows to a template."""
        if not isinstance(self.instance, Instance):
            return False
        bases = classes.library_bases(self.interp.program, self.instance)
        return any(base.startswith("django.views.") and base.endswith("View") for base in bases)

    def run(self, name: str, *arguments: Value) -> Value:
        return primary(self.answers(name, *arguments))

    def answers(self, name: str, *arguments: Value) -> Value:
        """Calls the project's method of that name, or else the inherited one."""
        if isinstance(self.instance, Instance):
            method = classes.member(self.interp, self.instance, name)
        else:
            method = configured(name, self.instance, self.permissions)
        return self.interp.call(method, arguments, self.site)

    def queryset(self) -> Value:
        found = primary(
            self.instance.field("queryset") or self.declared("queryset", "model") or UNKNOWN
        )
        if isinstance(found, Class):
            return rows_of(self.interp.record(Action.READ, found.name, self.site))
        if isinstance(found, Rows):
            return rows_of(
                self.interp.record(Action.READ, found.query.target, self.site, found.query.keys)
            )
        return found

    def rows(self) -> Rows | None:
        """The queryset. Whoever asks for it records the read, with all its filters."""
        first = len(self.interp.effects)
        found = _for_users(self.answers("get_queryset"), self.interp.effects[first:])
        if not isinstance(found, Rows):
            if self.declared("get_queryset", "queryset", "model"):
                self.interp.record_opaque(
                    Opacity.UNRESOLVED, "get_queryset", self.site, found.taints
                )
            return None
        if isinstance(narrowed := self.run("filter_queryset", found), Rows):
            found = narrowed
        effects = self.interp.effects
        effects[first:] = [
            e
            for e in effects[first:]
            if (e.action, e.site) != (Action.READ, found.query.site) and NO_ROWS not in e.keys
        ]
        return found

    def filtered(self) -> Value:
        """Only the project's own filter backends can keep rows to the caller."""
        rows, request = self.call.argument(0), self.instance.field("request") or REQUEST
        for backend in map(primary, items_of(self.declared("filter_backends"))):
            is_own = isinstance(backend, Class)
            made = primary(self.interp.call(backend, (), self.site)) if is_own else None
            if isinstance(made, Instance):
                method = classes.member(self.interp, made, "filter_queryset")
                found = primary(self.interp.call(method, (request, rows, self.instance), self.site))
                rows = found if isinstance(found, Rows) else rows
        return rows

    def object(self) -> Value:
        """Only here are the permissions asked about an object, so never for a list."""
        found = self.rows()
        if found is None:
            return UNKNOWN
        keys = (*found.query.keys, as_field("id", request_value("params.pk")))
        self.check(rows_of(found.query._replace(keys=keys, site=self.site)))
        return rows_of(self.interp.record(Action.READ, found.query.target, self.site, keys))

    def check(self, row: Value | None = None) -> Value:
        given = (
            self.instance.field("request") or REQUEST,
            self.instance,
            row or self.call.argument(1),
        )
        for one in items_of(self.permissions):
            if isinstance(one, External) and one.site:
                rest_framework.check(self.interp, one.arguments[0], given, one.site)
        return UNKNOWN

    def form_class(self) -> Value:
        return self.declared("serializer_class", "form_class") or UNKNOWN

    def form(self, *given: Value) -> Value:
        kind = self.run("get_serializer_class")
        call = self.call._replace(arguments=given or self.call.arguments)
        knows_caller = bool(self.declared("get_form_kwargs", "get_form"))
        return forms.bind(call, kind, knows_caller) if isinstance(kind, Class) else UNKNOWN

    def show(self, rows: Value) -> Value:
        if self.is_page and not self.declared(*_PAGE_HOOKS):
            responses.note_body(self.interp, rows, self.site, "page")
            return UNKNOWN
        responses.note_body(self.interp, self.form(rows).field("data") or UNKNOWN, self.site)
        return UNKNOWN

    def list(self) -> Value:
        found = self.rows()
        if found is None:
            return UNKNOWN
        query = found.query
        return self.show(
            rows_of(self.interp.record(Action.READ, query.target, self.site, query.keys))
        )

    def write(self, hook: str, *given: Value) -> Value:
        names = [written(name) for name in items_of(self.declared("fields"))]
        model = self.declared("model")
        is_traced = all(isinstance(row, Rows) for row in given)
        if names and is_traced and isinstance(model, Class) and not self.declared(*_FORM_HOOKS):
            forms.save_fields(self.call, model.name, given[0] if given else UNKNOWN, names)
        form = self.form(*given, _BODY)
        self.run("form_valid" if self.declared("form_valid") else hook, form)
        return UNKNOWN

    def save(self) -> Value:
        form = primary(self.call.argument(0))
        is_bound = isinstance(form, Instance) and form.field("table") is not None
        if isinstance(form, Instance) and is_bound:
            forms.save(self.call._replace(arguments=()), form)
        return UNKNOWN

    def delete(self) -> Value:
        if isinstance(row := primary(self.call.argument(0)), Rows):
            self.interp.record(Action.DELETE, row.query.target, self.site, row.query.keys)
        return UNKNOWN

    def page(self) -> Value:
        for name in filter(self.declared, ("get_context_data", "get_redirect_url")):
            self.run(name)
        return UNKNOWN

    def post(self) -> Value:
        return self.write("form_valid") if self.declared("form_valid") else UNKNOWN


def _for_users(querysets: Value, effects: list[Effect]) -> Value:
    """An ordinary user's: not the empty one, nor the wider one that a role is given."""
    found = [q for q in choices(querysets) if isinstance(q, Rows) and NO_ROWS not in q.query.keys]
    own = [q for q in found if q.query.tainted_by(Source.SESSION)]
    is_by_role = any(effect.enforces.kinds & AUTHORISING for effect in effects)
    narrowest = sorted(own, key=lambda rows: -len(rows.query.keys))
    return next(iter(narrowest if own and is_by_role else found), primary(querysets))


_METHODS: dict[str, Callable[[_View], Value]] = {
    "get_queryset": _View.queryset,
    "filter_queryset": _View.filtered,
    "get_object": _View.object,
    "check_object_permissions": _View.check,
    "get_serializer_class": _View.form_class,
    "get_serializer": _View.form,
    "list": _View.list,
    "retrieve": lambda view: view.show(view.run("get_object")),
    "create": lambda view: view.write("perform_create"),
    "update": lambda view: view.write("perform_update", view.run("get_object")),
    "partial_update": lambda view: view.run("update", REQUEST),
    "destroy": lambda view: view.run("perform_destroy", view.run("get_object")),
    "perform_destroy": _View.delete,
    **dict.fromkeys(("perform_create", "perform_update", "form_valid"), _View.save),
    "get": _View.page,
    "post": _View.post,
}

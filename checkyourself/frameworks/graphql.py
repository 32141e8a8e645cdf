"""GraphQL: the resolvers of queries, mutations and subscriptions. NestJS finds its own."""

from collections.abc import Iterator

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import (
    fields_in,
    holding,
    instance_of,
    items_of,
    object_of,
    primary,
)
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import CALLABLE, REQUEST, UNKNOWN, Class, Function, Value
from checkyourself.frameworks import contexts, python_views, routers
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    by_file,
    doubt,
    handle,
    if_permitted,
    unconfirmed,
)
from checkyourself.frameworks.exports import value_of
from checkyourself.frameworks.search import Found, scope_at, search, site_in
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import function_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex

_SERVERS = Keywords(
    *("@apollo/server", "apollo-server", "graphql-yoga", "express-graphql", "graphql-http"),
    *("mercurius", "@as-integrations", "@graphql-tools/schema", "@pothos/core"),
)
_GATEWAYS = ("graphql", "apollo", "as-integrations", "mercurius", "ariadne")
_ROOTS = Keywords("Query", "Mutation", "Subscription", "queryField", "mutationField", "queryType")
_ROOT = Regex(rb"\b(Query|Mutation|Subscription)\s*[:,}]|\b(resolve)\s*[:(]|\b(rootValue)\b")
_ROOT_FIELDS = Regex(r"(?i)(query|mutation|subscription)(?:Type|Fields?|WithInput)?$")
_CONTEXT = Regex(rb"\b(context)\b")
# These guard resolvers from the schema's side, which is not followed.
_SCHEMA_GUARDS = Keywords(
    *("graphql-shield", "graphql-middleware", "generic-auth", "mapSchema", "SchemaDirective"),
    *("schemaDirectives", "mercurius-auth", "SchemaExtension", "GRAPHENE"),
)
_SCHEMA_GUARD = Regex(
    rb"\b(shield|applyMiddleware|useGenericAuth|mapSchema|SchemaDirectiveVisitor|mercuriusAuth"
    rb"|SchemaExtension)\b"
)
_PYTHON = Keywords("strawberry", "graphene", "ariadne")
_ARGUMENTS = request_value("body")
_INFO = holding(REQUEST, (("context", REQUEST),))


def files(project: Project) -> Iterator[str]:
    yield from _by_file(project)


def entries(project: Project, path: str) -> Iterator[Entry]:
    yield from _in_file(project, path)


@fact
def _in_file(project: Project, path: str) -> tuple[Entry, ...]:
    return _by_file(project).get(path, ())


@fact
def _by_file(project: Project) -> dict[str, tuple[Entry, ...]]:
    found = [*_in_scripts(project), *_in_python(project)]
    if not found:
        return {}
    options = (f for f in search(project, _SERVERS, SCRIPT, _CONTEXT) if f.node.op is Op.FIELD)
    made = [c for one in options for c in contexts.context_of(project, one, one.node.parts[0])]
    guards = search(project, _SCHEMA_GUARDS, (*SCRIPT, *PYTHON), _SCHEMA_GUARD)
    doubts = [doubt(one.node.text, one.site) for one in guards][:1]
    before = *routers.before_gateway(project, *_GATEWAYS), *doubts
    return by_file(
        entry._replace(
            layers=(*before, *contexts.layers(project, made, entry.site.path), *entry.layers)
        )
        for entry in {(entry.site, entry.route): entry for entry in found}.values()
    )


def _entry(root: str, name: str, function: Value, site: Site, *layers: Layer) -> Entry:
    site = python_views.site_of(function) or site._replace(end=site.start)
    *before, last = layers
    method = "POST" if root.lower() == "mutation" else "GET"
    return Entry(
        "GraphQL", method, f"{root.title()}.{name}", site, (*before, last._replace(site=site))
    )


def _in_scripts(project: Project) -> Iterator[Entry]:
    keywords = _ROOTS if project.containing(_SERVERS, SCRIPT) else None
    for found in search(project, keywords, SCRIPT, _ROOT) if keywords else ():
        if found.node.op is not Op.FIELD:
            continue
        root, name = _root_of(found) if found.node.text == "resolve" else (found.node.text, "")
        if not root:
            continue
        value = primary(scope_at(project, found).evaluate(found.node.parts[0]))
        given = (UNKNOWN, _ARGUMENTS, REQUEST)[root == "rootValue" :]
        options = (
            f for f in found.above[-1].parts if name and f.text in ("authScopes", "authorize")
        )
        before = [doubt(option.text, site_in(found.path, option)) for option in options]
        for key, resolver in ((name, value),) if name else fields_in(value):
            function = resolver.field("subscribe") or resolver.field("resolve") or resolver
            if isinstance(function, CALLABLE):
                last = Layer(handle, function, found.site, given)
                yield _entry(
                    root.replace("rootValue", "Query"), key, function, found.site, *before, last
                )


def _root_of(resolve: Found) -> tuple[str, str]:
    """The root type and the field of a `resolve`, in a schema that is built in code."""
    name = ""
    for node in reversed(resolve.above):
        texts = [part.text for part in node.parts[1:] if part.op is Op.TEXT]
        if node.op is Op.CALL:
            name = name or "".join(texts[:1])
            kinds = [dotted(node).rpartition(".")[2]]
        else:
            name = name or (node.text if node.op is Op.FIELD else "")
            named = (f for f in node.parts if f.op is Op.FIELD and f.text in ("name", "type"))
            kinds = [field.parts[0].text for field in named if field.parts[0].op is Op.TEXT]
        if root := next(filter(None, map(_ROOT_FIELDS.search, kinds)), None):
            return root[1], name or "field"
    return "", ""


def _in_python(project: Project) -> Iterator[Entry]:
    for path in shipped(project, project.containing(_PYTHON, PYTHON)):
        for name, node in module_at(project, path).names.items():
            if node.op in (Op.CLASS, Op.DECORATED):
                value = value_of(project, path, name)
                if isinstance(value, Class):
                    yield from _of_class(program_of(project).start(path), value)
                else:
                    yield from _of_ariadne(project, path, node, value)


def _of_ariadne(project: Project, path: str, node: Node, function: Value) -> Iterator[Entry]:
    outside = python_views.unwrapped(function)[1]
    for position, wrapper in enumerate(outside):
        if (root := _ARIADNE.search(wrapper.name)) and wrapper.options:
            inner = outside[position].function
            last = Layer(_resolve, inner, site_in(path, node), (UNKNOWN, _INFO))
            yield _entry(root[1], wrapper.options[0].constant or "", function, last.site, last)


_ARIADNE = Regex(r"^ariadne\.(Query|Mutation|Subscription)Type\.(?:field|source)$")


def _of_class(interp: Interpreter, kind: Class) -> Iterator[Entry]:
    """Strawberry's decorated methods, and Graphene's `resolve_` methods and mutations."""
    bases, code = (
        classes.library_bases(interp.program, kind),
        classes.definition(interp.program, kind.closure),
    )
    is_graphene = any(base.startswith("graphene") for base in bases)
    root = next((r for r in ("Query", "Mutation", "Subscription") if r[:-1] in kind.name), "")
    for name in code.members:
        function = (
            classes.member(interp, instance_of(kind), name)
            if _is_method(code.members[name])
            else UNKNOWN
        )
        outside = python_views.unwrapped(function)[1]
        marks = [one for one in outside if one.name.startswith("strawberry")]
        if is_graphene and name in ("mutate", "mutate_and_get_payload"):
            own, label = "Mutation", kind.name
        elif is_graphene and root and name.startswith("resolve_"):
            own, label = root, name.removeprefix("resolve_")
        elif marks and (root or marks[0].name.endswith("mutation")):
            own, label = root or "Mutation", name
        else:
            continue
        options = [option for mark in marks for option in mark.options]
        checks = [
            Layer(_permit, one, marks[0].site or kind.closure.site)
            for option in options
            for one in items_of(option.field("permission_classes"))
        ]
        checks += (doubt("extensions", kind.closure.site) for o in options if o.field("extensions"))
        inner = python_views.rewrapped(
            [w for w in outside if w not in marks], python_views.unwrapped(function)[0]
        )
        last = Layer(_resolve, inner, kind.closure.site, (_INFO,) * is_graphene)
        yield _entry(own, label, function, kind.closure.site, *checks, last)


def _is_method(node: Node) -> bool:
    return node.op in (Op.FUNCTION, Op.DECORATED)


def _permit(interp: Interpreter, layer: Layer) -> None:
    kind = layer.function
    if isinstance(kind, Class) and classes.declared(interp.program, kind, "has_permission"):
        method = classes.member(interp, instance_of(kind), "has_permission")
        if_permitted(interp, Layer(if_permitted, method, layer.site, (UNKNOWN, _INFO)))
    else:
        unconfirmed(interp, layer)


def _resolve(interp: Interpreter, layer: Layer) -> Value:
    """Each parameter after the parent and `info` is an argument of the field."""
    inner = python_views.unwrapped(layer.function)[0]
    if not isinstance(inner, Function):
        return interp.call(layer.function, layer.arguments, layer.site)
    parameters = function_at(interp.project, *inner.closure.site[:3]).parameters
    names = [one.pattern.text for one in parameters[bool(inner.receiver) :] if not one.rest]
    given = layer.arguments
    if "info" in names[1:] and given:  # A class method, which takes the parent as well.
        given = (UNKNOWN, _INFO)
    named = ((n, _INFO if n == "info" else request_value(f"body.{n}")) for n in names[len(given) :])
    keywords = object_of(tuple(named), (_ARGUMENTS,), "keywords")
    return interp.call(layer.function, (*given, keywords), layer.site)

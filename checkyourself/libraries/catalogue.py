"""The models, as the interpreter is handed them."""

from collections.abc import Iterable

from checkyourself.dataflow import classes, refusals
from checkyourself.dataflow.effects import Action, Opacity, Site
from checkyourself.dataflow.inertness import is_probe
from checkyourself.dataflow.interpreter import AbstractInterpreter
from checkyourself.dataflow.models import Call, Meaning, Model
from checkyourself.dataflow.shapes import (
    called,
    instance_of,
    is_filter,
    list_of,
    primary,
    text,
    written,
)
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.state import EffectError, Interpreter, Mode, Program
from checkyourself.dataflow.taint import Source, recast
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Class,
    Data,
    External,
    Function,
    Instance,
    List,
    Literal,
    Module,
    Next,
    Object,
    Procedure,
    Reply,
    Request,
    Response,
    RouteBuilder,
    Router,
    Rows,
    Schema,
    Session,
    Super,
    Text,
    Value,
    Values,
    Wrapped,
)
from checkyourself.languages.language import Language
from checkyourself.libraries import (
    builtins,
    caching,
    externals,
    filters,
    forms,
    loader,
    memory,
    minting,
    procedures,
    requests,
    responses,
    routers,
    rows,
    schemas,
    sessions,
    stores,
    wrappers,
)
from checkyourself.project.facts import Project
from checkyourself.vocabulary import callers

# `singleton("db", () => new Client())` keeps one client across reloads, in a global.
_MAKES_ONCE = ("remember", "singleton")
# An import that starts so and leads nowhere is the project's own, such as a generated client.


class _Models:
    def imported(self, language: Language, specifier: str, name: str) -> Value:
        return externals.library(language.ecosystem, specifier, name)

    def global_name(self, program: Program, path: str, name: str) -> Value:
        return externals.global_name(program, path, name)

    def member(self, interp: Interpreter, value: Value, name: str) -> Value | None:
        match value:
            case External():
                return externals.member(interp.frame.language.ecosystem, value, name)
            case Request():
                return requests.member(interp, value, name)
            case Session():
                return sessions.member(value, name)
            case Rows():
                return rows.member(value, name)
            case Schema():
                return schemas.member(value, name)
            case Reply():
                return requests.member(interp, REQUEST, name) if name == "locals" else value
            case Response():
                return responses.member(value, name)
            case Router():
                return routers.member(value, name)
            case Text() if name in ("stem", "suffix") and value.taints:  # Of a `pathlib.Path`.
                return Data(name, taints=recast(value.taints, Source.TYPED))
            case Procedure():  # A part of an oRPC contract.
                return value
        return None

    def class_member(
        self, value: Class | Instance, name: str, declared: Value | None, bases: list[str]
    ) -> Value | None:
        if isinstance(declared, Router):
            return routers.inherited(value, declared)
        if any(base.endswith("BaseSettings") for base in bases):
            return setting(name)
        plain = isinstance(declared, Text | Literal | Class | List)
        if isinstance(value, Class) and not plain and stores.is_model(bases):
            return External(f"model.{value.name}.{name}")
        return None

    def table(self, program: Program, store: Instance, name: str) -> Value | None:
        return memory.table(program, store, name)

    def index(self, value: External, keys: Values) -> Value | None:
        if memory.table_of(value) and keys and isinstance(keys[0], Rows):
            return keys[0]
        generic = value.name.startswith("typing") or value.name in ("list", "dict", "set", "tuple")
        return called(value.name, keys) if generic else None

    def assign(
        self, interp: Interpreter, holder: Value, name: str, value: Value, site: Site
    ) -> None:
        if isinstance(holder, Request | Reply) and name in callers.STATUS:
            responses.replied(interp, refusals.of_response(written(value), ()))
        elif table := memory.table_of(holder):
            memory.assign(interp, table, value, site)
        elif isinstance(holder, Request):
            requests.attach(interp, name, value, site)
        elif isinstance(holder, Rows | Session):
            if isinstance(holder, Session) and holder.name == "session":
                minting.note_session(interp, name, value, site)
            rows.assign(interp, holder, name, value, site)
        else:
            responses.note_header(interp, name, value, site)
            caching.note_header(interp, name, value, site, caching.WHAT_FOLLOWS)

    def compare(self, left: Value, right: Value) -> Value | None:
        for one, other in ((left, right), (right, left)):
            if column := filters.column_of(one):
                return filters.condition_on(column, other)
        return None

    def intercept(self, interp: Interpreter, arguments: Values, site: Site) -> Value | None:
        if site.name in rows.SAVES:
            interp.record(Action.SAVE, "at the end" * interp.frame.has_yielded, site)
        if site.name in interp.project.config.guards:
            return wrappers.declared_guard(Call(interp, site.name, arguments, site))
        if site.name in _MAKES_ONCE and len(arguments) == 2 and isinstance(arguments[1], Function):
            return interp.call(arguments[1], (), site._replace(name=""))
        return None

    def call(self, interp: Interpreter, callee: Value, arguments: Values, site: Site) -> Value:
        match callee:
            case External():
                return _call(Call(interp, callee.name, arguments, site, callee))
            case Next():
                return requests.hand_on(interp, arguments, site)
            case RouteBuilder():
                return routers.decorate(interp, callee, arguments, site)
            case Procedure():
                return procedures.run(interp, callee, arguments, site)
            case Rows() if not is_probe(callee):
                return callee
            case Session() if callee.name:  # A method of it, as in `const { has } = auth()`.
                call = Call(interp, callee.name, arguments, site, callee)
                return sessions.method(call, callee) or UNKNOWN
        return externals.opaque(Call(interp, f"?{site.name}", arguments, site))

    def method(
        self, interp: Interpreter, holder: Value, name: str, arguments: Values, site: Site
    ) -> Value | None:
        receiver = primary(holder)
        call = Call(interp, name, arguments, site, receiver)
        if is_probe(receiver) and not builtins.is_plain_method(name):
            interp.record_opaque(Opacity.UNRESOLVED, name, site, receiver.taints)
        if name in rows.SAVES:
            interp.record(Action.SAVE, "", site)
        minting.note_cookie(call)
        caching.note_call(call)
        if isinstance(receiver, Class | Instance):
            return forms.method(call, receiver)
        defines_it = isinstance(receiver, Object) and receiver.field(name)
        if defines_it or isinstance(receiver, External | Module | Super):
            return None
        if is_filter(receiver):
            return filters.build(call)
        call_on_any = call._replace(receiver=holder)
        if found := _method(call, receiver) or builtins.method(call_on_any):
            return found
        # Whatever it is, the names may tell: `client.chat.completions.create(...)`.
        owner = receiver.name if isinstance(receiver, Data) else "value"
        return _call(call_on_any._replace(name=f"?{owner}.{name}"))

    def instantiate(
        self, interp: Interpreter, kind: Class, bases: list[str], arguments: Values, site: Site
    ) -> Value | None:
        call = Call(interp, kind.name, arguments, site)
        if made := routers.instantiate(call, kind, bases):
            return made
        if stores.is_model(bases):
            return stores.insert(call, kind.name)
        if any(base.endswith(("HTTPException", "APIException")) for base in bases):
            return responses.respond(call)
        if any(base.endswith(("Error", "Exception")) for base in (kind.name, *bases)):
            ancestors = [owner.name for owner in classes.own_lineage(interp.program, kind)]
            said = map(text, (*ancestors, *bases, *refusals.said_by(arguments)))
            return instance_of(kind, (("says", list_of(tuple(said))),))
        if any(base.endswith("FlaskForm") for base in bases):
            return forms.bind_to_request(call, kind)
        if any("Serializer" in base or "Form" in base for base in bases):
            return forms.bind(call, kind)
        return None

    def enter(self, interp: Interpreter, wrapper: Wrapped, of_request: bool, site: Site) -> None:
        wrappers.enter(interp, wrapper, site, of_request)

    def is_async(self, language: Language, function: External) -> bool:
        name, is_traced = function.name, bool(function.package)
        models = loader.models_of(Model, language.ecosystem, name, is_traced)
        return any(model.is_async for model in (models or loader.shapes_of(Model, name))[:1])


_MODELS = _Models()


def program_of(project: Project) -> Program:
    return Program(project, _MODELS, AbstractInterpreter)


def _method(call: Call, receiver: Value) -> Value | None:
    match receiver:
        case Request():
            return requests.method(call, receiver)
        case Reply():
            return responses.method(call)
        case Rows():
            found = memory.search(call, receiver) if receiver.query.store == memory.STORE else None
            return found or rows.method(call, receiver)
        case Session():
            if call.name in ("regenerate", "save", "destroy"):
                sessions.call_back(call)
            return sessions.method(call, receiver)
        case Router():
            return routers.method(call, receiver)
        case RouteBuilder():
            return routers.chained(call, receiver)
        case Procedure():
            return procedures.method(call, receiver)
        case Schema():
            return schemas.method(call, receiver)
    return None


def _call(call: Call) -> Value:
    caching.note_call(call._replace(name=call.name.lstrip("?")) if call.name[:1] == "?" else call)
    if call.name.startswith(filters.BUILDER):
        return filters.build(call)
    if table := memory.table_of(call.receiver):
        return memory.method(call, table)
    package, has_key = externals.client_of(call.receiver)
    own = loader.models_of(Model, call.ecosystem, call.name, bool(package))
    if found := _first_answer(call, (model.meaning for model in own)):
        return found
    is_modelled = bool(package) and loader.has_file(call.ecosystem, call.name)
    # A shape is only a guess at what such a package does with the server's key.
    is_guess = has_key and not is_modelled and not package.startswith(externals.OWN_PATHS)
    loose_too = not (is_modelled or is_guess or call.name.startswith("model."))
    shapes = loader.shapes_of(Model, call.name, loose_too)
    if found := _first_answer(call, (shape.meaning for shape in shapes)):
        if is_guess:
            externals.note_possible_effect(call, has_key)
        return found
    # The project's own class, whose base is an ORM's.
    return (call.name.startswith("model.") and stores.by_model(call)) or externals.opaque(call)


def _first_answer(call: Call, meanings: Iterable[Meaning]) -> Value | None:
    for meaning in meanings:
        if (value := meaning(call)) is not None:
            return value
        if call.interp.mode is Mode.PROBE:
            raise EffectError  # With other arguments, the model might not have declined.
    return None

"""What a name stands for: a variable, a module's own definition, or an import."""

from checkyourself.dataflow import relevance, statements
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.state import Frame, Mode, Walk
from checkyourself.dataflow.values import Kind, Value
from checkyourself.languages.ir import Node
from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.languages.lowered import is_python, module_at
from checkyourself.languages.python.resolution import resolve_python
from checkyourself.libraries import externals
from checkyourself.project.facts import Project, fact

_FLASK_NAMES = "Flask Blueprint request session g jsonify redirect abort render_template".split()
_MAX_HOPS = 400


def look_up(walk: Walk, name: str) -> Value:
    frame: Frame | None = walk.frame
    while frame:
        if (value := frame.variables.get(name)) is not None:
            return value
        frame = frame.parent
    return module_name(walk.project, walk.frame.path, name)


def is_idle_import(walk: Walk, name: str, arguments: tuple[Value, ...], new: bool) -> bool:
    """Whether a call of an imported function cannot matter, so that its file need not be parsed."""
    if walk.mode is Mode.SETUP or name in walk.frame.variables:
        return False
    if name[:1].isupper() and not name.endswith("Error"):  # A class may be a model or a service.
        return False
    source = module_at(walk.project, walk.frame.path).imports.get(name)
    if source is None:
        return False
    if source[0].startswith((".", "@/", "~/")) and relevance.is_idle_anywhere(
        walk, name, arguments
    ):
        return True
    target = _imported_from(walk.project, walk.frame.path, name)
    if target is None:
        return False
    return new or not relevance.is_worth_following(walk, Site(target, name=name), arguments)


@fact
def _imported_from(project: Project, path: str, name: str) -> str | None:
    """The project's file that defines an imported function. None for a library or a barrel."""
    source = module_at(project, path).imports.get(name)
    target = _resolve(project, path, source[0]) if source else None
    if source is None or target is None:
        return None
    forms = (
        f"function {source[1]}",
        f"def {source[1]}(",
        f"class {source[1]} ",
        f"const {source[1]} = async",
    )
    text = project.text(target)
    return target if any(form.encode() in text for form in forms) else None


@fact
def module_name(project: Project, path: str, name: str) -> Value:
    module = module_at(project, path)
    if name in module.names:
        return _evaluated(project, path, name, module.names[name])
    if name in module.imports:
        return imported(project, path, *module.imports[name])
    found = export_of(project, path, name) if module.stars and is_python(path) else None
    if found is None and "flask" in module.stars and name in _FLASK_NAMES:
        return externals.library("flask", name)
    return found or _auto_imported(project, path, name) or externals.global_name(name)


def _auto_imported(project: Project, path: str, name: str) -> Value | None:
    """Nuxt gives its server code every export of `server/utils` with no import."""
    root, inside, _ = path.partition("server/")
    if not inside or not project.exists(f"{root}nuxt.config.ts"):
        return None
    sources = (p for p in _scripts_in(project, f"{root}server/utils/") if p != path)
    likely = (source for source in sources if name.encode() in project.text(source))
    return next(filter(None, (export_of(project, source, name) for source in likely)), None)


@fact
def _scripts_in(project: Project, folder: str) -> tuple[str, ...]:
    return tuple(path for path in project.with_suffix(".ts", ".js") if path.startswith(folder))


def imported(project: Project, importer: str, module: str, name: str = "") -> Value:
    target = _resolve(project, importer, module)
    if target and name:
        found = export_of(project, target, name)
        if found or not is_python(importer):
            return found or externals.unresolved(name)
    if is_python(importer) and name:
        inner = _resolve(project, importer, _submodule(module, name))
        if inner:
            return Value(Kind.MODULE, inner)
    if target:
        return externals.unresolved(name) if name else Value(Kind.MODULE, target)
    return externals.library(module, name)


@fact
def export_of(project: Project, path: str, name: str) -> Value | None:
    """Follows re-exports to the definition. A cycle of them defines nothing."""
    waiting = [(path, name)]
    seen: set[tuple[str, str]] = set()
    while waiting and len(seen) < _MAX_HOPS:
        place = path, name = waiting.pop()
        if place in seen:
            continue
        seen.add(place)
        module = module_at(project, path)
        if name in module.exports:
            local = module.exports[name]
            if local.text in module.names and not local.parts:
                return module_name(project, path, local.text)
            return _evaluated(project, path, name, local, shadow=False)
        if is_python(path) and name in module.names:
            return module_name(project, path, name)
        if is_python(path) and name in module.imports:
            source, original = module.imports[name]
            target = _resolve(project, path, source)
            if target != path:
                return imported(project, path, source, original)
        waiting += [(star, name) for star in _stars(project, path, module.stars, name)]
    return None


def module_member(project: Project, path: str, name: str) -> Value:
    """An attribute of a module: an export, a submodule, or an attribute of its default export."""
    found = export_of(project, path, name)
    if found is None and path.endswith("__init__.py"):
        return imported(project, path, ".", name)
    if found is None and name == "default":
        return Value(Kind.MODULE, path)
    return found or externals.unresolved(name)


def _stars(project: Project, path: str, stars: tuple[str, ...], name: str) -> list[str]:
    """The modules that may supply the name. Reading one is far cheaper than parsing it."""
    targets = filter(None, (_resolve(project, path, star) for star in reversed(stars)))
    words = name.encode(), b"export *", b"import *"
    return [t for t in targets if any(word in project.text(t) for word in words)]


def _evaluated(project: Project, path: str, name: str, node: Node, shadow: bool = True) -> Value:
    walk = Walk(project, path, Mode.SETUP)
    if shadow:
        walk.frame.variables[name] = externals.unresolved(name)
    value = statements.execute(walk, node)
    if value.kind is Kind.FUNCTION and not value.text and name != "default":
        return value._replace(text=name)
    # Any function may fill an empty container, or set what is not yet known.
    empty = value.kind in (Kind.OBJECT, Kind.LIST) and not (value.fields or value.items)
    unknown = value.kind is Kind.DATA and not value.origins
    return externals.unresolved(name) if empty or unknown else value


def _resolve(project: Project, importer: str, module: str) -> str | None:
    resolve = resolve_python if is_python(importer) else resolve_script
    return resolve(project, importer, module)


def _submodule(module: str, name: str) -> str:
    return f"{module}{name}" if module.endswith(".") else f"{module}.{name}"

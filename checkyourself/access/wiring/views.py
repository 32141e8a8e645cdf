"""What keeps a page from being rendered: a template, an endpoint or a browser that is not there."""

from collections.abc import Iterator

from checkyourself.access.wiring.faults import Fault
from checkyourself.languages.bindings import package_of, value_of
from checkyourself.languages.browser import is_client_code
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.lowered import is_python
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import call_given, element_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folder_of, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in
from checkyourself.vocabulary.wiring import is_error_page

_TEMPLATE = Regex(
    rb"""(?:render_template\(|render\(\s*request,|template_name=|TemplateResponse\((?:request,)?)"""
    rb"""\s*["']([\w/.-]+\.html)["']""",
    linear=True,
)
# Packages bring their own templates in folders of these names, and a build makes the last.
_FROM_ELSEWHERE = ("admin/", "registration/", "account/", "security/", "index.html")
_URL_FOR = Regex(rb"""\burl_for\(\s*["']([\w.]+)["']""", linear=True)
_FLASK = Keywords("Blueprint(", "Flask(", ".route(", "add_url_rule(", "add_resource(")
_VIEW = Regex(rb"(?m)^[ \t]*@(\w+)\.(?:route|get|post|put|patch|delete)\(", linear=True)
_DEFINITION = Regex(rb"\bdef (\w+)")
_BLUEPRINT = Regex(rb"""(\w+) = Blueprint\(\s*["'](\w+)""", linear=True)
_NAMES_ENDPOINTS = Regex(rb"\bendpoint=|add_url_rule\(|add_resource\(|register_blueprint\(.*name=")
_LISTENER = sign(r"\s(on[A-Z]\w+)=\{")


def missing_templates(project: Project, path: str) -> Iterator[Fault]:
    for match in _TEMPLATE.finditer(project.text(path)) if is_python(path) else ():
        name = match[1].decode()
        if name.startswith(_FROM_ELSEWHERE) or not _is_missing(project, name.lstrip("./")):
            continue
        text = root_of(project, path).at(*match.span(1))
        if text and text.text == name and not _is_expected_to_fail(text):
            fault = Fault.at(text, name, f"The template `{name}` does not exist")
            yield fault._replace(is_in_error_path=is_error_page(name))


def _is_missing(project: Project, name: str) -> bool:
    """From a folder that the project has. Another may be a package's."""
    if any(f"/{path}".endswith(f"/{name}") for path in project.named(name_of(name))):
        return False
    folder = f"templates/{name.partition('/')[0]}/" if "/" in name else "templates/"
    return any(folder in path for path in project.with_suffix(".html"))


def _is_expected_to_fail(code: Cursor) -> bool:
    attempt = code.around(Op.TRY)
    return attempt is not None and any("Template" in part.text for part in attempt.parts[2:])


def missing_endpoints(project: Project, path: str) -> Iterator[Fault]:
    for match in _URL_FOR.finditer(project.text(path)) if is_python(path) else ():
        name, known = match[1].decode(), _endpoints(project)
        blueprint, _, view = name.rpartition(".")
        is_own = known is not None and any(blueprint == owner for owner, _ in known)
        if known is None or view == "static" or (blueprint, view) in known:
            continue
        if name.startswith(".") or (blueprint and not is_own) or ("?", view) in known:
            continue
        text = root_of(project, path).at(*match.span(1))
        call = call_given(text) if text else None
        if call and package_of(call) == "flask":
            yield Fault.at(
                call, name, f"`url_for` is given `{name}`, and no endpoint has that name"
            )


@fact
def _endpoints(project: Project) -> frozenset[tuple[str, str]] | None:
    """Each view's blueprint, or "" for the app and "?" if that is not plain, and its name."""
    paths = shipped(project, project.containing(_FLASK, PYTHON))
    texts = [project.text(path) for path in paths]
    if any(map(_NAMES_ENDPOINTS.search, texts)):
        return None
    found = set()
    for text in texts:
        owners = dict(_BLUEPRINT.findall(text))
        for view in _VIEW.finditer(text):
            owner = owners.get(view[1], b"" if view[1] == b"app" else b"?")
            if function := _DEFINITION.search(text, view.end()):
                found.add((owner.decode(), function[1].decode()))
    return frozenset(found)


def handlers_on_the_server(project: Project, path: str) -> Iterator[Fault]:
    """React cannot send a function from a server component to the browser."""
    if not path.endswith("x") or not _LISTENER.search(without_comments(project.text(path))):
        return
    info = file_info(project, path)
    is_next = "next" in dependencies_in(project, folder_of(path))
    if not is_next or is_client_code(project, path) or not info.is_in_interface:
        return
    for prop in near(project, path, _LISTENER):
        element = element_of(prop.part(0)) if prop.op is Op.FIELD else None
        listener = value_of(prop.part(0)) if element and element.text.islower() else None
        if (
            listener
            and listener.op is Op.FUNCTION
            and b"use server" not in listener.source.encode()
        ):
            problem = f"A server component gives `{prop.text}` a function"
            yield Fault.at(prop, prop.text, problem)

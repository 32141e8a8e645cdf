"""Where an app starts: the files that a framework or a page loads with no import."""

import posixpath

from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.javascript.server_parts import directive_of
from checkyourself.languages.syntax import parse
from checkyourself.project.conventions import Side, is_launched, is_routed, page_side
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import (
    COMPONENT,
    SCRIPT,
    TEMPLATE,
    Role,
    folder_of,
    name_of,
    suffix_of,
)
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role
from checkyourself.project.stack import dependencies_in

BUNDLER_CONFIGS = tuple(
    f"{tool}.config.{suffix}"
    for tool in ("vite", "next", "webpack", "vue")
    for suffix in ("js", "ts", "mjs", "mts", "cjs")
)


_BUNDLERS = frozenset(("vite", "next", "react-scripts"))
_COMPONENT_LIBRARIES = frozenset(("react", "vue", "svelte"))
_COMPONENTS = (".jsx", ".tsx", *COMPONENT)
_ROOT_COMPONENT = Regex(r"(?:^|/)src/App\.")
_MAIL = Regex(
    r"(?i)(?:^|/)(?:(?:e-?)?mails?|mailers?)(?:[_-]?templates?)?/|(?:^|[/_.-])e?mail[_.-]?templates?\b"
)
_SERVED = Regex(r"(?:^|/)(?:(?:public|static|templates|views|src)/|index\.html$)")
_MAIN_NAME = Regex(r"(?i)(?:index|main|app|entry|client|bootstrap)\.")
_MOUNTS = Keywords(
    *("createRoot(", "hydrateRoot(", "ReactDOM.render(", ".mount(", ".$mount("),
    *("bootstrapApplication(", "bootstrapModule(", "registerRootComponent("),
)
_UI_LIBRARIES = frozenset(("react-dom", "vue", "@angular/core", "expo"))
_SCRIPT_TAG = Keywords("<script", "script(", ignore_case=True)
_SCRIPT_SOURCE = Regex(
    rb"(?i)\bscript[\s(][^>\n]*?([\w@./-]+\.(?:[cm]?js|[jt]sx|ts))\b", linear=True
)
_INPUTS = Regex(rb"\b(?:input|entry)\s*:\s*(\{[^{}]*\}|\[[^\]]*\]|[^\n]*)", linear=True)
# Such a config builds something other than a page.
_FOR_SERVERS = Regex(rb"\b(?:ssr|lib|library\w*)\s*:|\btarget\s*:\s*.node|electron|devServer\(")
_ROUTE_MODULE = Regex(rb"""["']([\w./$()+\[\]-]+\.[jt]sx?)["']""", linear=True)


def entry_side(project: Project, path: str) -> Side | None:
    """Where the file runs if something other than an import loads it."""
    if suffix_of(path) in TEMPLATE:
        return Side.BROWSER if _is_served(project, path) else None
    return _known_side(project, path) or _presumed_side(project, path)


def is_entry(project: Project, path: str) -> bool:
    """Whether a framework, a page's tag or a start command loads the file, whatever its name."""
    return is_routed(project, path) or is_launched(project, path) or path in _named_entries(project)


def is_mail_template(path: str) -> bool:
    """A message's markup, which no browser loads as a page."""
    return suffix_of(path) in TEMPLATE and bool(_MAIL.search(path))


def _presumed_side(project: Project, path: str) -> Side | None:
    """Where no entry is known, nothing shows a component to be unused, so each one counts."""
    if suffix_of(path) not in _COMPONENTS or _has_known_entry(project):
        return None
    installed = dependencies_in(project, folder_of(path))
    if "next" in installed or directive_of(project, path) == "client":
        return Side.SERVER
    bundled = not (installed.isdisjoint(_BUNDLERS) or installed.isdisjoint(_COMPONENT_LIBRARIES))
    return Side.BROWSER if bundled or _ROOT_COMPONENT.search(path) else None


@fact
def _has_known_entry(project: Project) -> bool:
    code = (*project.with_suffix(*_COMPONENTS), *project.with_suffix(*SCRIPT))
    return any(_known_side(project, path) for path in code if _is_plain(project, path))


def _known_side(project: Project, path: str) -> Side | None:
    if side := page_side(project, path):
        return side
    mounts = _MAIN_NAME.match(name_of(path)) and _mounts(project, path)
    return Side.BROWSER if mounts or path in _named_entries(project) else None


def _mounts(project: Project, path: str) -> bool:
    has_library = not _UI_LIBRARIES.isdisjoint(dependencies_in(project, folder_of(path)))
    source = parse(project, path) if has_library and project.contains(path, _MOUNTS) else None
    return bool(source and any(source.nodes_at(_MOUNTS.words)))


def _is_plain(project: Project, path: str) -> bool:
    return default_role(project, path) is Role.SHIPPED


def _is_served(project: Project, page: str) -> bool:
    """A bundler leaves out a loose page, such as a mock-up, unless its config names it."""
    if _SERVED.search(page) or _BUNDLERS.isdisjoint(dependencies_in(project, folder_of(page))):
        return True
    configs = map(project.text, project.named(*BUNDLER_CONFIGS))
    return any(name_of(page).encode() in config for config in configs)


@fact
def _named_entries(project: Project) -> frozenset[str]:
    """The scripts that a page's tag, React Router's table of routes or a bundler's config names."""
    found: set[str] = set()
    for page in project.containing(_SCRIPT_TAG, TEMPLATE):
        if (_is_plain(project, page) or is_routed(project, page)) and _is_served(project, page):
            found.update(_scripts_of(project, page))
    for table in project.named("routes.ts", "routes.js"):
        if "@react-router/dev" in dependencies_in(project, folder_of(table)):
            modules = _ROUTE_MODULE.findall(without_comments(project.text(table)))
            found.update(_beside(table, module.decode()) for module in modules)
    for config in project.named(*BUNDLER_CONFIGS):
        text = without_comments(project.text(config))
        if not _FOR_SERVERS.search(text):
            inputs = (m for option in _INPUTS.findall(text) for m in _ROUTE_MODULE.findall(option))
            found.update(filter(project.exists, (_beside(config, m.decode()) for m in inputs)))
    return frozenset(found)


@fact
def _scripts_of(project: Project, page: str) -> tuple[str, ...]:
    found: list[str] = []
    text = without_comments(project.text(page))
    for address in map(bytes.decode, _SCRIPT_SOURCE.findall(text)):
        if address.startswith("//"):
            continue
        if project.exists(beside := _beside(page, address)):
            found.append(beside)
        else:  # The server maps a folder such as `static` or `public` to the address.
            ending = "/" + address.lstrip("./")
            found += (p for p in project.named(name_of(address)) if f"/{p}".endswith(ending))
    return tuple(found)


def _beside(path: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(folder_of(path), address.lstrip("/")))

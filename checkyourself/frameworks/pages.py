"""Where an app's user interface starts: the files that a framework or a page loads by itself."""

import posixpath
from enum import Enum, auto

from checkyourself.languages.files import is_shipped, shipped
from checkyourself.languages.javascript.specifiers import without_comments
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import (
    COMPONENT,
    SCRIPT,
    folder_of,
    folders_above,
    name_of,
    suffix_of,
)
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

PAGE = (".html", ".htm")
TEMPLATE = (*PAGE, ".ejs", ".hbs", ".njk", ".jinja", ".jinja2", ".j2", ".pug", ".php", ".erb")
BUNDLER_CONFIGS = tuple(
    f"{tool}.config.{suffix}"
    for tool in ("vite", "next", "webpack", "vue")
    for suffix in ("js", "ts", "mjs", "mts", "cjs")
)


class Side(Enum):
    BROWSER = auto()
    # Rendered on the server. Only the parts that ask for it run in the browser.
    SERVER = auto()


# A dependency, and the files below its package that it loads.
_CONVENTIONS = tuple(
    (frozenset(dependencies.split()), side, Regex(pattern))
    for dependencies, side, pattern in (
        (
            "next",
            Side.SERVER,
            r"(?:src/)?(?:pages/_document|app/(?:[^_/][^/]*/)*"
            r"(?:page|layout|template|default|loading|error|global-error|not-found))\.\w+$",
        ),
        (
            "next",
            Side.BROWSER,
            r"(?:src/)?(?:pages/(?!api/)|instrumentation-client\.|sentry\.client)",
        ),
        (
            "@remix-run/react @react-router/dev",
            Side.BROWSER,
            r"(?:src/)?app/(?:routes/|root\.|entry\.client\.)",
        ),
        ("expo-router", Side.BROWSER, r"(?:src/)?app/(?!.*\+api\.)"),
        ("expo react-native", Side.BROWSER, r"(?:App|index)\.\w+$"),
        (
            "nuxt",
            Side.BROWSER,
            r"(?:app/|src/)?(?:(?:app|error)\.vue$"
            r"|(?:pages|layouts|components|composables|plugins|middleware|stores|utils)/)",
        ),
        ("unplugin-vue-components", Side.BROWSER, r"src/components/.*\.vue$"),
        ("unplugin-vue-router vite-plugin-pages gatsby", Side.BROWSER, r"src/pages/"),
        (
            "@sveltejs/kit",
            Side.BROWSER,
            r"src/(?:hooks\.client\.|routes/(?:.*/)?\+(?:page|layout|error)[^./]*\.\w+$)",
        ),
        ("astro", Side.SERVER, r"src/pages/.*\.astro$"),
        (
            "@tanstack/react-router @tanstack/react-start @solidjs/start",
            Side.BROWSER,
            r"(?:src|app)/routes/(?!api[/.]).*x$",
        ),
        ("react-scripts @vue/cli-service", Side.BROWSER, r"src/(?:index|main)\.\w+$"),
        ("laravel-vite-plugin", Side.BROWSER, r"resources/js/app\.\w+$"),
    )
)
_BUNDLERS = frozenset(("vite", "next", "react-scripts"))
_COMPONENT_LIBRARIES = frozenset(("react", "vue", "svelte"))
_COMPONENTS = (".jsx", ".tsx", *COMPONENT)
_ROOT_COMPONENT = Regex(r"(?:^|/)src/App\.")
_CLIENT_DIRECTIVE = Keywords("use client")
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
_ROUTE_MODULE = Regex(rb"""["']([\w./$()+\[\]-]+\.[jt]sx?)["']""", linear=True)


def entry_side(project: Project, path: str) -> Side | None:
    """Where the file runs if something other than an import loads it."""
    if suffix_of(path) in TEMPLATE:
        return Side.BROWSER if _is_served(project, path) else None
    return _known_side(project, path) or _presumed_side(project, path)


def is_mail_template(path: str) -> bool:
    """A message's markup, which no browser loads as a page."""
    return suffix_of(path) in TEMPLATE and bool(_MAIL.search(path))


def _presumed_side(project: Project, path: str) -> Side | None:
    """Where no entry is known, nothing shows a component to be unused, so each one counts."""
    if suffix_of(path) not in _COMPONENTS or _has_known_entry(project):
        return None
    installed = dependencies_in(project, folder_of(path))
    if "next" in installed or project.contains(path, _CLIENT_DIRECTIVE):
        return Side.SERVER
    bundled = not (installed.isdisjoint(_BUNDLERS) or installed.isdisjoint(_COMPONENT_LIBRARIES))
    return Side.BROWSER if bundled or _ROOT_COMPONENT.search(path) else None


@fact
def _has_known_entry(project: Project) -> bool:
    code = (*project.with_suffix(*_COMPONENTS), *project.with_suffix(*SCRIPT))
    return any(_known_side(project, path) for path in shipped(project, code))


def _known_side(project: Project, path: str) -> Side | None:
    installed = dependencies_in(project, folder_of(path))
    roots = (root for root in folders_above(path) if project.exists(root + "package.json"))
    inner = path.removeprefix(next(roots, ""))
    for dependencies, side, pattern in _CONVENTIONS:
        if not installed.isdisjoint(dependencies) and pattern.match(inner):
            return side
    mounts = (
        _MAIN_NAME.match(name_of(path))
        and not installed.isdisjoint(_UI_LIBRARIES)
        and project.contains(path, _MOUNTS)
    )
    return Side.BROWSER if mounts or path in _named_entries(project) else None


def _is_served(project: Project, page: str) -> bool:
    """A bundler leaves out a loose page, such as a mock-up, unless its config names it."""
    if _SERVED.search(page) or _BUNDLERS.isdisjoint(dependencies_in(project, folder_of(page))):
        return True
    configs = map(project.text, project.named(*BUNDLER_CONFIGS))
    return any(name_of(page).encode() in config for config in configs)


@fact
def _named_entries(project: Project) -> frozenset[str]:
    """The scripts that a page's tag or React Router's table of routes names."""
    found: set[str] = set()
    for page in project.containing(_SCRIPT_TAG, TEMPLATE):
        if is_shipped(project, page) and _is_served(project, page):
            found.update(_scripts_of(project, page))
    for table in project.named("routes.ts", "routes.js"):
        if "@react-router/dev" in dependencies_in(project, folder_of(table)):
            modules = _ROUTE_MODULE.findall(without_comments(project.text(table)))
            found.update(_beside(table, module.decode()) for module in modules)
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

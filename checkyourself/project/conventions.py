"""The files that a framework serves for their place, and those that a start command names."""

import posixpath
from enum import Enum, auto

from checkyourself.project.data import json_of, strings, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import PYTHON, SCRIPT, TEMPLATE, Role, folder_of, folders_above
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role
from checkyourself.project.stack import dependencies_in


class Side(Enum):
    BROWSER = auto()
    # Rendered on the server. Only the parts that ask for it run in the browser.
    SERVER = auto()


# A dependency, and the files below its package that it loads.
_PAGES = tuple(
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
# The same for request handlers. Some places say enough with no dependency.
_HANDLERS = tuple(
    (frozenset(dependencies.split()), Regex(rf"(?:^|/)({pattern})"))
    for dependencies, pattern in (
        ("", r"app/(?:[^_/][^/]*/)*route\.\w+$|pages/api/|app/routes/"),
        ("", r"routes/(?:.*/)?\+(?:server|page\.server|layout\.server)\."),
        ("", r"netlify/(?:edge-)?functions/|supabase/functions/[^_/][^/]*/index\."),
        ("nuxt nitro nitropack h3", r"server/(?:api|routes|middleware|plugins|utils)/"),
        ("astro", r"src/(?:pages|actions)/"),
        ("@tanstack/react-start @solidjs/start", r"(?:src|app)/routes/"),
        ("expo-router", r"app/.*\+api\."),
        ("@fastify/autoload fastify-autoload", r"(?:routes|plugins)/"),
        ("convex", r"convex/"),
    )
)
# Vercel and Cloudflare Pages, at the root of a package.
_FUNCTIONS = Regex(r"(?:api|functions)/(?:[^_./][^/]*/)*[^_./][^/]*$")
_TEMPLATES = Regex(r"(?:^|/)((?:templates|views)/)")
_EXPORTS_HANDLER = Regex(
    rb"(?m)\bexport\s*(?:default\b|[{*]|(?:async\s+)?(?:function|const|let|var)\s*(?:\{|[A-Z]{3,7}\b"
    rb"|(?:handler|load|loader|actions?|onRequest\w*|Route|server)\b"
    rb"|\w+\s*=\s*(?:query|mutation|action|httpAction)\())|\bmodule\.exports\s*=|\bexports\.handler\b"
    rb"|\bserve\(|^(?:app\s*=|class handler\b)",
    linear=True,
)
_LAUNCHERS = ("Procfile", "Dockerfile", "wrangler.toml", "wrangler.json", "wrangler.jsonc")
_START_LINE = Regex(rb"""(?m)^[ \t]*(?:web:|CMD |ENTRYPOINT |"?main"? *[=:]).*""", linear=True)
_ARGUMENT = Regex(r"[\w./-]+")


def page_side(project: Project, path: str) -> Side | None:
    """Where the file runs, if a framework makes it a part of the interface."""
    installed, inner = dependencies_in(project, folder_of(path)), _inner_path(project, path)
    fitting = (side for needs, side, at in _PAGES if needs & installed and at.match(inner))
    return next(fitting, None)


def is_routed(project: Project, path: str) -> bool:
    """Whether a framework serves the file, in an app that ships."""
    inner = _inner_path(project, path)
    installed = dependencies_in(project, folder_of(path))
    if path.endswith(TEMPLATE):
        places = [_TEMPLATES]
    else:
        places = [at for needs, at in _HANDLERS if not needs or needs & installed]
    starts = [found.start(1) for at in places if (found := at.search(inner))]
    if not path.endswith(TEMPLATE) and (_FUNCTIONS.match(inner) or page_side(project, path)):
        starts.append(0)
    roots = (path[: len(path) - len(inner) + start] for start in starts)
    if not any(default_role(project, root) is Role.SHIPPED for root in roots):
        return False
    # Tests lie beside routes, and export nothing that a framework would call.
    is_named_as_test = default_role(project, path) is Role.TEST and path.endswith(
        (*SCRIPT, *PYTHON)
    )
    return not is_named_as_test or (".stories." not in path and exports_handler(project, path))


def exports_handler(project: Project, path: str) -> bool:
    return bool(_EXPORTS_HANDLER.search(project.text(path)))


def is_launched(project: Project, path: str) -> bool:
    """Whether the command that starts the app names the file."""
    return posixpath.splitext(path)[0] in _launched(project)


@fact
def _launched(project: Project) -> frozenset[str]:
    """Paths with no suffix. A package that is built starts its output, and has sources too."""
    found = set()
    for launcher in project.named("package.json", *_LAUNCHERS):
        if default_role(project, launcher) is not Role.SHIPPED:
            continue
        folder = folders_above(launcher)[0]
        manifest = table(json_of(project, f"{folder}package.json"))
        scripts = table(manifest, "scripts")
        commands = strings([scripts.get("start"), manifest.get("main")])
        if not launcher.endswith("package.json"):
            commands = [line.decode() for line in _START_LINE.findall(project.text(launcher))]
        for word in _ARGUMENT.findall(" ".join(commands)):
            path = posixpath.normpath(folder + word)
            if "build" not in scripts or default_role(project, path) is not Role.GENERATED:
                found |= {path, posixpath.splitext(path)[0], folder + word.replace(".", "/")}
    return frozenset(found)


def _inner_path(project: Project, path: str) -> str:
    return path.removeprefix(_package_root(project, folder_of(path)))


@fact
def _package_root(project: Project, folder: str) -> str:
    above = folders_above(f"{folder}/" if folder else "")
    return next((root for root in above if project.exists(root + "package.json")), "")

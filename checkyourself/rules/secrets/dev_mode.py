"""Debug modes and development servers in what production runs."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.delivery import dockerfile
from checkyourself.languages.files import is_shipped, shipped
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folder_of, name_of
from checkyourself.project.purposes import is_development_image, is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies
from checkyourself.rules.checks import file_check, project_check
from checkyourself.rules.secrets.environments import (
    is_for_development,
    is_in_development_branch,
    is_overridden,
    may_be_overridden,
)
from checkyourself.rules.secrets.locating import Locator

DEV_MODE_IN_PRODUCTION = Rule(
    id="dev-mode-in-production",
    title="Debug mode is on in production",
    severity=Severity.P1,
    surface="S08",
    risk="Any error shows visitors your code and settings, and Flask's debugger also offers them "
    "a console on your server.",
    fix="Take the debug setting from an environment variable, with off as the default.",
    verify="On the deployed app, a request that fails shows a plain error page.",
    fires_on="A literal `DEBUG = True` in the only Django settings, or debug switched on in the "
    "Flask or FastAPI app that is deployed. A development server or auto-reload in the only "
    "image or the Procfile is P2.",
    quiet_on="A development file beside a production one; a value from the environment; "
    "`app.run(debug=True)` where a server such as gunicorn imports the app.",
    concept="Separate settings for development and production",
)

_DEBUG = Keywords(
    "debug = True", "debug=True", "debug'] = True", 'debug"] = True', ignore_case=True
)
_DEBUG_ON = Regex(rb"""\b(DEBUG|debug)(?:["']\])? ?= ?(True)\b""", linear=True)
_APP_SETTING = Regex(r"""\w*app\w*\.(?:debug|config\[["']DEBUG["']\])""")
_RUNS_APP = Regex(r"(?:app|application|server|socketio)(?:\(\))?\.run$")
_DEBUG_COMMAND = Regex(r"\bflask\b.* --debug\b|\bFLASK_DEBUG[= ][\"']?(?:1|[Tt]rue)\b")
_DEVELOPMENT_SERVER = Regex(
    r"--reload\b|\bnodemon\b|\bts-node-dev\b|\btsx watch\b|\bmanage\.py runserver\b"
    r"|\b(?:next|nuxt|nuxi|astro|vite|fastapi) dev\b"
    r"|\b(?:npm|pnpm|yarn|bun)(?: run)? (?:start:)?dev\b"
)
_START_LINE = Regex(r"(?m)^[ \t]*(?:web:|\"?startCommand\"? *[:=])(.*)")
_CONDITIONAL = ("if_statement", "try_statement", "class_definition")
_SERVERS = frozenset(
    "gunicorn waitress uwsgi uvicorn hypercorn granian mod-wsgi zappa serverless-wsgi".split()
)
# With one of these, something imports the app and never runs its main block.
_IMPORTING_HOSTS = (
    *("wsgi.py", "passenger_wsgi.py", "vercel.json", "app.yaml", "uwsgi.ini", "gunicorn.conf.py"),
    *("serverless.yml", "zappa_settings.json", ".flaskenv"),
)
_HOST_FILES = ("Procfile", "render.yaml", "railway.json", "railway.toml")


@file_check(DEV_MODE_IN_PRODUCTION, suffixes=PYTHON, keywords=_DEBUG)
def debug_in_code(project: Project, path: str) -> Iterator[Finding]:
    source = (
        is_shipped(project, path) and not is_for_development(project, path) and parse(project, path)
    )
    if not source:
        return
    places = Locator(path, source.text)
    for match in _DEBUG_ON.finditer(source.text):
        value = source.root.named_descendant_for_byte_range(*match.span(2))
        if not value or value.type != "true" or not value.parent:
            continue
        framework = _framework_in_debug(project, source, value.parent)
        if not framework or is_in_development_branch(source, value):
            continue
        if framework == "Django" and is_overridden(project, source, "DEBUG", value):
            continue
        yield DEV_MODE_IN_PRODUCTION.finding(
            places.locate(*match.span()),
            f"{framework} debug",
            title=f"{framework} runs in debug mode in production",
            severity=Severity.P2 if may_be_overridden(project, path) else Severity.P1,
            fix='Use `os.environ.get("DEBUG") == "1"` in place of `True`, and set `DEBUG=1` only '
            "on your own machine.",
        )


@project_check(DEV_MODE_IN_PRODUCTION)
def development_servers(project: Project) -> Iterator[Finding]:
    for command, location in _start_commands(project):
        if _DEBUG_COMMAND.search(command):
            yield DEV_MODE_IN_PRODUCTION.finding(
                location,
                "Flask debug command",
                title="Flask is started in debug mode in production",
                fix="Remove the debug setting, and start the app with `gunicorn`.",
            )
        elif server := _DEVELOPMENT_SERVER.search(command):
            yield DEV_MODE_IN_PRODUCTION.finding(
                location,
                "development server",
                title=f"Production starts a development server (`{server[0]}`)",
                severity=Severity.P2,
                risk="A development server is slow, restarts whenever a file changes, and is not "
                "built to face the internet.",
                fix="Start the production server here, with no auto-reload, and keep this command "
                "in a file for development.",
            )


def _framework_in_debug(project: Project, source: Source, setting: Node) -> str:
    """The framework whose debug mode this assignment or argument switches on in production."""
    target = source.text_of(setting.named_children[0])
    if setting.type == "keyword_argument":
        call = next((outer for outer in ancestors(setting) if outer.type == "call"), None)
        callee = source.text_of(call.named_children[0]) if call else ""
        if callee in ("FastAPI", "Starlette"):
            return callee
        is_flask = b"flask" in source.text.lower() or "flask" in dependencies(project)
        runs = is_flask and _RUNS_APP.search(callee)
        return "Flask" if runs and _is_started_directly(project, source.path) else ""
    if any(outer.type in _CONDITIONAL for outer in ancestors(setting)):
        return ""
    if _APP_SETTING.fullmatch(target):
        return "Flask" if b"flask" in source.text else ""
    is_settings = b"INSTALLED_APPS" in source.text or (
        is_named_for_production(source.path) and "settings" in source.path
    )
    return "Django" if target == "DEBUG" and is_settings else ""


def _is_started_directly(project: Project, path: str) -> bool:
    """Whether production runs the file, or the project has no other way to start."""
    if not _start_commands(project):
        return _SERVERS.isdisjoint(dependencies(project)) and not project.named(*_IMPORTING_HOSTS)
    return any(
        "python" in command
        and name_of(path) in map(name_of, command.replace('"', " ").split())
        and path.startswith(folder_of(location.path))
        for command, location in _start_commands(project)
    )


@fact
def _start_commands(project: Project) -> tuple[tuple[str, Location], ...]:
    """What the production images and the hosts' files start, and the images' variables."""
    commands = []
    for path in _production_images(project):
        if image := dockerfile.final_image(project, path):
            variables = (step for step in image.instructions if step.keyword == "ENV")
            commands += [(step.value, step.location) for step in (*variables, *image.command)]
    for path in shipped(project, project.named(*_HOST_FILES)):
        for number, line in enumerate(project.text(path).decode().split("\n"), 1):
            if start := _START_LINE.match(line):
                commands.append((start[1], Location.of_line(path, number)))
    return tuple(commands)


def _production_images(project: Project) -> Iterator[str]:
    """Those named for production, and those with no alternative in their folder or their stages."""
    paths = [p for p in dockerfile.dockerfiles(project) if not is_development_image(p)]
    folders = Counter(map(folder_of, paths))
    for path in paths:
        stages = dockerfile.read_dockerfile(project, path).stages
        if stages and is_development_image(stages[-1].name):
            continue
        if folders[folder_of(path)] == 1 or is_named_for_production(f"{path}."):
            yield path

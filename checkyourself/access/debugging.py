"""Debug modes and development servers in what production runs."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.production_settings import is_used_in_production
from checkyourself.access.wording import says
from checkyourself.delivery import dockerfile
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, is_shipped, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import values_named
from checkyourself.languages.shapes import argument, dotted_name, is_literal
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.purposes import is_development_image, is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies

DEBUG_WORDS = Keywords(
    "debug = True", "debug=True", "debug'] = True", 'debug"] = True', ignore_case=True
)
_APP_SETTING = Regex(r"\w*app\w*\.(?:debug|config\.DEBUG)")
_RUNS_APP = Regex(r"(?:app|application|server|socketio)\.run$")
_FLASK = Regex(rb"(?i)flask")
_DJANGO_SETTINGS = Regex(rb"INSTALLED_APPS")
_DEBUG_COMMAND = Regex(r"\bflask\b.* --debug\b|\bFLASK_DEBUG[= ][\"']?(?:1|[Tt]rue)\b")
_DEVELOPMENT_SERVER = Regex(
    r"--reload\b|\bnodemon\b|\bts-node-dev\b|\btsx watch\b|\bmanage\.py runserver\b"
    r"|\b(?:next|nuxt|nuxi|astro|vite|fastapi) dev\b"
    r"|\b(?:npm|pnpm|yarn|bun)(?: run)? (?:start:)?dev\b"
)
_START_LINE = Regex(r"(?m)^[ \t]*(?:web:|\"?startCommand\"? *[:=])(.*)")
_SERVERS = frozenset(
    "gunicorn waitress uwsgi uvicorn hypercorn granian mod-wsgi zappa serverless-wsgi".split()
)
# With one of these, something imports the app and never runs its main block.
_IMPORTING_HOSTS = (
    *("wsgi.py", "passenger_wsgi.py", "vercel.json", "app.yaml", "uwsgi.ini", "gunicorn.conf.py"),
    *("serverless.yml", "zappa_settings.json", ".flaskenv"),
)
_HOST_FILES = ("Procfile", "render.yaml", "railway.json", "railway.toml")


class DebugSetting(NamedTuple):
    framework: str
    location: Location
    # It listens only on its own machine, and nothing shows that production starts it.
    is_local: bool


class DevelopmentCommand(NamedTuple):
    # The words that start a development server. Empty where it switches Flask's debugger on.
    server: str
    location: Location


def debug_settings(project: Project, path: str) -> Iterator[DebugSetting]:
    if not is_shipped(project, path) or file_info(project, path).is_for_development:
        return
    for name, value in values_named(project, path, ("DEBUG", "debug")):
        framework = _framework_in_debug(value) if is_literal(value, "true") else ""
        if framework and is_used_in_production(value, "DEBUG" if framework == "Django" else ""):
            location = locate(path, project.text(path), name.start, value.span[1])
            yield DebugSetting(framework, location, framework == "Flask" and _is_local(value))


def _is_local(value: Cursor) -> bool:
    call = None if value.holder(Op.ASSIGN) else value.around(Op.CALL)
    if call is None or _start_commands(value.project):
        return False
    return argument(call, int(dotted_name(call).startswith("socketio")), "host") is None


def development_commands(project: Project) -> Iterator[DevelopmentCommand]:
    for command, location in _start_commands(project):
        if _DEBUG_COMMAND.search(command):
            yield DevelopmentCommand("", location)
        elif server := _DEVELOPMENT_SERVER.search(command):
            yield DevelopmentCommand(server[0], location)


def _framework_in_debug(value: Cursor) -> str:
    """The framework whose debug mode this assignment or argument switches on in production."""
    project, path = value.project, value.path
    assignment = value.holder(Op.ASSIGN)
    if assignment is None:
        keywords = value.around(Op.OBJECT)
        call = keywords.holder(Op.CALL) if keywords and keywords.text else None
        callee = dotted_name(call) if call else ""
        if callee in ("FastAPI", "Starlette"):
            return callee
        is_flask = says(project, path, _FLASK) or "flask" in dependencies(project)
        runs = is_flask and _RUNS_APP.search(callee)
        return "Flask" if runs and is_started_directly(project, path) else ""
    if value.around(Op.IF, Op.TRY, Op.CLASS):
        return ""
    target = dotted_name(assignment.part(0))
    if _APP_SETTING.fullmatch(target):
        return "Flask" if says(project, path, _FLASK) else ""
    is_settings = says(project, path, _DJANGO_SETTINGS) or (
        is_named_for_production(path) and "settings" in path
    )
    return "Django" if target == "DEBUG" and is_settings else ""


def is_started_directly(project: Project, path: str) -> bool:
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

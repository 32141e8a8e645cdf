"""Debug modes and development servers in what production runs."""

from collections.abc import Iterator

from checkyourself.access.debugging import DEBUG_WORDS, debug_settings, development_commands
from checkyourself.access.production_settings import may_be_overridden
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.rules.checks import file_check, project_check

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
    "image or the Procfile is P2, as is an `app.run` with no `host` that nothing is seen to start.",
    quiet_on="A development file beside a production one; a value from the environment; "
    "`app.run(debug=True)` where a server such as gunicorn imports the app.",
    concept="Separate settings for development and production",
)


@file_check(DEV_MODE_IN_PRODUCTION, suffixes=PYTHON, keywords=DEBUG_WORDS)
def debug_in_code(project: Project, path: str) -> Iterator[Finding]:
    for framework, location, is_local in debug_settings(project, path):
        yield DEV_MODE_IN_PRODUCTION.finding(
            location,
            f"{framework} debug",
            title=f"{framework} runs in debug mode in production",
            severity=Severity.P2 if is_local or may_be_overridden(project, path) else Severity.P1,
            fix='Use `os.environ.get("DEBUG") == "1"` in place of `True`, and set `DEBUG=1` only '
            "on your own machine.",
        )


@project_check(DEV_MODE_IN_PRODUCTION)
def development_servers(project: Project) -> Iterator[Finding]:
    for server, location in development_commands(project):
        if not server:
            yield DEV_MODE_IN_PRODUCTION.finding(
                location,
                "Flask debug command",
                title="Flask is started in debug mode in production",
                fix="Remove the debug setting, and start the app with `gunicorn`.",
            )
        else:
            yield DEV_MODE_IN_PRODUCTION.finding(
                location,
                "development server",
                title=f"Production starts a development server (`{server}`)",
                severity=Severity.P2,
                risk="A development server is slow, restarts whenever a file changes, and is not "
                "built to face the internet.",
                fix="Start the production server here, with no auto-reload, and keep this command "
                "in a file for development.",
            )

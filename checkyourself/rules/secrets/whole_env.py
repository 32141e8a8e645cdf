"""A bundler that is told to copy the whole environment."""

from collections.abc import Iterator

from checkyourself.frameworks.bundling import EACH, published, replacements
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.wording import first_few
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above
from checkyourself.rules.checks import project_check
from checkyourself.rules.secrets.client_env import SERVER_KEY_IN_CLIENT_ENV
from checkyourself.rules.secrets.environment import secrets_named, whole_read


@project_check(SERVER_KEY_IN_CLIENT_ENV)
def whole_environments(project: Project) -> Iterator[Finding]:
    for option, _, variable, location in published(project):
        if not variable:
            yield _whole_environment(project, option, location, location)
    for folder, expression, variable, location in replacements(project):
        if not variable and not expression.endswith(EACH):
            read = whole_read(project, folder, expression)
            if read or secrets_named(project, folder):
                yield _whole_environment(project, expression, location, read)


def _whole_environment(
    project: Project, holder: str, location: Location, read: Location | None
) -> Finding:
    """A bundler drops the variables that are not read, as long as each read names its own."""
    secrets = secrets_named(project, folders_above(location.path)[0])
    among = f", with {first_few([f'`{name}`' for name in secrets], 3)} among them" * bool(secrets)
    severity = min(secrets.values(), default=Severity.P1) if read else Severity.P2
    return SERVER_KEY_IN_CLIENT_ENV.finding(
        location,
        f"whole environment in {holder}",
        title=f"`{holder}` puts the whole environment in the browser's code",
        severity=severity,
        risk=f"Every visitor downloads each variable that the build can see{among}."
        if read
        else "As soon as your code or a package lists it, or looks a computed name up in it, every "
        f"visitor downloads each variable that the build can see{among}.",
        fix="List only the variables that the browser needs, each by its name. Replace the "
        "secrets if the app was ever deployed.",
        evidence=(str(location), *[f"{read} uses all of it"] * (read not in (None, location))),
    )

"""The two files that keep settings in order: an example that lists them, and .gitignore."""

from collections.abc import Iterator

from checkyourself.access.settings import Read, files_reading_settings, settings_read
from checkyourself.languages.files import shipped
from checkyourself.languages.syntax import CODE, locate
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.patterns import PathPatterns
from checkyourself.model.rule import Rule
from checkyourself.model.wording import first_few
from checkyourself.project.env_files import entries_in, env_files, is_env_file, is_example
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import folders_above, name_of
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import project_check

ENV_EXAMPLE_MISSING = Rule(
    id="env-example-missing",
    title="The code needs settings that no example lists",
    severity=Severity.P3,
    surface="S08",
    risk="Whoever sets the app up next, you included, learns of each missing setting only when "
    "something fails.",
    fix="List every setting in `.env.example`, with a placeholder for its value.",
    verify="A fresh clone starts once `.env.example` is copied to `.env` and filled in.",
    fires_on="Code that reads an environment variable with no default, where no env file in the "
    "repository names it.",
    quiet_on="Settings with a default, those that the platform provides, and tests.",
    concept="Documenting an app's configuration",
)
GITIGNORE_MISSES_SECRETS = Rule(
    id="gitignore-misses-secrets",
    title="Git does not ignore the files that hold secrets",
    severity=Severity.P3,
    surface="S08",
    risk="One `git add .` publishes every secret in them.",
    fix="Add `.env*`, `!.env.example` and the names of your key files to .gitignore.",
    verify="`git check-ignore .env` prints the file's name.",
    fires_on="A project that reads environment variables and does not ignore `.env`, or whose "
    "code opens a key file that is not ignored.",
    quiet_on="Patterns in any .gitignore above the code; projects that read no settings.",
    concept="Ignoring local secrets in git",
)

_PROVIDED = Regex(
    r"(?:NEXT_PUBLIC_)?(?:VERCEL|NETLIFY|RENDER|RAILWAY|FLY|CF_PAGES|REPL|REPLIT|HEROKU)(?:_\w+)?"
    r"|(?:NODE|NEXT|EXPO|EAS|K|RUNNER|FUNCTIONS?|XDG|AWS_LAMBDA)_(?!PUBLIC)\w+"
    r"|GITHUB_(?:ACTIONS|SHA|REF|OUTPUT|ENV|REPOSITORY|WORKSPACE|RUN|EVENT|STEP)\w*"
    r"|CI|PORT|HOST|HOSTNAME|HOME|PATH|PWD|USER|SHELL|TERM|TZ|LANG|TMPDIR|DEBUG|ANALYZE"
    r"|NO_COLOR|FORCE_COLOR|SOURCE_DATE_EPOCH"
    r"|MODE|DEV|PROD|SSR|BASE_URL|PUBLIC_URL|DJANGO_SETTINGS_MODULE|GCLOUD_PROJECT|FIREBASE_CONFIG"
)
_PROVIDED_TO_EDGE_FUNCTIONS = Regex(r"SUPABASE_(?:URL|DB_URL|ANON_KEY|SERVICE_ROLE_KEY)")
_KEY_FILE = Regex(
    rb"""(?i)["'/]((?:[\w.-]*(?:service[_-]?account|adminsdk)[\w.-]*|credentials)\.json"""
    rb"""|[\w.-]*private[\w.-]*\.pem)["']""",
    linear=True,
)
_KEY_FILE_USERS = Keywords(
    *("key.pem", "Key.pem", "private.pem", "credentials.json", "adminsdk", "ccount.json"),
    *("ccountKey.json", "ccount-key.json", "ccount_key.json"),
)
_RELEVANT_LINE = Regex(r"(?i)env|pem|json|key|account|credential|^[!/.*]*\*\s*$")
_SHOWN = 5


@project_check(ENV_EXAMPLE_MISSING)
def unlisted_settings(project: Project) -> Iterator[Finding]:
    files = (*env_files(project), *filter(is_env_file, project.outside))
    listed = {entry.name for path in files for entry in entries_in(project.text(path))}
    missing: dict[str, tuple[str, Read]] = {}
    for path in files_reading_settings(project):
        reads = settings_read(project, path)
        optional = {read.name for read in reads if read.optional}
        for read in reads:
            if not (read.name in optional or read.name in listed or _is_provided(read.name, path)):
                missing.setdefault(read.name, (path, read))
    if not missing:
        return
    places = {
        name: locate(path, project.text(path), read.start, read.end)
        for name, (path, read) in missing.items()
    }
    names = first_few([f"`{name}`" for name in missing], _SHOWN)
    example = next((p for p in env_files(project) if is_example(project, p)), ".env.example")
    yield ENV_EXAMPLE_MISSING.finding(
        next(iter(places.values())),
        "settings",
        fix=f"List {names} in `{example}`, with placeholders for values.",
        evidence=(f"{place} reads {name}" for name, place in list(places.items())[:_SHOWN]),
        members=(ENV_EXAMPLE_MISSING.member(name, name, place) for name, place in places.items()),
    )


@project_check(GITIGNORE_MISSES_SECRETS)
def unignored_secret_files(project: Project) -> Iterator[Finding]:
    candidates = sorted({*_env_file_places(project), *_key_files(project)})
    exposed = [path for path in candidates if not _is_ignored(project, path)]
    if not exposed:
        return
    names = sorted(set(map(name_of, exposed)))
    lines = ", ".join("`.env*`, `!.env.example`" if n == ".env" else f"`{n}`" for n in names)
    yield GITIGNORE_MISSES_SECRETS.finding(
        Location(".gitignore") if ".gitignore" in project.named(".gitignore") else None,
        "secret files",
        title=f"Git does not ignore {', '.join(f'`{name}`' for name in names[:_SHOWN])}",
        fix=f"Add these lines to .gitignore: {lines}.",
        evidence=(f"{path} would be committed" for path in exposed[:_SHOWN]),
        members=(GITIGNORE_MISSES_SECRETS.member(name_of(path), path) for path in exposed),
    )


def _is_provided(name: str, path: str) -> bool:
    in_edge_function = "supabase/functions/" in path and _PROVIDED_TO_EDGE_FUNCTIONS.fullmatch(name)
    return bool(in_edge_function or _PROVIDED.fullmatch(name))


def _env_file_places(project: Project) -> Iterator[str]:
    """A `.env` goes in the nearest package around the code that reads it."""
    roots = {package.folder for package in packages(project)}
    for path in files_reading_settings(project):
        if not all(_is_provided(read.name, path) for read in settings_read(project, path)):
            yield _package_of(path, roots) + ".env"


def _key_files(project: Project) -> Iterator[str]:
    for path in shipped(project, project.containing(_KEY_FILE_USERS, CODE)):
        for match in _KEY_FILE.finditer(project.text(path)):
            name = match.group(1).decode()
            # The code's own folder may not be where the file goes, so any mention will do.
            ignore_files = project.named(".gitignore")
            if not any(match.group(1) in project.text(file) for file in ignore_files):
                yield folders_above(path)[0] + name


def _package_of(path: str, roots: set[str]) -> str:
    return next((folder for folder in folders_above(path) if folder in roots), "")


def _is_ignored(project: Project, path: str) -> bool:
    """The nearest .gitignore that speaks of the file decides, in a monorepo's root too."""
    prefix = project.snapshot.prefix
    for folder in folders_above(prefix + path):
        inside = folder.startswith(prefix)
        home = folder[len(prefix) :] if inside else "../" * prefix[len(folder) :].count("/")
        lines = _ignore_lines(project, f"{home}.gitignore")
        if (decided := PathPatterns(lines).decide((prefix + path)[len(folder) :])) is not None:
            return decided
    return False


@fact
def _ignore_lines(project: Project, path: str) -> tuple[str, ...]:
    """Only the lines that could match a secret file, since each costs a compiled pattern."""
    lines = project.text(path).decode().split("\n")
    return tuple(line.rstrip() for line in lines if _RELEVANT_LINE.search(line))

"""The settings that a project needs, and the files that would hold its secrets."""

from collections.abc import Iterator

from checkyourself.access.settings import Read, files_reading_settings, is_required, settings_read
from checkyourself.languages.files import file_info, shipped
from checkyourself.model.patterns import PathPatterns
from checkyourself.project.env_files import entries_in, env_files, is_env_file, is_example
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import CODE, PYTHON, folders_above
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies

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
_GUIDE = Regex(
    r"(?i)(?:readme|env|config|setting|install|deploy|host|set-?up|start)[^/]*\.(?:mdx?|rst)$"
    r"|(?:compose[^/]*\.ya?ml|render\.yaml|app\.json)$"
)
_NAME = Regex(rb"\b[A-Z][A-Z0-9_]+\b", linear=True)
_LOADS_ENV_FILES = Regex("dotenv|decouple|environ|pydantic|dynaconf|starlette|fastapi")
_RELEVANT_LINE = Regex(r"(?i)env|pem|json|key|account|credential|^[!/.*]*\*\s*$")


def unlisted_settings(project: Project) -> dict[str, tuple[str, Read]]:
    """Each setting that is read with no default and that no env file names, with its first read."""
    files = (*env_files(project), *filter(is_env_file, project.outside))
    listed = {entry.name for path in files for entry in entries_in(project.text(path))}
    missing: dict[str, tuple[str, Read]] = {}
    for path in files_reading_settings(project):
        reads = settings_read(project, path)
        optional = {read.name for read in reads if read.optional}
        for read in reads:
            if not (read.name in optional or read.name in listed or is_provided(read.name, path)):
                missing.setdefault(read.name, (path, read))
    return missing


def needed_and_unsaid(project: Project, unlisted: dict[str, tuple[str, Read]]) -> list[str]:
    """Those of them that the app itself requires, and that no guide names either."""
    needed = [
        name
        for name, (path, read) in unlisted.items()
        if not file_info(project, path).is_tooling and is_required(project, path, read)
    ]
    guides = filter(_GUIDE.search, project.paths) if needed else ()
    said = frozenset[str]().union(*(_names_in(project, guide) for guide in guides))
    return [name for name in needed if name not in said]


@fact
def _names_in(project: Project, path: str) -> frozenset[str]:
    return frozenset(map(bytes.decode, _NAME.findall(project.text(path))))


def unignored_secret_files(project: Project) -> list[str]:
    """The env and key files that the code would use, and that git would commit."""
    candidates = sorted({*_env_file_places(project), *_key_files(project)})
    return [path for path in candidates if not _is_ignored(project, path)]


def is_provided(name: str, path: str) -> bool:
    in_edge_function = "supabase/functions/" in path and _PROVIDED_TO_EDGE_FUNCTIONS.fullmatch(name)
    return bool(in_edge_function or _PROVIDED.fullmatch(name))


def _env_file_places(project: Project) -> Iterator[str]:
    """A `.env` goes in the nearest package around the code that reads it."""
    is_loaded = bool(env_files(project)) or any(map(_LOADS_ENV_FILES.search, dependencies(project)))
    for path in files_reading_settings(project):
        if path.endswith(PYTHON) and dependencies(project) and not is_loaded:
            continue  # Python reads no such file by itself.
        if not all(is_provided(read.name, path) for read in settings_read(project, path)):
            yield package_of(project, path) + ".env"


def _key_files(project: Project) -> Iterator[str]:
    for path in shipped(project, project.containing(_KEY_FILE_USERS, CODE)):
        for match in _KEY_FILE.finditer(project.text(path)):
            name = match.group(1).decode()
            # The code's own folder may not be where the file goes, so any mention will do.
            ignore_files = project.named(".gitignore")
            if not any(match.group(1) in project.text(file) for file in ignore_files):
                yield folders_above(path)[0] + name


def package_of(project: Project, path: str) -> str:
    roots = {package.folder for package in packages(project)}
    return next((folder for folder in folders_above(path) if folder in roots), "")


def example_for(project: Project, path: str) -> str:
    """The example that should list what this code reads: the nearest above it, or its package's.

    A package with an env file of its own does not share the one at the root.
    """
    home = package_of(project, path)
    for folder in folders_above(path):
        here = [file for file in env_files(project) if folders_above(file)[0] == folder]
        if examples := [file for file in here if is_example(project, file)]:
            return min(examples, key=len)
        if here and folder == home:
            break
    return f"{home}.env.example"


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
    lines = _as_git_reads(project, path).split("\n")
    return tuple(line.rstrip() for line in lines if _RELEVANT_LINE.search(line))


def _as_git_reads(project: Project, path: str) -> str:
    """Git knows neither UTF-16 nor a bare CR as a line's end."""
    data = project.snapshot.read(path) if project.text(path) else b""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def unread_by_git(project: Project, path: str) -> str:
    """Why new lines in this ignore file would do nothing. Empty if they would work."""
    text = _as_git_reads(project, path)
    if (text.startswith("\ufffd\ufffd") and "\0" in text) or text.count("\r") > text.count("\n"):
        return (
            f"Git cannot read `{path}`, which is in UTF-16 or has bare CR line ends. Save it as "
            "UTF-8 with LF."
        )
    return ""

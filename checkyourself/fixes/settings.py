"""Lines for `.gitignore`, and for the example of an env file."""

from checkyourself.access.setting_files import (
    example_for,
    unignored_secret_files,
    unlisted_settings,
    unread_by_git,
)
from checkyourself.fixes.proposal import Offer, Proposal
from checkyourself.model.patterns import PathPatterns
from checkyourself.model.wording import first_few
from checkyourself.project.env_files import env_files, is_example
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above, name_of

_SHOWN = 5


def ignore_secret_files(project: Project) -> Offer:
    added: dict[str, dict[str, None]] = {}
    examples = {name_of(path) for path in env_files(project) if is_example(project, path)}
    kept = [f"!{name}" for name in sorted({".env.example", *examples}) if name.startswith(".env")]
    for path in unignored_secret_files(project):
        lines = [".env", ".env.*", *kept] if name_of(path) == ".env" else [name_of(path)]
        added.setdefault(_ignore_file(project, path), {}).update(dict.fromkeys(lines))
    if unread := " ".join(filter(None, (unread_by_git(project, path) for path in added))):
        return unread
    names = [f"`{line}`" for lines in added.values() for line in lines if line[0] != "!"]
    return Proposal(
        f"Have git ignore {first_few(list(dict.fromkeys(names)), _SHOWN)}.",
        {path: _appended(project, path, list(lines)) for path, lines in added.items()},
        "A file that git tracks already stays tracked.",
    )


def list_settings(project: Project) -> Offer:
    missing = unlisted_settings(project)
    added: dict[str, list[str]] = {}
    for name, (path, _) in missing.items():
        added.setdefault(example_for(project, path), []).append(f"{name}=")
    for path in [path for path in added if not project.exists(path) and is_ignored(project, path)]:
        added.setdefault(_ignore_file(project, path), []).append(f"!{name_of(path)}")
    return Proposal(
        f"List {first_few([f'`{name}`' for name in missing], _SHOWN)} as settings, with no values.",
        {
            path: _appended(project, path, list(dict.fromkeys(lines)))
            for path, lines in added.items()
        },
    )


def is_ignored(project: Project, path: str) -> bool:
    """By the project's own `.gitignore` files, of which the nearest decides."""
    for folder in folders_above(path):
        patterns = PathPatterns(project.text(f"{folder}.gitignore").decode().split("\n"))
        inner = path.removeprefix(folder)
        if patterns.matches(inner) or patterns.decide(inner) is not None:
            return patterns.matches(inner)
    return False


def _ignore_file(project: Project, path: str) -> str:
    files = (f"{folder}.gitignore" for folder in folders_above(path))
    return next(filter(project.exists, files), ".gitignore")


def _appended(project: Project, path: str, lines: list[str]) -> str:
    text = project.text(path).decode()
    return text + "\n" * (text[-1:] not in ("", "\n")) + "".join(f"{line}\n" for line in lines)

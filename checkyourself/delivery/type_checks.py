"""Whether a project's automation checks its types."""

from checkyourself.project.facts import Project
from checkyourself.project.manifests import packages
from checkyourself.project.regex import Regex
from checkyourself.project.stack import ci_files

_CHECKS_TYPES = Regex(r"(?i)\b(?:tsc|tsgo)\b|type-?_?check|check[-:]types|types?:check")


def types_are_checked(project: Project) -> bool:
    """In CI, or in a script that CI or the build runs."""
    automation = "\n".join(project.text(path).decode() for path in ci_files(project))
    scripts = (script for package in packages(project) for script in package.scripts)
    run = (
        command
        for name, command in scripts
        if name in ("build", "prebuild")
        or any(f"{tool} {name}" in automation for tool in ("run", "pnpm", "yarn"))
    )
    return any(map(_CHECKS_TYPES.search, (automation, *run)))

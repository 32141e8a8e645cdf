"""What a file is: the one place to ask whether it ships."""

from collections.abc import Iterable, Iterator

from checkyourself.project.facts import Project
from checkyourself.project.paths import Role
from checkyourself.project.roles import default_role


def role_of(project: Project, path: str) -> Role:
    return default_role(project, path)


def is_shipped(project: Project, path: str) -> bool:
    return role_of(project, path) is Role.SHIPPED


def shipped(project: Project, paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if is_shipped(project, path))

"""What a file is: its language, whether it ships, and where it runs. The one place to ask.

What a framework serves, or shipped code imports, ships whatever it is called. A name gives only
the default, for a file that nothing serves or imports.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.languages import browser
from checkyourself.languages.importers import is_loaded
from checkyourself.languages.javascript.server_parts import is_server_only
from checkyourself.languages.language import Language
from checkyourself.languages.lowered import language_of
from checkyourself.project.conventions import is_routed
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, PAGE, TEMPLATE, Role, suffix_of
from checkyourself.project.purposes import is_named_as_tooling, is_named_for_development
from checkyourself.project.roles import default_role


class FileInfo(NamedTuple):
    """Each answer is worked out when it is asked for, so a fact must not return one of these."""

    project: Project
    path: str

    @property
    def language(self) -> Language | None:
        """None for a file with no code that is read."""
        return language_of(self.path) if suffix_of(self.path) in (*CODE, *PAGE) else None

    @property
    def role(self) -> Role:
        role = default_role(self.project, self.path)
        return Role.SHIPPED if role is Role.SHIPPED or self._is_loaded else role

    @property
    def is_shipped(self) -> bool:
        return self.role is Role.SHIPPED

    @property
    def is_for_development(self) -> bool:
        """Whether it holds settings or stand-ins that production does not load."""
        return is_named_for_development(self.path) and not self._is_loaded

    @property
    def is_tooling(self) -> bool:
        """Whether it is a script that a developer or a build runs, and that the app does not."""
        return is_named_as_tooling(self.path) and not self._is_loaded

    @property
    def is_server_only(self) -> bool:
        return is_server_only(self.project, self.path)

    @property
    def ships_to_browser(self) -> bool:
        return browser.ships_to_browser(self.project, self.path)

    @property
    def is_in_interface(self) -> bool:
        return browser.is_in_interface(self.project, self.path)

    def runs_in_browser(self, offset: int) -> bool:
        return browser.runs_in_browser(self.project, self.path, offset)

    @property
    def _is_loaded(self) -> bool:
        if self.path.endswith(TEMPLATE):
            return is_routed(self.project, self.path)
        return self.language is not None and is_loaded(self.project, self.path)


file_info = FileInfo


def role_of(project: Project, path: str) -> Role:
    return FileInfo(project, path).role


def is_shipped(project: Project, path: str) -> bool:
    return FileInfo(project, path).is_shipped


def shipped(project: Project, paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if is_shipped(project, path))

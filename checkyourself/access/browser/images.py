"""Images with no text alternative."""

from collections.abc import Iterator

from checkyourself.languages.browser import is_in_interface
from checkyourself.languages.bundles import is_minified
from checkyourself.languages.cursor import root_of
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.markup import bare_images
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.project.paths import SCRIPT, suffix_of


def undescribed_images(project: Project, path: str) -> Iterator[Location]:
    text = project.text(path)
    if suffix_of(path) == ".ts" or not is_shipped(project, path) or is_minified(text):
        return
    for start, end in bare_images(text):
        if is_in_interface(project, path) and _is_markup(project, path, start):
            yield locate(path, text, start, end)


def _is_markup(project: Project, path: str, start: int) -> bool:
    """In a script, a tag is an element or a piece of a string. Anything else is a comment."""
    code = root_of(project, path).at(start, start + 1) if suffix_of(path) in SCRIPT else None
    return code is None or code.op is Op.TEXT or code.start == start

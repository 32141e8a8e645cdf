"""The way in for rules: the places in a file that visitors' browsers really run."""

from functools import partial

from tree_sitter import Node

from checkyourself.access.browser.callers import is_unused
from checkyourself.access.browser.nodes import depends_on_environment
from checkyourself.languages.browser import runs_in_browser, ships_to_browser
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.server_parts import is_server_only
from checkyourself.languages.syntax import Source, parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import COMPONENT, PAGE, SCRIPT
from checkyourself.project.regex import Regex

BROWSER_CODE = (*SCRIPT, *COMPONENT, *PAGE)


@fact
def shows(project: Project, path: str, sign: Regex[bytes]) -> bool:
    """Whether the sign is anywhere in the file. However often it is asked, it searches once."""
    return bool(sign.search(project.text(path)))


def source_showing(project: Project, path: str, sign: Regex[bytes]) -> Source | None:
    """The tree of a file that shows the sign, unless it plainly stays on the server."""
    wanted = is_shipped(project, path) and sign.search(project.text(path))
    return parse(project, path) if wanted and not is_server_only(project, path) else None


def is_live(project: Project, source: Source, node: Node) -> bool:
    """Whether a node can run in the browser in production. Ask last: it walks the imports."""
    return (
        not depends_on_environment(node)
        and runs_in_browser(project, source.path, node.start_byte)
        and not is_unused(project, source, node, partial(ships_to_browser, project))
    )

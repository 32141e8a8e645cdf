"""Whether a piece of code really runs for visitors: in production, and from some page."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.access.environments import is_behind_development_test
from checkyourself.frameworks.flows import variable_of
from checkyourself.languages.browser import is_in_interface, runs_in_browser
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.server_parts import directive_of, is_server_only
from checkyourself.languages.lowered import module_at
from checkyourself.languages.pages import entry_side
from checkyourself.languages.references import references
from checkyourself.languages.shapes import MEMBERS, key_of
from checkyourself.project.facts import Project
from checkyourself.project.paths import COMPONENT, PAGE, SCRIPT, suffix_of

BROWSER_CODE = (*SCRIPT, *COMPONENT, *PAGE)
# After this many uses that lead nowhere, it is enough that the file is sent to visitors.
_MAX_USES = 60


def may_reach_browser(project: Project, path: str) -> bool:
    """False for a file that plainly stays on the server. It costs no parse."""
    return is_shipped(project, path) and not is_server_only(project, path)


def is_live(code: Cursor) -> bool:
    """Whether it can run in the browser in production. Ask last: it walks the imports."""
    return not _is_unread_method(code) and _is_used(code, in_browser=True)


def _is_unread_method(code: Cursor) -> bool:
    """It is a function of a constant object, and each use of that takes another of its keys."""
    holder = code.around(Op.OBJECT) if code.op is Op.FUNCTION and code.is_part(Op.FIELD) else None
    declaration = holder.holder(Op.DECLARE) if holder else None
    if not holder or not declaration or suffix_of(code.path) not in SCRIPT:
        return False
    uses = [use for use in islice(references(declaration.part(0)), _MAX_USES) if use.parent]
    keys = {member.text if (member := use.holder(*MEMBERS)) else "" for use in uses}
    is_self_used = any(inner.text == "this" for inner in holder.walk())
    return (
        0 < len(uses) < _MAX_USES - 1 and keys.isdisjoint(("", key_of(code))) and not is_self_used
    )


def is_rendered(code: Cursor) -> bool:
    """Whether a page runs it, in the browser or on the server."""
    return _is_used(code, in_browser=False)


def _is_used(start: Cursor, in_browser: bool) -> bool:
    """Bundlers drop a function that nothing names, and all that only it uses."""
    pending: list[tuple[Iterator[Cursor], bool]] = [(iter([start]), in_browser)]
    seen: set[tuple[Cursor, bool]] = set()
    for _ in range(_MAX_USES):
        while pending and (use := next(pending[-1][0], None)) is None:
            pending.pop()
        if not pending or use is None:
            return False
        project, path, in_browser = use.project, use.path, pending[-1][1]
        if not _can_run(use, in_browser):
            continue
        if use.parent is None:  # The file exports it. A framework or a template may take it.
            if entry_side(project, path):
                return True
            continue
        variable = _function_around(use)
        if variable is None or suffix_of(path) not in SCRIPT:  # A template may name it.
            return True
        if _may_be_named_by_a_page(variable):
            return True
        in_browser = in_browser and directive_of(project, path) != "client"
        if (variable, in_browser) not in seen:
            seen.add((variable, in_browser))
            pending.append((references(variable), in_browser))
    return True


def _may_be_named_by_a_page(variable: Cursor) -> bool:
    """A page's markup can call the functions of a plain script that it loads."""
    if variable.around(Op.FUNCTION) or not entry_side(variable.project, variable.path):
        return False
    module = module_at(variable.project, variable.path)
    return not (module.imports or module.exports) or not any(references(variable))


def _can_run(use: Cursor, in_browser: bool) -> bool:
    project, path = use.project, use.path
    if is_behind_development_test(use):
        return False
    if in_browser and (suffix_of(path) != ".astro" or use.op is not Op.IMPORT):
        return runs_in_browser(project, path, use.start)
    return is_in_interface(project, path)


def _function_around(code: Cursor) -> Cursor | None:
    """The variable of the nearest function that has one."""
    functions = (above for above in (code, *code.ancestors()) if above.op is Op.FUNCTION)
    return next(filter(None, map(variable_of, functions)), None)

"""Whether anything leads a user to a piece of code."""

from itertools import islice

from checkyourself.access.browser.liveness import BROWSER_CODE, is_rendered
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.frameworks.addresses import ONE, REST, route_segments
from checkyourself.frameworks.flows import uses_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.pages import entry_side
from checkyourself.languages.references import references
from checkyourself.languages.shapes import STORES, call_given, element_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import SCRIPT, TEMPLATE, name_of
from checkyourself.project.regex import Regex

_SERVER_TEMPLATE = Regex(r"(?:^|/)(?:templates|views)/")
_EDGE_FUNCTION = Regex(r"(?:^|/)supabase/functions/([\w-]+)/")
_LAST_SEGMENT = Regex(rb"""["'`/]([\w-]+)["'`?]""", linear=True)
_MAX_DEPTH = 4
_MAX_USES = 20


def is_in_use(code: Cursor, depth: int = 0) -> bool:
    """A page runs it. Unlike `is_rendered`, this leaves out a method that nothing calls."""
    if not is_rendered(code):
        return False
    function = code.around(Op.FUNCTION)
    if function is None or depth == _MAX_DEPTH or _may_be_named_in_markup(code):
        return True
    return any(_runs(use, depth) for use in islice(uses_of(function), _MAX_USES))


def is_sent(project: Project, path: str) -> bool:
    """False for a server's template that only code which no handler runs names."""
    if not path.endswith(TEMPLATE) or _SERVER_TEMPLATE.search(path) is None:
        return True
    running = {file for handler in all_handlers(project) for file, _, _ in handler.runs}
    users = (*sorted(running), *project.with_suffix(*TEMPLATE))
    return any(name_of(path).encode() in project.text(user) for user in users if user != path)


def _may_be_named_in_markup(code: Cursor) -> bool:
    module = module_at(code.project, code.path)
    return not code.path.endswith(SCRIPT) or not (module.imports or module.exports)


def _runs(use: Cursor, depth: int) -> bool:
    if use.parent is None:
        return entry_side(use.project, use.path) is not None
    if use.is_part(Op.FIELD) and not element_of(use):
        options = use.parent.parent
        call = call_given(options) if options else None
        is_table = options is not None and options.is_part(Op.LIST)
        if not is_table and (call is None or _is_dropped(call)):
            return False
    elif use.holder(*STORES, Op.LIST) or not use.parent.parent:
        return False
    return is_in_use(use, depth + 1)


def _is_dropped(call: Cursor) -> bool:
    """As in `const save = useMutation({...})`, where nothing reads `save`."""
    store = call.holder(Op.DECLARE)
    return bool(store and store.part(0).op is Op.NAME and not any(references(store.part(0))))


def is_abandoned(project: Project, path: str) -> bool:
    """An edge function that only code which no page shows calls."""
    name = _EDGE_FUNCTION.search(path)
    if name is None:
        return False
    callers = [
        root_of(project, file).at(*match.span(1))
        for file in shipped(project, project.holding(name[1], (*BROWSER_CODE, *TEMPLATE)))
        if not _EDGE_FUNCTION.search(file)
        for match in _LAST_SEGMENT.finditer(project.text(file))
        if match[1] == name[1].encode()
    ]
    return bool(callers) and all(code and not is_rendered(code) for code in callers)


def is_checkout_abandoned(project: Project) -> bool:
    starts = {one.site.path for one in all_handlers(project) if one.doing(Action.CHARGE)}
    return bool(starts) and all(is_abandoned(project, path) for path in starts)


def is_linked(project: Project, handler: Handler) -> bool:
    """Whether a page names its route. With no pages, its callers are elsewhere."""
    fixed = [part for part in route_segments(handler.route) if part not in (ONE, REST)]
    return not fixed or not _interface(project) or _is_named(project, fixed[-1])


@fact
def _interface(project: Project) -> tuple[str, ...]:
    paths = shipped(project, project.with_suffix(*BROWSER_CODE, *TEMPLATE))
    return tuple(p for p in paths if p.endswith(TEMPLATE) or file_info(project, p).is_in_interface)


@fact
def _is_named(project: Project, segment: str) -> bool:
    spellings = {segment.encode(), segment.replace("-", "_").encode()}
    texts = (project.text(path).lower() for path in _interface(project))
    return any(word in text for text in texts for word in spellings)

"""Code that a request runs, and that throws whatever the request is."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.wiring import members, views
from checkyourself.access.wiring.faults import Fault
from checkyourself.access.wiring.url_names import missing_url_names
from checkyourself.access.wiring.use import is_linked
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import argument, call_of, conditions_of, is_literal, literal_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.wiring import is_site_copy

_NUMBERED = Keywords(*(f"${digit}" for digit in "123456789"))
_QUERY = sign(r"""\.(query)\(~["'`]""")
_PLACEHOLDER = Regex(r"\$(\d+)")
_UNREAD_SQL = Regex(r"'[^']*'|--[^\n]*")


class Throw(NamedTuple):
    fault: Fault
    handler: Handler
    # A page leads to that handler, and a request that is in order gets there.
    is_met: bool


def certain_throws(project: Project) -> Iterator[Throw]:
    by_file: dict[str, list[Handler]] = {}
    for handler in all_handlers(project):
        for path in {handler.site.path, *(path for path, _, _ in handler.runs)}:
            by_file.setdefault(path, []).append(handler)
    for path in sorted(by_file):
        for fault in _faults_in(project, path):
            found = [one for one in by_file[path] if _runs(project, one, path, fault)]
            linked = next((one for one in found if is_linked(project, one)), None)
            if found:
                is_met = linked and not _serves_copy(linked) and not _is_aside(project, path, fault)
                yield Throw(fault, linked or found[0], bool(is_met))


def _serves_copy(handler: Handler) -> bool:
    """It gives visitors a piece of what the site says about itself."""
    is_for_visitors = handler.method == "GET" and not handler.anywhere.signed_in
    return is_for_visitors and bool(is_site_copy(handler.route.rstrip("/").rpartition("/")[2]))


def _is_aside(project: Project, path: str, fault: Fault) -> bool:
    """Only a request that has failed, or that is turned away for lack of something, gets there."""
    code = root_of(project, path).at(*fault.span)
    if fault.is_in_error_path or code is None:
        return fault.is_in_error_path
    nearest = next((one for one in conditions_of(code) if one.encloses), None)
    is_refusal = nearest and nearest.outcome and _finds_nothing(nearest.test)
    is_answer = any(step.op is Op.RETURN for step in code.ancestors())
    return bool(is_refusal and is_answer) or any(step.op is Op.CATCH for step in code.ancestors())


def _finds_nothing(test: Cursor) -> bool:
    if test.op is Op.NOT:
        return test.part(0).op is not Op.COMPARE
    return test.op is Op.COMPARE and test.text == "==" and is_literal(test.part(1), "0", "null")


@fact
def _faults_in(project: Project, path: str) -> tuple[Fault, ...]:
    finders: tuple[Callable[[Project, str], Iterator[Fault]], ...] = (
        *(members.missing_methods, members.missing_fields, _miscounted_values),
        *(
            views.missing_templates,
            views.missing_endpoints,
            missing_url_names,
            views.handlers_on_the_server,
        ),
    )
    return tuple(fault for find in finders for fault in find(project, path))


def _runs(project: Project, handler: Handler, path: str, fault: Fault) -> bool:
    """It is in a function that the handler runs, or in the call that registers it."""
    code = root_of(project, path).at(*fault.span)
    functions = (
        [above.span for above in code.ancestors() if above.op is Op.FUNCTION] if code else []
    )
    if functions:
        return any((path, *span) in handler.runs for span in functions)
    calls = (above.span for above in code.ancestors() if above.op is Op.CALL) if code else ()
    return handler.site.path == path and any(a <= handler.site.start < b for a, b in calls)


def _miscounted_values(project: Project, path: str) -> Iterator[Fault]:
    """PostgreSQL wants exactly as many values as the highest placeholder says."""
    for name in near(project, path, _QUERY) if project.contains(path, _NUMBERED) else ():
        call = call_of(name)
        sql, values = (literal_of(argument(call, 0)), argument(call, 1)) if call else (None, None)
        if call and sql and values and _is_listed(values) and "$$" not in sql:
            wanted = max(map(int, _PLACEHOLDER.findall(_UNREAD_SQL.sub("", sql))), default=0)
            if wanted and wanted != len(values.parts):
                given = len(values.parts)
                yield Fault.at(
                    call, f"${wanted}", f"A query goes up to `${wanted}` and is given {given}"
                )


def _is_listed(values: Cursor) -> bool:
    return values.op is Op.LIST and all(value.op is not Op.SPREAD for value in values.parts)

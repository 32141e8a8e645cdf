"""Pages that go to whatever address their own address names."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.languages.search import near, sign, value_set
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    call_given,
    call_of,
    called_name,
    dotted_name,
    literal_of,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

QUERY_WORDS = Keywords("searchParams", "router.query", ignore_case=True)
_GOES = sign(
    r"\b(?:location\.(href)~=|window\.(location)~=|location\.(assign|replace)\("
    r"|router\.(push|replace)\()~[A-Za-z_]"
)
_QUERY = Regex(r"useSearchParams|URLSearchParams|(?:^|\.)searchParams$")
_ONLY_PASSES = (
    "decodeURIComponent",
    "encodeURIComponent",
    "String",
    "signIn",
    "log",
    "push",
    "replace",
    "assign",
)
_MAX_USES = 20


class Redirect(NamedTuple):
    location: Location
    parameter: str
    # `location` runs a `javascript:` address. Whether a router does depends on its version.
    runs_scripts: bool


def unchecked_redirects(project: Project, path: str) -> Iterator[Redirect]:
    for name in near(project, path, _GOES) if may_reach_browser(project, path) else ():
        call, is_router = call_of(name), dotted_name(name).startswith("router.")
        address = argument(call, 0) if call else value_set(name)
        if name.op not in MEMBERS or not address or (is_router and not _is_of_next(name)):
            continue
        for origin in origins(address, _is_composed, callers=False):
            if (parameter := _parameter(origin)) and not _is_tested(origin, name) and is_live(name):
                yield Redirect(name.location, parameter, not is_router)
                break


def _is_of_next(method: Cursor) -> bool:
    routers = (origin.code for origin in origins(method.part(0)) if not origin.keys)
    return any(one.op is Op.CALL and package_of(one).startswith("next") for one in routers)


def _is_composed(value: Value) -> bool:
    """Text before it fixes the site, and a method such as `replace` may take the site out."""
    return value.code.op in (Op.TEMPLATE, Op.ARITHMETIC) or bool(
        value.code.op is Op.CALL and receiver_of(value.code)
    )


def _parameter(origin: Value) -> str:
    code = origin.code
    if called_name(code) == "useRouter" and origin.keys[:1] == ("query",):
        return "".join(origin.keys[1:2])
    holder = receiver_of(code) if called_name(code) == "get" and not origin.keys else None
    if holder is None:
        return ""
    sources = (dotted_name(one.code) for one in origins(holder, callers=False))
    is_query = any(map(_QUERY.search, (dotted_name(holder), *sources)))
    return literal_of(argument(code, 0)) or "" if is_query else ""


def _is_tested(origin: Value, sink: Cursor) -> bool:
    """Whether any code looks into a variable that holds it on its way."""
    steps = (step.code for step in origin.trail() if step.code.op is Op.NAME)
    uses = (use for name in steps for use in islice(references(name), _MAX_USES))
    return any(_looks_into(use) for use in uses if call_given(use) != (call_of(sink) or sink))


def _looks_into(use: Cursor) -> bool:
    call = call_given(use)
    is_given = call and called_name(call) not in _ONLY_PASSES
    return bool(is_given or use.holder(*MEMBERS, Op.COMPARE, Op.INDEX))

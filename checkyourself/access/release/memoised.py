"""Results that Next.js keeps for all callers, under a key that leaves the caller out."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import Source
from checkyourself.languages.bindings import binding_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import argument, call_given, called_name, literal_of
from checkyourself.project.facts import Project


def unkeyed_reads(project: Project, handler: Handler) -> Iterator[tuple[Cursor, Effect]]:
    """`unstable_cache` keys by its list and by the arguments, and not by what a closure holds."""
    for read in handler.doing(Action.READ):
        if not any(key.tainted_by(Source.SESSION) for key in read.keys):
            continue
        for site in (*read.trail, read.site):
            if site.end <= site.start or b"unstable_cache" not in project.text(site.path):
                continue
            code = root_of(project, site.path).at(site.start, site.end)
            function = code.around(Op.FUNCTION) if code else None
            call = call_given(function) if function else None
            if function and call and called_name(call) == "unstable_cache":
                keys = argument(call, 1)
                is_fixed = not keys or (keys.op is Op.LIST and all(map(literal_of, keys.parts)))
                if is_fixed and not function.part(0).parts and _closes_over_local(function):
                    yield call, read


def _closes_over_local(function: Cursor) -> bool:
    bindings = (binding_of(code) for code in function.walk() if code.op is Op.NAME)
    return any(b and b.scope.parent and not function.holds(b.declared) for b in bindings)

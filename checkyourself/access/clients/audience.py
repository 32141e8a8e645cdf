"""Who runs a piece of code: only administrators, anyone who uses the app, or nobody."""

import re
from collections.abc import Callable, Iterator

from checkyourself.access.handlers import entry_files
from checkyourself.access.setting_files import package_of
from checkyourself.languages.bindings import binding_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.pages import entry_side, is_entry
from checkyourself.languages.references import references
from checkyourself.languages.search import near
from checkyourself.languages.shapes import (
    ACCESSES,
    call_given,
    called_name,
    chain_of,
    conditions_of,
    field_of,
    last_name,
    whole_chain,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import COMPONENT, SCRIPT, name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.routes import (
    is_admin_route,
    is_entrance,
    is_guard_element,
    is_members_area,
)

ADMINS, USERS = "admins", "users"
_MAX_STEPS = 200
_ROUTES = Regex(r"(?:^|/)(?:app|routes)/")
_USER = r"(?:\w+\??\.)*(?:user|session|currentUser|is(?:Authenticated|SignedIn|LoggedIn))"
_IS_USER = Regex(_USER)
_NO_USER = Regex(rf"(?s)(?:.*(?:\(|\|\||&&)\s*)?!{_USER}\b.*")
_LEAVES = Regex(r"(?i)navigate|redirect|push|replace|location")


@fact
def audience_of(project: Project, path: str, offset: int) -> frozenset[str]:
    """Empty for code that nothing uses."""
    ways = _ways_to(project, path, offset, lambda place: is_admin_page(place.path))
    if ways is None:
        return frozenset({ADMINS if is_admin_page(path) else USERS})
    return frozenset(ADMINS if is_for_admins else USERS for is_for_admins in ways)


def is_behind_sign_in(project: Project, path: str, offset: int) -> bool | None:
    """Whether every way to it passes something that asks for a user. None if none can be seen."""
    ways = _ways_to(project, path, offset, _asks_for_user)
    return None if ways is None else all(ways)


def _asks_for_user(place: Cursor) -> bool:
    """A router's own tests say nothing of all its pages, but the elements around one do."""
    around = list(place.ancestors())
    tags = [step.text for step in around if step.op is Op.ELEMENT]
    layouts = (field_of(step, "element") for step in around if step.op is Op.ELEMENT)
    tags += (layout.text for layout in layouts if layout)
    tests = ((test.source, outcome) for test, outcome, _ in conditions_of(place))
    functions = [step for step in around if step.op is Op.FUNCTION]
    return (
        is_admin_page(place.path)
        or is_members_area(place.path)
        or any(is_guard_element(tag) for tag in tags)
        or any((_IS_USER if outcome else _NO_USER).fullmatch(test) for test, outcome in tests)
        or any(map(_turns_visitors_away, functions[-1:]))
    )


def _turns_visitors_away(page: Cursor) -> bool:
    """As it is shown, or in an effect. A button that asks them to sign in guards only itself."""
    own = list(page.part(1).walk(Op.FUNCTION))
    effects = (f for f in own if f.op is Op.FUNCTION and called_name(call_given(f)) == "useEffect")
    in_effects = (node for effect in effects for node in effect.part(1).walk(Op.FUNCTION))
    tests = (node for node in (*own, *in_effects) if node.op is Op.IF)
    return "<Route" not in page.source and any(
        _NO_USER.fullmatch(test.part(0).source)
        and (test in own or _LEAVES.search(test.part(1).source))
        for test in tests
    )


def _ways_to(
    project: Project, path: str, offset: int, is_gate: Callable[[Cursor], bool]
) -> set[bool] | None:
    """Follows the code's users back to the pages, and tells for each way if it passed a gate."""
    start = root_of(project, path).at(offset, offset + 1) if offset >= 0 else None
    if start is None or is_python(path) or not _can_follow_uses(project, package_of(project, path)):
        return None
    found: set[bool] = set()
    pending, seen = [(start, False)], set()
    for steps, (place, has_passed) in enumerate(pending):
        has_passed, unit = has_passed or is_gate(place), _unit_of(place)
        if unit is None or steps > _MAX_STEPS or _is_start(project, place.path):
            found.add(has_passed)
        elif (unit, has_passed) not in seen:
            seen.add((unit, has_passed))
            uses = list(_uses(*unit)) or _in_unreadable_code(*unit)
            pending += ((use, has_passed) for use in uses)
    return found


def is_admin_page(path: str) -> bool:
    """The page on which administrators sign in is for strangers."""
    return is_admin_route(path) and not any(map(is_entrance, path.split("/")[-2:]))


@fact
def _can_follow_uses(project: Project, package: str) -> bool:
    """It takes a known first page, and no templates, which use code without importing it."""
    paths = (path for path in project.with_suffix(*SCRIPT) if path.startswith(package))
    return not project.with_suffix(*COMPONENT) and any(
        is_entry(project, path) or (name_of(path).startswith("main.") and entry_side(project, path))
        for path in paths
    )


@fact
def _is_start(project: Project, path: str) -> bool:
    """A router that is not known may load what nothing imports in a folder of routes."""
    is_framework_file = is_entry(project, path) or entry_side(project, path) is not None
    may_be_routed = _ROUTES.search(path) and not any(importers_of(project, path))
    return is_framework_file or bool(may_be_routed) or path in entry_files(project)


def _unit_of(place: Cursor) -> tuple[Cursor, tuple[str, ...]] | None:
    """The top-level definition that holds a place, and the keys to it there.

    None for code that runs when its file is loaded.
    """
    way = [place, *place.ancestors()][::-1]
    first = next((n for n, step in enumerate(way) if step.op in (Op.FUNCTION, Op.CLASS)), None)
    declaration = next((step for step in way[:first] if step.op is Op.DECLARE), None)
    if first is None:
        return None
    if declaration is None:
        return (way[1], ()) if way[1].op is Op.FUNCTION else None
    name = declaration.part(0)
    binding = binding_of(name) if name.op is Op.NAME else None
    between = way[way.index(declaration) + 1 : first]
    is_plain = all(step.op in (Op.OBJECT, Op.FIELD) for step in between)
    if is_plain and "this." not in declaration.source:
        keys = tuple(step.text for step in between if step.op is Op.FIELD)
    else:
        keys = ()
    return (binding.declared, keys) if binding else None


def _in_unreadable_code(definition: Cursor, keys: tuple[str, ...]) -> list[Cursor]:
    project, name = definition.project, (definition.text, *keys)[-1].encode()
    paths = project.holding(name.decode(), SCRIPT)
    word = Regex(rb"\b%s\b" % re.escape(name))
    found = (code for path in paths if name for code in near(project, path, word))
    return [code for code in found if code.op is Op.UNREADABLE]


def _uses(definition: Cursor, keys: tuple[str, ...]) -> Iterator[Cursor]:
    for use in references(definition):
        if use.parent is None:
            # It is exported, which is a use only by a framework or by `export default`.
            yield from [use] if _is_start(use.project, use.path) else []
            continue
        chain = chain_of(whole_chain(use))
        read = [last_name(step) for step in chain[chain.index(use) + 1 :] if step.op in ACCESSES]
        is_export = use.parent.parent is None and use.op is Op.NAME
        if not is_export and all(a in (b, "") for a, b in zip(read, keys, strict=False)):
            yield use

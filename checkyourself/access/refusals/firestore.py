"""The browser's writes that Firestore's rules, or its own client, always refuse."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.browser.writes import Write, writes_in
from checkyourself.access.refusals.intent import is_done_by_customers
from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.database.firebase.conditions import Way, ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.rulesets import Ruleset, allows_for, rulesets
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import conditions_of, last_name
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, COMPONENT, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.tables import is_bookkeeping, is_counter, may_be_content

_CLIENT = Keywords("firebase/firestore", "fire/firestore")
_IGNORES_UNDEFINED = Keywords("ignoreUndefinedProperties")
_METHODS = {"insert": ("create",), "update": ("update",), "": ("create", "update")}
_CHOICES = (Op.OR, Op.AND, Op.CHOICE)
# The IR has one literal for `null` and `undefined`.
_OR_UNDEFINED = Regex(r"(?:\|\||\?\?|:)\s*undefined\s*\Z")
# Code that may take such fields out first.
_CLEANS = Regex(r"(?i)\bdelete |Object\.(?:entries|keys)|JSON\.parse|= undefined|clean|strip|omit")


def refused_writes(project: Project) -> Iterator[Refusal]:
    for path in project.containing(_CLIENT, (*SCRIPT, *COMPONENT)):
        yield from _refused_in(project, path)


@fact
def _refused_in(project: Project, path: str) -> tuple[Refusal, ...]:
    try:
        writes = list(writes_in(project, path)) if may_reach_browser(project, path) else []
        return tuple(found for write in writes for found in _refusals(project, write, writes))
    except RecursionError:
        return ()


def _refusals(project: Project, write: Write, others: list[Write]) -> Iterator[Refusal]:
    names = [name for name, _ in write.fields]
    is_minor = is_bookkeeping(write.table) and not may_be_content(write.table)
    is_minor = is_minor or (bool(names) and all(map(is_counter, names)))
    start = Refusal(Why.NO_POLICY, write.table, write.command or "upsert", write.call.location)
    stores = [ruleset for ruleset in rulesets(project) if ruleset.service == "Firestore"]
    found = list(_undefined(project, start, write))
    found += _by_rules(stores[0], start, write, others) if len(stores) == 1 else ()
    if found and is_live(write.call):
        yield from (refusal._replace(is_minor=is_minor) for refusal in found)


def _by_rules(
    ruleset: Ruleset, start: Refusal, write: Write, others: list[Write]
) -> Iterator[Refusal]:
    allows = _allowing(ruleset, write)
    by = Location.of_line(ruleset.path, allows[0].line) if allows else None
    start = start._replace(by=by)
    if not (ways := _ways(ruleset, write)):
        yield start
    elif all("gated" in way.marks for way in ways) and all(map(_is_for_admins, allows)):
        function = write.call.around(Op.FUNCTION)
        near = (
            o for o in others if o.command != "update" and o.call.around(Op.FUNCTION) == function
        )
        added = [o.table for o in near if any("gated" not in w.marks for w in _ways(ruleset, o))]
        if is_done_by_customers(write.call, added):
            yield start._replace(why=Why.ADMINS_ONLY)


def _allowing(ruleset: Ruleset, write: Write) -> list[Allow]:
    allows = allows_for(ruleset, write.table)
    return [allow for allow in allows if not set(allow.methods).isdisjoint(_METHODS[write.command])]


def _ways(ruleset: Ruleset, write: Write) -> list[Way]:
    return [
        way
        for allow in _allowing(ruleset, write)
        for method in set(allow.methods).intersection(_METHODS[write.command])
        for signed_in in (False, True)
        for way in ways_through(allow.condition, signed_in, method)
    ]


def _is_for_admins(allow: Allow) -> bool:
    text = allow.text.strip().lower()
    return text == "false" or ("admin" in text and "||" not in text)


def _undefined(project: Project, start: Refusal, write: Write) -> Iterator[Refusal]:
    """Firestore throws on a field that is `undefined`, unless it is told to leave those out."""
    for name, value in write.fields:
        if _may_be_undefined(value, write) and not project.containing(_IGNORES_UNDEFINED, CODE):
            yield start._replace(why=Why.UNDEFINED, name=name)
            return


def _may_be_undefined(value: Value, write: Write) -> bool:
    """The code spells it out as the other choice, and nothing on the way tests for it."""
    function = write.call.around(Op.FUNCTION)
    if function is None or value.code.around(Op.FUNCTION) != function:
        return False
    name = last_name(value.code)
    tests = (test.source for test, *_ in conditions_of(value.code))
    if any(name and name in test for test in tests) or _CLEANS.search(function.source):
        return False
    for origin in origins(value):
        choices = [step.code for step in origin.trail() if step.code.op in _CHOICES]
        if choices and _OR_UNDEFINED.search(choices[-1].source):
            return True
    return False

"""How a handler's effects relate: what feeds one, what tests it, and what is sent back."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import AUTHORISING
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taint
from checkyourself.vocabulary.checks import is_bookkeeping_helper
from checkyourself.vocabulary.tables import is_answer, is_bare

_MAIN_DEPTH = 6


def tested_rows(handler: Handler, effect: Effect) -> list[Taint]:
    """The stored values that conditions have looked at before an effect."""
    tests = handler.before(effect, Action.STATE_TEST)
    return [taint for test in tests for taint in test.tainted_by(Source.ROW)]


def compared_rows(handler: Handler, effect: Effect) -> list[Taint]:
    """The stored values that something from the request was compared with before an effect."""
    tests = (test for test in handler.before(effect, Action.VALUE_TEST) if test.target == "equals")
    return [taint for test in tests for taint in test.tainted_by(Source.ROW)]


def chosen_name(field: Field) -> str:
    """The request value that a field holds, as the user's code names it."""
    return next((taint.last for taint in field.tainted_by(*CONTROLLED)), "")


def tests_of(handler: Handler, effect: Effect, field: Field) -> list[Effect]:
    """The earlier tests of the request values in a field, or of parts of them."""
    names = [taint.name for taint in field.tainted_by(*CONTROLLED)]
    return [
        test
        for test in handler.before(effect, Action.VALUE_TEST)
        if any(f"{t.name}.".startswith(f"{name}.") for t in test.keys[0].taints for name in names)
    ]


def returns(handler: Handler, read: Effect) -> list[str]:
    """The columns of this query that reach a response no better guarded.

    "" is the whole row, and `REST` all of it but its secrets.
    """
    return [
        taint.name.partition(".")[2]
        for response in handler.doing(Action.RESPOND)
        if not _is_better_guarded(response, read) or read.guards.signed_in
        for field in response.fields
        if not is_answer(field.name) and not _is_anothers_error(field)
        for taint in field.tainted_by(Source.ROW)
        if read.is_source_of(taint)
    ]


def _is_anothers_error(field: Field) -> bool:
    """Nothing shows that an opaque call's error repeats what the call was given."""
    return field.name in ("error", "errors") and bool(field.tainted_by(Source.OPAQUE))


def prompted(handler: Handler, read: Effect) -> list[str]:
    """The columns of this query that a language model is given, and may repeat in its answer."""
    stored = (taint for call in handler.doing(Action.LLM) for taint in call.tainted_by(Source.ROW))
    return [taint.name.partition(".")[2] for taint in stored if read.is_source_of(taint)]


def copied(handler: Handler, read: Effect) -> list[str]:
    """The columns of this query that go into a new row of the same table, which is the caller's."""
    copies = (row for row in handler.doing(Action.INSERT) if row.target == read.target)
    stored = (
        t for row in copies if row.tainted_by(Source.SESSION) for t in row.tainted_by(Source.ROW)
    )
    return [taint.name.partition(".")[2] for taint in stored if read.is_source_of(taint)]


def is_content(columns: list[str]) -> bool:
    """Whether returned columns tell more than that a row is there, and how far it has got."""
    return any(name != "?" and not is_bare(name) for name in columns)


def _is_better_guarded(effect: Effect, other: Effect) -> bool:
    return not effect.guards.beyond(other.guards).kinds <= AUTHORISING


def feeding(handler: Handler, effect: Effect) -> list[Effect]:
    """The earlier reads whose rows decide what this effect acts on, nearest first."""
    taints, found = effect.tainted_by(Source.ROW), []
    for read in reversed(list(handler.before(effect, Action.READ))) if taints else ():
        if any(map(read.is_source_of, taints)):
            found.append(read)
            taints += read.tainted_by(Source.ROW)
    return found


def is_aimed(handler: Handler, effect: Effect) -> bool:
    """Whether the caller decides which rows an effect touches, or what it writes."""
    return any(one.tainted_by(*FROM_CALLER) for one in (effect, *feeding(handler, effect)))


def is_incidental(effect: Effect) -> bool:
    """It comes by the way, as logging does. That bears on a finding's id, and on no verdict."""
    helpers = (site.name for site in effect.trail[1:])
    is_far = len(effect.trail) > _MAIN_DEPTH
    return bool(effect.store) or is_far or any(map(is_bookkeeping_helper, helpers))

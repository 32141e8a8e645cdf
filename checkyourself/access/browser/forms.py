"""The handlers of forms and buttons that report success and never reach a server."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.actions import (
    Actions,
    actions_of,
    carries_data,
    is_request,
    is_storage,
)
from checkyourself.access.browser.claims import Claim, claims_of, possible_claims
from checkyourself.access.browser.events import (
    captions_of,
    is_only_run_by,
    runners_of,
    topic_of,
    triggers_of,
)
from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.checkouts import pauses_of, place_of_pretence
from checkyourself.access.wording import is_said_near, own_function, screens_of, words_in
from checkyourself.dataflow.backward.callers import aliases_of
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins, variable_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import function_at
from checkyourself.languages.markup import attribute_values
from checkyourself.languages.shapes import (
    argument,
    called_name,
    conditions_of,
    dotted_name,
    key_of,
    literal_of,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import messages, payments

_WATCHER = Regex(r"use(?:Effect|Query|SWR)")
_DISCARDS = Regex(r"console\.log|reset|^setForm")
_NAVIGATES = Regex(r"navigate|setLocation|router\.(?:push|replace)")
_PASSWORD = Regex(rb"(?i)password|\botp\b", linear=True)
_FIELD_KINDS = ("type", "name", "keyboardType")


class IdleHandler(NamedTuple):
    """It tells the user that something worked, and every call of its stays in the browser."""

    location: Location
    name: str
    # The code that says so, as it is written.
    claim: str
    takes_money: bool
    # It only sets flags, such as `submitted`, and shows no message.
    only_sets_flags: bool
    says_sent: bool
    says_delivered: bool
    # Its page or form is one through which people get in touch, and it asks how to answer them.
    reaches_out: bool
    asks_for_contact: bool
    # It takes feedback or a newsletter's reader, which the app works without.
    is_aside: bool
    # It keeps what was entered in the browser.
    keeps_data: bool
    # It logs what was entered or empties the form, as a placeholder does.
    discards_input: bool
    drops_file: bool
    waits: bool
    # It says that a password or a plan has changed.
    changes_account: bool
    # It says nothing, and goes to the next page.
    only_moves_on: bool
    # It is a form's, and waits for nothing or only logs, while it says that something was made.
    fakes_submission: bool
    # On a screen for staff, it says that it has saved what it puts in the browser's storage.
    keeps_site_settings: bool
    stored_at: tuple[Location, ...]


def idle_handlers(project: Project, path: str) -> Iterator[IdleHandler]:
    judged: set[Cursor] = set()
    for claim in possible_claims(project, path) if may_reach_browser(project, path) else ():
        for function in runners_of(claim):
            if function in judged:
                break
            judged.add(function)
            actions = actions_of(function)
            if actions.outward:
                break
            claims = claims_of(actions) or _moves_on(function, actions)
            if claims and _answers_the_user(function, actions, claims):
                if not is_part_of_a_request(function, actions) and is_live(function):
                    yield _described(function, actions, claims)
                break


def _moves_on(function: Cursor, actions: Actions) -> list[Claim]:
    """A form that waits for nothing and then leaves its page implies that it was sent.

    One that signs in is left to `mock-auth-shipped`.
    """
    calls = (call.code for call in actions.calls)
    moves = [call for call in calls if _NAVIGATES.fullmatch(dotted_name(call))]
    is_sent = (
        moves and any(pauses_of(actions)) and any(t.is_submission for t in triggers_of(function))
    )
    is_plain = is_sent and all(literal_of(argument(call, 0)) for call in moves)
    signs_in = is_plain and is_said_near(function, _PASSWORD)
    return [Claim(call, "") for call in moves] if is_plain and not signs_in else []


def is_part_of_a_request(function: Cursor, actions: Actions) -> bool:
    """Whether all that call it make a request, or it sets state that an effect waits for."""
    if is_only_run_by(function, _awaits_an_answer):
        return True
    hooks = (
        above for call in actions.kept for use in _uses_of_state(call) for above in use.ancestors()
    )
    watchers = {hook for hook in hooks if _WATCHER.search(called_name(hook))}
    return any(_sends(watcher) for watcher in watchers)


def _awaits_an_answer(function: Cursor) -> bool:
    outward = (call.code for call in actions_of(function, whole=True).outward)
    return any(is_request(c) or c.text == "await" or called_name(c) == "then" for c in outward)


def _uses_of_state(setting: Cursor) -> Iterator[Cursor]:
    for origin in origins(setting.part(0)):
        declaration = origin.code.holder(Op.DECLARE) if origin.keys == ("1",) else None
        if declaration and declaration.part(0).op is Op.LIST:
            yield from aliases_of(declaration.part(0).part(0))


def _sends(hook: Cursor) -> bool:
    return called_name(hook) != "useEffect" or _awaits_an_answer(hook)


def _answers_the_user(function: Cursor, actions: Actions, claims: list[Claim]) -> bool:
    """Whether the user's own action runs it, and not a child that has made the request."""
    triggers = list(triggers_of(function))
    stops = [call.code for call in actions.calls if called_name(call.code) == "preventDefault"]
    if _drops_file(function, claims):
        return True
    # Inside a branch it only stops an invalid form, and the browser submits the rest.
    if not (any(map(_always_runs, stops)) if stops else any(t.is_taken_over for t in triggers)):
        return False
    if not stops and attribute_values(function.project, function.path, ("action",)):
        return False
    if any(trigger.is_submission for trigger in triggers):
        return True
    # A click may as well open, sort or tick something off.
    said = " ".join(claim.said for claim in claims)
    hands_in = (
        messages.says_delivered(said) or messages.says_saved(said) or payments.tells_paid(said)
    ) or messages.says_account_changed(said)
    return bool(hands_in) or any(map(messages.is_submitting, captions_of(function)))


def _always_runs(call: Cursor) -> bool:
    """Whether a method call depends on nothing but its receiver, as in `if (e) e.stop()`."""
    receiver, function = receiver_of(call), call.around(Op.FUNCTION)
    tests = (
        c.test for c in conditions_of(call) if c.encloses and function and function.holds(c.test)
    )
    return all(receiver and test.node[:2] == receiver.node[:2] for test in tests)


def _drops_file(function: Cursor, claims: list[Claim]) -> bool:
    """Whether it is handed the file that the user picked, and says that it was uploaded."""
    if not any(messages.says_uploaded(claim.said) for claim in claims):
        return False
    parameters = function_at(function.project, function.path, *function.span).parameters
    return "files" in words_in(function) or any(
        p.annotation and p.annotation.text == "File" for p in parameters
    )


def _logs_input(call: Value) -> bool:
    return dotted_name(call.code) == "console.log" and carries_data(call.code)


def _described(function: Cursor, actions: Actions, claims: list[Claim]) -> IdleHandler:
    said = " ".join(claim.said for claim in claims)
    callees = [
        dotted_name(call.code) for call in actions.calls if not own_function(call.code.part(0))
    ]
    waits = any(callee.endswith("setTimeout") for callee in callees)
    topic = topic_of(function)
    has_price = is_said_near(function, payments.CARD_FIELDS) or (
        waits and payments.says_bought(said)
    )
    is_payment = any(map(payments.is_paying, (*topic, said))) and not messages.says_saved(said)
    takes_money = bool(has_price) and is_payment
    kinds = attribute_values(function.project, function.path, _FIELD_KINDS)
    variable = variable_of(function)
    stored_at = tuple(c.location for c in actions.kept if is_storage(c) and carries_data(c))
    return IdleHandler(
        location=(place_of_pretence(function, actions) if takes_money else function).location,
        name=variable.text if variable else key_of(function),
        claim=" ".join(claim.code.source for claim in claims),
        takes_money=takes_money,
        only_sets_flags=all(claim.said.startswith("set") for claim in claims),
        says_sent=bool(messages.says_sent(said)),
        says_delivered=bool(messages.says_delivered(said)),
        reaches_out=any(map(messages.is_reaching_out, (*topic, *words_in(function)))),
        asks_for_contact=any(map(messages.is_reply_field, kinds)),
        is_aside=bool(messages.is_aside(f"{said} {variable.text if variable else ''}")),
        keeps_data=any(
            carries_data(c) and not messages.is_form_state(called_name(c)) for c in actions.kept
        ),
        discards_input=any(map(_DISCARDS.search, callees)),
        drops_file=_drops_file(function, claims),
        waits=waits,
        changes_account=bool(messages.says_account_changed(said)),
        only_moves_on=not claims_of(actions),
        fakes_submission=(waits or any(map(_logs_input, actions.calls)))
        and not messages.says_edited(said)
        and any(trigger.is_submission for trigger in triggers_of(function)),
        stored_at=stored_at,
        keeps_site_settings=bool(stored_at and messages.says_saved(said))
        and any(map(messages.is_admin_screen, screens_of(function))),
    )

"""Text from the request that becomes HTML: in a page, or in mail to an address of their choice."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.libraries.markup import has_tags
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import accounts, messages, routes

_POLICY = Keywords("Content-Security-Policy", ignore_case=True)
# Supabase serves a function's HTML as plain text, and Fastify sends a string as that.
_NO_PAGES = ("Supabase", "Fastify")
# Whoever sends a link cannot make its victim pass these.
_OUT_OF_REACH = (GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.DEVELOPMENT)


def reflections(handler: Handler) -> Iterator[tuple[Effect, Taint]]:
    """The parts of a link that a page repeats."""
    if handler.framework in _NO_PAGES or handler.method not in ("", "GET"):
        return
    for page in handler.doing(Action.MARKUP):
        # A value that a row was found by, or that another server accepted, is no markup.
        used = {
            t.name
            for e in handler.before(page, Action.READ, Action.FETCH)
            for t in e.tainted_by(Source.INPUT)
        }
        for sent in _unescaped(handler, page, page.values[0]):
            is_in_link = sent.name.startswith(("query.", "params.")) and sent.name not in used
            if is_in_link and not page.guards.has(*_OUT_OF_REACH):
                yield page, sent


@fact
def blocks_inline_scripts(project: Project) -> bool:
    has_package = any(map(messages.sets_script_policy, dependencies(project)))
    return has_package or bool(project.containing(_POLICY, CODE))


def mails_markup(handler: Handler, message: Effect) -> bool:
    """The caller picks the recipient, and can write any page into the mail, as often as they like.

    Mail that greets a new account is left out, since each address can have only one.
    """
    is_aimed = any(to.tainted_by(*CONTROLLED) for to in message.keys)
    if not is_aimed or routes.is_entrance(handler.route) or handler.doing(Action.RATE_LIMIT):
        return False
    pages = (field for field in message.values if has_tags(field.text))
    written = (sent for page in pages for sent in _unescaped(handler, message, page))
    return any(not accounts.is_address(sent.last) for sent in written)


def mail_from_users(handler: Handler) -> list[Effect]:
    """The same, where it takes an account and no more."""
    return [
        message
        for message in handler.doing(Action.MESSAGE)
        if message.guards.kinds == {GuardKind.SIGN_IN} and not purpose.is_for_admins(handler)
        if mails_markup(handler, message)
    ]


def _unescaped(handler: Handler, effect: Effect, field: Field) -> Iterator[Taint]:
    for sent in field.tainted_by(Source.INPUT):
        tests = flows.tests_of(handler, effect, Field("", frozenset((sent,))))
        is_held = any(
            test.target in ("member", "pattern", "call")
            or (test.target == "equals" and test.values[0].text.strip("\0"))
            for test in tests
        )
        if "<" not in sent.without and not is_held:
            yield sent

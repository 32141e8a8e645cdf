"""The handlers of forms and buttons that never reach a server."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.bindings import occurrences
from checkyourself.access.browser.effects import Effects, effects_of
from checkyourself.access.browser.nodes import (
    FUNCTIONS,
    callee_of,
    conditions_above,
    descendants,
    field,
    function_around,
    holder_of,
    holds,
    name_of_function,
    names_around,
    text_of,
    unwrapped,
    words_in,
)
from checkyourself.access.browser.values import Value
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.server_parts import is_server_only
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

HANDLER_WORDS = Keywords(
    "preventDefault", "setTimeout", "onSubmit", "toast", "alert(", "Storage.set", "login", "signIn"
)
_VERBS = (
    b"submit|pay|checkout|order|purchase|donat|subscri|send|save|book|confirm|login|signin|signup"
    b"|register|withdraw|upgrade|upload"
)
# A name that starts with a capital is a component's.
_HANDLER = Regex(
    rb"\b(?:const|let|function) +(?:[a-z_]\w*(?i:%s)|%s|sign(?:In|Up))\w*"
    rb" *(?:\(|= *(?:async|\(|useCallback|function|\w+ *=>))"
    rb"|onSubmit=\{ *(?:async *)?\(?\w*\)? *=>|addEventListener\(.submit"
    rb"|\b(?:login|signIn): *(?:async|\()"
    rb"|\b(?:login|(?:on|handle)Submit|submit\w*)\([\w :,]*\)(?:: \w+)? *\{" % (_VERBS, _VERBS),
    linear=True,
)
_BODY_START = Regex(rb"(?:=>|\)|>)\s{0,40}\{")
_BRACE = Regex(rb"[{}]")
_MAX_HEAD_BYTES = 400
_MAX_BODY_BYTES = 8000
_REQUEST = Regex(rb"fetch\(|axios|supabase\s{0,40}\.|mutate|execute|\wAction\(|[Ff]etcher\.")
_SENDS = Regex(_REQUEST.pattern + rb"|await |\.then\(|enabled:")
_SUCCESS_WORDS = (
    r"success|suces|succès|xito|erfolg|berhasil|спешн|成功|thank|gracias|obrigad|merci|grazie"
    r"|\bsent\b|sent\(|submitted|subscribed|received|confirmed|placed|complete|saved|updated|paid\(|uploaded"
    r"|enviad|envoy|inviat|gesendet|terkirim"
)
_SUCCESS = Regex(f"(?i){_SUCCESS_WORDS}")
_MAY_CLAIM = Regex(
    rf"(?i)(?:(?:toast|alert|swal|snackbar|notif|message\.|show|navigate|router)[^;]*"
    rf"|\bset\w*(?:\(.[\w ,!]*)?)(?:{_SUCCESS_WORDS})".encode(),
    linear=True,
)
_MAY_LET_IN = Regex(
    rb"Storage\.setItem|set\w{0,9}(?:User|Auth|Logged)|(?:set|dispatch)\(\{|navigate|router"
    rb"|\A(?:\w{1,8} )?(?:login|signIn)\b"
)
_PASSWORD = Keywords("password", ignore_case=True)
_NOTICE = Regex(
    r"(?i)toast|alert|swal|snackbar|notif|message\.|^set(?!Timeout)|^show|navigate|router"
)
_DENIAL = Regex(
    r"(?i)destructive|error|fail|coming soon|not implemented|\bdemo\b|simulat|copied"
    r"|please (?:fill|enter|select|complete)|\(\s*(?:false|null|[\"']{2})\s*\)"
)
_GIVEN_A_FILE = Regex(r": File\b|\.files\b")
_DISCARDS = Regex(r"console\.log|reset|^setForm")
_PREVENTING_TEMPLATES = (b'submit.prevent="%s', b"submit|preventDefault={%s")
_NAMED_FORM = Regex(r"^(.*)\.addEventListener")
_WATCHER = Regex(r"use(?:Effect|Query|SWR)")
# Words in the name of a handler that follows a request, or has nothing to send.
_NO_SUBMISSION = frozenset(
    "success complete completed done result error cancel close open track view sort".split()
)


class IdleHandler(NamedTuple):
    source: Source
    node: Node
    effects: Effects

    @property
    def name(self) -> str:
        return name_of_function(self.node)

    @property
    def topic(self) -> set[str]:
        """The words in the names of its functions, its component, its file and its folder."""
        forms = _NAMED_FORM.findall(text_of(holder_of(holder_of(self.node) or self.node))[:80])
        names = (*forms, *names_around(self.node), *map(name_of_function, self.effects.functions))
        return set(words_in(" ".join((*self.source.path.split("/")[-2:], *names))))

    @property
    def claims(self) -> list[str]:
        """The calls that tell the user that it worked."""
        return [text_of(call) for call in self.effects.calls if is_claim(call)]

    @property
    def waits(self) -> bool:
        return any(text_of(callee_of(call)).endswith("setTimeout") for call in self.effects.calls)

    @property
    def discards_input(self) -> bool:
        """Whether it logs what was entered or empties the form, as a placeholder does."""
        return any(_DISCARDS.search(text_of(callee_of(call))) for call in self.effects.calls)

    @property
    def takes_a_file(self) -> bool:
        """Whether it is handed the file that the user picked, and says that it was uploaded."""
        return "upload" in self.name.lower() and all(
            (_GIVEN_A_FILE.search(text_of(self.node)), "uploaded" in " ".join(self.claims).lower())
        )

    @property
    def answers_the_user(self) -> bool:
        """Whether the user's own action runs it, and not a child that has made the request."""
        source = self.source
        if "preventDefault" in text_of(self.node):
            # Inside a branch it only stops an invalid form, and the browser submits the rest.
            stops = (call for call in self.effects.calls if text_of(call).endswith("Default()"))
            return any(_always_runs(call) for call in stops)
        if any(mark % self.name.encode() in source.text for mark in _PREVENTING_TEMPLATES):
            return True
        if self.takes_a_file:
            return True
        if b"action=" in source.text or not _NO_SUBMISSION.isdisjoint(words_in(self.name)):
            return False
        holders = map(holder_of, (self.node, *occurrences(source, self.name, source.root)))
        return any(holder and _is_user_event(holder) for holder in holders)


def idle_handlers(project: Project, path: str) -> Iterator[IdleHandler]:
    """The handlers whose every call is understood, and stays in the browser."""
    text = project.text(path) if is_shipped(project, path) else b""
    signs = [_MAY_CLAIM, _MAY_LET_IN] if project.contains(path, _PASSWORD) else [_MAY_CLAIM]
    spans = [
        found.span()
        for found in _HANDLER.finditer(text)
        if _may_be_idle(text, found.start(), signs)
    ]
    source = parse(project, path) if spans and not is_server_only(project, path) else None
    if source is None:
        return
    for span in spans:
        node = source.root.named_descendant_for_byte_range(*span)
        if node is None or node.type in ("comment", "program"):
            continue
        function = next(
            (n for n in (node, *descendants(node, FUNCTIONS)) if n.type in FUNCTIONS), None
        )
        effects = effects_of(project, Value(source, function)) if function else Effects(True)
        if function and not effects.may_send and not _wakes_a_request(source, effects):
            yield IdleHandler(source, function, effects)


def is_claim(call: Node) -> bool:
    said = text_of(call)
    notice = _NOTICE.search(text_of(callee_of(call)))
    return bool(notice and _SUCCESS.search(said) and not _DENIAL.search(said))


def _may_be_idle(text: bytes, start: int, signs: list[Regex[bytes]]) -> bool:
    """A look at the handler's bytes, which spares most files a parse."""
    opening = _BODY_START.search(text, start, start + _MAX_HEAD_BYTES)
    depth = 0
    for brace in _BRACE.finditer(text, opening.start(), start + _MAX_BODY_BYTES) if opening else ():
        depth += 1 if brace[0] == b"{" else -1
        if depth == 0:
            code = text[start : brace.end()]
            return not _REQUEST.search(code) and any(sign.search(code) for sign in signs)
    return False


def _wakes_a_request(source: Source, effects: Effects) -> bool:
    """Whether the handler sets state that an effect or a query waits for."""
    for call in effects.kept:
        state = text_of(callee_of(call)).removeprefix("set")
        for use in occurrences(source, state[:1].lower() + state[1:], source.root):
            hooks = (above for above in ancestors(use) if above.type == "call_expression")
            watchers = (hook for hook in hooks if _WATCHER.search(text_of(callee_of(hook))))
            if any(_SENDS.search(watcher.text or b"") for watcher in watchers):
                return True
    return False


def _always_runs(call: Node) -> bool:
    """Whether a method call depends on nothing but its receiver, as in `if (e) e.stop()`."""
    receiver = text_of(field(callee_of(call), "object"))
    function = function_around(call)
    tests = (test for test in conditions_above(call) if holds(function, test))
    return all(text_of(unwrapped(test)) == receiver for test in tests)


def _is_user_event(holder: Node) -> bool:
    if holder.type == "arguments" and holder.parent:
        return text_of(callee_of(holder.parent)).endswith("handleSubmit")
    if holder.type == "call_expression":  # `onClick={() => pay(plan)}`
        holder = holder_of(holder.parent or holder) or holder
    return holder.type == "jsx_attribute" and text_of(holder).startswith(("onClick=", "onPress="))

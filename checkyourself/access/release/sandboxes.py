"""A provider's sandbox that production has no way round."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access.environments import Truth, in_production, runs_only_in_development
from checkyourself.access.handlers import all_handlers
from checkyourself.access.production_settings import is_in_development_class, is_overridden
from checkyourself.access.release.running import Runs, is_loaded
from checkyourself.access.wording import says
from checkyourself.dataflow.effects import WRITES, Action
from checkyourself.dataflow.taint import CONTROLLED
from checkyourself.frameworks.flows import environment_name, origins, uses_of
from checkyourself.languages.bindings import package_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.languages.search import calls_named, mentions, near
from checkyourself.languages.shapes import (
    MEMBERS,
    STORES,
    call_given,
    called_name,
    conditions_of,
    field_of,
    fields_of,
    key_of,
    last_name,
    string_around,
)
from checkyourself.model.finding import Location
from checkyourself.project.env_files import entries_in, env_files, is_example
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE
from checkyourself.project.purposes import is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import sandboxes as words
from checkyourself.vocabulary.environment import is_alternative_name
from checkyourself.vocabulary.sandboxes import SANDBOXES, Sandbox

SANDBOX_WORDS = Keywords(
    *("sandbox", "Sandbox", "SANDBOX", "createTestAccount", *words.PLACEHOLDER_DOMAINS),
    *(one.mark for one in SANDBOXES),
)
_LIVE = {one.live: Keywords(one.live) for one in SANDBOXES if one.live}
_MARK = Regex("|".join(re.escape(one.mark) for one in SANDBOXES).encode())
_PLACEHOLDER = Regex("|".join(map(re.escape, words.PLACEHOLDER_DOMAINS)).encode())
_MAILS = Keywords("send_mail(", "EmailMessage(", "EmailMultiAlternatives(", "PasswordResetView")
_SDK_WORD = Regex(rb"(?i)\bsandbox(?:environment)?\b")
_LIVE_WORD = Regex(rb"(?i)\b(?:live|production)(?:environment)?\b")
_READS_SETTING = Regex(r"(?i)^get$|env|config|setting")
_MAX_USES = 20


class Stuck(NamedTuple):
    sandbox: Sandbox
    location: Location
    # False if no entry point was seen to load its file, or nothing is sold.
    is_certain: bool = True

    @property
    def is_placeholder(self) -> bool:
        return self.sandbox.provider == words.PLACEHOLDER


def stuck_in_sandbox(project: Project) -> Iterator[Stuck]:
    for path in shipped(project, project.containing(SANDBOX_WORDS, CODE)):
        for stuck in _in_code(project, path):
            yield stuck._replace(is_certain=False) if _sells_nothing(project, stuck) else stuck
    for path in env_files(project):
        if is_named_for_production(f"{path}.") and not is_example(project, path):
            text = project.text(path)
            for _, start, end in entries_in(text):
                is_comment = text[text.rfind(b"\n", 0, start) + 1 :].lstrip().startswith(b"#")
                if not is_comment and (sandbox := words.sandbox_in(text[start:end].decode())):
                    yield Stuck(sandbox, Location.of_line(*locate(path, text, start, end)[:2]))


def _sells_nothing(project: Project, stuck: Stuck) -> bool:
    """As in a demonstration, a fixed payment is made and confirmed, and nothing comes of it."""
    steps = (Action.CHARGE, Action.CONFIRM)
    paying = [
        (handler, step)
        for handler in all_handlers(project)
        for step in handler.doing(*steps)
        if step.target == stuck.sandbox.mark
    ]
    outcomes = (*WRITES, Action.PROCEDURE, Action.MESSAGE, Action.OPAQUE, Action.HAND_OVER)
    return {step.action for _, step in paying} == set(steps) and not any(
        step.tainted_by(*CONTROLLED) or handler.doing(*outcomes) for handler, step in paying
    )


@fact
def _in_code(project: Project, path: str) -> tuple[Stuck, ...]:
    found = [*_addresses(project, path), *_sdk_words(project, path), *_placeholders(project, path)]
    info = file_info(project, path)
    if not found or info.is_for_development or info.is_tooling:
        return ()
    is_certain = is_loaded(project, path) is Runs.YES or info.ships_to_browser
    return tuple(
        Stuck(sandbox, code.location, is_certain) for code, sandbox in found if _is_only(code)
    )


def _addresses(project: Project, path: str) -> Iterator[tuple[Cursor, Sandbox]]:
    for text in near(project, path, _MARK):
        sandbox = words.sandbox_in(text.text) if text.op is Op.TEXT else None
        if sandbox is words.CONSOLE and not any(shipped(project, project.containing(_MAILS, CODE))):
            continue
        if sandbox and not _has_live_twin(project, sandbox):
            whole = string_around(text)
            if sandbox is not words.TEST_SENDER or not _writes_to_owner(whole):
                yield whole, sandbox
    for _, call in calls_named(project, path, ("createTestAccount",)):
        if "nodemailer" in package_of(call):
            yield call, words.ETHEREAL


def _placeholders(project: Project, path: str) -> Iterator[tuple[Cursor, Sandbox]]:
    is_verified = words.VERIFYING_MAILERS.search(project.text(path))
    for text in near(project, path, _PLACEHOLDER) if is_verified else ():
        sandbox, whole = words.placeholder_in(text.text), string_around(text)
        is_sender = any(key_of(use) in ("from", "from_email") for use in _uses(whole) or [whole])
        if sandbox and is_sender and says(project, path, words.VERIFYING_MAILERS):
            yield whole, sandbox


def _has_live_twin(project: Project, sandbox: Sandbox) -> bool:
    paths = project.containing(_LIVE[sandbox.live], CODE) if sandbox.live else ()
    hint = Regex(re.escape(sandbox.live).encode())
    texts = (code for path in shipped(project, paths) for code in mentions(project, path, hint))
    return any(" " not in code.text for code in texts)


def _writes_to_owner(sender: Cursor) -> bool:
    """The test sender does reach the account's own address, which is all a contact form needs."""
    messages = filter(None, (use.around(Op.OBJECT) for use in _uses(sender) or [sender]))
    recipients = [field_of(message, "to") for message in messages]
    return bool(recipients) and all(to and _is_fixed(to) for to in recipients)


def _is_fixed(recipient: Cursor) -> bool:
    listed = value_of(recipient)
    return all(
        origin.code.op is Op.TEXT or environment_name(origin) or _reads_setting(origin.code)
        for one in (listed.parts if listed.op is Op.LIST else [recipient])
        for origin in origins(one)
    )


def _reads_setting(call: Cursor | None) -> bool:
    is_read = call is not None and bool(_READS_SETTING.search(called_name(call)))
    return is_read and call is not None and any(part.text.isupper() for part in call.parts[1:2])


def _sdk_words(project: Project, path: str) -> Iterator[tuple[Cursor, Sandbox]]:
    for code in near(project, path, _SDK_WORD):
        is_option = code.op is Op.TEXT and key_of(code) in words.SDK_KEYS
        user = (
            code.around(Op.CALL) if is_option else code if code.op in (Op.NAME, *MEMBERS) else None
        )
        package = package_of(user) if user and words.is_sdk_sandbox(code.text) else ""
        sandbox = next((s for name, s in words.SDKS.items() if package.startswith(name)), None)
        others = (one for one in near(project, path, _LIVE_WORD) if words.is_sdk_live(one.text))
        if sandbox and not any(package_of(one) == package for one in others):
            yield code, sandbox


def _is_only(code: Cursor, depth: int = 0) -> bool:
    """Whether it is used, and is not one of several, a default or something to compare with."""
    if runs_only_in_development(code) or is_in_development_class(code) or _has_alternative(code):
        return False
    store = code.around(*STORES, Op.FUNCTION)
    if store and store.op is Op.FUNCTION and store.text and not depth:
        calls = [use for use in islice(uses_of(store), 1, _MAX_USES) if use.parent]
        if calls and all(map(_has_alternative, calls)):
            return False
    name = last_name(store.part(0)) if store and store.op in STORES else ""
    if name.isupper() and is_overridden(code, name):
        return False
    if store and (holder := store.holder(Op.CLASS)):
        # Pydantic takes each field from the environment first.
        return "BaseSettings" not in map(last_name, holder.parts)
    uses = _uses(code)
    if uses is None or depth > 1:
        return True
    # Django reads its settings itself.
    return any(_is_only(use, depth + 1) for use in uses) or (not uses and "settings" in code.path)


def _uses(value: Cursor) -> list[Cursor] | None:
    """Those of the variable that holds just this. None if there is no such variable."""
    store = value.holder(*STORES)
    if store is None or store.part(0).op is not Op.NAME:
        return None
    return [use for use in islice(references(store.part(0)), _MAX_USES) if use.parent]


def _has_alternative(code: Cursor) -> bool:
    for inner in (code, *code.ancestors()):
        outer = inner.parent
        if outer is None or inner.op is Op.FUNCTION:
            break
        is_default = outer.op in (Op.OR, Op.DEFAULT) or _reads_setting(call_given(inner))
        if (inner.index and (is_default or outer.op is Op.CHOICE)) or outer.op is Op.COMPARE:
            return True
        if inner is code and called_name(call_given(code)) in ("includes", "startsWith", "replace"):
            return True
        if outer.op is Op.LIST and len(outer.parts) > 1 and inner is code:
            return True
        if outer.op is Op.OBJECT and _is_keyed_by_stage(inner.text, outer):
            return True
        if outer.op is Op.OBJECT and any(p.op is Op.SPREAD for p in outer.parts[inner.index :]):
            return True
        if outer.op is Op.CATCH or (outer.op is Op.RETURN and _follows_other_return(outer)):
            return True
        if outer.op is Op.DECLARE and outer.text == "let" and inner is code:
            return True
        if outer.op is Op.IF and inner.index and _chooses(outer, code):
            return True
    return False


def _is_keyed_by_stage(key: str, holder: Cursor) -> bool:
    is_stage = words.is_sdk_sandbox(key) or is_alternative_name(key)
    return bool(is_stage) and len(list(fields_of(holder))) > 1


def _chooses(choice: Cursor, code: Cursor) -> bool:
    """A branch that sets it up is one way of several. One that only sends is not."""
    if in_production(choice.part(0)) in (Truth.TRUE, Truth.FALSE):
        return False
    statement = code.around(Op.ASSIGN, Op.RETURN, Op.FUNCTION, Op.IF)
    return statement is not None and statement.op in (Op.ASSIGN, Op.RETURN) and not _sends(code)


def _follows_other_return(last: Cursor) -> bool:
    """As in `if (host) return real(host)`."""
    tests = (test for test, _, encloses in conditions_of(last) if not encloses)
    earlier = (code for test in tests if test.parent for code in test.parent.walk(Op.FUNCTION))
    gives_one = any(code.op is Op.RETURN and code.part(0).op is not Op.LITERAL for code in earlier)
    is_setup = not any(field.node[:2] == (Op.FIELD, "to") for field in last.walk())
    return gives_one and is_setup and called_name(last.part(0)) != "fetch"


def _sends(code: Cursor) -> bool:
    message = code.around(Op.OBJECT)
    return bool(message and field_of(message, "to"))

"""Request values that reach code, an address or stored files, with no test that holds them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.uploads import leaves_folder, runs_as_page
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taint
from checkyourself.dataflow.values import HOLE
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.vocabulary.checks import is_telling_suffix, reads_file, sniffs_type
from checkyourself.vocabulary.tables import is_inbox

_HOST = ("hostname", "host", "netloc")
_BESIDE_THE_HOST = ("protocol", "scheme", "pathname")


def injected(project: Project, handler: Handler, effect: Effect) -> Taint | None:
    """The request text that SQL, a shell, `eval`, a path or a deserialiser is given."""
    if effect.guards.has(GuardKind.DEVELOPMENT):
        return None
    sent = effect.values[0].tainted_by(Source.INPUT)
    return next(
        (taint for taint in sent if not _is_made_safe(project, handler, effect, taint.name)), None
    )


def _is_made_safe(project: Project, handler: Handler, effect: Effect, name: str) -> bool:
    field = Field("", frozenset(t for t in effect.values[0].taints if t.name == name))
    is_path = effect.action is Action.FILE
    if name == "file.filename" and not handler.site.path.endswith(PYTHON):
        return True  # Multer made it up.
    stored = (key for read in handler.before(effect, Action.READ) for key in read.keys)
    if is_path and any(key.taints >= field.taints for key in stored):
        return True  # It names a stored row.
    safe = ("member", "pattern", "call", *(("prefix", "substring", "look-up") if is_path else ()))
    return any(
        test.target in safe or (test.target == "equals" and test.values[0].text.strip("\0"))
        for test in flows.tests_of(handler, effect, field)
        if test.target != "look-up" or _may_decide(project, test, effect)
    )


def _may_decide(project: Project, look_up: Effect, effect: Effect) -> bool:
    """False where its result is kept in a variable, and no test before the effect reads that."""
    found, sink = (root_of(project, e.site.path).at(*e.site[1:3]) for e in (look_up, effect))
    store = found.holder(Op.DECLARE) if found else None
    function = store.around(Op.FUNCTION) if store else None
    if not store or not sink or not function or not function.holds(sink):
        return True
    uses = [use for use in references(store.part(0)) if use.start < sink.start]
    tests = [use.around(Op.IF) for use in uses]
    return not all(test and not test.holds(sink) and not _exits(test) for test in tests)


def _exits(test: Cursor) -> bool:
    return any(code.op in (Op.RETURN, Op.THROW, Op.ASSIGN) for code in test.walk())


def is_one_segment(handler: Handler, effect: Effect, sent: Taint) -> bool:
    """Python's routers let no slash into an ordinary parameter, and a page's stays encoded."""
    forms = ("{{{}}}", "<{}>", "<str:{}>") if handler.site.path.endswith(PYTHON) else ()
    is_of_page = handler.framework == "Next.js page" and sent.name.startswith("params.")
    own = ("/[{}]",) if is_of_page and "/page." in handler.site.path else forms
    return effect.action is Action.FILE and any(f.format(sent.last) in handler.route for f in own)


def reads_one_kind(effect: Effect) -> bool:
    """The path's ending is fixed, and files of that kind seldom hold settings, code or papers."""
    ending = effect.values[0].text.rstrip("/").rpartition(HOLE)[2]
    _, dot, suffix = ending.rpartition(".")
    is_read = effect.action is Action.FILE and reads_file(effect.site.name)
    return is_read and bool(dot) and suffix.isalnum() and not is_telling_suffix(suffix)


def chosen_host(handler: Handler, fetch: Effect) -> Taint | None:
    """The request value that decides where an outbound request goes."""
    url = fetch.keys[0]
    sent = [t for t in url.tainted_by(Source.INPUT) if not t.name.startswith("headers")]
    if not sent or not url.raw or ties.is_trusted(fetch):
        return None
    return None if any(map(_tests_host, flows.tests_of(handler, fetch, url))) else sent[0]


def _tests_host(test: Effect) -> bool:
    part, against = test.keys[0].name, test.values[0].text if test.values else ""
    if part in _BESIDE_THE_HOST or test.target in ("substring", "range", "file type", "look-up"):
        return False
    if part in _HOST:
        return True
    if test.target == "prefix":
        return against.count("/") > 2 or "\0" in against
    if test.target == "pattern":
        return "\\." in against and against.startswith("^")
    return test.target != "suffix"


class Upload(NamedTuple):
    """A file that is stored under a name or a type from the request."""

    effect: Effect
    by_anyone: bool
    # It files what visitors send in, and only middleware that may not cover it stands before.
    perhaps_by_anyone: bool
    tests_type: bool
    # A library told the type from the file's content.
    is_sniffed: bool
    # The app serves it as a page of its own.
    is_page: bool
    # Its name may lead out of the folder.
    is_anywhere: bool


def free_uploads(project: Project, handler: Handler) -> Iterator[Upload]:
    for effect in handler.doing(Action.UPLOAD):
        name, content, *_ = effect.values
        types = [field for field in effect.values if "type" in field.name.lower()]
        direct = any(field.tainted_by(*CONTROLLED) for field in (name, *types))
        chosen = direct or any(f.tainted_by(*FROM_CALLER) for f in types)
        is_sent = chosen and content.tainted_by(*FROM_CALLER)
        if not is_sent or not effect.privileged or ties.is_trusted(effect):
            continue
        typed = any(test.target == "file type" for test in handler.doing(Action.VALUE_TEST))
        sniffed = any(sniffs_type(t.name) for f in types for t in f.tainted_by(Source.OPAQUE))
        anonymous = not effect.guards.attempted
        perhaps = not anonymous and not typed and _may_be_public_form(handler, effect)
        reach = runs_as_page(project, handler, effect), leaves_folder(handler, effect)
        if anonymous or perhaps or any(reach) or (effect.target == "disk" and not typed):
            yield Upload(effect, anonymous, perhaps, typed, sniffed and not direct, *reach)


def _may_be_public_form(handler: Handler, effect: Effect) -> bool:
    guards = {guard.target for guard in handler.doing(Action.GUARD)}
    files_entry = any(is_inbox(row.target) for row in handler.doing(Action.INSERT))
    return ties.is_open(effect) and guards == {"middleware"} and files_entry

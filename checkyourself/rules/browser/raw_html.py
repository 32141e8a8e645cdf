"""Text that is put on a page as HTML."""

from collections.abc import Iterable, Iterator

from checkyourself.access.browser.bindings import occurrences
from checkyourself.access.browser.callers import is_unused
from checkyourself.access.browser.code import BROWSER_CODE
from checkyourself.access.browser.nodes import text_of, unformatted, words_in
from checkyourself.access.browser.sinks import (
    SCRIPT_SINKS,
    TEMPLATE_SINKS,
    component_sinks,
    script_sinks,
    template_sinks,
)
from checkyourself.access.browser.text import SAFE_NAME, Provenance, RawPart, is_no_text, raw_parts
from checkyourself.access.browser.values import Value
from checkyourself.languages.browser import is_in_interface
from checkyourself.languages.files import is_shipped
from checkyourself.languages.pages import is_mail_template
from checkyourself.languages.syntax import Source, parse
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import COMPONENT, TEMPLATE, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check

UNSANITISED_HTML = Rule(
    id="unsanitised-html",
    title="Text is put on the page as HTML without being cleaned",
    severity=Severity.P1,
    surface="S03",
    risk="Whoever can write that text can run their own code in your visitors' browsers and "
    "take over their accounts.",
    fix="Show it as plain text, or clean it first with `DOMPurify.sanitize(text)`. A "
    "`replace` with a regular expression is not enough.",
    verify="Save `<b>bold</b><img src=x onerror=alert(1)>` as that text: no alert opens.",
    fires_on="Text that reaches `dangerouslySetInnerHTML`, `v-html`, `{@html}`, `set:html`, "
    "`innerHTML` or a template's `|safe`, bare or through a home-made regex. P1 where it comes "
    "from the page's address or is text that users write, such as a comment, else P2.",
    quiet_on="A sanitiser's or an escaping function's output, constants, translations, JSON-LD, "
    "style sheets and mail templates.",
    concept="Cross-site scripting",
)

_CHAIN = Regex(r"[A-Za-z_$][\w$]*(?:\??\.[\w$]+)*")
_SANITISER = Regex(rb"(?i)dompurify|saniti[sz]e|\bxss\b")
_USERS_WRITE = frozenset(
    "comment comments review reviews bio reply replies feedback sender author customer guest "
    "conversation forum thread testimonial message messages msg".split()
)
# These say who wrote the text, even where its source cannot be traced.
_ONLY_USERS_WRITE = frozenset(("comment", "review", "bio", "reply", "feedback"))
_USERS_TABLE = Regex(r"""["'`/.](?:comments?|reviews?|replies|feedback)\b""")
_FREE_TEXT = frozenset(
    "content text body html title name description bio comment review reply feedback message "
    "notes address".split()
)
# What a form library or the site's owner writes.
_NOT_FROM_USERS = frozenset(("field", "form", "help", "settings", "config", "error"))
_CHATBOT = Regex(rb"(?i)assistant|chatbot|\bbot\b", linear=True)


@file_check(UNSANITISED_HTML, suffixes=BROWSER_CODE, keywords=SCRIPT_SINKS)
def raw_html_in_scripts(project: Project, path: str) -> Iterator[Finding]:
    source = parse(project, path) if is_shipped(project, path) else None
    if source is None or b"@react-email/" in source.text:  # Mail programs run no scripts.
        return
    found = [*_in_scripts(project, source)]
    if suffix_of(path) in COMPONENT and not _SANITISER.search(source.text):
        found += _in_component(project, source)
    if found and is_in_interface(project, path):
        yield from found


@file_check(UNSANITISED_HTML, suffixes=TEMPLATE, keywords=TEMPLATE_SINKS, local=True)
def raw_html_in_templates(project: Project, path: str) -> Iterator[Finding]:
    """A view may have cleaned the text when it was saved, so these never block."""
    is_page = is_shipped(project, path) and not is_mail_template(path)
    sinks = template_sinks(path, project.text(path)) if is_page else []
    for location, expression in sinks:
        name, *filters = _CHAIN.findall(expression) or [""]
        is_field = (
            "." in name and _is_free_text(name) and _NOT_FROM_USERS.isdisjoint(words_in(name))
        )
        if is_field and not any(map(SAFE_NAME.search, (name, *filters))):
            yield _finding(location, Severity.P2, name, expression)


def _in_scripts(project: Project, source: Source) -> Iterator[Finding]:
    for sink in script_sinks(source):
        parts = raw_parts(project, Value(source, sink.html))
        worst = _worst(source, (part for part in parts if sink.opts_out or _is_evidence(part)))
        if worst and not is_unused(project, source, sink.node):
            yield _finding(source.locate(sink.node), *worst, text_of(sink.html))


def _in_component(project: Project, source: Source) -> Iterator[Finding]:
    for location, expression in component_sinks(source.path, source.text):
        chains = _CHAIN.findall(expression)
        if not chains or expression[0] in "'\"" or any(map(is_no_text, chains)):
            continue
        chain = (_CHAIN.findall(expression.rpartition("(")[2]) or chains)[0].replace("?", "")
        name, *keys = chain.split(".")
        parts = [RawPart(Provenance.UNKNOWN, "")]
        if declared := next(occurrences(source, name, source.root), None):
            parts = list(raw_parts(project, Value(source, declared, tuple(keys))))
        if worst := _worst(source, (part._replace(name=part.name or chain) for part in parts)):
            yield _finding(location, *worst, expression)


def _is_evidence(part: RawPart) -> bool:
    stored_text = part.provenance is Provenance.STORED and _is_free_text(part.name)
    return stored_text or part.provenance is Provenance.ADDRESS


def _worst(source: Source, parts: Iterable[RawPart]) -> tuple[Severity, str] | None:
    judged = ((_severity(source, part), part.name) for part in parts)
    return min(judged, key=lambda pair: pair[0], default=None)


def _severity(source: Source, part: RawPart) -> Severity:
    if part.provenance is Provenance.ADDRESS:
        return Severity.P1
    return Severity.P1 if _is_from_users(part) and not _CHATBOT.search(source.text) else Severity.P2


def _is_from_users(part: RawPart) -> bool:
    words = words_in(part.name)
    is_stored = part.provenance is Provenance.STORED
    if is_stored and _users_write(part.name):
        return True
    if not _is_free_text(part.name) or "html" in words:  # A server may have cleaned it.
        return False
    if is_stored:
        return bool(_USERS_TABLE.search(part.origin))
    return not _ONLY_USERS_WRITE.isdisjoint(words)


def _users_write(name: str) -> bool:
    """`comment.text` and `user.bio`, but not a server's `error.message`."""
    words = words_in(name)
    authors = _USERS_WRITE - {"message"} if words[-1:] == ["message"] else _USERS_WRITE
    return _is_free_text(name) and not authors.isdisjoint(words)


def _is_free_text(name: str) -> bool:
    return not _FREE_TEXT.isdisjoint(words_in(name)[-1:])


def _finding(location: Location, severity: Severity, name: str, code: str) -> Finding:
    what = f"`{name}`" if _CHAIN.fullmatch(name) else "Text"
    return UNSANITISED_HTML.finding(
        location,
        unformatted(name or code),
        title=f"{what} is put on the page as HTML without being cleaned",
        severity=severity,
        place=name.rpartition(".")[2] or "html",
        cause="Nothing cleans the text on its way to the page.",
    )

"""Text that is put on a page as HTML."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.raw_text import Provenance, RawPart
from checkyourself.access.browser.sinks import (
    CHAIN,
    SCRIPT_SINKS,
    TEMPLATE_SINKS,
    Sink,
    script_sinks,
    template_sinks,
)
from checkyourself.access.harms.markup import blocks_inline_scripts, mail_from_users, reflections
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import unformatted
from checkyourself.project.facts import Project
from checkyourself.project.paths import TEMPLATE
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.report import Subject, handler_check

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
    "from the page's address, in the browser or on the server, or is text that users write: a "
    "comment, or any column that a handler stores as it came and shows to others. P2 for other "
    "text from a server or a record, and P3 where nothing shows where it comes from. Also P2: "
    "a signed-in user's text in the HTML of mail to an address of their choice.",
    quiet_on="A sanitiser's or an escaping function's output, constants, translations, JSON-LD, "
    "style sheets and other mail.",
    concept="Cross-site scripting",
)


@file_check(UNSANITISED_HTML, suffixes=BROWSER_CODE, keywords=SCRIPT_SINKS, derived=True)
def raw_html_in_scripts(project: Project, path: str) -> Iterator[Finding]:
    return map(_finding, script_sinks(project, path))


@file_check(UNSANITISED_HTML, suffixes=TEMPLATE, keywords=TEMPLATE_SINKS, derived=True)
def raw_html_in_templates(project: Project, path: str) -> Iterator[Finding]:
    """A view may have cleaned the text, so these block only if one is seen to store it raw."""
    return map(_finding, template_sinks(project, path))


def _severity(sink: Sink, part: RawPart) -> Severity:
    is_from_others = part.is_written_by_users and not sink.is_chatbot
    if is_from_others or part.provenance is Provenance.ADDRESS:
        return Severity.P1
    return Severity.P2 if part.is_from_a_record else Severity.P3


def _finding(sink: Sink) -> Finding:
    graded = [(_severity(sink, part), part.name) for part in dict.fromkeys(sink.parts)]
    shared = [(Severity.P1, part.name) for part, _ in sink.shared]
    # What a handler does has no say in the id of a place that is a finding without it.
    _, subject = min(graded or shared, key=lambda pair: pair[0])
    severity, name = min((*shared, *graded), key=lambda pair: pair[0])
    what = f"`{name}`" if CHAIN.fullmatch(name) else "Text"
    worst = {_field(name): severity for severity, name in sorted((*graded, *shared), reverse=True)}
    text = sink.shared[0][1] if sink.shared else None
    stores = [f"{text.location} {text.writer} stores `{text.column}` as it came"] if text else []
    is_common = severity is Severity.P2 and CHAIN.fullmatch(name)
    return UNSANITISED_HTML.finding(
        sink.location,
        unformatted(subject or sink.written),
        title=f"{what} is put on the page as HTML without being cleaned",
        severity=severity,
        evidence=[str(sink.location), *stores],
        place=_field(name),
        cause="Nothing cleans the text on its way to the page.",
        root=_written_by_users() if text else _everywhere(name) if is_common else None,
        members=(UNSANITISED_HTML.member(key, key, severity=worst[key]) for key in worst),
    )


def _written_by_users() -> Finding:
    title = "Text that one user writes is shown to others as HTML"
    return UNSANITISED_HTML.finding(None, "written by users", title=title)


def _everywhere(name: str) -> Finding:
    """Cleaning a field once, where it is loaded, settles each place that shows it."""
    return UNSANITISED_HTML.finding(
        None,
        f"everywhere {unformatted(name)}",
        title=f"`{name}` is put on several pages as HTML without being cleaned",
        severity=Severity.P2,
    )


def _field(name: str) -> str:
    return name.rpartition(".")[2] or "html"


@handler_check(UNSANITISED_HTML)
def reflected_text(subject: Subject) -> Iterator[Finding]:
    for page, sent in list(reflections(subject.handler))[:1]:
        yield subject.finding(
            UNSANITISED_HTML,
            page,
            f"puts `{sent.last}` from its address into a page as HTML",
            f"`{sent.last}` is part of the page, and nothing escapes it",
            subject=(f"reflected {sent.last}",),
            severity=Severity.P2 if blocks_inline_scripts(subject.project) else Severity.P1,
            fix=f"Escape `{sent.last}` for HTML, or render the page with a template that does.",
        )


@handler_check(UNSANITISED_HTML)
def mailed_text(subject: Subject) -> Iterator[Finding]:
    for message in mail_from_users(subject.handler)[:1]:
        yield subject.finding(
            UNSANITISED_HTML,
            message,
            "lets any user mail their own HTML to anyone, in your name",
            "text from the request is part of the mail, and nothing escapes it",
            subject=("mail",),
            severity=Severity.P2,
            fix="Escape each value for HTML, and limit how much mail a user can send.",
        )

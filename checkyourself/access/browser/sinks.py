"""The places where text becomes HTML: in scripts, in components and in a server's templates."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_rendered
from checkyourself.access.browser.raw_text import (
    Provenance,
    RawPart,
    is_no_text,
    raw_parts,
    singulars,
)
from checkyourself.access.shared_text import SharedText, shared_text_in
from checkyourself.access.wording import is_said_near, says, words_in
from checkyourself.dataflow.backward.flows import Value
from checkyourself.languages.browser import is_in_interface
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.markup import raw_in_component, raw_in_template
from checkyourself.languages.pages import is_mail_template
from checkyourself.languages.search import named, value_set
from checkyourself.languages.shapes import MEMBERS, argument, call_of, chain_of, dotted_name
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import COMPONENT, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import messages

_PROPERTIES = ("innerHTML", "outerHTML")
# Each with the position of its HTML argument.
_METHODS = {"insertAdjacentHTML": 1, "bypassSecurityTrustHtml": 0, "write": 0}
_OF_JQUERY = ("html", "append", "prepend")
SCRIPT_SINKS = Keywords(
    *("__html", *_PROPERTIES, "insertAdjacentHTML", "bypassSecurityTrustHtml"),
    *("document.write(", "v-html", "{@html", "set:html", ").html(", ").append(", ").prepend("),
)
TEMPLATE_SINKS = Keywords("|safe", "| safe", "<%-", "{{{")
CHAIN = Regex(r"[A-Za-z_$][\w$]*(?:\??\.[\w$]+)*")
# The test of `a ? b : c`, which is not shown.
_CHOICE = Regex(r"^[^?'\"`]*\s\?\s+")
_SANITISER = Regex(rb"(?i)dompurify|saniti[sz]e|\bxss\b", linear=True)
_IN_BROWSER = Regex(rb"<script[^>]*text/(?:x-)?template", linear=True)
_MAIL = Regex(rb"@react-email/")


class Sink(NamedTuple):
    location: Location
    # The expression for the HTML, as it is written.
    written: str
    parts: tuple[RawPart, ...]
    # What a chatbot shows was written by its one user, or by a model.
    is_chatbot: bool = False
    # The parts that are a column which one user writes and another is shown.
    shared: tuple[tuple[RawPart, SharedText], ...] = ()


def script_sinks(project: Project, path: str) -> Iterator[Sink]:
    """Those with a part that is neither fixed nor cleaned."""
    if not is_shipped(project, path) or says(project, path, _MAIL):  # Mail runs no scripts.
        return
    for name in named(project, path, ("__html", *_PROPERTIES, *_METHODS, *_OF_JQUERY)):
        html = _html_given_to(name)
        # Setting `innerHTML` is how plain scripts draw everything, so there it takes more to tell.
        opts_out = name.text in ("__html", "bypassSecurityTrustHtml")
        raw = tuple(dict.fromkeys(raw_parts(Value(html)))) if html else ()
        parts, shared = tuple(p for p in raw if opts_out or _is_evidence(p)), _shared(project, raw)
        shared = () if shared and _runs_scripts(name) else shared
        if html and (parts or shared) and is_rendered(name):
            is_chatbot = is_said_near(name, messages.CHATBOT)
            yield Sink(_place_of(name), _as_written(html), parts, is_chatbot, shared)
    if suffix_of(path) in COMPONENT and not says(project, path, _SANITISER):
        yield from (sink for sink in _in_component(project, path) if is_in_interface(project, path))


def _runs_scripts(sink: Cursor) -> bool:
    """Its function makes script elements, so the text is meant as code, such as a site's tags."""
    function = sink.around(Op.FUNCTION)
    makers = (code for code in function.walk() if code.text == "createElement") if function else ()
    tags = (argument(call, 0) for call in map(call_of, makers) if call)
    return any(tag and tag.text == "script" for tag in tags)


def template_sinks(project: Project, path: str) -> Iterator[Sink]:
    """The fields of free text that a server's template marks as safe."""
    text = project.text(path) if is_shipped(project, path) and not is_mail_template(path) else b""
    for span, expression in raw_in_template(text):
        name, *filters = CHAIN.findall(expression) or [""]
        is_field = (
            "." in name and messages.is_free_text(name) and not messages.is_written_by_owner(name)
        )
        # In the templates of Underscore and Lodash, this tag escapes.
        escapes = text.startswith(b"<%-", span[0]) and _IN_BROWSER.search(text)
        if is_field and not escapes and not any(map(messages.is_safe_name, (name, *filters))):
            holder, _, field = name.rpartition(".")
            part = RawPart(Provenance.UNKNOWN, name, field=field, holders=singulars(holder))
            # A filter of the project's own may clean it.
            shared = _shared(project, (part,)) if set(filters) <= {"safe"} else ()
            yield Sink(locate(path, text, *span), expression, (part,), shared=shared)


def _shared(project: Project, parts: Iterable[RawPart]) -> tuple[tuple[RawPart, SharedText], ...]:
    fields = (part for part in parts if part.field and not messages.is_status_message(part.name))
    found = (
        (one, shared_text_in(project, one.field, one.holders, one.provenance is Provenance.STORED))
        for one in fields
    )
    return tuple((part, text) for part, text in found if text)


def _html_given_to(name: Cursor) -> Cursor | None:
    if name.text == "__html":
        element = name.around(Op.ELEMENT)
        is_code = element is not None and element.text.lower() in ("style", "script")
        return None if is_code or name.op in MEMBERS else value_set(name)
    if name.op not in MEMBERS:
        return None
    if name.text in _PROPERTIES:
        html = value_set(name)
        if html is None or any(map(messages.is_scratch_element, words_in(name.part(0)))):
            return None
        return html.part(1) if html.op is Op.ARITHMETIC and html.part(0) == name else html
    call = call_of(name)
    if name.text in _OF_JQUERY:
        return argument(call, 0) if call and chain_of(name)[0].text in ("$", "jQuery") else None
    writes_html = name.text != "write" or dotted_name(name).endswith("document.write")
    return argument(call, _METHODS[name.text]) if call and writes_html else None


def _is_evidence(part: RawPart) -> bool:
    is_text = messages.is_free_text(part.name) and not messages.is_status_message(part.name)
    stored_text = part.provenance is Provenance.STORED and is_text
    return stored_text or part.provenance is Provenance.ADDRESS


def _place_of(name: Cursor) -> Location:
    """That of the key or the attribute alone."""
    start, end = name.span
    start = end - len(name.text) if name.op in MEMBERS else start
    return locate(name.path, name.project.text(name.path), start, start + len(name.text))


def _as_written(html: Cursor) -> str:
    """With any cast around it, which is a part of a finding's identity."""
    field = html.holder(Op.FIELD)
    return field.source.partition(":")[2] or html.source if field else html.source


def _in_component(project: Project, path: str) -> Iterator[Sink]:
    text, root = project.text(path), root_of(project, path)
    for span, expression in raw_in_component(text):
        expression, written = _CHOICE.sub("", expression), expression
        chains = CHAIN.findall(expression)
        if not chains or expression[0] in "'\"" or any(map(is_no_text, chains)):
            continue
        chain = (CHAIN.findall(expression.rpartition("(")[2]) or chains)[0].replace("?", "")
        name, *keys = chain.split(".")
        if found := tuple(raw_parts(Value(root.naming(name), tuple(keys)), chain)):
            is_chatbot = says(project, path, messages.CHATBOT)
            yield Sink(
                locate(path, text, *span), written, found, is_chatbot, _shared(project, found)
            )

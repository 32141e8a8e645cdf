"""The places where text becomes HTML: in scripts, in components and in a server's templates."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.nodes import (
    arguments_of,
    call_of,
    callee_of,
    field,
    holder_of,
    last_name,
    parts_of,
    text_of,
    words_in,
)
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.syntax import Source, ancestors, locate
from checkyourself.model.finding import Location
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_PROPERTIES = ("innerHTML", "outerHTML")
# Each with the position of its HTML argument.
_METHODS = {"insertAdjacentHTML": 1, "bypassSecurityTrustHtml": 0, "write": 0}
SCRIPT_SINKS = Keywords(
    *("__html", *_PROPERTIES, "insertAdjacentHTML", "bypassSecurityTrustHtml"),
    *("document.write(", "v-html", "{@html", "set:html"),
)
TEMPLATE_SINKS = Keywords("|safe", "| safe", "<%-", "{{{")
_IN_COMPONENT = Regex(rb"""v-html="([^"]*)"|(?:\{@html\s|set:html=\{)([^}]*)\}""", linear=True)
_IN_TEMPLATE = Regex(
    rb"\{\{([^{}]*)\| ?safe\b[^{}]*\}\}|<%-([^%]*)%>|\{\{\{([^{}]*)\}\}\}", linear=True
)


class ScriptSink(NamedTuple):
    node: Node
    html: Node
    # True where a framework was told to switch its escaping off. Setting `innerHTML` says less:
    # it is how plain scripts draw everything.
    opts_out: bool


class MarkupSink(NamedTuple):
    location: Location
    expression: str


def script_sinks(source: Source) -> Iterator[ScriptSink]:
    for node in source.nodes_at(("__html", *_PROPERTIES, *_METHODS)):
        name, holder = text_of(node), holder_of(node.parent or node)
        if name == "__html" and holder and holder.type in ("object", "jsx_attribute"):
            if not _is_code_or_style(node):
                yield ScriptSink(node, field(node.parent, "value") or node, True)
        elif name in _PROPERTIES and holder and "assignment_expression" in holder.type:
            if field(holder, "left") == node.parent and not _is_scratch(node):
                yield ScriptSink(node, parts_of(holder)[-1], False)
        elif name in _METHODS and (call := call_of(node)) and _writes_html(call):
            for html in arguments_of(call)[_METHODS[name] :][:1]:
                yield ScriptSink(node, html, name.startswith("bypass"))


def component_sinks(path: str, text: bytes) -> list[MarkupSink]:
    """Vue's `v-html`, Svelte's `{@html}` and Astro's `set:html`."""
    return _markup_sinks(path, text, _IN_COMPONENT)


def template_sinks(path: str, text: bytes) -> list[MarkupSink]:
    """Django's and Jinja's `|safe`, EJS's `<%-` and Handlebars' triple braces."""
    return _markup_sinks(path, text, _IN_TEMPLATE)


def _markup_sinks(path: str, text: bytes, pattern: Regex[bytes]) -> list[MarkupSink]:
    return [
        MarkupSink(locate(path, text, *match.span()), b"".join(match.groups(b"")).decode().strip())
        for match in pattern.finditer(without_comments(text))
    ]


def _writes_html(call: Node) -> bool:
    callee = callee_of(call)
    return last_name(callee) != "write" or text_of(callee).endswith("document.write")


def _is_code_or_style(node: Node) -> bool:
    tags = ("jsx_opening_element", "jsx_self_closing_element")
    element = next((above for above in ancestors(node) if above.type in tags), None)
    return text_of(field(element, "name")).lower() in ("style", "script")


def _is_scratch(sink: Node) -> bool:
    """A style sheet, or a text area that is used to decode entities."""
    words = words_in(text_of(field(sink.parent, "object")))
    return not {"style", "script", "textarea", "txt"}.isdisjoint(words)

"""The markup of pages, components and templates, which has no syntax tree here."""

from collections.abc import Iterator

from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.repair import Span
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_RAW_IN_COMPONENT = Regex(rb"""v-html="([^"]*)"|(?:\{@html\s|set:html=\{)([^}]*)\}""", linear=True)
_RAW_IN_TEMPLATE = Regex(
    rb"\{\{([^{}]*)\| ?safe\b[^{}]*\}\}|<%-([^%]*)%>|\{\{\{([^{}]*)\}\}\}", linear=True
)
# The attributes may hold `>` inside quotes, braces and template tags.
_IMAGE = Regex(
    rb"""<img\s(?:[^<>{"']|"[^"]*"|'[^']*'|<[%?][^>]*>|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*>""",
    linear=True,
)
_DESCRIBED = Regex(rb"""\balt\b|aria-(?:label|hidden)|role=|display: ?none|\{\s*\.\.\.|v-bind=""")
_SOURCE = Regex(rb"\bsrc\]?=")
_TAKES_FORM = Regex(rb'submit(?:\.prevent="|\|preventDefault=\{)(\w+)')
_ATTRIBUTE = Regex(
    rb"""\s:?(\w+)=(?:\{[^{}"']*)?(?:["']([^\n"']*)["'](?: : ["'](\w*))?|\{)""", linear=True
)


def raw_in_component(text: bytes) -> Iterator[tuple[Span, str]]:
    """The expressions of Vue's `v-html`, Svelte's `{@html}` and Astro's `set:html`."""
    return _expressions(text, _RAW_IN_COMPONENT)


def raw_in_template(text: bytes) -> Iterator[tuple[Span, str]]:
    """Those of Django's and Jinja's `|safe`, EJS's `<%-` and Handlebars' triple braces."""
    return _expressions(text, _RAW_IN_TEMPLATE)


def bare_images(text: bytes) -> Iterator[Span]:
    """The `img` tags with a source, and nothing that describes or hides them."""
    for image in _IMAGE.finditer(without_comments(text)):
        if _SOURCE.search(image[0]) and not _DESCRIBED.search(image[0]):
            yield image.span()


@fact
def attribute_values(project: Project, path: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """The fixed values, or both of a choice, that these attributes have. "" for a computed one."""
    attributes = _ATTRIBUTE.finditer(without_comments(project.text(path)))
    found = (attribute for attribute in attributes if attribute[1].decode() in names)
    return tuple((value or b"").decode() for a in found for value in (a[2], *filter(None, [a[3]])))


@fact
def form_handlers(project: Project, path: str) -> frozenset[str]:
    """The functions that a Vue or Svelte template gives a form to, in place of the browser."""
    text = project.text(path)
    code = without_comments(text) if b"submit" in text else b""
    return frozenset(map(bytes.decode, _TAKES_FORM.findall(code)))


def _expressions(text: bytes, pattern: Regex[bytes]) -> Iterator[tuple[Span, str]]:
    for match in pattern.finditer(without_comments(text)):
        yield match.span(), b"".join(match.groups(b"")).decode().strip()

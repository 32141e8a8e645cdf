"""What a piece of HTML is made of, and who may have written each part."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.browser.bindings import library_of
from checkyourself.access.browser.nodes import (
    CALLS,
    callee_of,
    field,
    last_name,
    text_of,
    words_in,
)
from checkyourself.access.browser.values import Value, environment_name, origins
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

# Names of functions and values whose text is cleaned, made by a library, or a number or a date.
SAFE_NAME = Regex(
    r"(?i)saniti[sz]|purify|escape|bleach|xss|insane|encode|^esc$|clean_?html|safe_?html"
    r"|highlight|katex|codeToHtml|renderToSt|renderSVG|stringify|to_?json|json_?ld|^\$?t$|i18n"
    r"|translat|toFixed|toLocale|^Number$|parse(?:Int|Float)|^Math$|(?:\b|format)Date\b"
)
_ESCAPES = Regex(r"&lt;|textContent|createTextNode|urify|allowedTags|xss\(|/\[[^\]^]{0,20}<")
_STORED = Regex(
    r"\.json\(\)|fetch\w*\(|axios|\.select\(|use(?:Query|SWR|Fetch|LoaderData)|getDocs?\("
    r"|\.data\(\)|\bapi\w*[.(]|prisma\.|\bdb\.|Service\.\w+\(|^\$\.|^(?:get|load)[A-Z]\w*\("
)
_ADDRESS = Regex(
    r"location\.(?:search|hash)|use(?:Search)?Params\(|(?i:(?:search|url)Params)\??\.get\("
)
_NOT_TEXT = frozenset(
    "id count total price amount quantity rating date at time year status index size color icon "
    "length progress percent percentage logo page pages".split()
)
_CONSTANT = frozenset(
    "string template_string number true false null undefined binary_expression unary_expression "
    "array object regex".split()
)


class Provenance(Enum):
    ADDRESS = auto()
    STORED = auto()
    UNKNOWN = auto()


class RawPart(NamedTuple):
    provenance: Provenance
    # How the code reads it, such as "comment.body". Empty if it is no property.
    name: str
    # The code that it was traced to, such as a query.
    origin: str = ""


def raw_parts(project: Project, html: Value) -> Iterator[RawPart]:
    """The parts that are neither constant nor cleaned."""
    names: dict[tuple[str, ...], str] = {}

    def ends_here(value: Value) -> bool:
        if value.node.type == "member_expression" and not value.keys:
            names[(last_name(value.node),)] = text_of(value.node)
        return _is_cleaned(project, value)

    for origin in origins(project, html, ends_here):
        name = names.get(origin.keys[-1:], "")
        fixed = (
            origin.node.type in _CONSTANT
            or environment_name(origin)
            or _is_bundled_file(project, origin)
        )
        if not fixed and not is_no_text(name) and not _is_cleaned(project, origin):
            code = ".".join((text_of(origin.node), *origin.keys))
            yield RawPart(_provenance(code), name, code)


def is_no_text(name: str) -> bool:
    """Whether a name says that the value is a number, an icon or already clean."""
    last = name.rpartition(".")[2]
    words = words_in(last)
    return "svg" in words or not _NOT_TEXT.isdisjoint(words[-1:]) or bool(SAFE_NAME.search(last))


def _is_bundled_file(project: Project, value: Value) -> bool:
    """Text that is imported from a file of the project is as fixed as a literal."""
    specifier = library_of(project, value.source.path, text_of(value.node))
    return specifier.endswith(("?raw", ".md", ".svg", ".html"))


def _provenance(code: str) -> Provenance:
    if _ADDRESS.search(code):
        return Provenance.ADDRESS
    return Provenance.STORED if _STORED.search(code) else Provenance.UNKNOWN


def _is_cleaned(project: Project, value: Value) -> bool:
    if value.node.type not in CALLS:
        return False
    callee = callee_of(value.node)
    if last_name(callee) in ("replace", "replaceAll"):
        return bool(_ESCAPES.search(text_of(field(value.node, "arguments"))))
    names = (last_name(callee), last_name(field(callee, "object")))
    return any(map(SAFE_NAME.search, names)) and not _is_home_made(project, value.only(callee))


def _is_home_made(project: Project, callee: Value) -> bool:
    """Whether a sanitiser is the project's own, and only cuts patterns out."""
    if "saniti" not in last_name(callee.node).lower():
        return False
    bodies = (text_of(origin.node) for origin in origins(project, callee, callers=False))
    return any(".replace(" in body and not _ESCAPES.search(body) for body in bodies)

"""A handler's syntax, and edits of its file by offset."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Effect, Site
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.project.facts import Project

FUNCTIONS = (
    *("arrow_function", "function_declaration", "function_expression"),
    *("method_definition", "function_definition"),
)
_DECLARATIONS = (
    *("pair", "expression_statement", "lexical_declaration", "export_statement"),
    *("function_declaration", "decorated_definition", "function_definition", "method_definition"),
)
CALLS = ("call_expression", "call")
_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Code(NamedTuple):
    project: Project
    handler: Handler
    source: Source
    # None if it is defined in another file.
    function: Node | None

    def node_at(self, site: Site) -> Node | None:
        is_here = site.path == self.source.path and site.start < site.end
        return (
            self.source.root.named_descendant_for_byte_range(site.start, site.end)
            if is_here
            else None
        )

    def text(self, node: Node) -> str:
        return self.source.text_of(node)

    def line_start(self, node: Node) -> int:
        return self.source.text.rfind(b"\n", 0, node.start_byte) + 1

    def indent(self, node: Node) -> str:
        line = self.source.text[self.line_start(node) : node.start_byte].decode(errors="replace")
        return line[: len(line) - len(line.lstrip())]

    def starts_line(self, node: Node) -> bool:
        return len(self.indent(node)) == node.start_byte - self.line_start(node)

    @property
    def parameters(self) -> list[Node]:
        single = self.function.child_by_field_name("parameter") if self.function else None
        listed = self.function.child_by_field_name("parameters") if self.function else None
        return [single] if single else children(listed)

    def edited(self, edits: Iterable[Edit]) -> str:
        text = self.source.text
        for start, end, new in sorted(edits, key=lambda edit: edit.start)[::-1]:
            text = text[:start] + new.encode() + text[end:]
        return text.decode()


def code_of(project: Project, handler: Handler) -> Code | None:
    source = parse(project, handler.site.path)
    if source is None:
        return None
    spans = sorted(span[1:] for span in handler.runs if span[0] == source.path)
    start = source.root.named_descendant_for_byte_range(handler.site.start, handler.site.start + 1)
    whole = nearest(start, *_DECLARATIONS) if start else None
    inside = [s for s in spans if whole and whole.start_byte <= s[0] and s[1] <= whole.end_byte]
    # Middleware and helpers run too. The handler is the last function of its declaration, or if
    # that only names it, the outermost around its last effect.
    own = (site for effect in reversed(handler.effects) for site in way_to(effect)[:1])
    offsets = [site.start for site in own if site.path == source.path and site.start < site.end]
    around = (span for at in offsets[:1] for span in spans if span[0] <= at < span[1])
    span = max(inside, key=lambda span: span[1]) if inside else next(around, None)
    node = source.root.named_descendant_for_byte_range(*span) if span else None
    found = (n for n in ((node, *node.named_children) if node else ()) if n.type in FUNCTIONS)
    return Code(project, handler, source, next(found, None))


def way_to(effect: Effect) -> tuple[Site, ...]:
    """From the first call in the handler or its middleware."""
    return *effect.trail[1:], effect.site


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def nearest(node: Node, *types: str) -> Node | None:
    return next((each for each in (node, *ancestors(node)) if each.type in types), None)


def below(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (found := pending.pop())
        pending += found.named_children[::-1]


def names_in(node: Node) -> Iterator[Node]:
    """Variables and types, but not Python's attributes and keywords."""
    for name in (each for each in below(node) if each.type in (*_NAMES, f"{_NAMES[1]}_pattern")):
        holder = name.parent
        field = {"attribute": "attribute", "keyword_argument": "name"}.get(
            holder.type if holder else ""
        )
        if not (holder and field and holder.child_by_field_name(field) == name):
            yield name


def parameter_name(parameter: Node) -> Node | None:
    """None for one that is taken apart."""
    name = parameter.child_by_field_name("pattern") or next(
        iter(parameter.named_children), parameter
    )
    return name if name.type == "identifier" else None

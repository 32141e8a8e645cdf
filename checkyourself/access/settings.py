"""The environment variables that the code reads."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.frameworks.flows import destinations_of, is_environment
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.lowered import module_at
from checkyourself.languages.repair import Span
from checkyourself.languages.search import named, near, sign
from checkyourself.languages.shapes import (
    MEMBERS,
    call_given,
    called_name,
    chain_of,
    dotted_name,
    literal_of,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, COMPONENT, suffix_of
from checkyourself.project.regex import Regex

_READERS = Keywords(
    *("process.env", "meta.env", "Deno.env", "Bun.env", "$env/", "environ", "getenv"),
    *("decouple", "env?.", "env.VITE_", "env.NEXT_PUBLIC_", "env.EXPO_PUBLIC_", "env.PUBLIC_"),
)
_NAME = Regex(r"[A-Z][A-Z0-9_]+")
_SIGN = sign(
    rf"""(?:\benv\??\.|(?:\b(?:env|environ|getenv)(?:\.\w+)?[(\[]|[ (]config\()~["'])"""
    rf"""({_NAME.pattern})\b"""
)
_TAKEN_APART = Regex(rb"\}\s*=\s*(?:process|import\.meta)\.(env)\b", linear=True)
_CONVERSIONS = ("parseInt", "parseFloat", "Number")
_SVELTE_MODULES = "$env/static"


class Read(NamedTuple):
    name: str
    start: int
    end: int
    # The code has a default for it, or only tests or sets it.
    optional: bool


@fact
def files_reading_settings(project: Project) -> tuple[str, ...]:
    candidates = shipped(project, project.containing(_READERS, CODE))
    return tuple(path for path in candidates if settings_read(project, path))


@fact
def settings_read(project: Project, path: str) -> tuple[Read, ...]:
    reads = (*_single(project, path), *_taken_apart(project, path), *_imported(project, path))
    return tuple(sorted(reads, key=lambda read: read.start))


def reads_of(project: Project, path: str, expression: str) -> Iterator[Span]:
    """Where the code reads a name such as `process.env.API_KEY`."""
    for name in named(project, path, (expression.rpartition(".")[2],)):
        if name.op in (Op.NAME, *MEMBERS) and dotted_name(name) == expression:
            yield name.span


def is_required(project: Project, path: str, read: Read) -> bool:
    """False if the value is tested or given a default further on, or is not the environment's.

    An `env` that is imported has a schema, and a request's `environ` holds its headers.
    """
    code = root_of(project, path).at(read.start, read.end)
    if code is None or code.op is Op.FIELD:
        return True
    access = code if code.op in MEMBERS else code.parent or code
    root = chain_of(access)[0].text
    source = module_at(project, path).imports.get(root, ("", ""))[0]
    if ".environ" in dotted_name(access) and root != "os":
        return False
    if (
        root == "env"
        and source
        and not source.startswith(("$env", "cloudflare", "node:", "process"))
    ):
        return False
    converted = call_given(access)
    value = converted if converted and called_name(converted) in _CONVERSIONS else access
    return not any(_is_tested(use) for use in destinations_of(value))


def _is_tested(use: Cursor) -> bool:
    return not use.index and use.holder(Op.OR, Op.AND, Op.CHOICE, Op.IF) is not None


def whole_reads(project: Project, path: str, expression: str) -> Iterator[Cursor]:
    """Where the code needs all of such an object, so that a bundler can drop no part of it."""
    for name in named(project, path, (expression.rpartition(".")[2],)):
        if name.op in (Op.NAME, *MEMBERS) and dotted_name(name) == expression:
            yield from [name] if any(map(_needs_all, destinations_of(name))) else []


def _needs_all(use: Cursor) -> bool:
    if holder := use.holder(Op.INDEX):
        return not use.index and literal_of(holder.part(-1)) is None
    call = call_given(use)
    return use.is_part(Op.SPREAD) or bool(call and value_of(call.part(0)).op is not Op.FUNCTION)


def _single(project: Project, path: str) -> Iterator[Read]:
    text = project.text(path)
    signs = _SIGN.finditer(text)
    root = root_of(project, path) if signs else None
    for hint in signs:
        name, code = hint[1].decode(), root.at(*hint.span(1)) if root else None
        if code and code.text == name:
            read = code if code.op in MEMBERS else code.parent or code
            yield Read(name, *hint.span(1), _is_optional(read))
        elif not code and suffix_of(path) in COMPONENT and _is_in_template(text, hint.start(1)):
            yield Read(name, *hint.span(1), optional=False)


def _is_in_template(text: bytes, offset: int) -> bool:
    """Whether a place in a component that no node holds is markup, and not a comment."""
    return not without_comments(text)[offset : offset + 1].isspace()


def _is_optional(read: Cursor) -> bool:
    holder = read.parent
    if holder is None or (read.op is Op.CALL and len(read.node.parts) > 2):
        return holder is not None
    if holder.op is Op.OR and holder.is_part(Op.OR, 0):
        return True
    if holder.op is Op.NOT:
        return holder.is_part(Op.NOT)
    is_tested = holder.op in (Op.OR, Op.COMPARE, Op.ASSIGN, Op.CHOICE, Op.IF) and not read.index
    return is_tested or holder.op is Op.AND or called_name(call_given(read)) == "Boolean"


def _taken_apart(project: Project, path: str) -> Iterator[Read]:
    for source in near(project, path, _TAKEN_APART):
        declaration = source.holder(Op.DECLARE) if is_environment(source) else None
        for field in declaration.part(0).parts if declaration else ():
            if field.op is Op.FIELD and _NAME.fullmatch(field.text):
                has_default = field.part(0).op is Op.DEFAULT
                yield Read(field.text, field.start, field.start + len(field.text), has_default)


def _imported(project: Project, path: str) -> Iterator[Read]:
    """SvelteKit's settings are imports."""
    text = project.text(path)
    imports = module_at(project, path).imports if _SVELTE_MODULES.encode() in text else {}
    for specifier, name in imports.values():
        if specifier.startswith(_SVELTE_MODULES) and _NAME.fullmatch(name):
            start = without_comments(text).find(name.encode())
            yield Read(name, start, start + len(name), optional=False)

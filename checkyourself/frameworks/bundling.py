"""The environment variables that a bundler's config writes into the code."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.languages.files import shipped
from checkyourself.languages.syntax import Source, parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_CONFIGS = tuple(
    f"{tool}.config.{suffix}"
    for tool in ("vite", "next", "webpack", "astro", "rsbuild", "rspack")
    for suffix in ("js", "mjs", "cjs", "ts", "mts")
)
_HAS_TABLE = Regex(rb"\b(?:define|env):|DefinePlugin")
_VARIABLE = Regex(r"""\benv(?:\.|\[["'])([A-Z][A-Z0-9_]+)""")
_EVERYTHING = Regex(r"(?:JSON\.stringify\()?(process\.)?env\)?")
# With an empty prefix, Vite loads every variable and not only the public ones.
_LOADS_EVERYTHING = Regex(rb"""loadEnv\([^\n]*, *(?:""|'')\)""")


class Replacement(NamedTuple):
    # The folder of the code that it applies to, as a prefix.
    folder: str
    # What the code says, such as `process.env.API_KEY`.
    expression: str
    # The variable whose value takes its place. Empty if the whole environment does.
    variable: str


@fact
def replacements(project: Project) -> tuple[Replacement, ...]:
    configs = shipped(project, project.named(*_CONFIGS))
    sources = (parse(project, path) for path in configs if _HAS_TABLE.search(project.text(path)))
    return tuple(found for source in sources if source for found in _replacements(source))


def _replacements(source: Source) -> Iterator[Replacement]:
    folder = folders_above(source.path)[0]
    for word in source.nodes_at(("define", "env", "DefinePlugin")):
        name, parent = source.text_of(word), word.parent
        if name == "DefinePlugin":
            call = parent.parent if parent and parent.type == "member_expression" else parent
            arguments = call and call.child_by_field_name("arguments")
            yield from _entries(source, folder, arguments and arguments.named_child(0), "")
        elif parent and parent.type == "pair":
            table = parent.child_by_field_name("value")
            if name == "define":
                yield from _entries(source, folder, table, "")
            elif name == "env" and "next.config" in source.path:
                yield from _entries(source, folder, table, "process.env.")


def _entries(source: Source, folder: str, table: Node | None, prefix: str) -> Iterator[Replacement]:
    for pair in table.named_children if table and table.type == "object" else ():
        if pair.type != "pair":
            continue
        key, value = pair.named_children[0], pair.named_children[-1]
        expression = prefix + source.text_of(key).strip("\"'`")
        if value.type == "object":
            yield from _entries(source, folder, value, f"{expression}.")
        elif whole := _EVERYTHING.fullmatch(source.text_of(value)):
            if whole[1] or _LOADS_EVERYTHING.search(source.text):
                yield Replacement(folder, expression, "")
        elif expression:
            for variable in _VARIABLE.findall(source.text_of(value)):
                yield Replacement(folder, expression, variable)

"""A table's columns, from its Prisma, Drizzle, Mongoose, SQLAlchemy, Django or SQL definition."""

from checkyourself.languages.files import is_shipped, shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

_SUFFIXES = (".prisma", ".sql", ".ts", ".js", ".mjs", ".py")
_DEFINES = Keywords(
    *("model ", "Table(", "Schema(", "Column(", "mapped_column(", "models.Model"),
    *("table=True", "CREATE TABLE", "create table"),
)
# The name of a table, then its body.
_DEFINITIONS = {
    ".prisma": Regex(rb"(?s)\nmodel (\w+) \{(.*?)\n\}", linear=True),
    ".sql": Regex(
        rb"(?is)create table (?:if not exists )?(?:\S+\.)?[\"`]?(\w+)[\"`]?\s*"
        rb"(\(.*?)(?:\n\s*\)|\)\s*;)",
        linear=True,
    ),
    ".py": Regex(
        rb"(?m)^class (\w+)\([^)]*(?:\bBase|\.Model|User|table=True)\b[^)]*\):"
        rb"[^\n]*((?:\n(?:[ \t\r][^\n]*)?)*)",
        linear=True,
    ),
    "": Regex(
        rb"(?s)(?:Table\(\s*['\"](\w+)['\"]|(\w+?)_?[sS]chema\b[^=\n]*= new "
        rb"(?:mongoose\.)?Schema)(.*?)\n\}?\)",
        linear=True,
    ),
}
_UNIQUE = Keywords("UNIQUE", "unique")
# Its line, the key of the options that hold it, and the rest of an index's statement.
_NEAR_UNIQUE = Regex(rb"(?i)\w+: \{[^{}]*unique|[^\n]*unique[^\n]*(?:\n\s*on [^\n]*)?", linear=True)
_WORD = Regex(rb"\w+")
_PRISMA_CLIENT = Keywords("new PrismaClient(")
_COLUMNS = {
    ".sql": Regex(rb"(?:\A\(|,|\n)\s*[\"`]?(\w+)[\"`]?[ \t]+[A-Za-z]", linear=True),
    ".py": Regex(rb"(?m)^(?: {2,4}|\t)(\w+) ?[:=]"),
    "": Regex(rb"(?m)^[ \t]+\"?(\w+)"),
}
# The model itself keeps some columns out of results.
_HIDES = Regex(rb"select:\s*false|toJSON|\bomit\b")


def columns_of(project: Project, table: str) -> tuple[str, ...]:
    """Empty if no definition is found. Singular and plural names are one."""
    columns = _tables(project).get(table_key(table), ())
    return (
        tuple(c for c in columns if "password" not in c.lower())
        if _omits_passwords(project)
        else columns
    )


def all_columns(project: Project) -> dict[str, tuple[str, ...]]:
    return {table: columns_of(project, table) for table in _tables(project)}


@fact
def _omits_passwords(project: Project) -> bool:
    """Whether Prisma's client is told to leave them out of every result."""
    texts = map(project.text, project.containing(_PRISMA_CLIENT, SCRIPT))
    return any(b"omit:" in text and b"password" in text.lower() for text in texts)


def table_key(table: str) -> str:
    """One name for a table, its model, and their singular and plural."""
    name = snake(table)
    return f"{name[:-3]}y" if name.endswith("ies") else name.removesuffix("s")


@fact
def _tables(project: Project) -> dict[str, tuple[str, ...]]:
    paths = shipped(project, project.containing(_DEFINES, _SUFFIXES))
    ordered = sorted(paths, key=lambda path: not path.endswith(".sql"))
    return {name: columns for path in ordered for name, columns in _tables_in(project, path)}


@fact
def _tables_in(project: Project, path: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    suffix = f".{path.rpartition('.')[2]}"
    pattern, column = (kinds.get(suffix, kinds[""]) for kinds in (_DEFINITIONS, _COLUMNS))
    text = b"\n" + project.text(path)
    hides = path.endswith((".js", ".ts", ".mjs")) and _HIDES.search(text) and b"mongoose" in text
    return tuple(
        (
            table_key(b"".join(filter(None, names)).decode()),
            tuple(
                c.decode() for c in column.findall(body) if not (hides and b"password" in c.lower())
            ),
        )
        for *names, body in pattern.findall(text)
    )


def may_be_unique(project: Project, table: str, column: str) -> bool:
    """False only if the table's definition is known, and no constraint names the column."""
    return not columns_of(project, table) or snake(column) in unique_names(project)


@fact
def unique_names(project: Project) -> frozenset[str]:
    """The words that stand near a unique constraint."""
    paths = {*project.containing(_DEFINES, _SUFFIXES), *project.containing(_UNIQUE, (".sql",))}
    return frozenset().union(
        *(_unique_names_in(project, path) for path in paths if is_shipped(project, path))
    )


@fact
def _unique_names_in(project: Project, path: str) -> frozenset[str]:
    near = b" ".join(_NEAR_UNIQUE.findall(project.text(path)))
    return frozenset(snake(word.decode()) for word in set(_WORD.findall(near)))

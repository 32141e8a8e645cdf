"""The steps of a SQL script. Dialects spell the changes to tables alike, so any will do."""

from collections.abc import Iterable, Iterator

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.definitions import (
    IF_EXISTS,
    NAME,
    alterations,
    elements,
    field_from,
)
from checkyourself.database.migrations.steps import Do, Step, opaque_if_unnamed, table_named
from checkyourself.database.sql import procedural
from checkyourself.database.sql.grammar import Name, name_from
from checkyourself.database.sql.script import split_script
from checkyourself.project.regex import Regex

_NAMES = rf"{NAME}(?:\s*,\s*{NAME})*"
_ONE_NAME = Regex(NAME)
_BRACKETED = Regex(r"(?<![\w\]])\[([^\W\d][\w ]*)\]")
_CREATE = Regex(
    r"(?is)create\s+(?:(?:or\s+replace|global|local|temp|temporary|unlogged|virtual|foreign"
    rf"|materialized|recursive)\s+)*(table|view)\s+{IF_EXISTS}({NAME})\s*(.*)"
)
_COPIES_COLUMNS = Regex(r"(?i)[(,]\s*like\s|\)\s*(?:inherits|as)\b")
_SELECTS = Regex(r"(?i)\bselect\b")
_DROP = Regex(
    rf"(?is)drop\s+(?:materialized\s+|foreign\s+)?(table|view|schema)\s+{IF_EXISTS}({_NAMES})"
    r"(\s+cascade)?"
)
_ALTER = Regex(
    rf"(?is)alter\s+(?:table|view|materialized\s+view)\s+{IF_EXISTS}(?:only\s+)?({NAME})\s*+"
    r"(?:on\s+cluster\s+\S+\s+)?(.*)"
)
_RENAME = Regex(rf"(?i)(?:\Arename\s+table|,)\s*({NAME})\s+to\s+({NAME})")
_INDEX = Regex(
    rf"(?is)create\s+(unique\s+)?index\s+(concurrently\s+)?{IF_EXISTS}(?:({NAME})\s+)??"
    rf"on\s+(only\s+)?({NAME})"
)
_REBUILD = Regex(
    r"(?is)(vacuum\s+full|vacuum\s*\([^)]*\bfull\b[^)]*\)|cluster|lock"
    rf"|reindex(?=\s+table\s+(?!concurrently)))\s+(?:(?:table|only|verbose|analyze)\s+)*({NAME})"
    r"(?!.*\bin\s+(?:access\s+share|row\s+\w+|share\s+update\s+exclusive)\s+mode)"
)
_SHARED = Regex(r"(?i)\bin\s+(?:share|exclusive)\b")
_REINDEX = Regex(r"(?i)reindex\s+\w+\s+concurrently\b")
_DROP_INDEX = Regex(rf"(?i)drop\s+index\s+(concurrently\s+)?{IF_EXISTS}({NAME})")
_EMPTY = Regex(
    rf"(?is)truncate\s+(?:table\s+)?(?:only\s+)?({_NAMES}).*|delete\s+from\s+({NAME})"
    r"(?:\s+where\s+true)?"
)
_WRITE = Regex(r"(?i)(?:insert|update|merge|with|replace|copy|call|select\b[^;]*\binto)\b")
_BLOCK = Regex(r"(?is)do\s+(?:language\s+\w+\s+)?(\$\w*\$)(.*)\1")
_STRING = Regex(r"(?s)'((?:[^']|'')*+)'|(\$\w*\$)(.*)\2")
_TRANSACTION = Regex(r"(?i)(?:(begin|start)|commit|end|(rollback))(?:\s+(?:transaction|work)\b.*)?")
# A test of these only keeps a statement from running twice.
_CATALOG = Regex(r"(?i)\binformation_schema\b|\bpg_\w+|\bto_regclass\b")
_CHANGES_TABLES = Regex(r"(?i)\b(?:alter|create|drop|rename)\s+(?:table|view)\b|\A\s*\w+\s*\Z")
_ONLY_SECURITY = Regex(r"(?i)\brow\s+level\s+security\b|\bdrop\s+constraint\b|\bowner\s+to\b")


def steps_of_script(text: str, line: int = 1, in_transaction: bool = False) -> list[Step]:
    """`line` is that of the script's first. What is rolled back is left out."""
    steps: list[Step] = []
    kept = 0
    for row, sql in split_script(text):
        if control := _TRANSACTION.fullmatch(sql):
            if control[2] and in_transaction:
                del steps[kept:]
            in_transaction, kept = bool(control[1]), len(steps)
            continue
        for step in _statement(sql):
            is_inside = in_transaction or step.in_transaction
            steps.append(step._replace(line=line + row - 1 + step.line, in_transaction=is_inside))
    return steps


def _statement(sql: str) -> Iterator[Step]:
    """Their lines count from the statement's first as 0. The first step holds its text."""
    if block := _BLOCK.match(sql):
        rows = sql.count("\n", 0, block.start(2))
        yield Step(Do.OTHER, text=sql, is_sql=True)
        for step in _block(block[2]):
            yield step._replace(line=rows + step.line, is_sql=False, in_transaction=True)
        return
    # MySQL quotes names with backticks, and SQL Server with brackets.
    steps = list(_read(_BRACKETED.sub(r'"\1"', sql.replace("`", '"')))) or [Step(Do.OTHER)]
    for number, step in enumerate(steps):
        step = opaque_if_unnamed(step)
        yield step._replace(text=sql, is_sql=not number)


def _read(sql: str) -> Iterator[Step]:
    if found := _ALTER.match(sql):
        for _, action in elements(found[3]):
            for step in alterations(_table(found[2]), action):
                yield step._replace(is_guarded=step.is_guarded or bool(found[1]))
    elif found := _CREATE.match(sql):
        yield from _created(found[1].lower(), bool(found[2]), _table(found[3]), found[4])
    elif found := _DROP.match(sql):
        do = Do[f"DROP_{found[1].upper()}"]
        for table in _tables(found[3]):
            yield Step(do, table, is_guarded=bool(found[2]), cascades=bool(found[4]))
    elif found := _INDEX.match(sql):
        # ON ONLY makes an empty index for a partitioned table.
        if not found[5]:
            step = Step(Do.INDEX, _table(found[6]), to=name_from(found[4] or ""))
            detail = "unique" if found[1] else ""
            yield step._replace(detail=detail, is_online=bool(found[2]), is_guarded=bool(found[3]))
    elif sql[:6].lower() == "rename":
        for old, new in _RENAME.findall(sql):
            yield Step(Do.RENAME_TABLE, _table(old), to=_table(new))
    elif found := _REBUILD.match(sql):
        command = found[1].split("(")[0].split()[0].upper().replace("VACUUM", "VACUUM FULL")
        is_shared = command == "LOCK" and _SHARED.search(sql)
        yield Step(Do.REBUILD, _table(found[2]), detail="LOCK SHARED" if is_shared else command)
    elif found := _DROP_INDEX.match(sql):
        yield Step(Do.DROP_INDEX, to=name_from(found[3]), is_online=bool(found[1]))
    elif _REINDEX.match(sql):
        yield Step(Do.INDEX, is_online=True)
    elif found := _EMPTY.fullmatch(sql):
        yield from (Step(Do.EMPTY, table) for table in _tables(found[1] or found[2]))
    elif _WRITE.match(sql):
        yield Step(Do.WRITE)
    elif sql.startswith((HOLE, "\\i")):
        yield Step(Do.OPAQUE, detail=HOLE)


def _created(kind: str, guarded: bool, table: Name, rest: str) -> Iterator[Step]:
    if kind == "view":
        yield Step(Do.CREATE_VIEW, table)
        return
    is_listed = rest.startswith("(") and not _COPIES_COLUMNS.search(rest) and HOLE not in rest
    fields = (field_from(element) for _, element in elements(rest[1:])) if is_listed else ()
    yield Step(Do.CREATE_TABLE, table, fields=tuple(filter(None, fields)), is_guarded=guarded)
    if not is_listed and _SELECTS.search(rest):
        yield Step(Do.WRITE)


def _block(body: str) -> Iterator[Step]:
    steps = procedural.read_block(body)
    if steps is None:
        yield Step(Do.OPAQUE, text=body)
    else:
        yield from _procedural(steps, guarded=False, conditional=False)


def _procedural(
    steps: Iterable[procedural.Step], guarded: bool, conditional: bool
) -> Iterator[Step]:
    for step in steps:
        if step.kind in ("sql", "execute"):
            for inner in _statement(step.text) if step.kind == "sql" else _dynamic(step.text):
                yield inner._replace(
                    line=step.row + inner.line,
                    is_guarded=guarded or inner.is_guarded,
                    is_conditional=conditional,
                )
        elif step.kind == "for":
            # The rows that it walks may be copied.
            yield Step(Do.WRITE, text=step.text, line=step.row)
        tests_data = step.kind not in ("try", "catch") and not _CATALOG.search(step.text)
        yield from _procedural((*step.body, *step.otherwise), True, conditional or tests_data)


def _dynamic(expression: str) -> Iterator[Step]:
    if constant := _STRING.fullmatch(expression):
        script = constant[3] or (constant[1] or "").replace("''", "'")
        yield from (step._replace(line=0) for step in steps_of_script(script))
    elif _CHANGES_TABLES.search(expression) and not _ONLY_SECURITY.search(expression):
        yield Step(Do.OPAQUE, text=expression, detail=HOLE)
    else:
        yield Step(Do.WRITE, text=expression)


def _table(written: str) -> Name:
    return table_named(name_from(written))


def _tables(written: str) -> list[Name]:
    return [_table(name) for name in _ONE_NAME.findall(written)]

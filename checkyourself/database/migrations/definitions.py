"""Reads the columns and constraints that CREATE TABLE and ALTER TABLE define, in any dialect."""

from collections.abc import Iterator

from checkyourself.database.migrations.steps import Do, Field, Step, sized_type, table_named
from checkyourself.database.sql.grammar import Name, name_from
from checkyourself.project.regex import Regex

NAME = r'(?:"(?:[^"]|"")*+"|[\w$.])++'
IF_EXISTS = r"(if\s+(?:not\s+)?exists\s+)?"

_TOKEN = Regex(r"""'[^']*+'|"[^"]*+"|[(),\[\]]""")
_CONSTRAINT = Regex(
    rf"(?is)(?:constraint\s+{IF_EXISTS}({NAME})\s+)?"
    r"(primary\s+key|foreign\s+key|unique|check|exclude(?=\s+using|\s*\())(?![\w$])"
)
# MySQL lists indexes among the columns. `key text` and `key varchar(9)` are columns.
_INDEX = Regex(
    rf"(?is)(?:(?:fulltext|spatial)\s+)?(?:key|index)\s*+(?:{NAME}\s*+)?\(\s*+[^\d\s]"
    r"|(?:index|projection)\s.*\b(?:granularity|select)\b"
)
_COLUMN = Regex(
    rf"(?is)({NAME})\s*+(.*?)\s*(\b(?:not|null|default|primary|unique|references|check|generated"
    r"|constraint|collate|auto_?increment|identity|as|comment|after|first|using)\b.*)?"
)
_TRAIT = Regex(
    r"""(?isx) '[^']*+' | "[^"]*+" | \bis\s+not\s+null\b | \bset\s+default\b | \bdefault\s+null\b
    | \b(?P<required> not\s+null | primary\s+key )\b
    | \b(?:by\s+default\s+as\s+)?(?P<identity> identity | auto_?increment )\b
    | \bas\s*+(?P<generated> \( )
    | \bdefault\b \s*+ (?P<default> .+? )
        (?= \s+(?:not\s+null|null|primary|unique|references|check|constraint)\b | \s*\Z )"""
)
_INLINE = Regex(r"""(?i)'[^']*+'|"[^"]*+"|\b(primary\s+key|unique|references|check)\b""")
_ONLINE = Regex(r'(?i)\bnot\s+valid\b|\busing\s+index\s+(?!tablespace\b)["\w]')
_ADD = Regex(rf"(?is)add\s+(column\s+)?{IF_EXISTS}(.*)")
_DROP = Regex(
    r"(?is)drop\s+(?:column\s+|(?!(?:constraint|index|key|foreign|primary|check|partition"
    rf"|projection)\s)){IF_EXISTS}({NAME})(\s+cascade)?"
)
_RENAME = Regex(
    rf"(?is)rename\s+(?:(?:to|as)\s+({NAME})|(?:column\s+)?{IF_EXISTS}({NAME})\s+to\s+({NAME}))\Z"
)
_ALTER = Regex(
    rf"(?is)alter\s+(?:column\s+)?({NAME})\s+"
    r"(?:(set|drop)\s+not\s+null|(?:set\s+data\s+)?type\s+(.*?)(?:\s+collate\s.*?|\s+using\b(.*))?\Z)"
)
_DEFAULT = Regex(
    rf"(?is)alter\s+(?:column\s+)?({NAME})\s+(?:drop\s+default|(?:set\s+default|add)\s+(.+))"
)
_CHANGE = Regex(rf"(?is)change\s+(?:column\s+)?({NAME})\s+({NAME})")
_MOVE = Regex(rf"(?i)set\s+schema\s+({NAME})")
_VALIDATE = Regex(rf"(?i)validate\s+constraint\s+({NAME})")
_UNCONSTRAIN = Regex(rf"(?i)drop\s+constraint\s+{IF_EXISTS}({NAME})")
_REBUILD = Regex(r"(?i)set\s+(?:tablespace|logged|unlogged|access\s+method)\b")


def elements(text: str) -> Iterator[tuple[int, str]]:
    """Those of a list, each with its offset, up to the end or to the bracket that closes it."""
    depth, start = 0, 0
    for token in _TOKEN.finditer(f"{text})"):
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(token[0], 0)
        if depth < 0 or (token[0] == "," and not depth):
            element = text[start : token.start()]
            yield start + len(element) - len(element.lstrip()), element.strip()
            start = token.end()
        if depth < 0:
            return


def field_from(element: str) -> Field | None:
    """None for a constraint or an index."""
    found = _COLUMN.fullmatch(element)
    if not found or _CONSTRAINT.match(element) or _INDEX.match(element):
        return None
    kind, rest = sized_type(found[2]), found[3] or ""
    traits = {trait.lastgroup: trait for trait in _TRAIT.finditer(rest)}
    default = traits["default"]["default"] if "default" in traits else ""
    if "identity" in traits or kind.rstrip("248").endswith("serial"):
        default = "identity"
    elif "generated" in traits:
        default = "stored" if "stored" in rest.lower() else "virtual"
    return Field(name_from(found[1]).name, kind, "required" in traits, default)


def alterations(table: Name, action: str) -> Iterator[Step]:
    """The steps of one action of ALTER TABLE."""
    if found := _ADD.fullmatch(action):
        yield from _added(table, found[3], bool(found[2]))
    elif found := _DROP.match(action):
        guarded, cascades = bool(found[1]), bool(found[3])
        yield Step(Do.DROP_COLUMN, table, _name(found[2]), is_guarded=guarded, cascades=cascades)
    elif (found := _RENAME.match(action)) and found[1]:
        yield Step(Do.RENAME_TABLE, table, to=Name(table.schema, _name(found[1])))
    elif found:
        yield Step(Do.RENAME_COLUMN, table, _name(found[3]), to=Name("", _name(found[4])))
    elif (found := _ALTER.match(action)) and found[2]:
        yield Step(Do[f"{found[2].upper()}_NOT_NULL"], table, _name(found[1]))
    elif found:
        field = Field(_name(found[1]), sized_type(found[3]))
        yield Step(Do.SET_TYPE, table, field.name, (field,), detail=(found[4] or "").strip())
    elif (found := _CHANGE.match(action)) and _name(found[1]) != _name(found[2]):
        yield Step(Do.RENAME_COLUMN, table, _name(found[1]), to=Name("", _name(found[2])))
    elif found := _DEFAULT.match(action):
        yield Step(Do.SET_DEFAULT, table, _name(found[1]), detail=found[2] or "")
    elif found := _MOVE.match(action):
        yield Step(Do.RENAME_TABLE, table, to=table_named(Name(_name(found[1]), table.name)))
    elif found := _VALIDATE.match(action):
        yield Step(Do.VALIDATE, table, to=Name("", _name(found[1])))
    elif found := _UNCONSTRAIN.match(action):
        yield Step(Do.DROP_INDEX, table, to=Name("", _name(found[2])))
    elif found := _REBUILD.match(action):
        yield Step(Do.REBUILD, table, detail=" ".join(found[0].upper().split()))
    else:
        yield Step(Do.OTHER, table)


def _added(table: Name, definition: str, guarded: bool) -> Iterator[Step]:
    if found := _CONSTRAINT.match(definition):
        name, online = Name("", _name(found[2] or "")), bool(_ONLINE.search(definition))
        yield Step(Do.CONSTRAIN, table, to=name, detail=_kind(found[3]), is_online=online)
    elif definition.startswith("("):
        for _, element in elements(definition[1:]):
            yield from _added(table, element, guarded)
    elif field := field_from(definition):
        yield Step(Do.ADD_COLUMN, table, field.name, (field,), is_guarded=guarded)
        # With no default, the server knows that no row has a key to look up.
        for kind in filter(None, map(_kind, _INLINE.findall(definition))):
            if kind != "foreign key" or field.default:
                yield Step(Do.CONSTRAIN, table, field.name, detail=kind, is_guarded=guarded)
    else:
        yield Step(Do.OTHER, table)


def _kind(words: str) -> str:
    return " ".join(words.lower().split()).replace("references", "foreign key")


def _name(written: str) -> str:
    return name_from(written).name

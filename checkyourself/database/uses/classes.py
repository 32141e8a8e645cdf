"""The code that names a model or a field of Django, SQLAlchemy or Drizzle."""

import re
from collections.abc import Iterator

from checkyourself.database.schema.classes import model_of
from checkyourself.database.schema.code import definitions
from checkyourself.database.schema.model import Table
from checkyourself.database.uses.rows import is_model, is_row, queried
from checkyourself.database.uses.use import Mapped, Use
from checkyourself.languages.bindings import target_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.modules import Missing, resolve_name
from checkyourself.languages.search import named, near
from checkyourself.languages.shapes import MEMBERS, STORES, called_name, key_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

# The methods that take fields as keywords, and those that take them as strings.
_BY_KEYWORD = frozenset(
    "filter exclude get update get_or_create update_or_create create filter_by aget aupdate "
    "acreate aget_or_create aupdate_or_create get_object_or_404 get_list_or_404".split()
)
_BY_STRING = frozenset(
    "values values_list order_by only defer select_related prefetch_related distinct latest "
    "earliest dates datetimes annotate aggregate".split()
)
# These build a part of the query that they are given to.
_EXPRESSIONS = frozenset("Q F Count Sum Avg Min Max Lower Upper Coalesce".split())
# These refuse a field that their model lacks.
_STRICT = ("Form", "Serializer", "FilterSet")
_THROUGH = (Op.OBJECT, Op.FIELD, Op.ARITHMETIC, Op.OTHER, Op.LIST)


def class_uses(project: Project, path: str, mapped: Mapped) -> Iterator[Use]:
    if not mapped.field:
        for name in named(project, path, {mapped.model.name}):
            if name.op is Op.NAME and isinstance(resolve_name(project, path, name.text), Missing):
                yield Use(name.location, "code", target_of(name) is None)
        return
    field = re.escape(mapped.field)
    hint = Regex(rf"(?:\b|(?<=__)){field}(?:_id)?(?:\b|(?=__))".encode())
    is_kept = mapped.field in _attributes(project, mapped.model.path, mapped.model.name)
    for name in near(project, path, hint):
        if name.op in MEMBERS:
            if name.text == mapped.field and not is_kept and is_model(name.part(0), mapped.model):
                yield Use(name.location, "a query")
            elif name.text == mapped.field and not is_kept and _reads_row(name, mapped):
                yield Use(name.location, "code", not _may_be_given(name, mapped))
        elif name.op in (Op.FIELD, Op.TEXT) and path.endswith(PYTHON):
            tie = _tie(name, mapped, is_kept)
            if tie is not False:
                yield Use(name.location, "a query" if name.op is Op.FIELD else "code", bool(tie))


def _tie(name: Cursor, mapped: Mapped, is_kept: bool) -> bool | None:
    if name.op is Op.TEXT and (owner := _listing(name, mapped)):
        # Others that list fields so, such as tables, show a blank for one that is not there.
        is_strict = _is_strict(name.project, name.path, owner) or None
        return not is_kept and name.text == mapped.field and is_strict
    call = _call_given(name)
    method = called_name(call)
    if call is None or (name.op is Op.TEXT and name.is_part(Op.FIELD)):
        return False
    if name.op is Op.FIELD and is_model(call.part(0), mapped.model):
        # SQLModel passes over a keyword that it does not know.
        is_refused = mapped.model.source != "SQLModel" or None
        return name.text == mapped.field and not is_kept and is_refused
    is_direct = name.holder(Op.OBJECT) and name.parent and name.parent.parent == call
    is_lookup = method in _BY_KEYWORD if name.op is Op.FIELD else method in _BY_STRING
    if not (is_lookup or (name.is_part(Op.CALL) and name.parent != call)):
        return False
    if name.op is Op.FIELD and not is_direct and not _is_in_expression(name):
        return False
    if not _leads_to(queried(call, mapped), name.text.lstrip("-").split("__"), mapped):
        return False
    if is_kept and (mapped.model.source != "Django" or method.endswith("create")):
        return False
    return None if _may_be_given(name, mapped) else True


def _is_in_expression(name: Cursor) -> bool:
    return name.parent is not None and called_name(name.parent.parent) in _EXPRESSIONS


def _call_given(name: Cursor) -> Cursor | None:
    inner = name
    while outer := inner.holder(*_THROUGH) or (inner.holder(Op.CALL) if inner.index else None):
        if outer.op is Op.CALL and called_name(outer) not in _EXPRESSIONS:
            return outer
        inner = outer
    return None


def _leads_to(table: Table | None, names: list[str], mapped: Mapped) -> bool:
    """Whether `author__name__iexact` passes through the field."""
    for name in names:
        if table is None:
            break
        if table.id == mapped.model.id and name in (mapped.field, f"{mapped.field}_id"):
            return True
        relation = next((r for r in table.relations if r.name == name), None)
        table = mapped.schema.table(relation.table, table.path) if relation else None
    return False


def _listing(name: Cursor, mapped: Mapped) -> str:
    """The class whose `Meta` has it among its `fields`, unless that declares it itself."""
    listed = name.holder(Op.LIST)
    meta = listed.around(Op.CLASS, Op.FUNCTION) if listed and key_of(listed) == "fields" else None
    if meta is None or meta.text != "Meta" or not (owner := meta.around(Op.CLASS)):
        return ""
    values = {key_of(p.part(1)): p.part(1) for p in meta.parts if p.op in STORES}
    own = _attributes(name.project, name.path, owner.text)
    is_listed = (
        "model" in values and is_model(values["model"], mapped.model) and name.text not in own
    )
    return owner.text * is_listed


def _reads_row(name: Cursor, mapped: Mapped) -> bool:
    """Python raises an error for an attribute that is not there, unless it is being set."""
    is_read = not name.is_part(Op.ASSIGN, 0) and name.path.endswith(PYTHON)
    return is_read and is_row(name.part(0), mapped)


def _may_be_given(name: Cursor, mapped: Mapped) -> bool:
    """A query, other code or a relation from another model may give rows the field's old name."""
    field, model = re.escape(mapped.field), mapped.model
    own = rf"(?s)(?:annotate|alias|extra)\(.{{0,400}}?\b{field}\s*=|__getattr__"
    if name.op in MEMBERS:
        own += rf"|\.{field}\s*=[^=]|(?:hasattr|setattr)\(\w+, .{field}\b"
    texts = (name.project.text(path).decode() for path in {name.path, model.path})
    back = rf"(?:related_(?:query_)?name|backref)\W+(?:[\w.]*backref\W+)?{field}\b"
    others = (t for t in mapped.schema.tables if any(r.table == model.id for r in t.relations))
    return any(re.search(own, text) for text in texts) or any(
        table.name.lower() == mapped.field
        or re.search(back, name.project.text(table.path).decode())
        for table in others
    )


def _is_strict(project: Project, path: str, name: str) -> bool:
    code = definitions(project, path).get(name)
    parents = model_of(name, code.value).parents if code else ()
    return any(parent.endswith(_STRICT) for parent in parents)


@fact
def _attributes(project: Project, path: str, name: str) -> frozenset[str]:
    """What a class defines or inherits, such as a property that stands in for an old column."""
    code = definitions(project, path).get(name)
    is_class = code is not None and code.value.node.op is Op.CLASS
    return frozenset(model_of(name, code.value).attributes() if code and is_class else ())

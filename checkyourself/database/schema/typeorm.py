"""TypeORM's entities."""

from checkyourself.database.schema.classes import Attribute, Model, models_in
from checkyourself.database.schema.code import Code
from checkyourself.database.schema.model import Column, Definitions, Relation, Table, with_keys
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.vocabulary.words import snake

_ENTITY = Keywords("@Entity(", "@ChildEntity(")
_RELATIONS = ("ManyToOne", "OneToOne", "OneToMany", "ManyToMany")


def typeorm_files(project: Project) -> tuple[str, ...]:
    return project.containing(_ENTITY, SCRIPT)


@fact
def typeorm_in(project: Project, path: str) -> Definitions:
    models = models_in(project, path)
    entities = (model for model in models if model.decorators.keys() & {"Entity", "ChildEntity"})
    return Definitions(tuple(map(_table, entities)))


def _table(model: Model) -> Table:
    attributes = model.attributes()
    columns = {name: c for name, field in attributes.items() if (c := _column(name, field))}
    relations = []
    for name, field in attributes.items():
        for kind in (kind for kind in _RELATIONS if kind in field.marks):
            key = _key(name, kind, field, columns)
            columns |= {key.name: key} if key else {}
            other = _target(field.marks[kind])
            relations.append(Relation(name, other, kind.endswith("Many"), key.name if key else ""))
    # A child entity shares the table of the nearest entity above it.
    marks = [
        (code, mark) for code in model.classes for mark in map(code.at, code.own_class.decorators)
    ]
    owner, entity = next((pair for pair in marks if pair[1].label == "Entity"), marks[0])
    stored_as = entity.argument(0).text or entity.options["name"].text or snake(owner.label)
    aliases = (model.name.removesuffix("Entity"),)
    table = Table(model.name, stored_as, "TypeORM", model.path, (*columns.values(),), (*relations,))
    indexes = (
        m
        for _, m in marks
        if m.label == "Unique" or (m.label == "Index" and m.options["unique"].flag)
    )
    lists = (a for index in indexes for a in index.arguments if a.value.node.op is Op.LIST)
    return with_keys(table._replace(aliases=aliases), (names.texts for names in lists))


def _column(name: str, field: Attribute) -> Column | None:
    marks = field.marks
    mark = next(
        (m for label, m in marks.items() if label.endswith("Column") and label != "JoinColumn"),
        None,
    )
    if mark is None:
        return None
    options, index = mark.options, marks.get("Index")
    return Column(
        name,
        options["name"].text or name,
        mark.argument(0).text or options["type"].label or field.annotation.label,
        nullable=bool(options["nullable"].flag) or mark.label == "DeleteDateColumn",
        default=options["default"].shown,
        primary=mark.label.startswith(("Primary", "ObjectId")) or bool(options["primary"].flag),
        unique=bool(options["unique"].flag or (index and index.options["unique"].flag)),
        hidden=options["select"].flag is False or "Exclude" in marks,
        values=options["enum"].texts,
        is_list=bool(options["array"].flag),
    )


def _key(name: str, kind: str, field: Attribute, columns: dict[str, Column]) -> Column | None:
    """The column that a relation keeps its key in, which the class may declare too."""
    join, options = field.marks.get("JoinColumn"), field.marks[kind].options
    if kind != "ManyToOne" and not (kind == "OneToOne" and join):
        return None
    stored_as = (join.options["name"].text if join else "") or f"{name}Id"
    new = Column(name, stored_as, nullable=options["nullable"].flag is not False)
    column = next((c for c in columns.values() if stored_as in (c.stored_as, c.name)), new)
    return column._replace(
        unique=column.unique or kind == "OneToOne",
        references=_target(field.marks[kind]),
        cascades=options["onDelete"].text.lower() == "cascade",
    )


def _target(mark: Code) -> str:
    return mark.argument(0).result.label

"""The project's one schema, from whatever defines its tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from checkyourself.database.schema import (
    convex,
    django,
    drizzle,
    mongoose,
    sequelize,
    sqlalchemy,
    typeorm,
)
from checkyourself.database.schema.model import Association, Column, Definitions, Schema, Table
from checkyourself.database.schema.prisma import prisma_tables
from checkyourself.database.schema.sql import SUPABASE_USERS, sql_tables
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.vocabulary.tables import KEY_COLUMN
from checkyourself.vocabulary.words import snake

# For each ORM: the files that may hold its definitions, and what one of them defines.
_READERS: tuple[
    tuple[Callable[[Project], Iterable[str]], Callable[[Project, str], Definitions]], ...
] = (
    (drizzle.drizzle_files, drizzle.drizzle_in),
    (mongoose.mongoose_files, mongoose.mongoose_in),
    (sequelize.sequelize_files, sequelize.sequelize_in),
    (typeorm.typeorm_files, typeorm.typeorm_in),
    (convex.convex_files, convex.convex_in),
    (sqlalchemy.sqlalchemy_files, sqlalchemy.sqlalchemy_in),
    (django.django_files, django.django_in),
)
_MODELS = Keywords(
    *("drizzle-orm/pg-core", "drizzle-orm/mysql-core", "drizzle-orm/sqlite-core"),
    *("Column(", "mapped_column(", "Mapped[", "SQLModel", "table=True", "__tablename__"),
    *("= models.", "models.Model", "AbstractUser", "AbstractBaseUser"),
)


@fact
def schema_of(project: Project) -> Schema:
    """Where both a model and SQL define a table, the model stands for it."""
    defined = list(_definitions(project))
    in_code = {(t.source, t.path, t.name.lower()): t for _, d in defined for t in d.tables}.values()
    stored = {table.stored_as.lower() for table in in_code}
    in_sql = sql_tables(project, False) or (() if in_code else sql_tables(project, True))
    only_in_sql = {t.name: t for t in reversed(in_sql) if t.stored_as.lower() not in stored}
    tables = _identified([*in_code, *reversed(only_in_sql.values())])
    tables = _associated(tables, [(path, a) for path, d in defined for a in d.associations])
    tables = _identified(_with_built_in_users(tables))
    schema = Schema(tuple(tables))
    by_source = {
        s: Schema(tuple(t for t in tables if t.source == s)) for s in {t.source for t in tables}
    }
    return Schema(tuple(_resolved(table, by_source[table.source], schema) for table in tables))


def may_define_models(project: Project, path: str) -> bool:
    """A quick look, which takes in the files of mixins and shared columns too."""
    return path.endswith(".prisma") or (path.endswith(CODE) and project.contains(path, _MODELS))


def _definitions(project: Project) -> Iterator[tuple[str, Definitions]]:
    yield "", prisma_tables(project)
    for files, read in _READERS:
        for path in shipped(project, sorted(files(project))):
            try:
                yield path, read(project, path)
            except RecursionError:
                continue


def _identified(tables: list[Table]) -> list[Table]:
    counts = Counter(table.name for table in tables)
    return [t._replace(id=t.name if counts[t.name] == 1 else f"{t.path}:{t.name}") for t in tables]


def _associated(tables: list[Table], associations: list[tuple[str, Association]]) -> list[Table]:
    schema, by_id = Schema(tuple(tables)), {table.id: table for table in tables}
    for path, (name, relation, key) in associations:
        if found := schema.table(name, path):
            table = by_id[found.id]
            relations = (*table.relations, relation) if relation else table.relations
            columns = _with_key(table.columns, key) if key else table.columns
            by_id[found.id] = table._replace(columns=columns, relations=relations)
    return list(by_id.values())


def _with_key(columns: tuple[Column, ...], key: Column) -> tuple[Column, ...]:
    """A relation may be declared from both ends, and over a column that is declared too."""
    old = next((c for c in columns if snake(key.name) in (snake(c.name), c.stored_as)), None)
    if old is None:
        return (*columns, key)
    # The far end of a one-to-one relation may name its own primary key.
    is_own_id = old.primary and old.unique and not key.stored_as
    new = old._replace(
        references=old.references or ("" if is_own_id else key.references),
        nullable=old.nullable and key.nullable,
        cascades=old.cascades or key.cascades,
    )
    return tuple(new if column is old else column for column in columns)


def _with_built_in_users(tables: list[Table]) -> list[Table]:
    """Django and Supabase have a table of users that no file of the project defines."""
    wanted = {column.references for table in tables for column in table.columns}
    wanted |= {relation.table for table in tables for relation in table.relations}
    added = [SUPABASE_USERS] if SUPABASE_USERS.name in wanted else []
    if django.USER_MODEL in wanted and not any(t.signs_in and t.source == "Django" for t in tables):
        added.append(django.BUILT_IN_USER)
    return [
        t._replace(aliases=(*t.aliases, django.USER_MODEL))
        if t.signs_in and t.source == "Django"
        else t
        for t in (*tables, *added)
    ]


def _resolved(table: Table, own: Schema, every: Schema) -> Table:
    """With ids for the names of other tables. One that is defined nowhere keeps its name."""

    def id_of(name: str) -> str:
        found = name and (own.table(name, table.path) or every.table(name, table.path))
        return found.id if found else name

    def keyed(column: Column) -> Column:
        if column.references:
            return column._replace(references=id_of(column.references))
        named = KEY_COLUMN.fullmatch(snake(column.name))
        other = own.table(named[1] or named[2], table.path) if named else None
        if (
            other is None
            or other.id == table.id
            or (column.primary and column.unique and column.default is not None)
        ):
            return column
        return column._replace(references=other.id, is_implied=True)

    columns = tuple(map(keyed, table.columns))
    relations = []
    for relation in dict.fromkeys(table.relations):
        other = id_of(relation.table)
        keys = [c.name for c in columns if c.references == other and not relation.is_list]
        fitting = (
            keys
            if len(keys) == 1
            else [k for k in keys if snake(k).startswith(snake(relation.name))]
        )
        relations.append(
            relation._replace(table=other, column=relation.column or (*fitting, "")[0])
        )
    return table._replace(columns=columns, relations=tuple(relations))

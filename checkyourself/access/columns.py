"""What a query's table and columns are to the app. The schema says, and else their names."""

from checkyourself.dataflow.effects import Effect, Field
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people
from checkyourself.vocabulary.words import snake


def holds_accounts(project: Project, table: str) -> bool:
    return people.is_user_table(table)


def holds_people(project: Project, table: str) -> bool:
    return people.names_people(table)


def is_id(project: Project, effect: Effect, field: Field) -> bool:
    return field.column in ("id", "pk", "_id")


def parent_of(project: Project, effect: Effect, field: Field) -> str:
    parent, _, last = snake(field.column).rpartition("_")
    return parent if last == "id" else ""


def is_user_key(project: Project, table: str, column: str) -> bool:
    return False


def is_holder_key(project: Project, table: str, column: str) -> bool:
    return people.names_holder(column)

"""Whether the rows that a query reads are private."""

from checkyourself.access.columns import holds_accounts
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import Effect
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, tables
from checkyourself.vocabulary.secrets import is_password_column
from checkyourself.vocabulary.words import snake


def holds_personal_data(project: Project, read: Effect, columns: list[str]) -> bool:
    """Whether these columns of a query's rows say something private about people."""
    noun, whole = snake(read.target).rpartition("_")[2], "" in columns
    of_people = people.names_people(noun) or holds_accounts(project, read.target)
    if whole and people.is_intimate(read.target):
        return True
    if whole and not tables.is_private(noun):
        declared = columns_of(project, read.target)
        if not declared:
            return of_people or tables.is_correspondence(noun)
        columns = [*columns, *declared]
    if any(map(people.is_intimate, columns)):
        return True
    personal = {snake(name) for name in columns if people.is_personal_column(name)}
    if tables.is_private(noun) or of_people:
        return bool(personal) or (whole and tables.is_private(noun))
    if tables.is_correspondence(noun):
        return whole and any(map(people.is_addressed, columns))
    return len(personal) > 1 and (tables.is_inbox(noun) or any(map(is_password_column, personal)))

"""What a server's template prints of the rows that it is given."""

from checkyourself.access import flows
from checkyourself.access.handler import Handler
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.languages.cursor import root_of
from checkyourself.languages.shapes import literal_of
from checkyourself.project.facts import Project
from checkyourself.project.paths import TEMPLATE
from checkyourself.project.regex import Regex

_ATTRIBUTE = Regex(rb"""(?:\.|\[["'])(\w+)""", linear=True)
_DUMPS = Regex(rb"tojson|json_script|JSON\.stringify")


def printed_columns(project: Project, handler: Handler, read: Effect) -> list[str]:
    """As `flows.returns`, but of a whole row only the columns that its templates name."""
    columns, declared = flows.returns(handler, read), columns_of(project, read.target)
    replies = [
        reply
        for reply in handler.doing(Action.RESPOND)
        if any(read.is_source_of(taint) for field in reply.fields for taint in field.taints)
    ]
    pages = [_templates(project, reply) for reply in replies]
    texts = [project.text(path) for paths in pages for path in paths]
    if "" not in columns or not declared or not all(pages) or any(map(_DUMPS.search, texts)):
        return columns
    named = {match[1].decode() for text in texts for match in _ATTRIBUTE.finditer(text)}
    return [*filter(None, columns), *(column for column in declared if column in named)]


def _templates(project: Project, reply: Effect) -> list[str]:
    path, start, end = reply.site[:3]
    call = root_of(project, path).at(start, end) if reply.target == "page" else None
    endings = tuple(f"/{name}" for name in map(literal_of, call.parts if call else ()) if name)
    return [
        file
        for file in project.with_suffix(*TEMPLATE)
        if file.endswith(endings) or file.rpartition(".")[0].endswith(endings)
    ]

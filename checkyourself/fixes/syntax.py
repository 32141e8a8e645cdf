"""Whether edited code still parses."""

from checkyourself.languages.syntax import parse
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE


def syntax_errors(project: Project, path: str) -> int:
    source = parse(project, path) if path.endswith(CODE) else None
    pending, count = [source.root] if source else [], 0
    while pending:
        node = pending.pop()
        count += node.is_error or node.is_missing
        pending += (child for child in node.children if child.has_error)
    return count

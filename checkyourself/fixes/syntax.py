"""Whether edited code still parses."""

from checkyourself.languages.syntax import parse
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE


def syntax_errors(project: Project, path: str) -> int:
    source = parse(project, path) if path.endswith(CODE) else None
    return len(source.unreadable) if source else 0

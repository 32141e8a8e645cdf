"""Ignore comments in the project's files."""

from checkyourself.model.config import InlineWaiver
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_MARK = Keywords("checkyourself:")
_COMMENT = Regex(rb"checkyourself: ?ignore\[([a-z0-9, -]{1,200})\]([^\n]{0,300})")
_COMMENT_ENDS = ("*/", "-->", "#}")


def inline_waivers(project: Project) -> list[InlineWaiver]:
    paths = project.containing(_MARK, ())
    return [waiver for path in paths for waiver in _waivers_in(project, path)]


@fact
def _waivers_in(project: Project, path: str) -> tuple[InlineWaiver, ...]:
    text = project.text(path)
    waivers: list[InlineWaiver] = []
    line, counted = 1, 0
    for match in _COMMENT.finditer(text):
        line += text.count(b"\n", counted, match.start())
        counted = match.start()
        reason = match[2].decode(errors="replace")
        for end in _COMMENT_ENDS:
            reason = reason.partition(end)[0]
        rules = match[1].decode().replace(",", " ").split()
        waivers += (InlineWaiver(path, line, rule, reason.strip(" \t:-")) for rule in rules)
    return tuple(waivers)

"""The Action's review suggestions: checked fixes, moved to the pull request's own lines."""

import posixpath
from collections.abc import Iterator

from checkyourself.engine.suggestions import suggestions
from checkyourself.github.review import Review
from checkyourself.github.sides import Sides
from checkyourself.model.results import GateResult
from checkyourself.render.markdown.suggestion import comment_bodies, review_body
from checkyourself.render.review import triage
from checkyourself.source.lines import follower
from checkyourself.source.remote import Mirror


def reviews_of(result: GateResult, mirror: Mirror, sides: Sides) -> Iterator[Review]:
    relocate = follower(mirror.git, mirror.head, sides.branch)
    for found in suggestions(sides.comparison, triage(result).new) if sides.comparison else ():
        comments = []
        for (at, _), body in zip(found.parts, comment_bodies(found), strict=True):
            at = at._replace(path=posixpath.normpath(mirror.repository.prefix + at.path))
            lines = (at._replace(line=n, end_line=n) for n in range(at.line, at.end_line + 1))
            moved = list(filter(None, map(relocate, lines)))
            # Where the base branch has edited these lines, the branch's are not the same.
            if (
                moved
                and len(moved) == at.end_line - at.line + 1 == moved[-1].line - moved[0].line + 1
            ):
                comments.append((moved[0]._replace(end_line=moved[-1].line), body))
        if len(comments) == len(found.parts):
            ids = tuple(finding.id for finding in found.findings)
            yield Review(ids, review_body(found), tuple(comments))

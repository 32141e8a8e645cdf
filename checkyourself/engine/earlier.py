"""The findings of an earlier commit, and what became of them in the work tree."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from checkyourself.assess.causes import apart, gathered
from checkyourself.assess.diff import Pairing, pair
from checkyourself.assess.fates import Fates, fates, files_of
from checkyourself.assess.waivers import Waivers
from checkyourself.database.files import SQL
from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import prepare, run_checks
from checkyourself.engine.deployed import with_deployed
from checkyourself.engine.disclosure import Redactor, with_excerpts
from checkyourself.engine.memory import of_commit
from checkyourself.engine.scoring import own_rows
from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.lowered import unreadable_statements
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Finding
from checkyourself.model.verification import Reported
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, suffix_of
from checkyourself.project.waivers import inline_waivers
from checkyourself.source.comparison import Revision, against
from checkyourself.source.repository import find_repository, require_repository
from checkyourself.source.snapshot import Snapshot

_SETTINGS = ("exclude", "guards", "require", "advisories")
_EDITED = (
    "only because a committed migration was edited or deleted. A database that has run it keeps "
    "the flaw, so make the fix a new migration"
)


class Earlier(NamedTuple):
    name: str
    reported: Reported


def earlier(
    project: Project, source: Source, ref: str | None, rules: Collection[str]
) -> Earlier | None:
    """The merge base with `ref`, or with the default branch. None if no file differs from it.

    It is judged by the work tree's config, so that a new `exclude` fixes nothing. Call this before
    scanning the work tree: the two sides then share their work, on all cores.
    """
    with _base(source.folder, ref) as base:
        if base is None or _own_files(base.snapshot) == _own_files(project.snapshot):
            return None
        examine = partial(_examined, base.snapshot, project, source, rules)
        if source.given or project.config.advisories:  # An export can change under its name.
            return Earlier(base.ref, examine())
        key = source.folder, base.commit, repr(project.config), frozenset(rules), date.today()
        return Earlier(base.ref, of_commit(key, examine))


def fates_in(
    project: Project,
    folder: Path,
    rules: Collection[str],
    before: Reported,
    now: Reported,
    refs: Iterable[str | None],
) -> Fates:
    """`refs` name the commits whose migrations may have run."""
    rows = Redactor(project)(own_rows(project, now.findings, now.skipped))
    listed = set(project.paths)
    pairing = pair(apart(before.findings), apart(now.findings))
    deployed = {id for ref in refs for id in _still_deployed(project, folder, ref, pairing)}
    then = before.config or project.config
    keys = [key for key in _SETTINGS if getattr(then, key) != getattr(project.config, key)]
    reconfigured = f"`{keys[0]}` in the config has changed, which may be why" if keys else ""

    def unseen(finding: Finding) -> str:
        if finding.rule not in rules:
            return "the config switches its rule off"
        reasons = (_unseen(project, folder, listed, path, finding) for path in files_of(finding))
        return next(filter(None, reasons), _EDITED if finding.id in deployed else reconfigured)

    return fates(pairing, before, now, rows, unseen)


def _still_deployed(project: Project, folder: Path, ref: str | None, pairing: Pairing) -> set[str]:
    if not any(finding.path.lower().endswith(SQL) for finding in pairing.gone):
        return set()
    with _base(folder, ref) as base:
        if base is None:
            return set()
        change = Change(Project(base.snapshot, project.config, project), project)
        gone = with_deployed(change, pairing).gone
    return {finding.id for finding in pairing.gone} - {finding.id for finding in gone}


@contextmanager
def _base(folder: Path, ref: str | None) -> Iterator[Revision | None]:
    """Without a `ref`, a project that has no commit or no default branch just has no base."""
    repository = require_repository(folder) if ref else find_repository(folder)
    try:
        comparison = against(repository, ref, "HEAD") if repository else None
    except UserError:
        if ref:
            raise
        comparison = None
    if comparison is None:
        yield None
        return
    with closing(comparison):
        yield comparison.base


def _own_files(snapshot: Snapshot) -> dict[str, str | None]:
    return {path: blob for path, blob in snapshot.files.items() if not path.startswith("../")}


def _examined(
    snapshot: Snapshot, head: Project, source: Source, rules: Collection[str]
) -> Reported:
    base = Project(snapshot, head.config, head)
    prepare([head, base], rules)
    supply([head, base], source)
    run_checks(head, rules)  # The base takes its facts from the head, and not the other way.
    found, skipped = run_checks(base, rules)
    findings = Waivers(base.config, inline_waivers(base), date.today()).apply(found)
    return Redactor(head, base)(
        Reported(tuple(gathered(with_excerpts(base, findings))), tuple(skipped))
    )


def _unseen(
    project: Project, folder: Path, listed: Collection[str], path: str, finding: Finding
) -> str:
    if path not in listed:
        if project.exists(path):
            return "" if path.startswith("../") else f"`exclude` now leaves out `{path}`"
        if link := _link_at(path, list(project.snapshot.links)):
            return f"`{link}` is now a link, which is not followed"
        # To have git ignore a file of secrets is the fix. Code that it ignores may still ship.
        is_ignored = not finding.secret and os.path.lexists(folder / path)
        return f"git now ignores `{path}`" if is_ignored and suffix_of(path) in CODE else ""
    if suffix_of(path) not in CODE:
        return ""
    if not finding.secret and (why := why_unparsed(project, path)):
        return f"`{path}` was not parsed: {why}"
    if spans := unreadable_statements(project, path):
        line = project.text(path).count(b"\n", 0, spans[0][0]) + 1
        return f"`{path}:{line}` has a syntax error"
    return ""


def _link_at(path: str, links: Sequence[str]) -> str:
    return next((link for link in links if f"{path}/".startswith(f"{link}/")), "")

"""A project with some fixes applied in memory, and what a scan says of one more."""

from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from typing import NamedTuple

from checkyourself.access.handlers import all_handlers
from checkyourself.assess.diff import Pairing, pair, worsening
from checkyourself.assess.waivers import Waivers
from checkyourself.dataflow.effects import CHANGES
from checkyourself.engine.advisories import pass_on
from checkyourself.engine.checking import run_checks
from checkyourself.engine.disclosure import Redactor, with_excerpts
from checkyourself.engine.moves import likeness
from checkyourself.engine.sides import compare
from checkyourself.fixes.migration import Destination, destination, migration_texts
from checkyourself.fixes.patch import patch_of
from checkyourself.fixes.proposal import Proposal, of_remedy
from checkyourself.fixes.saving import saved
from checkyourself.fixes.settings import is_ignored
from checkyourself.fixes.syntax import syntax_errors
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Remedy
from checkyourself.model.fix import FileChange
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, folders_above
from checkyourself.project.waivers import inline_waivers
from checkyourself.source.edited import EditedSnapshot

# Turning row security on may show that a policy is open, which then gets its own remedy.
_MOST_STEPS = 4


class Bench(NamedTuple):
    """What all trials share."""

    project: Project
    base: Project | None
    rules: Collection[str]
    clean: Redactor
    now: datetime
    # Whether something that the snapshot lacks, such as an ignored file, is at a path.
    is_taken: Callable[[str], bool] = lambda path: False
    # Takes the place of a new migration.
    destination: Destination | None = None


class State(NamedTuple):
    project: Project
    findings: list[Finding]
    skipped: list[Skipped]
    files: Mapping[str, FileChange] = {}
    migrations: Mapping[Destination, tuple[Remedy, ...]] = {}


class Passed(NamedTuple):
    state: State
    pairing: Pairing
    proposals: list[Proposal]


def examined(bench: Bench, project: Project) -> State:
    if bench.base:
        head = compare([project, bench.base], bench.rules, approved=True).head
        return State(project, head.findings, head.skipped)
    found, skipped = run_checks(project, bench.rules)
    waivers = Waivers(project.config, inline_waivers(project), date.today())
    return State(project, waivers.apply(with_excerpts(project, found)), skipped)


def attempt(bench: Bench, start: State, finding: Finding, proposal: Proposal) -> Passed | str:
    """The state in which the finding is gone and nothing is worse, or why there is none."""
    state, made, aim = start, [proposal], finding
    while True:
        after = _applied(bench, state, aim, made[-1])
        if isinstance(after, str):
            return after
        state = after
        pairing = pair(start.findings, state.findings, likeness(start.project, state.project))
        still = [new for old, new in pairing.pairs if old == finding]
        worse = (change.finding for change in map(worsening, pairing.pairs) if change)
        left = [f for f in (*still, *pairing.added, *worse) if f.status.unresolved]
        if not left:
            return _unread(start, state) or Passed(state, pairing, made)
        aim = left[0]
        further = of_remedy(aim.remedy) if aim.remedy and proposal.remedy else ""
        if isinstance(further, str) or further in made or len(made) == _MOST_STEPS:
            said = "still reports it" if aim in still else "reports a new finding"
            return f"With the edit that was tried, a scan {said}: {aim.title}."
        made.append(further)


def _unread(before: State, after: State) -> str:
    """A finding that goes because its code is no longer read, or run, has not been fixed."""
    edited = [path for path in after.files if after.files[path] != before.files.get(path)]
    for path in edited:
        counts = [
            syntax_errors(side.project, path) + sum(part.path == path for part in side.skipped)
            for side in (before, after)
        ]
        if counts[1] > counts[0]:
            return f"With the edit that was tried, part of `{path}` could not be read."
    if any(path.endswith(CODE) for path in edited):
        for label, *_ in sorted(_work(before.project) - _work(after.project)):
            return f"With the edit that was tried, `{label}` was no longer seen to do its work."
    return ""


def _work(project: Project) -> set[tuple[str, ...]]:
    handlers = list(all_handlers(project))
    changes = {(h.label, e.action, e.target) for h in handlers for e in h.doing(*CHANGES)}
    return {(handler.label, "", "") for handler in handlers} | changes


def _applied(bench: Bench, state: State, finding: Finding, proposal: Proposal) -> State | str:
    texts, migrations, model = proposal.texts, dict(state.migrations), b""
    if proposal.remedy:
        own = next((at for at in migrations if at.path == finding.path), bench.destination)
        at = own or destination(bench.project, finding.path, bench.now)
        if isinstance(at, str):
            return at
        migrations[at] = (*migrations.get(at, ()), proposal.remedy)
        texts, model = migration_texts(at, migrations[at]), bench.project.snapshot.read(at.model)
    files = dict(state.files)
    for path, text in texts.items():
        change = _change(bench, path, text, model)
        if isinstance(change, str):
            return change
        files[path] = change
    snapshot = EditedSnapshot(bench.project.snapshot, {p: file.after for p, file in files.items()})
    project = Project(snapshot, bench.project.config, state.project)
    pass_on(bench.project, project)
    for path in (p for p in texts if files[p].before is None and is_ignored(project, p)):
        return f"Git would ignore the new file `{path}`."
    return examined(bench, project)._replace(files=files, migrations=migrations)


def _change(bench: Bench, path: str, text: str, model: bytes) -> FileChange | str:
    snapshot = bench.project.snapshot
    places = (path, *(folder.rstrip("/") for folder in folders_above(path)))
    if link := next((place for place in places if place in snapshot.links), None):
        return f"`{link}` is a {snapshot.links[link].kind}, and nothing is written through one."
    if path.startswith("../"):
        return f"It takes an edit of `{path}`, which is outside the project."
    if path not in snapshot.files and bench.is_taken(path):
        return f"`{path}` exists and git ignores it, so it was not read."
    try:
        before = snapshot.read(path) if path in snapshot.files else None
        after = saved(before or b"", text, model)
    except (OSError, UnicodeError):
        before = after = None
    if after is None:
        return f"`{path}` cannot be read, or has bytes that an edit would lose. Save it as UTF-8."
    change = FileChange(path, before, after)
    if patch_of(change, bench.clean) is None:
        return f"A patch of `{path}` would show what may be a secret, or a control code."
    return change

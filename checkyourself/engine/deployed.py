"""Editing or deleting a migration fixes nothing, since a deployed database keeps what it did."""

from collections.abc import Sequence

from checkyourself.assess.diff import Pairing, pair
from checkyourself.database.files import SQL
from checkyourself.database.migrations.release import releases
from checkyourself.database.tools import JOURNAL
from checkyourself.engine.checking import run_checks
from checkyourself.engine.moves import likeness
from checkyourself.model.finding import Finding
from checkyourself.model.results import Pair
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.catalogue import all_rules
from checkyourself.rules.database.migrations import ORDER_BROKEN
from checkyourself.rules.database.removals import STILL_USED
from checkyourself.rules.database.unmigrated import UNDEFINED
from checkyourself.source.snapshot import Snapshot


def as_deployed(change: Change) -> Project | None:
    """The head with the base's SQL migrations put back. None if it holds them all as they were."""
    restored: dict[str, str | None] = {}
    for pending in (release.pending for release in releases(change)):
        rewritten = [edit for edit in pending.rewritten if edit.old.lower().endswith(SQL)]
        for how, old, new, *_ in rewritten:
            restored |= {new: old} if how == "edited" else {new: None, old: old}
        journal = f"{pending.before.folder}/{JOURNAL}"
        if rewritten and not pending.added and change.base.exists(journal):
            restored[journal] = journal
    if not restored:
        return None
    snapshot = _Restored(change.head.snapshot, change.base.snapshot, restored)
    return Project(snapshot, change.head.config, change.head)


def with_deployed(change: Change, pairing: Pairing) -> Pairing:
    """Keeps each finding that a deployed database will still have."""
    files = {path for release in releases(change) for path in release.pending.before.files}
    gone = [f for f in pairing.gone if f.path in files and _is_in_database(f)]
    if not (gone and (deployed := as_deployed(change))):
        return pairing
    found = run_checks(deployed, {finding.rule for finding in gone}).findings
    # Those that the head shows account for their own.
    others = [both.old for both in pairing.pairs if both.old.rule in {f.rule for f in gone}]
    paired = pair([*others, *gone], found, likeness(change.base, deployed)).pairs
    kept = [old for old, _ in paired if old in gone]
    return Pairing(
        [*pairing.pairs, *(Pair(finding, finding) for finding in kept)],
        [finding for finding in pairing.gone if finding not in kept],
        pairing.added,
    )


def without_repeats(added: Sequence[Finding], of_change: Sequence[Finding]) -> list[Finding]:
    """What the change removes is undefined in the head too, and one finding says both."""
    removed = {finding.place for finding in of_change if finding.rule == STILL_USED.id}
    return [f for f in added if f.rule != UNDEFINED.id or f.place not in removed]


def _is_in_database(finding: Finding) -> bool:
    """A secret and a wrong order are faults of the files themselves."""
    is_of_file = finding.secret or finding.rule == ORDER_BROKEN.id
    return finding.rule in all_rules() and not is_of_file


class _Restored(Snapshot):
    """`restored` gives the base's path for each file to replace, and None to take it out."""

    def __init__(self, head: Snapshot, base: Snapshot, restored: dict[str, str | None]) -> None:
        super().__init__(head.prefix)
        self.skipped, self.links = head.skipped, head.links
        self._head, self._base = head, base
        self._old = {path: old for path, old in restored.items() if old}
        self.files = {path: blob for path, blob in head.files.items() if path not in restored}
        self.files |= {path: base.files[old] for path, old in self._old.items()}

    def read(self, path: str) -> bytes:
        return self._base.read(self._old[path]) if path in self._old else self._head.read(path)

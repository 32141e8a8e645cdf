"""History findings: secrets that only the commits between base and head hold."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from functools import cache

from checkyourself.engine.checking import run_local_checks
from checkyourself.engine.unread import made_legible
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.rules.catalogue import all_rules
from checkyourself.source.comparison import Comparison
from checkyourself.source.history import Commit, commits_in
from checkyourself.source.objects import BlobReader, ObjectSnapshot, commit_snapshot

Secret = tuple[str, int]
Learn = Callable[[Project], None]


def history_findings(
    comparison: Comparison, sides: Collection[Project], rules: Collection[str], learn: Learn
) -> list[Finding]:
    """Each such secret once, at the first commit that holds it. `sides` starts with the head.

    `learn` is shown the files that each commit wrote.
    """
    if not comparison.commits:
        return []
    secret_rules = {id for id in rules if all_rules()[id].secret}
    commits = commits_in(comparison.repository, comparison.commits)
    head = next(iter(sides))

    def secrets_in(project: Project) -> frozenset[Secret]:
        return frozenset(map(_secret, run_local_checks(project, secret_rules)))

    @cache
    def held_by(commit: str) -> frozenset[Secret]:
        with closing(commit_snapshot(comparison.repository, commit)) as snapshot:
            return secrets_in(made_legible(Project(snapshot, head.config, head), head))

    candidates = list(_written_secrets(comparison, commits, sides, secret_rules, learn))
    if not candidates:
        return []
    old = set[Secret]().union(*map(secrets_in, sides))
    return list(_first_sightings(commits, candidates, old, held_by))


def _secret(finding: Finding) -> Secret:
    return finding.fingerprint, finding.memory_key


def _written_secrets(
    comparison: Comparison,
    commits: list[Commit],
    sides: Collection[Project],
    rules: set[str],
    learn: Learn,
) -> Iterator[tuple[Commit, Finding]]:
    """The secrets in each version of a file that no side has."""
    head = next(iter(sides))
    with closing(BlobReader(comparison.repository.git)) as reader:
        for commit in commits:
            snapshot = ObjectSnapshot(comparison.repository, reader)
            for path, blob in commit.written:
                name = snapshot.relative(path)
                if all(side.snapshot.files.get(name) != blob for side in sides):
                    snapshot.add(path, blob)
            project = made_legible(Project(snapshot, head.config, head), head)
            if project.paths:
                learn(project)
                yield from ((commit, finding) for finding in run_local_checks(project, rules))


def _first_sightings(
    commits: list[Commit],
    candidates: Iterable[tuple[Commit, Finding]],
    old: set[Secret],
    held_by: Callable[[str], frozenset[Secret]],
) -> Iterator[Finding]:
    """A first sighting's parent can hold its secret only if a commit just before the range does."""
    edges = {parent for commit in commits for parent in commit.parents} - {c.id for c in commits}
    for commit, finding in candidates:
        secret = _secret(finding)
        if secret in old or all(
            any(secret in held_by(id) for id in ids) for ids in (edges, commit.parents)
        ):
            continue
        old.add(secret)
        yield _as_history(finding, commit.id)


def _as_history(finding: Finding, commit: str) -> Finding:
    return finding._replace(
        commit=commit,
        root=None,
        title=f"{finding.title}, in commit {commit[:7]}",
        risk="A later commit removes it, but anyone who can read the branch can still read it. "
        + finding.risk,
        evidence=(*finding.evidence, f"commit {commit} holds it, and the head does not"),
        fix="Rotate it. Then either rewrite the branch so that no commit holds it "
        f"(`git rebase -i {commit[:7]}~`), or add this to .checkyourself.yml:\n\n"
        f"    suppress:\n      - id: {finding.id}\n        reason: Rotated",
    )

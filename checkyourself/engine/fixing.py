"""`fix`: tries an edit for each finding, and keeps those that a scan bears out."""

import os
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from checkyourself.assess.diff import worsening
from checkyourself.documents.writing import refuse_links, write_atomically
from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.memory import opened
from checkyourself.engine.settings import valid_config
from checkyourself.engine.sides import compare
from checkyourself.engine.trial import Bench, Passed, State, attempt, examined
from checkyourself.fixes.offers import offers
from checkyourself.fixes.patch import patch_of
from checkyourself.model.errors import UserError, suggestion
from checkyourself.model.finding import Finding, Severity, by_priority
from checkyourself.model.fix import BY_HAND, Advice, FileChange, Fix, Fixes
from checkyourself.project.facts import Project
from checkyourself.render.envelope import now
from checkyourself.rules.catalogue import all_rules
from checkyourself.source.comparison import against
from checkyourself.source.repository import require_repository


def fixes_in(folder: Path, base_ref: str | None = None, only: Sequence[str] = ()) -> Fixes:
    """With a base, for the findings that are new since then. Nothing is written."""
    if base_ref:
        with closing(against(require_repository(folder), base_ref, None)) as comparison:
            head = Project(comparison.head.snapshot, valid_config(comparison.head.snapshot))
            return _fixes(folder, head, Project(comparison.base.snapshot, head.config, head), only)
    with opened(folder, identified=True) as project:
        return _fixes(folder, project, None, only)


def bench_for(project: Project, base: Project | None) -> Bench:
    clean = Redactor(project, *filter(None, [base]))
    rules = enabled_rules(project.config, deep=False)
    return Bench(project, base, rules, clean, datetime.fromisoformat(now()))


def _fixes(folder: Path, project: Project, base: Project | None, only: Sequence[str]) -> Fixes:
    supply([project, *filter(None, [base])], Source(folder))
    bench = bench_for(project, base)._replace(is_taken=lambda path: os.path.lexists(folder / path))
    return fixes_on(bench, only)._replace(project=bench.clean(folder.name))


def fixes_on(bench: Bench, only: Sequence[str] = ()) -> Fixes:
    project, base = bench.project, bench.base
    state = examined(bench, project)
    wanted = _selected(_new(bench) if base else state.findings, only)
    fixes, advice, state = worked_through(bench, state, wanted)
    files = tuple(state.files[path] for path in sorted(state.files))
    patch = "".join(patch_of(file, bench.clean) or "" for file in files)
    # What has no fix of any kind is listed only if it blocks, or was asked for.
    told = (a for a in advice if only or a.reason != BY_HAND or a.finding.severity <= Severity.P1)
    return Fixes("", bench.clean(fixes), bench.clean(tuple(told)), patch, files)


def _new(bench: Bench) -> list[Finding]:
    pairing = compare([bench.project, *filter(None, [bench.base])], bench.rules, True).pairing
    return [*pairing.added, *(both.new for both in pairing.pairs if worsening(both))]


def _selected(findings: list[Finding], only: Sequence[str]) -> list[Finding]:
    def names(finding: Finding) -> set[str]:
        return {finding.id, finding.rule, finding.root.id if finding.root else finding.id}

    unresolved = [finding for finding in findings if finding.status.unresolved]
    known = set(all_rules()).union(*map(names, unresolved))
    for name in (name for name in only if name not in known):
        hint = suggestion(name, known) or " `checkyourself scan -v` lists the ids."
        raise UserError(f"No open finding here has the id '{name}'.{hint}", "unknown-finding")
    chosen = (finding for finding in unresolved if not only or not names(finding).isdisjoint(only))
    # Putting a protection back also clears what its loss opened.
    return sorted(chosen, key=lambda f: (not all_rules()[f.rule].of_change, by_priority(f)))


def worked_through(
    bench: Bench, state: State, wanted: list[Finding]
) -> tuple[tuple[Fix, ...], list[Advice], State]:
    """One fix may clear the way for another, so those that failed before it are tried again."""
    # Each finding as it was first reported, and as it is now.
    current = {finding: finding for finding in state.findings}
    fixes: list[Fix] = []
    failed: dict[Finding, tuple[int, str]] = {}
    while finding := next(
        (
            f
            for f in _in_turn(wanted, failed)
            if f in current and failed.get(f, (-1,))[0] < len(fixes)
        ),
        None,
    ):
        result = _first_that_passes(bench, state, current[finding])
        if isinstance(result, str):
            failed[finding] = len(fixes), result
            continue
        later = dict(result.pairing.pairs)
        cleared = [
            first for first, seen in current.items() if seen not in later and first != finding
        ]
        current = {first: later[seen] for first, seen in current.items() if seen in later}
        current.pop(finding, None)
        fixes.append(_fix((finding, *cleared), state, result))
        state = result.state
    return tuple(fixes), [Advice(f, failed[f][1]) for f in wanted if f in current], state


def _in_turn(wanted: list[Finding], failed: dict[Finding, tuple[int, str]]) -> list[Finding]:
    return sorted(wanted, key=lambda finding: failed.get(finding, (-1,))[0])


def _first_that_passes(bench: Bench, state: State, finding: Finding) -> Passed | str:
    reasons = []
    for offer in offers(state.project, finding, bench.base):
        result = offer if isinstance(offer, str) else attempt(bench, state, finding, offer)
        if isinstance(result, Passed):
            return result
        reasons.append(result)
    return reasons[0] if reasons else BY_HAND


def _fix(findings: tuple[Finding, ...], before: State, passed: Passed) -> Fix:
    files = passed.state.files
    return Fix(
        findings,
        " ".join(proposal.summary for proposal in passed.proposals),
        tuple(path for path in sorted(files) if files[path] != before.files.get(path)),
        " ".join(dict.fromkeys(p.caveat for p in passed.proposals if p.caveat)),
    )


def write(folder: Path, files: Sequence[FileChange]) -> None:
    """Nothing is written unless every file is still as it was read."""
    for path, before, _ in files:
        target = folder / path
        refuse_links(target, folder)
        if (target.read_bytes() if target.exists() else None) != before:
            message = f"'{path}' changed while the fixes were checked, so nothing was written."
            raise UserError(f"{message} Run it again.", "write-failed")
    for path, _, after in files:
        write_atomically(folder / path, after, within=folder)

"""Whether one finding is fixed."""

from collections.abc import Collection
from pathlib import Path

from checkyourself.assess.fates import still_reported
from checkyourself.engine.advisories import Source
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.earlier import earlier, fates_in
from checkyourself.engine.memory import last_reported, note_reported, opened
from checkyourself.engine.scan import scan_project
from checkyourself.model.errors import UserError, suggestion
from checkyourself.model.rule import Rule
from checkyourself.model.verification import Reported, Verdict, Verification
from checkyourself.project.facts import Project
from checkyourself.rules.catalogue import all_rules, rules_of_change
from checkyourself.source.repository import find_repository, project_folder

# Where a finding that is gone is looked for: before the edit, before the commit, before the branch.
_USUAL_BASES = ("HEAD", "HEAD~1", None)


def rule_of(id: str) -> Rule:
    """A finding's id is its rule's, and a hash."""
    if id in all_rules():
        problem = f"'{id}' is a rule, and this needs one finding."
    elif rule := all_rules().get(id.rpartition("-")[0]):
        return rule
    else:
        problem = f"'{id}' is not the id of one of the scan's findings."
    raise UserError(f"{problem} `checkyourself next` shows their ids.", "unknown-finding")


def verify(
    path: str | Path, id: str, base: str | None = None, advisories: str | None = None
) -> Verification:
    folder, id = project_folder(path), id.strip().lower()
    rule = rule_of(id)
    known = None if base else last_reported(folder, id)
    was = known.named(id) if known else None
    if rule.id in rules_of_change() or (was and was.commit):
        message = f"Only a comparison reports {id}. Run `checkyourself gate` again."
        raise UserError(message, "unknown-finding")
    source = Source(folder, advisories or (known.advisories if known else None))
    with opened(folder, identified=True) as project:
        rules = enabled_rules(project.config, rule.deep)
        refs = [base] if base else _usual_bases(folder)
        before = known or _holding(project, source, refs[:1], rules, id)
        result = scan_project(project, folder.name, deep=rule.deep, advisories=source)
        now = Reported(result.findings, result.skipped, source.given, project.config)
        # Twins are numbered from the top of their file, so only a server knows which one it meant.
        present = None if known else now.named(id)
        if not (before or present):
            before = _holding(project, source, refs[1:], rules, id)
        found = fates_in(project, folder, rules, before, now, refs) if before else None
    if present:
        fate = still_reported(present)
    elif found and before and (was := before.named(id)):
        fate = found.of[was.id]
    else:
        raise _unknown(id, now, base, rule.id in rules)
    is_there = fate.verdict in (Verdict.OPEN, Verdict.WAIVED)
    same = {finding.id for finding in (fate.finding, *fate.finding.parts) if is_there}
    new = [f for f in (found.added if found else ()) if f.is_blocker and f.id not in same]
    note_reported(folder, now, [*new, *[fate.finding] * is_there])
    return Verification(id, fate, tuple(new), result.score.blockers)


def _usual_bases(folder: Path) -> list[str | None]:
    repository = find_repository(folder)
    return [ref for ref in _USUAL_BASES if repository and (not ref or repository.git.commit(ref))]


def _holding(
    project: Project, source: Source, refs: Collection[str | None], rules: Collection[str], id: str
) -> Reported | None:
    states = (earlier(project, source, ref, rules) for ref in refs)
    return next((s.reported for s in states if s and s.reported.named(id)), None)


def _unknown(id: str, now: Reported, base: str | None, is_on: bool) -> UserError:
    if not is_on:
        return UserError(f"The config switches off the rule of {id}.", "unknown-finding")
    where = f"in {base}" if base else "in the last two commits or on the default branch"
    near = (finding.id for finding in now.findings if finding.id[:-4] in id)
    advice = suggestion(id, near) or " If an older commit had it, name that with --base."
    return UserError(
        f"No finding has the id {id}, now or {where}, so whether it was fixed cannot be told."
        f"{advice}",
        "unknown-finding",
    )

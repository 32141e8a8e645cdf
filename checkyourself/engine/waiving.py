"""Writes a waiver for findings that exist."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from checkyourself.assess.causes import apart, gathered
from checkyourself.assess.waivers import Waivers
from checkyourself.credentials.redact import redact
from checkyourself.documents.config_edits import with_waiver
from checkyourself.documents.reading import saved_document
from checkyourself.documents.writing import locked, write_atomically
from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import enabled_rules, prepare, run_checks
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.gate import GateOptions, gate
from checkyourself.engine.memory import opened
from checkyourself.engine.verification import rule_of
from checkyourself.model.config import CONFIG_NAMES, Config, Waiver
from checkyourself.model.errors import UserError, suggestion
from checkyourself.model.finding import Finding, Status
from checkyourself.model.setup import Waiving
from checkyourself.rules.catalogue import all_rules
from checkyourself.source.comparison import against, default_branch
from checkyourself.source.repository import find_repository, project_folder


def waive(source: Source, entry: Waiver) -> Waiving:
    folder = project_folder(source.folder)
    _check(entry)
    rule = all_rules().get(entry.id) or rule_of(entry.id)
    with opened(folder) as project:
        config, clean = project.config, Redactor(project)
        rules = enabled_rules(config, rule.deep)
        if rule.id not in rules:
            raise UserError(f"{config.path} switches {rule.id} off already.", "unknown-finding")
        prepare([project], rules)
        supply([project], source)
        findings = clean(run_checks(project, rules).findings)
    if clean(entry.reason) != entry.reason:
        raise _holds_a_secret()
    covered = _covered(entry, config, findings)
    if not covered and (rule.of_change or rule.secret):
        findings = apart(_of_the_change(folder, rule.deep))
        covered = _covered(entry, config, findings)
    if not covered:
        raise _matches_nothing(entry, [*findings, *gathered(findings)])
    name = config.path or _new_config(folder)
    about = f"{covered[0].title} ({covered[0].path or 'the whole project'})"
    written = _write(folder, name, entry, about if entry.id != rule.id else "")
    return Waiving(name, entry, tuple(covered), written)


def _check(entry: Waiver) -> None:
    if not entry.reason:
        raise UserError("--reason is empty. Say why this need not be fixed.", "usage")
    if not all(text.isprintable() for text in (entry.reason, *entry.files)):
        raise UserError("--reason and --files take plain text, with no control codes.", "usage")
    if redact(entry.reason) != entry.reason:
        raise _holds_a_secret()
    if (entry.id in all_rules()) != bool(entry.files) or not all(entry.files):
        raise UserError(
            "Give a finding's id alone, or a rule with --files PATTERN, as a rule's waiver covers "
            'later findings too. For all files, the pattern is "**".',
            "usage",
        )


def _holds_a_secret() -> UserError:
    return UserError("The reason holds a secret, and would be committed. Leave that out.", "usage")


def _covered(entry: Waiver, config: Config, findings: Sequence[Finding]) -> list[Finding]:
    waivers = Waivers(config._replace(suppress=(entry,)), (), date.today())
    matching = (finding for finding in findings if any(waivers.entries_on(finding)))
    return gathered(finding._replace(status=Status.OPEN, waiver=None) for finding in matching)


def _of_the_change(folder: Path, deep: bool) -> Sequence[Finding]:
    """Only a gate reports a removed protection, or a secret that only a commit holds."""
    repository = find_repository(folder)
    if repository is None or default_branch(repository) is None:
        return ()
    comparison = against(repository, None, None)
    return gate(comparison, GateOptions(deep=deep, scored=False)).findings


def _matches_nothing(entry: Waiver, findings: Sequence[Finding]) -> UserError:
    if entry.files:
        problem = f"{entry.id} has no finding in {', '.join(entry.files)}."
    else:
        near = (finding.id for finding in findings if finding.id[:-4] in entry.id)
        problem = f"No finding has the id {entry.id}.{suggestion(entry.id, near)}"
    advice = "Nothing was written. `checkyourself backlog -v` lists the findings."
    return UserError(f"{problem} {advice}", "unknown-finding")


def _new_config(folder: Path) -> str:
    """A scan reads no config that is a link or that git ignores, so a waiver there does nothing."""
    repository = find_repository(folder)
    is_ignored = repository and repository.git.ask(
        "check-ignore", "--", str(folder / CONFIG_NAMES[0])
    )
    unread = next((name for name in CONFIG_NAMES if os.path.lexists(folder / name)), None)
    if unread or is_ignored:
        raise UserError(
            f"{unread or CONFIG_NAMES[0]} is a link, or git ignores it, so no scan would read the "
            "waiver. Make it a file that git tracks.",
            "bad-config",
        )
    return CONFIG_NAMES[0]


def _write(folder: Path, name: str, entry: Waiver, comment: str) -> bool:
    target = Path(os.path.normpath(folder / name))
    # The scan took a while, so the file is read again, and under a lock.
    with locked(target):
        before = saved_document(target).data
        after = with_waiver(before, name, entry, comment, all_rules())
        if after != before:
            write_atomically(target, after, within=target.parent)
    return after != before

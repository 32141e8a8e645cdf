"""The gate: did this change make it worse?"""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import date
from typing import NamedTuple

from checkyourself.assess.causes import gathered
from checkyourself.assess.diff import diff_of, threshold
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.access import access_changes
from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.history import history_findings
from checkyourself.engine.memory import watching
from checkyourself.engine.release import release_items
from checkyourself.engine.requests import loosenings, unmatched_rules
from checkyourself.engine.scan import anchor, rules_behind
from checkyourself.engine.scope import scope_of
from checkyourself.engine.scoring import score_side
from checkyourself.engine.settings import lenient_config, valid_config
from checkyourself.engine.sides import Examined, compare, prepared
from checkyourself.engine.unread import refuse_code, refuse_files
from checkyourself.model.coverage import Row
from checkyourself.model.results import GateResult, Side
from checkyourself.model.score import Score
from checkyourself.project.facts import Project
from checkyourself.source.comparison import Comparison


class GateOptions(NamedTuple):
    # None takes it from the config.
    fail_on: str | None = None
    min_score: int | None = None
    trust_waivers: bool = False
    deep: bool = False
    receipts: Sequence[Row] = ()
    # The hooks leave the scores out.
    scored: bool = True
    # PATH as the user would type it, for the command that reproduces the result.
    path: str = "."
    # By default, only the config's, found in the repository's own work tree.
    advisories: Source | None = None


def gate(comparison: Comparison, options: GateOptions) -> GateResult:
    with closing(comparison), watching(), ExitStack() as opened:
        return _gate(comparison, options, opened)


def _gate(comparison: Comparison, options: GateOptions, opened: ExitStack) -> GateResult:
    head_config = valid_config(comparison.head.snapshot)
    base_config, problems = lenient_config(comparison.base.snapshot)
    config = head_config if options.trust_waivers else base_config
    rules = enabled_rules(config, options.deep)
    scored = options.scored or options.min_score is not None
    fail_on = threshold(options.fail_on or config.fail_on)

    sides = opened.enter_context(prepared(comparison, config, rules))
    source = options.advisories or Source(comparison.repository.top / comparison.repository.prefix)
    supplied = supply(sides, source, options.trust_waivers)
    compared = compare(sides, rules, options.trust_waivers)
    head, base, pairing = compared.head, compared.olds[0], compared.pairing
    projects = [side.project for side in (head, *compared.olds)]
    clean = Redactor(*projects)
    history = history_findings(comparison, projects, rules, clean.learn)
    history = Waivers(config, (), date.today()).apply(history)
    pairing = clean(pairing._replace(added=[*pairing.added, *history]))
    findings = gathered(map(clean, (*head.findings, *history)))

    trusted = head.project if options.trust_waivers else base.project
    before, after = (
        clean(_score(side, options, trusted)) if scored else None for side in (base, head)
    )
    skipped_config = (f"Skipped in the base's config: {problem}" for problem in problems)
    slips = unmatched_rules(compared, base_config, head_config)
    result = GateResult(
        project=clean(comparison.repository.project_name),
        prefix=clean(comparison.repository.prefix),
        base=Side(clean(comparison.base.ref), comparison.base.commit, before),
        head=Side(clean(comparison.head.ref), comparison.head.commit, after),
        diff=diff_of(pairing, fail_on),
        findings=tuple(findings),
        waivers_added=clean(tuple(loosenings(compared, base_config, head_config))),
        waivers_trusted=options.trust_waivers,
        skipped=clean(tuple(head.skipped)),
        scope=clean(scope_of(comparison, head.project, head.skipped)),
        below_min_score=_missed_minimum(options.min_score, before, after),
        rules=rules_behind([*findings, *pairing.gone]),
        anchor=clean(anchor(head.project)),
        reproduce=clean(_command(comparison, options)),
        notes=clean((*skipped_config, *slips, *supplied.notes, *(after.warnings if after else ()))),
        access=clean(access_changes(compared.change)),
        release=clean(release_items(compared.change)),
        advisories=clean(supplied.data),
    )
    if not result.blocked:
        with clean.errors():
            refuse_files(head.project, projects[1:], head.skipped)
            refuse_code(compared.unreadable, fail_on, [r.waived for r in compared.requests])
    return result


def _score(side: Examined, options: GateOptions, trusted: Project) -> Score:
    return score_side(side.project, side.findings, side.skipped, options.receipts, trusted).score


def _missed_minimum(minimum: int | None, base: Score | None, head: Score | None) -> int | None:
    if minimum is None or base is None or head is None:
        return None
    return minimum if head.score < min(minimum, base.score) else None


def _command(comparison: Comparison, options: GateOptions) -> str:
    words = ["checkyourself", "gate", *([] if options.path == "." else [options.path])]
    words += comparison.arguments
    words += ["--fail-on", options.fail_on] if options.fail_on else []
    words += [] if options.min_score is None else ["--min-score", str(options.min_score)]
    words += ["--deep"] * options.deep
    if options.advisories and options.advisories.given:
        words += ["--advisories", options.advisories.given]
    words += ["--trust-waivers"] * (options.trust_waivers and "--base" in words)
    return shlex.join(words)

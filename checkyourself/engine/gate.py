"""The gate: did this change make it worse?"""

import shlex
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from checkyourself.assess.diff import diff_of, pair, threshold
from checkyourself.assess.inheritance import inherit
from checkyourself.assess.loosening import config_loosenings
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.history import history_findings
from checkyourself.engine.scan import anchor, rules_behind
from checkyourself.engine.scoring import score_side
from checkyourself.engine.settings import lenient_config, valid_config
from checkyourself.engine.sides import Examined, differs, examine_sides, new_comments
from checkyourself.model.config import Config
from checkyourself.model.coverage import Row
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Location, by_priority
from checkyourself.model.results import GateResult, Loosening, Side
from checkyourself.model.score import Score
from checkyourself.project.facts import Project
from checkyourself.rules.catalogue import all_rules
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


def gate(comparison: Comparison, options: GateOptions) -> GateResult:
    try:
        return _gate(comparison, options)
    finally:
        comparison.close()


def _gate(comparison: Comparison, options: GateOptions) -> GateResult:
    head_config = valid_config(comparison.head.snapshot)
    base_config, problems = lenient_config(comparison.base.snapshot)
    config = head_config if options.trust_waivers else base_config
    rules = enabled_rules(config, options.deep)
    scored = options.scored or options.min_score is not None

    head, base, *others = sides = examine_sides(comparison, config, rules)
    added_comments = new_comments(head, [base, *others])
    if not options.trust_waivers:
        head = head._replace(comments=sorted(set(head.comments) - set(added_comments)))
    head, base, *others = (side.waived() for side in (head, base, *others))

    pairing = inherit(
        pair(base.findings, head.findings),
        [pair(other.findings, head.findings) for other in others],
        [file for side in (base, *others) for file in side.skipped],
        head.skipped,
    )
    head = head._replace(findings=[*(both.new for both in pairing.pairs), *pairing.added])
    projects = [side.project for side in sides]
    clean = Redactor(*projects)
    history = history_findings(comparison, projects, rules, clean.learn)
    history = Waivers(config, (), date.today()).apply(history)
    pairing = clean(pairing._replace(added=[*pairing.added, *history]))
    findings = sorted(map(clean, (*head.findings, *history)), key=by_priority)

    trusted = head.project if options.trust_waivers else base.project
    before, after = (
        clean(_score(side, options, trusted)) if scored else None for side in (base, head)
    )
    loosenings = (
        *config_loosenings(base_config, head_config, all_rules()),
        *_coverage_loosenings(base.project, base_config, head.project, head_config),
        *(Loosening("inline", c.rule, c.reason, Location.of_line(*c[:2])) for c in added_comments),
    )
    skipped_config = (f"Skipped in the base's config: {problem}" for problem in problems)
    result = GateResult(
        project=clean(comparison.repository.project_name),
        prefix=clean(comparison.repository.prefix),
        base=Side(clean(comparison.base.ref), comparison.base.commit, before),
        head=Side(clean(comparison.head.ref), comparison.head.commit, after),
        diff=diff_of(pairing, threshold(options.fail_on or config.fail_on)),
        findings=tuple(findings),
        waivers_added=clean(loosenings),
        waivers_trusted=options.trust_waivers,
        skipped=clean(tuple(head.skipped)),
        below_min_score=_missed_minimum(options.min_score, before, after),
        rules=rules_behind([*findings, *pairing.gone]),
        anchor=clean(anchor(head.project)),
        reproduce=clean(_command(comparison, options)),
        notes=clean((*skipped_config, *(after.warnings if after else ()))),
    )
    if not result.blocked:
        with clean.errors():
            _refuse_unread(head, base)
    return result


def _score(side: Examined, options: GateOptions, trusted: Project) -> Score:
    return score_side(side.project, side.findings, side.skipped, options.receipts, trusted).score


def _coverage_loosenings(
    base: Project, base_config: Config, head: Project, head_config: Config
) -> Iterator[Loosening]:
    path = head_config.coverage_path
    if path and head.text(path) != base.text(base_config.coverage_path):
        yield Loosening("coverage", path, "New evidence for the score", Location(path))


def _missed_minimum(minimum: int | None, base: Score | None, head: Score | None) -> int | None:
    if minimum is None or base is None or head is None:
        return None
    return minimum if head.score < min(minimum, base.score) else None


def _refuse_unread(head: Examined, base: Examined) -> None:
    """A change passes only if every file that it touches was read."""
    for file in head.skipped:
        if not file.surfaces and differs(file.path, head, base):
            raise UserError(
                f"{file.path} is part of the change and was {file.reason}. "
                "If it need not be read, add it to `exclude` in .checkyourself.yml.",
                "unread-file",
            )


def _command(comparison: Comparison, options: GateOptions) -> str:
    words = ["checkyourself", "gate", *([] if options.path == "." else [options.path])]
    words += comparison.arguments
    words += ["--fail-on", options.fail_on] if options.fail_on else []
    words += [] if options.min_score is None else ["--min-score", str(options.min_score)]
    words += ["--deep"] * options.deep
    words += ["--trust-waivers"] * (options.trust_waivers and "--base" in words)
    return shlex.join(words)

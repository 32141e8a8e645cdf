"""`checkyourself gate`."""

from checkyourself.commands._results import (
    ADVISORIES,
    DEEP,
    FORMATS,
    RECEIPTS,
    advisories,
    receipts,
    rendered,
)
from checkyourself.interface.arguments import choice, flag, integer, project, ref
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool

# In a compact result, by worth. The last but one is that of a scan.
_LISTS = (
    "regressions",
    "waivers_added",
    "access",
    "before_you_deploy",
    "added",
    "resolved",
    "findings",
    "skipped",
)


def run(call: Call) -> Outcome:
    from checkyourself.engine.gate import GateOptions, gate
    from checkyourself.engine.memory import note_reported
    from checkyourself.model.verification import Reported
    from checkyourself.render.compact import compact_gate
    from checkyourself.render.json import gate_json
    from checkyourself.source.comparison import against, pushed, staged
    from checkyourself.source.repository import require_repository

    repository = require_repository(call.project("path"))
    hook = call.flag("staged") or call.flag("pushed")
    if hook:
        comparison = staged(repository) if call.flag("staged") else pushed(repository)
    else:
        comparison = against(repository, call.text("base"), call.text("head"))
    if comparison is None:
        return _scan_all_files(call)
    options = GateOptions(
        fail_on=call.text("fail_on"),
        min_score=call.integer("min_score"),
        trust_waivers=hook or call.flag("trust_waivers"),
        deep=call.flag("deep"),
        receipts=receipts(call),
        scored=not hook,
        path=call.text("path") or ".",
        advisories=advisories(call, hook),
    )
    result = gate(comparison, options)
    reported = Reported(result.findings, result.skipped, call.text("advisories"))
    note_reported(repository.top / repository.prefix, reported)
    data, code = gate_json(result), int(result.blocked)
    return Outcome(data, lambda: rendered(result, call), code, compact=lambda: compact_gate(data))


def _scan_all_files(call: Call) -> Outcome:
    from checkyourself.engine.scan import scan
    from checkyourself.render.compact import compact_scan
    from checkyourself.render.json import scan_json

    reason = "Nothing is staged and the branch is not ahead of the default one"
    result = scan(
        call.project("path"),
        deep=call.flag("deep"),
        receipts=receipts(call),
        advisories=advisories(call, is_hook=True),
    )
    note = f"{reason}, so all files were scanned, as by `checkyourself scan --ci`."
    failed = result.score.counts["P0"] > 0 and call.text("fail_on") != "never"
    data = scan_json(result)
    return Outcome(
        data, lambda: rendered(result, call), int(failed), (note,), lambda: compact_scan(data)
    )


COMMAND = Command(
    name="gate",
    summary="Fail if a change brings a new P0 or P1.",
    group="Check",
    order=20,
    effect="read",
    paragraphs=(
        "Scans the base and the head, scores both and compares their findings. Old findings "
        "never block, even when they move. A secret in any commit of the change blocks, even "
        "if a later commit removes it.",
        "Both sides are judged by the base's config, and waivers that the change adds count "
        "only with `--trust-waivers`. The hook modes, `--staged` and `--pushed`, trust them, "
        "and leave the scores out unless `--min-score` is set.",
    ),
    examples=(
        Example("checkyourself gate", "Judge the work tree against the default branch"),
        Example("checkyourself gate --base main --head feature", "Judge another branch"),
        Example("checkyourself gate --staged", "Judge what is about to be committed"),
    ),
    arguments=(
        project("path", "The project's folder. By default, the current one."),
        ref("--base", "Compare with the merge base with REF. By default, the default branch."),
        ref("--head", "Judge this commit instead of the work tree."),
        flag("--staged", "Judge the index against HEAD, as the commit hook does."),
        flag("--pushed", "Judge what the remote lacks, as the push hook does.", cli_only=True),
        choice(
            "--fail-on",
            ("P0", "P1", "P2", "P3", "never"),
            "The mildest new finding that blocks. By default the config's `fail_on`, or P1.",
            metavar="SEVERITY",
        ),
        integer("--min-score", "Fail a head that is below N and below its base.", bounds=(0, 100)),
        flag("--trust-waivers", "Count the waivers that the change itself adds."),
        DEEP,
        ADVISORIES,
        *RECEIPTS,
        FORMATS,
    ),
    exclusive=(("base", "staged", "pushed"), ("head", "staged", "pushed")),
    exit_codes={0: "The change passes.", 1: "The change is blocked."},
    schema="gate",
    other_schemas=("scan",),
    tools=(Tool("gate", pages=Pages(_LISTS, filtered=True)),),
    activity="Comparing",
    run=run,
)

"""`checkyourself scan`."""

import os

from checkyourself.commands._results import (
    ADVISORIES,
    DEEP,
    FORMATS,
    RECEIPTS,
    advisories,
    receipts,
    rendered,
)
from checkyourself.interface.arguments import flag, output, project
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool
from checkyourself.model.errors import UserError


def run(call: Call) -> Outcome:
    from checkyourself.engine.scan import scan
    from checkyourself.model.document import json_text
    from checkyourself.render.compact import compact_scan
    from checkyourself.render.json import scan_json

    _refuse_folders(call)
    result = scan(
        call.project("path"),
        deep=call.flag("deep"),
        receipts=receipts(call),
        advisories=advisories(call),
    )
    data = scan_json(result)
    asked = []
    if path := call.text("json"):
        asked.append((path, json_text(data)))
    if path := call.text("out"):
        from checkyourself.render.context import project_context

        asked.append((path, project_context(result)))

    files = [(path, text) for path, text in asked if path != "-" and not call.flag("no_write")]
    if files:
        from checkyourself.documents.outputs import write_outputs

        write_outputs(files, call.every_document())
    printed = next((text for path, text in asked if (path, text) not in files), "")
    notes = tuple(f"Wrote {path}." for path, _ in files)
    exit_code = int(call.flag("ci") and result.score.counts["P0"] > 0)
    return Outcome(
        data,
        lambda: printed or rendered(result, call),
        exit_code,
        notes,
        lambda: compact_scan(data),
    )


def _refuse_folders(call: Call) -> None:
    """In `scan --json apps/web` the option takes the folder, and another would be scanned."""
    for key in ("json", "out"):
        if (path := call.text(key)) and os.path.isdir(path):
            raise UserError(
                f"--{key} takes a file, and '{path}' is a folder. To scan that folder, name it "
                f"first: checkyourself scan {path} --{key}",
                "usage",
            )


COMMAND = Command(
    name="scan",
    aliases=("diagnostic",),
    summary="Find what would hurt if this shipped today, and score it.",
    group="Check",
    order=10,
    effect="local_write",
    paragraphs=(
        "Reads the files that git tracks or would track, or a plain folder, and reports the "
        "stack, the findings, the score and what to fix first. It runs none of the project's "
        "code, uses no network, and writes nothing unless an option asks.",
        "`checkyourself` and `checkyourself PATH` mean the same.",
    ),
    examples=(
        Example("checkyourself", "Scan the current folder"),
        Example("checkyourself scan apps/web -v", "Show everything about one app of a monorepo"),
        Example("checkyourself scan --ci --format sarif", "Print SARIF, and fail on a P0"),
    ),
    arguments=(
        project("path", "The project's folder. By default, the current one."),
        DEEP,
        ADVISORIES,
        flag("--ci", "Exit 1 if a P0 is open.", cli_only=True),
        *RECEIPTS,
        output(
            "--out",
            "Write the project context as Markdown.",
            bare="CHECKYOURSELF_PROJECT_CONTEXT.generated.md",
        ),
        output("--json", "Write the result as JSON.", bare="CHECKYOURSELF_SCAN.generated.json"),
        flag("--no-write", "Print what would be written instead.", cli_only=True),
        FORMATS,
    ),
    exit_codes={0: "The scan ran.", 1: "A P0 is open, with `--ci`."},
    schema="scan",
    tools=(Tool("scan", pages=Pages(("findings", "skipped"), filtered=True)),),
    activity="Scanning",
    run=run,
)

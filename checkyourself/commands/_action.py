"""One run of the Action: joins the GitHub side to the engine."""

import os
import traceback
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from checkyourself.commands._approval import approval
from checkyourself.commands._results import advisories, rendered
from checkyourself.commands._suggestions import reviews_of
from checkyourself.documents.outputs import write_outputs
from checkyourself.documents.receipts import receipt_rows
from checkyourself.engine.gate import GateOptions, gate
from checkyourself.engine.scan import scan_snapshot
from checkyourself.github import runner
from checkyourself.github.api import Api
from checkyourself.github.event import Event, read_event
from checkyourself.github.publishing import Publisher
from checkyourself.github.report import Report, deletion_report, failure_report, report_of
from checkyourself.github.sides import Sides, choose_sides
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.failures import failure, safe_text
from checkyourself.model.document import json_text
from checkyourself.model.errors import UserError
from checkyourself.model.results import GateResult, ScanResult
from checkyourself.render.annotations import workflow_command
from checkyourself.render.envelope import Json
from checkyourself.render.json import gate_json, scan_json
from checkyourself.render.review import Result
from checkyourself.render.sarif import sarif_log
from checkyourself.source.checkout import find_checkout
from checkyourself.source.objects import commit_snapshot
from checkyourself.source.remote import Mirror, mirror_of

_EXIT_CODES = {"pass": 0, "block": 1, "error": 2}
_FILE_INPUTS = ("sarif-file", "json-file")


class _Judged(NamedTuple):
    report: Report
    log: str
    # The files written, by the name of their input.
    files: dict[str, Path]


def run_action(call: Call) -> Outcome:
    """The log is one text on one stream, so that the runner reads it in order."""
    event = read_event(os.environ)
    project = os.path.relpath(call.required_text("path"))
    api = Api(event, call.text("token") or "")
    publisher = Publisher(event, api, "" if project == "." else project)
    try:
        report, log, files = _judge(call, event, publisher)
    except Exception as error:
        # To the runner every failure is alike, so the summary and `verdict` give the reason.
        trace = "" if isinstance(error, UserError) else safe_text(traceback.format_exc())
        report, log, files = failure_report(failure(error)["error"]), trace, {}

    _tell_runner(report, files)
    if call.flag("comment"):
        publisher.comment(report)
    # After a deletion the event's commit is the default branch's, which this run did not judge.
    if call.flag("check_run") and not event.deleted:
        publisher.check_run(report)
    log += "".join(map(workflow_command, (*publisher.notices, *report.annotations)))
    return Outcome(None, lambda: log, _EXIT_CODES[report.verdict])


def publish_failure(message: str) -> str:
    """For a run that stopped outside `_judge`, as on an invalid input. Gives its annotation."""
    if not os.environ.get("GITHUB_OUTPUT"):
        return ""
    report = failure_report(message)
    _tell_runner(report, {})
    return "".join(map(workflow_command, report.annotations))


def _tell_runner(report: Report, files: dict[str, Path]) -> None:
    runner.set_summary(os.environ, report.summary)
    outputs = {
        "verdict": report.verdict,
        "score": report.score,
        "base-score": report.base_score,
        "regressions": report.regressions,
    }
    runner.set_outputs(os.environ, outputs | {n: str(files.get(n, "")) for n in _FILE_INPUTS})


def _judge(call: Call, event: Event, publisher: Publisher) -> _Judged:
    if event.deleted:
        return _Judged(deletion_report(), "This push deletes a branch or tag. Passed.\n", {})
    given = {name: call.text(name.replace("-", "_")) for name in _FILE_INPUTS}
    files = {name: runner.in_workspace(path, name) for name, path in given.items() if path}
    checkout = find_checkout(call.project("path"), os.environ)
    with mirror_of(checkout, event.url, call.text("token") or "") as mirror:
        sides = choose_sides(event, mirror, call.text("base"))
        result = _result(call, event, mirror, sides, publisher)
        report = report_of(result, _is_blocked(result, call), event, mirror, sides)
        if call.flag("comment") and isinstance(result, GateResult):
            publisher.suggest(sides.branch, reviews_of(result, mirror, sides))
    _write(files, result, call)
    return _Judged(report, rendered(result, call), files)


def _result(call: Call, event: Event, mirror: Mirror, sides: Sides, publisher: Publisher) -> Result:
    prefix = mirror.repository.prefix
    # In the container every checkout's folder is called "workspace".
    name = Path(event.repository, prefix).name
    receipts = receipt_rows(call.documents("junit"), None)
    export = advisories(call)
    result: Result
    note = sides.note
    if sides.comparison:
        approved, objection = approval(event, mirror, sides, publisher, call.flag("deep"), export)
        options = GateOptions(
            fail_on=call.text("fail_on"),
            min_score=call.integer("min_score"),
            trust_waivers=approved,
            deep=call.flag("deep"),
            receipts=receipts,
            path=f"./{prefix}" if prefix else ".",
            advisories=export,
        )
        try:
            result = gate(sides.comparison, options)
        except UserError as error:
            if objection and error.code in ("unread-code", "unread-file", "bad-advisories"):
                raise UserError(f"{error.message} {objection}", error.code) from None
            raise
        note = objection if objection and result.waivers_added else note
    else:
        with closing(commit_snapshot(mirror.repository, mirror.head)) as snapshot:
            result = scan_snapshot(
                snapshot, name, deep=call.flag("deep"), receipts=receipts, advisories=export
            )
    notes = (safe_text(note), *result.notes) if note else result.notes
    return result._replace(project=safe_text(name), notes=notes)


def _is_blocked(result: Result, call: Call) -> bool:
    if isinstance(result, GateResult):
        return result.blocked
    return result.score.counts["P0"] > 0 and call.text("fail_on") != "never"


def _write(files: dict[str, Path], result: Result, call: Call) -> None:
    new_folders = [up for path in files.values() for up in path.parents if not up.exists()]
    texts = [(path, json_text(_document(name, result))) for name, path in files.items()]
    write_outputs(texts, call.every_document())
    runner.hand_over([*new_folders, *files.values()])


def _document(input_name: str, result: Result) -> Json:
    if input_name == "sarif-file":
        return sarif_log(result)
    return scan_json(result) if isinstance(result, ScanResult) else gate_json(result)

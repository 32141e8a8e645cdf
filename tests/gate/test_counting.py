"""Only what the base held is old: a twin, a substitute and a new member are new."""

import json

import pytest

from checkyourself.documents.findings import read_findings
from checkyourself.engine.scan import scan
from checkyourself.model.document import Document
from checkyourself.model.finding import Severity
from checkyourself.render.json import gate_json, scan_json
from checkyourself.render.markdown.page import summary
from tests.support.diffs import diff
from tests.support.gates import run_gate
from tests.support.projects import findings_in

CONVERT = 'exec("convert " + req.query.name);'
PING = 'exec("ping " + req.query.name);'
FETCH = "await fetch(req.query.url);"
BUCKET = 'resource "aws_s3_bucket" "this" {\n  bucket = "logo"\n  acl    = "public-read"\n}\n'
EACH = BUCKET.replace('bucket = "logo"', 'for_each = toset(["logo"])\n  bucket = each.key')
GRANT = """resource "aws_s3_bucket" "logo" { bucket = "logo" }
resource "aws_s3_bucket" "bills" { bucket = "bills" }
resource "aws_s3_bucket_acl" "this" {
  bucket = aws_s3_bucket.logo.id
  acl    = "public-read"
}
"""
CALL = 'module "%s" { source = "./modules/store" }\n'
MODULE = {"modules/store/main.tf": BUCKET.replace('  bucket = "logo"\n', "")}
SETTING = "export const a = process.env.MAIL_HOST;\n"


def server(**routes):
    text = 'const express = require("express");\nconst { exec } = require("child_process");\n'
    text += "const app = express();\n"
    for name, lines in routes.items():
        body = "".join(f"  {line}\n" for line in lines)
        text += f'app.get("/{name}", async (req, res) => {{\n{body}  res.end();\n}});\n'
    return {"package.json": '{"dependencies": {"express": "5"}}', "server.js": text}


def workflow(name, command):
    steps = f'    steps:\n      - run: {command} "${{{{ github.event.issue.title }}}}"\n'
    return {f".github/workflows/{name}.yml": f"on: issues\njobs:\n  {name}:\n{steps}"}


def new_in(repo, base, head, rule, **options):
    """The lines of the rule's regressions, when `head` takes the place of `base`."""
    repo.commit(base)
    repo.change(dict.fromkeys(base) | head)
    changes = run_gate(repo, **options).diff.regressions
    return [change.finding.location.line for change in changes if change.finding.rule == rule]


@pytest.mark.parametrize(
    ("base", "head", "lines"),
    [
        pytest.param({"a": [CONVERT]}, {"a": [CONVERT, CONVERT]}, [6], id="a twin"),
        pytest.param({"a": [CONVERT]}, {"a": [PING, CONVERT]}, [5], id="another above"),
        pytest.param({"a": [CONVERT] * 2}, {"a": [CONVERT] * 3}, [7], id="a third"),
        pytest.param({"a": [CONVERT], "b": []}, {"a": [], "b": [PING]}, [8], id="a substitute"),
        pytest.param({"a": [CONVERT]}, {"b": [PING], "a": [CONVERT]}, [5], id="a route above"),
        pytest.param({"a": [PING, CONVERT]}, {"a": [CONVERT]}, [], id="the first is fixed"),
        pytest.param({"a": [PING, CONVERT]}, {"a": [CONVERT, PING]}, [], id="reordered"),
        pytest.param({"a": [CONVERT]}, {"b": [CONVERT.replace("name", "n")]}, [], id="renamed"),
        pytest.param({"a": [CONVERT]}, {"a": [CONVERT.replace("rt ", "rt -v ")]}, [], id="edited"),
    ],
)
def test_injections_are_counted(repo, base, head, lines):
    assert new_in(repo, server(**base), server(**head), "request-reaches-sink") == lines


def test_a_second_fetch_of_a_callers_address_is_new(repo):
    assert new_in(repo, server(a=[FETCH]), server(a=[FETCH] * 2), "fetch-of-caller-url") == [6]


def test_a_twin_takes_no_other_findings_id():
    other = 'exec("ping " + req.query.host);'

    def ids(lines):
        return [f.id for f in findings_in(server(a=lines), "request-reaches-sink")]

    first, _, last = ids([CONVERT, CONVERT, other])
    assert [first, last] == ids([CONVERT, other])


@pytest.mark.parametrize(
    ("base", "head", "count"),
    [
        pytest.param(BUCKET, BUCKET.replace("logo", "bills"), 1, id="another bucket"),
        pytest.param(GRANT, GRANT.replace("logo.id", "bills.id"), 1, id="granted on another"),
        pytest.param(EACH, EACH.replace('"logo"', '"logo", "bills"'), 1, id="one more copy"),
        pytest.param(CALL % "a", CALL % "a" + CALL % "b", 1, id="one more call of a module"),
        pytest.param(BUCKET, BUCKET.replace("this", "images"), 0, id="the block is renamed"),
        pytest.param(BUCKET, EACH, 0, id="rewritten as a loop"),
        pytest.param(GRANT, GRANT.replace("aws_s3_bucket.logo.id", '"logo"'), 0, id="by name"),
        pytest.param(CALL % "a", CALL % "b", 0, id="the call is renamed"),
    ],
)
def test_a_resource_is_known_by_its_name_in_the_cloud(repo, base, head, count):
    sides = (MODULE | {"main.tf": text} for text in (base, head))

    assert len(new_in(repo, *sides, "infra-public-data")) == count


def test_fixing_one_workflow_does_not_pay_for_another(repo):
    assert new_in(repo, workflow("a", "echo"), workflow("b", "./post"), "workflow-injection") == [5]


def test_one_more_unlisted_setting_is_new_and_is_named(repo):
    many = "".join(SETTING.replace("MAIL", f"MAIL{n}") for n in range(9))
    repo.commit({"a.js": many})
    repo.change({"z.js": SETTING})

    result = run_gate(repo, fail_on="P3")

    [(finding, kind)] = result.diff.regressions
    assert (kind, finding.evidence[0]) == ("newly_open", "z.js:1 is new: MAIL_HOST")
    assert finding.id not in gate_json(result)["diff"]["unchanged"]
    assert "(new: MAIL" in summary(result)
    assert not run_gate(repo).blocked


def test_members_that_move_or_leave_are_not_new(repo):
    base = {"a.js": SETTING + SETTING.replace("MAIL", "PAY")}

    assert new_in(repo, base, {"b.js": SETTING}, "env-example-missing", fail_on="P3") == []


@pytest.mark.parametrize(("keeps_members", "count"), [(True, 1), (False, 0)])
def test_saved_scans_compare_members_if_both_have_them(repo, keeps_members, count):
    def saved(files, with_members):
        repo.commit(files)
        document = scan_json(scan(repo.path))
        for finding in () if with_members else document["findings"]:
            del finding["members"]
        return read_findings([Document("scan.json", json.dumps(document).encode())]).findings

    old = saved({"a.js": SETTING}, keeps_members)
    new = saved({"b.js": SETTING.replace("MAIL", "PAY")}, True)

    assert len(diff(old, new, Severity.P3).regressions) == count


def client(name, call):
    return f"import requests\n\ndef {name}(address, key):\n    return {call}\n"


LOOSE = 'requests.get(address, headers={"Authorization": key}, verify=False)'
OTHER = 'requests.post("https://pay.acme.io", auth=("shop", password), verify=False)'


@pytest.mark.parametrize(
    ("head", "count"),
    [
        pytest.param({"a.py": "", "b.py": client("pay", OTHER)}, 1, id="one fixed, one written"),
        pytest.param({"a.py": "", "b.py": client("load", LOOSE)}, 0, id="the function moves"),
        pytest.param(
            {"a.py": "", "b.py": client("f", LOOSE.replace(", ", ",\n"))}, 0, id="wrapped"
        ),
        pytest.param({"b.py": client("get", LOOSE).replace("address", "url")}, 0, id="renamed"),
    ],
)
def test_a_finding_in_another_file_is_old_only_if_code_moved(repo, head, count):
    base = {"a.py": client("get", LOOSE)}

    assert len(new_in(repo, base, head, "tls-verification-off", fail_on="P2")) == count

"""Known holes: what blocks, and how an export is found and read."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from checkyourself.delivery.packages import table
from checkyourself.delivery.packages.versions import lowest_fix, span_around
from checkyourself.documents.osv_record import advisories_in, base_score
from checkyourself.engine.advisories import Source
from checkyourself.engine.fixing import fixes_in
from checkyourself.engine.memory import remembering
from checkyourself.engine.scan import scan
from checkyourself.model.errors import UserError
from checkyourself.render.json import gate_json
from checkyourself.render.markdown import summary
from tests.support.advisories import npm_app, record, write_zip
from tests.support.gates import run_gate
from tests.support.schemas import strict_schema

PAGE = {"app/page.tsx": "export default function Page() { return null; }\n"}
CONFIG = {".checkyourself.yml": "advisories: osv/all.zip\n", ".gitignore": "osv/\n"}
FLAW = record("GHSA-aaaa", "parse", "1.0.0", "1.2.0")


def holes(result):
    return {(f.rule[:3], f.severity.value) for f in result.findings if "dependency" in f.rule}


def scanned(repo, export):
    return scan(repo.path, advisories=Source(repo.path, str(export)))


@pytest.mark.parametrize(
    ("before", "after", "blocks"),
    [
        ("14.2.35", "15.2.2", True),
        ("15.2.6", "15.2.5", True),
        ("15.2.2", "15.2.4", False),
        ("15.2.2", "15.2.6", False),
    ],
)
def test_only_an_advisory_that_the_change_brings_blocks(repo, before, after, blocks):
    repo.commit(npm_app(next=before) | PAGE)
    repo.change(npm_app(next=after))

    assert run_gate(repo).blocked is blocks


def test_starting_to_use_the_feature_blocks(repo):
    repo.commit(npm_app(next="15.2.2") | {"pages/index.tsx": PAGE["app/page.tsx"]})
    repo.change(PAGE)

    (new,) = run_gate(repo).diff.regressions

    assert "CVE-2025-55182" in new.finding.title
    assert "to 15.2.6" in new.finding.fix


def test_a_second_advisory_of_one_package_blocks_and_a_milder_one_does_not(repo, tmp_path):
    mild = record("GHSA-bbbb", "parse", "1.1.0", severity="HIGH")
    export = write_zip(tmp_path / "all.zip", FLAW, mild, record("GHSA-cccc", "parse", "1.1.5"))
    source = Source(repo.path, export)
    repo.commit(npm_app(parse="1.0.0"))
    repo.change(npm_app(parse="1.1.0"))
    assert not run_gate(repo, advisories=source).blocked

    repo.commit(npm_app(parse="1.1.5"))
    result = run_gate(repo, advisories=source)

    assert result.blocked
    assert f"--advisories {export}" in result.reproduce
    jsonschema.validate(data := gate_json(result), strict_schema("gate"))
    assert data["advisories"][1:] == [{"source": export, "date": "2026-03-04", "records": 3}]
    assert f"built-in advisories of {table.DATA.date}, and 3 in" in summary(result)


VECTOR = [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}]


@pytest.mark.parametrize(
    ("advisory", "dev", "expected"),
    [
        (FLAW, (), {("vul", "P1")}),
        (FLAW, ("parse",), {("vul", "P2")}),
        (FLAW | {"database_specific": {"severity": "HIGH"}}, (), {("vul", "P2")}),
        (FLAW | {"database_specific": {}, "severity": VECTOR}, (), {("vul", "P1")}),
        (record("MAL-2026-1", "parse"), ("parse",), {("mal", "P0")}),
        (FLAW | {"database_specific": {"cwe_ids": ["CWE-506"]}}, (), {("mal", "P0")}),
        (FLAW | {"withdrawn": "2026-03-05T00:00:00Z"}, (), set()),
        (record("GHSA-aaaa", "parse", ecosystem="PyPI"), (), set()),
        (record("GHSA-aaaa", "parse", "0", "1.1.0"), (), set()),
    ],
)
def test_how_an_exported_advisory_is_graded(repo, tmp_path, advisory, dev, expected):
    repo.commit(npm_app(dev, parse="1.1.0"))

    assert holes(scanned(repo, write_zip(tmp_path / "all.zip", advisory))) == expected


def test_records_of_one_flaw_count_once_in_a_folder_of_any_form(repo, tmp_path):
    repo.commit({"requirements.txt": "Kit_Parse==1.0\n"})
    flaw = record("GHSA-aaaa", "kit.parse", "0", "1.1", ecosystem="PyPI", aliases=["CVE-1"])
    write_zip(tmp_path / "osv" / "a.zip", flaw)
    (tmp_path / "osv" / "b.yaml").write_text(yaml.dump(flaw | {"id": "PYSEC-1"}))
    (tmp_path / "osv" / "c.json").write_text(json.dumps(flaw | {"id": "PYSEC-2"}), "utf-8-sig")
    (tmp_path / "osv" / "index.json").write_text("[]")

    result = scanned(repo, tmp_path / "osv")

    (finding,) = (f for f in result.findings if f.rule == "vulnerable-dependency")
    assert [member.name for member in finding.members] == ["CVE-1"]
    assert result.advisories[1].records == 3


def test_an_export_for_another_ecosystem_is_noted(repo, tmp_path):
    repo.commit({"requirements.txt": "parse==1.1.0\n"})

    result = scanned(repo, write_zip(tmp_path / "all.zip", FLAW))

    assert any("no advisory for PyPI" in note for note in result.notes)


def flipped(data):
    return data[:60] + bytes([data[60] ^ 1]) + data[61:]


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("all.zip", lambda data: data[: len(data) // 2], "not a whole zip"),
        ("all.zip", flipped, "not a whole zip"),
        ("all.zip", lambda _: b"<html>Not found</html>", "not a whole zip"),
        ("a.json", lambda _: json.dumps(record("A", "other")).encode()[:-9], "not valid JSON"),
        ("a.json", lambda _: json.dumps(FLAW | {"affected": 3}).encode(), "not in the OSV format"),
        ("a.json", lambda _: b"{}", "holds no advisory"),
    ],
)
def test_a_broken_export_is_refused(repo, tmp_path, name, damage, cause):
    repo.commit(npm_app(parse="1.1.0"))
    whole = Path(write_zip(tmp_path / "whole.zip", FLAW)).read_bytes()
    (tmp_path / name).write_bytes(damage(whole))

    with pytest.raises(UserError, match=cause):
        scanned(repo, tmp_path / name)


def test_a_missing_export_is_exit_2_but_not_in_a_hook(repo):
    repo.commit(npm_app(parse="1.1.0") | CONFIG)
    repo.write({"notes.txt": "Hello\n"})
    repo.git("add", "notes.txt")

    assert repo.cli("scan").returncode == 2
    assert "is absent" in repo.json("gate", "--staged")["notes"][0]


def test_a_change_cannot_point_the_config_elsewhere(repo):
    repo.commit(npm_app(parse="1.2.0") | CONFIG)
    repo.change(npm_app(parse="1.1.0") | {".checkyourself.yml": "advisories: empty.zip\n"})
    write_zip(repo.path / "osv" / "all.zip", FLAW)

    result = run_gate(repo)

    assert result.blocked
    assert [waiver.kind for waiver in result.waivers_added] == ["advisories"]


def test_a_change_cannot_edit_a_committed_export_without_approval(repo):
    config = {".checkyourself.yml": "advisories: osv\n"}
    repo.commit(npm_app(parse="1.2.0") | config | {"osv/a.json": json.dumps(FLAW)})
    repo.change(npm_app(parse="1.1.0") | {"osv/a.json": json.dumps(record("A", "other"))})

    with pytest.raises(UserError, match=r"edits osv/a\.json"):
        run_gate(repo)
    assert not run_gate(repo, trust_waivers=True).blocked


@pytest.mark.parametrize("path", ["../all.zip", "/all.zip", "C:\\all.zip", ".git/x", ".", "link"])
def test_the_config_names_nothing_outside_the_project(repo, tmp_path, path):
    repo.commit({".checkyourself.json": json.dumps({"advisories": path})})
    (repo.path / "link").symlink_to(write_zip(tmp_path / "all.zip", FLAW))

    with pytest.raises(UserError, match=r"below the config's own|symlink"):
        scan(repo.path)


@pytest.mark.parametrize("base", [None, "main"])
def test_fix_reads_the_config_s_export_and_no_other_edit_clears_its_finding(repo, base):
    repo.commit(npm_app(parse="1.2.0") | CONFIG)
    repo.change(npm_app(parse="1.1.0") | {"server.js": "console.log(process.env.SHOP_NAME);\n"})
    write_zip(repo.path / "osv" / "all.zip", FLAW)

    result = fixes_in(repo.path, base)

    assert "+SHOP_NAME=" in result.patch
    assert "vulnerable-dependency" in {advice.finding.rule for advice in result.advice}


def test_a_server_does_not_keep_the_last_call_s_export(repo, tmp_path):
    repo.commit(npm_app(parse="1.1.0"))
    export = write_zip(tmp_path / "all.zip", FLAW)

    with remembering():
        found = [holes(scan(repo.path)), holes(scanned(repo, export)), holes(scan(repo.path))]

    assert found == [set(), {("vul", "P1")}, set()]


@pytest.mark.parametrize(
    ("events", "affected", "spared"),
    [
        ("introduced=1.0.0 last_affected=1.2.0", "1.0.0 1.2.0", "1.0.0-rc.1 1.2.1"),
        (
            "fixed=3.0.0 introduced=2.0 fixed=1.0.0 introduced=0",
            "0.0.0-a 3.0.0-rc.1",
            "1.5.0 3.0.0",
        ),
        ("introduced=1.0.0-beta.2 fixed=1.0.0-beta.10", "1.0.0-beta.9", "1.0.0-beta.11 1.0.0"),
        ("introduced=0 fixed=unknown", "", "1.0.0"),
    ],
)
def test_ranges(events, affected, spared):
    one = record("A", "parse")
    one["affected"][0]["ranges"][0]["events"] = [dict([e.split("=")]) for e in events.split()]
    (advisory,) = advisories_in(one)

    assert all(span_around(advisory, version) for version in affected.split())
    assert not any(span_around(advisory, version) for version in spared.split())


def test_the_lowest_fix_steps_over_an_advisory_that_begins_later():
    records = (record("A", "parse", "0", "1.2.0"), record("B", "parse", "1.1.0", "1.4.0"))

    assert lowest_fix([a for one in records for a in advisories_in(one)], "1.0.0") == "1.4.0"


def test_each_bound_of_the_table_is_a_version():
    for known in table.TABLE:
        for (_, first), (_, fixed) in known.advisory.ranges:
            assert span_around(known.advisory, "0.0.1" if first == "0" else first).fixed == fixed
            assert not span_around(known.advisory, fixed)


@pytest.mark.parametrize(
    ("vector", "score"),
    [
        ("AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H", 10.0),
        ("AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:N", 9.1),
        ("AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:L/A:L", 8.6),
        ("AV:N/AC:H/PR:N/UI:N/S:U/C:N/I:N/A:H", 5.9),
    ],
)
def test_cvss_scores(vector, score):
    assert base_score(f"CVSS:3.1/{vector}") == score

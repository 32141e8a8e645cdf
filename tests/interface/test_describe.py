"""`describe`: capabilities, one command, and other programs beside this one."""

import copy
import json
import os
import shlex

import jsonschema
import pytest

from checkyourself.documents.schemas import load_schema
from checkyourself.documents.validation import cordon_breach
from checkyourself.interface import cordon, federation
from checkyourself.interface.registry import all_commands
from tests.support.siblings import DEPLOYER
from tests.support.systems import needs_shell

OURS = cordon.document(all_commands())


@pytest.fixture
def install(shop, monkeypatch):
    """Puts a shell script on PATH."""
    needs_shell()
    shop.env["PATH"] = f"{shop.path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    monkeypatch.setenv("PATH", shop.env["PATH"])

    def install(name, script):
        shop.write({f"bin/{name}": f"#!/bin/sh\n{script}\n"})
        (shop.path / "bin" / name).chmod(0o755)

    return install


def printing(document):
    return f'[ "$1" = --describe ] && printf %s {shlex.quote(json.dumps(document))}'


def test_capabilities_hold_the_commands_and_the_rubric(shop):
    result = shop.json("describe", env={"SOURCE_DATE_EPOCH": "0"})
    jsonschema.validate(result, load_schema("capabilities"))
    assert [c["name"] for c in result["commands"]] == [c["name"] for c in OURS["commands"]]
    assert result["generated_at"].startswith("1970-01-01T00:00:00")
    assert len(result["coverage_surfaces"]) == 20
    assert sum(result["scoring"]["weights"].values()) == 100
    assert {cap["cap"] for cap in result["scoring"]["caps"]} == {49, 74, 84, 90}


def test_a_person_sees_each_effect(shop):
    assert "[remote_write]" in shop.cli("describe").stdout


@pytest.mark.parametrize("argv", ["describe scan", "describe diagnostic", "scan --describe"])
def test_one_command_is_its_part_of_the_whole(shop, argv):
    result = json.loads(shop.cli(*argv.split()).stdout)
    jsonschema.validate(result, load_schema("description"))
    scan = next(command for command in OURS["commands"] if command["name"] == "scan")
    assert result == {"ok": True, "schema_version": 4, "tool": "checkyourself", **scan}


def test_an_unknown_name_lists_the_valid_ones(shop):
    done = shop.cli("describe", "gaet")
    result = json.loads(done.stdout)
    jsonschema.validate(result, load_schema("description"))
    jsonschema.validate(result, load_schema("error"))
    assert (done.returncode, result["ok"]) == (2, False)
    assert all(command["name"] in result["error"] for command in OURS["commands"])


def test_siblings_are_added_once_and_absent_ones_not_at_all(shop, install):
    install("deployer", printing(DEPLOYER))
    done = shop.cli("describe", "--with=deployer", "--with=not-installed", "--with=deployer")
    result = json.loads(done.stdout)
    jsonschema.validate(result, load_schema("description"))
    assert (done.returncode, result["ok"]) == (0, True)
    assert (result["tools"], result["siblings"]) == ([OURS], [DEPLOYER])


def test_a_broken_sibling_fails_the_run_but_hides_no_other(shop, install):
    install("broken", "exit 3")
    install("deployer", printing(DEPLOYER))
    done = shop.cli("describe", "--with=broken", "--with=deployer")
    result = json.loads(done.stdout)
    assert (done.returncode, result["ok"]) == (1, False)
    broken = {"ok": False, "name": "broken", "error": "`broken --describe` exited with 3."}
    assert result["siblings"] == [broken, DEPLOYER]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo usage: other", "did not print JSON"),
        ("yes", "printed more than 8 MB"),
        (printing([]), "$ must be of type object"),
        (printing(DEPLOYER | {"effect": "write"}), "$.effect is 'write', and must be one of read"),
        (printing(DEPLOYER | {"group": ""}), "$.group must not be empty"),
        (printing(DEPLOYER | {"order": OURS["order"]}), "which checkyourself already has"),
        (printing(DEPLOYER), "which deployer already has"),
    ],
    ids=range(7),
)
def test_a_sibling_that_breaks_the_contract_is_named(install, script, reason):
    install("deployer", printing(DEPLOYER))
    install("other", script)
    good, bad = federation.federate(OURS, ["deployer", "other"], cordon_breach)["siblings"]
    assert good["ok"] and not bad["ok"] and reason in bad["error"]


def test_a_sibling_that_hangs_is_ended(install, monkeypatch):
    monkeypatch.setattr(federation, "TIMEOUT_SECONDS", 0.2)
    install("other", "sleep 600 &\nsleep 600")
    assert (
        "did not finish"
        in federation.federate(OURS, ["other"], cordon_breach)["siblings"][0]["error"]
    )


def mutations(value):
    """Each copy of a JSON value that has one part removed, added or replaced."""
    yield from (None, True, False, 0, 7, "", "x", "-x", [], {}, ["x", "x"])
    if isinstance(value, dict):
        yield value | {"surprise": 1}
        for key, member in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: changed} for changed in mutations(member))
    elif isinstance(value, list):
        for at, member in enumerate(value):
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in mutations(member))


def test_the_contract_check_agrees_with_cordon_s_schema(cordon_schema):
    for document in mutations(DEPLOYER):
        breach = cordon_breach(document)
        assert breach.startswith("$") != cordon_schema.is_valid(document), (breach, document)


@pytest.mark.parametrize(
    ("change", "breach"),
    [
        (lambda ship: ship.update(name="status"), "two commands are named 'status'"),
        (lambda ship: ship["args"].append(ship["args"][0]), "two arguments named 'SERVICE'"),
        (lambda ship: ship["args"][2]["flags"].append("-e"), "two arguments named '-e'"),
        (lambda ship: ship["args"][1].update(name="--other"), "not among its own flags"),
        (lambda ship: ship["args"][2].update(metavar="X"), "takes no value"),
    ],
)
def test_the_rules_beyond_the_schema(change, breach):
    document = copy.deepcopy(DEPLOYER)
    change(document["commands"][1])
    assert breach in next(cordon.name_breaches(document))

"""`require` in the config: how it is read, and how a gate holds a change to it."""

import pytest

from checkyourself.assess.loosening import config_loosenings
from checkyourself.documents.config import read_config
from checkyourself.documents.validation import config_violations, schema_violations
from checkyourself.engine.scan import scan
from checkyourself.model.config import Requirement
from checkyourself.model.document import Document
from checkyourself.rules.catalogue import all_rules
from tests.support.gates import run_gate
from tests.support.notes import notes_app, route

CONFIG = ".checkyourself.yml"
RULE = {CONFIG: "require: [{paths: /api/admin/**, guard: only}]"}
KEEPS = route("/admin/a", "door", 'only("ADMIN")')
BREAKS = route("/admin/b", "door")


def read(entries):
    return read_config(f"require: {entries}".encode(), CONFIG, all_rules())


def rules_blocking(result):
    return [change.finding.rule for change in result.diff.regressions]


def test_an_entry_is_read_as_people_write_it():
    config, problems = read("[{Guard: ['@auth.staff', 'only()'], methods: post, paths: ./src}]")

    assert problems == []
    assert config.require == (Requirement(("staff", "only"), paths=("src",), methods=("POST",)),)
    assert schema_violations("config", {"require": [{"tables": "*", "filter": ["a"]}]}) == []


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ("{guard: a}", "require must be a list"),
        ("[a]", "require[0] must be a mapping"),
        ("[{path: /a, guard: a}]", "unknown key 'path' in require[0]. Did you mean 'paths'?"),
        ("[{paths: /a}]", "needs either `guard`, or both `tables` and `filter`"),
        ("[{tables: a}]", "needs either"),
        ("[{guard: a, tables: a, filter: b}]", "needs either"),
        ("[{guard: a, paths: []}]", "require[0].paths is or has an empty value"),
        ("\n- guard: a\n  paths:", "require[0].paths is or has an empty value"),
        ("\n- guard: a\n  paths:\n  - !/login\n", "put quotes around a pattern"),
        ("\n- tables: *\n  filter: a", "Put quotes around a value that starts with `*`"),
        ("[{guard: a, methods: [SEND]}]", "Use one of GET"),
        ("[{guard: only('admin')}]", "give that call a name"),
    ],
)
def test_a_wrong_entry_is_named_and_left_out(entries, said):
    config, [problem] = read(entries)

    assert config.require == () and said in problem
    if "*" not in entries:
        assert config_violations(Document(CONFIG, f"require: {entries}".encode()), all_rules())


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        ("{guard: a}", "", 1),
        ("{guard: a}", "{guard: b}", 1),
        ("{guard: a}", "{guard: [a, b]}", 1),
        ("{guard: a}", "{guard: a, paths: /x}", 1),
        ("{guard: a}", "{guard: a, paths: '!/x'}", 1),
        ("{guard: a}", "{guard: a, methods: POST}", 1),
        ("{guard: a}", "{tables: '*', filter: a}", 1),
        ("{guard: a, paths: [/x, /y]}", "{guard: a, paths: [/x]}", 1),
        ("{guard: a, paths: [/x]}", "{guard: a, paths: [/x, '!/x/y']}", 1),
        ("{guard: a, paths: ['!/x/y', /x]}", "{guard: a, paths: [/x, '!/x/y']}", 1),
        ("{tables: [a, b, c], filter: x}", "{tables: a, filter: x}", 2),
        ("{tables: '*', filter: x}", "{tables: a, filter: x}", 1),
        ("{tables: a, filter: x}", "{tables: a, filter: [x, y]}", 1),
        ("", "{guard: a}", 0),
        ("{guard: [a, b], methods: POST, paths: /x}", "{guard: a, reason: Why}", 0),
        ("{guard: a, paths: [/x, '!/x/y']}", "{guard: a, paths: [/x, /z]}", 0),
        ("{tables: [a, b], filter: x}", "{tables: b, filter: x}, {tables: a, filter: x}", 0),
    ],
)
def test_asking_for_less_is_a_loosening(before, after, count):
    base, head = (read(f"[{entries}]")[0] for entries in (before, after))

    assert [one.kind for one in config_loosenings(base, head, all_rules())] == ["require"] * count


def test_a_change_cannot_take_back_the_rule_that_it_breaks(repo):
    repo.commit(notes_app(KEEPS) | RULE)
    repo.change(notes_app(KEEPS, BREAKS) | {CONFIG: None})

    result = run_gate(repo)

    assert rules_blocking(result) == ["required-guard-missing"]
    assert [(w.kind, w.target) for w in result.waivers_added] == [
        ("require", "only for /api/admin/**")
    ]
    assert not run_gate(repo, trust_waivers=True).blocked


@pytest.mark.parametrize("approved", [False, True])
def test_a_new_rule_blocks_no_old_code(repo, approved):
    repo.commit(notes_app(KEEPS, BREAKS))
    repo.change(RULE)

    assert not run_gate(repo, trust_waivers=approved).blocked
    assert "required-guard-missing" in {finding.rule for finding in scan(repo.path).findings}


def test_an_old_breach_may_move_but_not_multiply(repo):
    rules = {
        CONFIG: "require: [{guard: only}, {tables: note, filter: id}, {tables: note, filter: user}]"
    }
    repo.commit(notes_app(KEEPS, BREAKS) | rules)
    repo.change(notes_app(BREAKS.replace("/b", "/c"), KEEPS))
    assert not run_gate(repo).blocked

    repo.commit(notes_app(KEEPS, BREAKS, BREAKS.replace("/b", "/c")))
    assert rules_blocking(run_gate(repo)) == ["required-filter-missing", "required-guard-missing"]


def test_a_slip_is_told_to_the_change_that_writes_it(repo):
    repo.commit(notes_app(KEEPS))
    repo.change({CONFIG: RULE[CONFIG].replace("admin", "admn")})

    result = run_gate(repo)

    assert not result.blocked
    assert "`/api/admn/**` matches the URL of no entry point" in " ".join(result.notes)


def test_a_root_config_speaks_of_each_folder_of_a_monorepo(repo):
    app = notes_app(KEEPS, BREAKS)
    repo.write({f"apps/{name}/{path}": text for name in "ab" for path, text in app.items()})
    repo.write(
        {CONFIG: "require: [{paths: apps/a/src, guard: only}, {paths: apps/c, guard: only}]"}
    )

    def found(folder):
        return sorted(f.rule for f in scan(repo.path / folder).findings if "require" in f.rule)

    assert found("apps/a") == ["required-guard-missing", "requirement-unmatched"]
    assert found("apps/b") == ["requirement-unmatched"]

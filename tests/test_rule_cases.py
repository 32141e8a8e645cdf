import codecs

import pytest

from checkyourself.engine.checking import run_checks
from checkyourself.model.config import CONFIG_NAMES
from checkyourself.rules.catalogue import all_rules
from tests.support.cases import all_cases
from tests.support.projects import findings_between, findings_in, project_of

CASES = all_cases()


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case.rule}: {case.title}")


def findings_of(case, saved=str):
    base, head = ({p: saved(text) for p, text in side.items()} for side in (case.base, case.files))
    return findings_between(base, head, case.rule) if case.before else findings_in(head, case.rule)


def place(finding):
    return finding.path, finding.location.line if finding.location else 0, finding.severity.value


@each(CASES)
def test_the_rule_fires_where_marked_and_nowhere_else(case):
    found = findings_of(case)

    assert sorted(map(place, found)) == sorted(expected[:3] for expected in case.expected)
    for expected in case.expected:
        here = [f for f in found if place(f) == expected[:3]]
        said = " ".join(text for f in here for text in (f.title, f.risk, f.fix, *f.evidence))
        assert expected.words in said


@each(CASES)
def test_a_file_saved_on_windows_gives_the_same_findings(case):
    def on_windows(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    assert findings_of(case, on_windows) == findings_of(case)


@each([case for case in CASES if not case.before])
def test_facts_reused_from_the_other_side_change_nothing(case):
    files = case.files
    alone = findings_in(files, case.rule)

    for path in files.keys() - CONFIG_NAMES:  # Both sides of a gate have one config.
        base = project_of({**files, path: ""})
        run_checks(base, [case.rule])
        assert run_checks(project_of(files, base), [case.rule]).findings == alone


@pytest.mark.parametrize("rule", sorted(all_rules()))
def test_every_rule_has_cases_that_fire_and_cases_that_stay_quiet(rule):
    assert {bool(case.expected) for case in CASES if case.rule == rule} == {True, False}

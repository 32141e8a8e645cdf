import pytest

from checkyourself.assess.diff import diff_of, pair
from checkyourself.assess.inheritance import inherit
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location, Member, Severity, Status
from tests.support.diffs import diff


def finding(id, severity="P0", status="open", **fields):
    return Finding(Severity(severity), "C2", "Title", id=id, status=Status(status), **fields)


@pytest.mark.parametrize(
    ("old", "new", "types"),
    [
        (None, ("P1", "open"), ["newly_open"]),
        (None, ("P2", "open"), []),
        (None, ("P0", "suppressed"), []),
        (("P1", "fixed"), ("P1", "proposed"), ["reopened"]),
        (("P2", "open"), ("P1", "open"), ["severity_escalated"]),
        (("P1", "open"), ("P0", "open"), ["severity_escalated"]),
        (("P3", "open"), ("P2", "open"), []),
        (("P0", "open"), ("P1", "open"), []),
        (("P0", "open"), ("P0", "approved"), []),
    ],
)
def test_regressions(old, new, types):
    result = diff([finding("a", *old)] if old else [], [finding("a", *new)], Severity.P1)

    assert [change.type for change in result.regressions] == types
    assert result.regression == bool(types)


def test_a_finding_that_only_changes_to_a_resolved_status_is_resolved():
    result = diff([finding("a")], [finding("a", status="deferred")], Severity.P1)

    assert [f.status for f in result.resolved] == ["deferred"]


def test_fixing_one_finding_does_not_pay_for_another():
    result = diff([finding("a")], [finding("b")], Severity.P1)

    assert (result.regression, result.count_regression) == (True, False)


@pytest.mark.parametrize(("secret", "paired"), [(False, 1), (True, 0)])
def test_all_but_secrets_pair_by_rule_and_place(secret, paired):
    same = {"rule": "r", "place": "POST /pay", "secret": secret}

    pairing = pair([finding("a", fingerprint="1", **same)], [finding("b", fingerprint="2", **same)])

    assert len(pairing.pairs) == paired


def test_of_two_alike_the_one_at_a_new_place_is_new():
    def route(id, place):
        return finding(id, fingerprint="1", rule="r", place=place)

    pairing = pair([route("a", "/old")], [route("b", "/copy"), route("c", "/old")])

    assert [f.place for f in pairing.added] == ["/copy"]


@pytest.mark.parametrize(
    ("skipped", "hidden"),
    [
        (Skipped("a.ts", "Unread"), True),
        (Skipped("a.ts", "Syntax error", ("S05",)), True),
        (Skipped("a.ts", "Syntax error", ("S06",)), False),
        (Skipped("a.ts", "One statement", ("S05",), line=9), False),
    ],
)
def test_what_hides_in_a_skipped_file_is_not_resolved(skipped, hidden):
    only = [finding("a", surface="S05", location=Location("a.ts"))]

    assert inherit(pair(only, []), [], [skipped]).gone == ([] if hidden else only)


def test_a_member_that_either_parent_of_a_merge_has_is_old():
    def settings(*names):
        return [finding("a", members=tuple(Member(name, name, Severity.P0) for name in names))]

    def regressions(head):
        parents = [pair(settings("x", name), head) for name in ("ours", "theirs")]
        return diff_of(inherit(parents[0], parents[1:], []), Severity.P1).regressions

    assert regressions(settings("x", "ours", "theirs")) == ()
    assert len(regressions(settings("x", "ours", "theirs", "new"))) == 1

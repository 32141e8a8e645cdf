"""Renaming, extracting, commenting, moving and re-exporting change no handler's verdict."""

import pytest

from tests.support.projects import findings_in
from tests.support.rewrites import REWRITES, cases_of, changed_verdicts, share_of, variants

SEEDS = range(2)
CASES = cases_of("handlers")
# The comment is what these findings are about.
ABOUT_A_COMMENT = [c for c in CASES if any("commented out" in e.words for e in c.expected)]
HOLLOW = """import express from "express";
import { db } from "@acme/db";
const NAME = (req, res, next) => next();
express().delete("/orders/:id", NAME, (req) => db.order.delete({ where: { id: req.params.id } }));
"""


@pytest.mark.parametrize("rewrite", REWRITES)
def test_no_verdict_changes(rewrite):
    cases = [c for c in CASES if rewrite != "remove comments" or c not in ABOUT_A_COMMENT]
    cases = share_of(cases, rewrite)
    changed = [report for case in cases for report in changed_verdicts(case, rewrite, SEEDS)]

    assert not changed, "\n".join(changed)


@pytest.mark.parametrize("case", ABOUT_A_COMMENT, ids=lambda case: case.title)
def test_removing_a_commented_out_guard_leaves_its_handlers_reported(case):
    (changed,) = variants(case, "remove comments", [0])

    assert [finding.severity for finding in findings_in(changed, "handler-no-auth")] == ["P0"]


@pytest.mark.parametrize(("name", "is_the_cause"), [("requireAuth", True), ("proceed", False)])
def test_a_guards_name_adds_the_cause_and_decides_nothing_else(name, is_the_cause):
    files = {"server.js": HOLLOW.replace("NAME", name)}

    assert [finding.severity for finding in findings_in(files, "handler-no-auth")] == ["P0"]
    assert bool(findings_in(files, "auth-disabled")) is is_the_cause

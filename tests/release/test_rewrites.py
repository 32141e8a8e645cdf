"""Renaming, extracting, commenting, moving and re-exporting change no verdict on a release."""

import pytest

from tests.support.rewrites import REWRITES, cases_of, changed_verdicts


@pytest.mark.parametrize("rewrite", REWRITES)
def test_no_verdict_changes(rewrite):
    changed = [
        report for case in cases_of("release") for report in changed_verdicts(case, rewrite, [0])
    ]

    assert not changed, "\n".join(changed)

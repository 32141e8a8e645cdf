"""Replays a repository's last first-parent commits through the gate, and prints each block.

The gate is the diff of two scans plus the history findings. So each commit is scanned once, reusing
the facts of the one before, and the gate itself gives the verdict wherever anything is new.
"""

import argparse
import gc
from collections import Counter

from checkyourself.assess.diff import diff_of, pair
from checkyourself.engine.checking import enabled_rules, run_checks
from checkyourself.engine.gate import GateOptions, gate
from checkyourself.engine.history import history_findings
from checkyourself.model.config import Config
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Severity
from checkyourself.project.facts import Project
from checkyourself.source.comparison import against
from checkyourself.source.repository import require_repository

RULES = {id for id, rule in enabled_rules(Config(), False).items() if rule.severity <= Severity.P1}


def missing_blobs(repository, oldest):
    """What a partial copy lacks, such as its largest files. Those are left out."""
    listing = ("rev-list", "--objects", "--missing=print", "--no-object-names")
    lines = repository.git.run(*listing, f"{oldest}..HEAD")
    lines += repository.git.run(*listing, "--max-count=1", oldest)
    return {line[1:] for line in lines.decode().split() if line.startswith("?")}


def replay(path, count):
    """Yields each commit with its regressions, or with the error that stopped the gate."""
    repository = require_repository(path)
    listing = ("rev-list", "--first-parent", "--reverse", f"--max-count={count + 1}", "HEAD")
    oldest, *commits = repository.git.run(*listing).decode().split()
    missing = missing_blobs(repository, oldest)

    def compare(base, head):
        comparison = against(repository, base, head)
        for side in (comparison.base.snapshot, comparison.head.snapshot):
            side.files = {path: blob for path, blob in side.files.items() if blob not in missing}
        return comparison

    before = Project(compare(oldest, oldest).head.snapshot, Config())
    old = run_checks(before, RULES).findings
    for commit in commits:
        comparison = compare(f"{commit}~", commit)
        after = Project(comparison.head.snapshot, Config(), before)
        new = run_checks(after, RULES).findings
        try:
            suspect = diff_of(pair(old, new), Severity.P1).regression
            if suspect or history_findings(comparison, [after, before], RULES):
                yield commit, gate(comparison, GateOptions()).diff.regressions
            else:
                yield commit, ()
        except UserError as error:
            yield commit, error
        before.snapshot.close()
        comparison.close()
        before, old = after, new


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=200)
    arguments = parser.parse_args()
    gc.set_threshold(1_000_000, 2, 2)  # As the command does.
    total = Counter()
    for path in arguments.repositories:
        tally = Counter()
        for commit, result in replay(path, arguments.commits):
            if isinstance(result, UserError):
                tally["could not run"] += 1
                print(f"{commit[:10]} could not run: {result}")
                continue
            tally["block" if result else "pass"] += 1
            for finding, kind in result:
                what = f"{finding.severity} {finding.rule} {finding.location}"
                print(f"{commit[:10]} {kind} {what} {finding.title}", flush=True)
        print(f"{path}: {dict(tally)}", flush=True)
        total += tally
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()

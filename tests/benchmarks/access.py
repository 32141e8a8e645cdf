"""Measures the gate on labelled changes to access. Each line of a label file is a JSON object.

A slip or a refactor has `id`, `app`, `kind`, `expect` ("block" or "pass") and `edits`, a list of
`path`, `old` and `new`. A fix has `id`, `app`, `kind` and `commit`: it should pass as it was made,
and block when it is reversed. `app` names a clone in the folder of apps.
"""

import argparse
import gc
import json
from collections import Counter
from itertools import groupby
from pathlib import Path

from checkyourself.engine.checking import run_checks
from tests.benchmarks.apps import RULES, App, difference, edited


def verdicts(app, labels):
    """Yields each label's id, its kind, whether it should block, and the gate's diff."""
    known = None
    for label in labels:
        if "commit" in label:
            before = app.at(f"{label['commit']}~", known)
            run_checks(before, RULES)
            known = app.at(label["commit"], before)
            yield label["id"], "fix, as made", False, difference(before, known)
            yield label["id"], "fix, reversed", True, difference(known, before)
            before.snapshot.close()
            known.snapshot.close()
            continue
        if known is None:
            run_checks(known := app.at("HEAD"), RULES)
        diff = difference(known, edited(known, label["edits"]))
        yield label["id"], label["kind"], label["expect"] == "block", diff


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("only", nargs="*", help="the starts of the ids to run")
    options = parser.parse_args()
    labels = [json.loads(line) for line in options.labels.read_text("utf-8").splitlines()]
    chosen = (label for label in labels if label["id"].startswith(tuple(options.only) or ""))
    right, total = Counter(), Counter()
    gc.disable()
    for name, group in groupby(sorted(chosen, key=lambda one: one["app"]), lambda one: one["app"]):
        for id, kind, should_block, diff in verdicts(App(options.apps / name), group):
            is_right = bool(diff.regressions) == should_block
            right[kind] += is_right
            total[kind] += 1
            said = [change.finding for change in diff.regressions] or diff.added
            titles = " | ".join(f"{f.severity} {f.rule} {f.title}" for f in said[:2])
            print("right" if is_right else "WRONG", id, kind, titles, sep="\t", flush=True)
        gc.collect()
    for kind in sorted(total):
        print(f"{kind}: {right[kind]} of {total[kind]} right")


if __name__ == "__main__":
    main()

"""Replays the last changes that touch a migration through the rules that judge migrations.

Each commit on the first-parent line is compared with its parent. No other rule runs.
"""

import argparse
import gc
import time
from collections import Counter

from checkyourself.database.migrations.release import releases
from checkyourself.engine.checking import run_change_checks
from checkyourself.model.finding import Severity
from checkyourself.project.change import Change
from checkyourself.rules.catalogue import all_rules
from tests.benchmarks.apps import App

RULES = {id for id, rule in all_rules().items() if rule.of_change and rule.surface == "S06"}
MIGRATIONS = ("*migration*/*.sql", "*migration*/*.py", "*versions/*.py", "*drizzle/*.sql")
MODELS = ("*.prisma", "*models.py", "*models/*.py", "*schema.ts")


def changes(app, patterns, count):
    """Oldest first, each side reusing the facts of the one before."""
    listing = ("rev-list", "--first-parent", "--min-parents=1", f"--max-count={count}", "HEAD")
    head = None
    for commit in reversed(app.git(*listing, "--", *patterns).decode().split()):
        base = app.at(app.git("rev-parse", f"{commit}^").decode().strip(), head)
        head = app.at(commit, base)
        yield commit, Change(base, head)
        base.snapshot.close()
        head.snapshot.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--changes", type=int, default=100)
    parser.add_argument("--models", action="store_true", help="take those that touch a model")
    parser.add_argument("--warnings", action="store_true", help="print the P2 findings too")
    arguments = parser.parse_args()
    gc.set_threshold(1_000_000, 2, 2)  # As the command does.
    total = Counter()
    for path in arguments.repositories:
        tally, start = Counter(), time.process_time()
        patterns = MODELS if arguments.models else MIGRATIONS
        for commit, change in changes(App(path), patterns, arguments.changes):
            found = run_change_checks([change], RULES)
            tally.update(f"{f.severity} {f.rule}" for f in found)
            tally["changes"] += 1
            tally["with a migration"] += bool(releases(change))
            tally["blocked"] += any(f.severity <= Severity.P1 for f in found)
            for f in found:
                if arguments.warnings or f.severity <= Severity.P1:
                    print(f"{commit[:10]} {f.severity} {f.rule} {f.location} {f.title}", flush=True)
        print(f"{path}: {dict(tally)} in {time.process_time() - start:.0f} s", flush=True)
        total += tally
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()

"""Replays a repository's last first-parent commits through the gate, and prints each block.

Each scan reuses the facts of the one before.
"""

import argparse
import gc
import math
import time
from collections import Counter

from checkyourself.access.handlers import all_handlers
from checkyourself.engine.history import history_findings
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Severity
from checkyourself.project.change import Change
from checkyourself.source.comparison import against
from tests.benchmarks.apps import RULES, App, difference


def touches_server(base, head):
    """Whether it edits a file that an entry point runs, a migration or a rules file."""
    paths = Change(base, head).paths
    handlers = [*all_handlers(base), *all_handlers(head)]
    run = {h.site.path for h in handlers} | {span[0] for h in handlers for span in h.runs}
    return any(path in run or path.endswith((".sql", ".rules")) for path in paths)


def replay(app, count, start, paths):
    """Yields each commit, whether it touches server code, and what blocks it or stops the gate."""
    listing = ("rev-list", "--first-parent", "--min-parents=1", f"--max-count={count}", start)
    last, known = None, None
    for commit in reversed(app.git(*listing, "--", *paths).decode().split()):
        parent = app.git("rev-parse", f"{commit}~").decode().strip()
        after = app.at(commit, known)
        before = known if parent == last else app.at(parent, after)
        comparison = against(app.repository, parent, commit)
        try:
            found = [change.finding for change in difference(before, after).regressions]
            between = history_findings(comparison, [after, before], RULES, lambda _: None)
            found += (finding for finding in between if finding.severity <= Severity.P1)
        except UserError as error:
            found = error
        yield commit, touches_server(before, after), found
        for done in {before, known} - {None}:
            done.snapshot.close()
        comparison.close()
        last, known = commit, after


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    parser.add_argument("--seconds", type=float, default=math.inf, help="of CPU, for each app")
    parser.add_argument("--paths", nargs="*", default=[], help="only commits that touch these")
    arguments = parser.parse_args()
    gc.set_threshold(1_000_000, 2, 2)  # As the command does.
    total = Counter()
    for path in arguments.repositories:
        tally = Counter()
        deadline = time.process_time() + arguments.seconds
        chosen = arguments.commits, arguments.until, arguments.paths
        for commit, is_server, found in replay(App(path), *chosen):
            if time.process_time() > deadline:
                break
            if isinstance(found, UserError):
                tally["could not run"] += 1
                print(f"{commit[:10]} could not run: {found}")
                continue
            tally["block" if found else "pass"] += 1
            tally["touch server code"] += is_server
            for f in found:
                print(f"{commit[:10]} {f.severity} {f.rule} {f.location} {f.title}", flush=True)
        print(f"{path}: {dict(tally)}", flush=True)
        total += tally
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()

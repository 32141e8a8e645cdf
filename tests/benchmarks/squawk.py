"""Compares the locks that the gate names with squawk's, statement by statement.

Each SQL migration of a PostgreSQL app is judged as if a change had brought it alone.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from checkyourself.database.histories import histories
from checkyourself.database.migrations.layout import Layout
from checkyourself.database.migrations.locks import locks_in
from checkyourself.database.migrations.reading import steps_by_file
from checkyourself.database.migrations.required import required_in
from checkyourself.database.migrations.rollout import Rollout
from checkyourself.database.migrations.runners import POSTGRES, dialect_of
from checkyourself.database.sql.script import split_script
from tests.benchmarks.apps import App

KINDS = {
    "require-concurrent-index-creation": "lock",
    "disallowed-unique-constraint": "lock",
    "adding-serial-primary-key-field": "lock",
    "adding-foreign-key-constraint": "lock",
    "constraint-missing-not-valid": "lock",
    "adding-not-nullable-field": "lock",
    "changing-column-type": "lock",
    "adding-field-with-default": "lock",
    "adding-required-field": "required",
}


def start_of(project, path, line):
    """The first line of the statement that holds a line."""
    starts = (start for start, _ in split_script(project.text(path).decode()))
    return max((start for start in starts if start <= line), default=line)


def theirs(project, files, command):
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(files):
            Path(folder, f"{number}.sql").write_bytes(project.text(path))
        argv = [
            *command,
            "--reporter=json",
            "--assume-in-transaction",
            "--pg-version=15.0",
            "*.sql",
        ]
        warnings = json.loads(subprocess.run(argv, cwd=folder, capture_output=True).stdout)
    for warning in (warning for warning in warnings if warning["rule_name"] in KINDS):
        path = files[int(Path(warning["file"]).stem)]
        yield KINDS[warning["rule_name"]], path, start_of(project, path, warning["line"] + 1)


def ours(project, history):
    layout = Layout()
    for path, steps in steps_by_file(project, history).items():
        rollout = Rollout(layout, steps)
        found = [("lock", lock.step) for lock in locks_in(rollout, False, True)]
        found += (("required", required.step) for required in required_in(rollout))
        yield from ((kind, path, start_of(project, path, step.line)) for kind, step in found)
        layout = rollout.after


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--command", default="squawk", help="how to run it")
    arguments = parser.parse_args()
    total = Counter()
    for repository in arguments.repositories:
        project = App(repository).at("HEAD")
        for history in histories(project):
            if history.files[0].endswith(".sql") and dialect_of(project, history) == POSTGRES:
                mine = set(ours(project, history))
                other = set(theirs(project, history.files, arguments.command.split()))
                total.update(migrations=len(history.files), both=len(mine & other))
                for who, only in (("only ours", mine - other), ("only squawk", other - mine)):
                    for kind, path, line in sorted(only):
                        total[who] += 1
                        sql = dict(split_script(project.text(path).decode())).get(line, "")
                        print(f"{who}\t{kind}\t{path}:{line}\t{' '.join(sql.split())[:200]}")
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()

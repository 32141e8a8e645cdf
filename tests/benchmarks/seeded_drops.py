"""Drops and renames random columns of real apps, and counts how many the gate blocks.

The field is taken out of its model too, so that only the rest of the code can give it away. A
plain search of the text, which shares nothing with the rules, says which are still used.
"""

import argparse
import random
import re
from collections import Counter

from checkyourself.database.histories import histories, revision_of
from checkyourself.database.migrations.layout import layout_of
from checkyourself.database.schema.tables import schema_of
from checkyourself.database.uses.models import TOOLS, place_of
from checkyourself.engine.checking import run_change_checks
from checkyourself.languages.files import file_info
from checkyourself.project.change import Change
from checkyourself.project.paths import CODE
from tests.benchmarks.apps import App, edited

RULES = {"removed-but-still-used", "migration-destructive"}


def migration(project, history, picks):
    """Its path and its text. Every other column is renamed."""
    tool = history.tool if history else "Drizzle"
    forms = {
        "Django": (
            'migrations.RemoveField("{m}", "{f}"),',
            'migrations.RenameField("{m}", "{f}", "zz{n}"),',
        ),
        "Alembic": (
            'op.drop_column("{t}", "{c}")',
            'op.alter_column("{t}", "{c}", new_column_name="zz{n}")',
        ),
    }.get(
        tool, ('alter table "{t}" drop "{c}" cascade;', 'alter table "{t}" rename "{c}" to zz{n};')
    )
    body = "".join(
        "    "
        f"{forms[n % 2].format(m=model.name, f=c.name, t=model.stored_as, c=c.stored_as, n=n)}\n"
        for n, (model, c) in enumerate(picks)
    )
    if tool == "Django":
        return (
            f"{history.folder}/9999_z.py",
            f"class Migration(migrations.Migration):\n  operations = [\n{body}]",
        )
    if tool == "Alembic":
        start = f"revision = 'z'\ndown_revision = '{revision_of(project, history.files[-1])}'\n"
        return f"{history.folder}/z.py", f"{start}def upgrade():\n{body}"
    folder = history.folder if history else "drizzle"
    return f"{folder}/99990101000000_z{'/migration' * (tool == 'Prisma')}.sql", body


def without_fields(project, picks):
    """Each field gets another name, and is stored under that."""
    texts = {}
    for n, (model, column) in enumerate(picks):
        if model.source in TOOLS:
            lines = texts.setdefault(model.path, project.text(model.path).decode().split("\n"))
            row = place_of(project, model, column.name).line - 1
            lines[row] = re.sub(rf"\b({column.name}|{column.stored_as})\b", f"zz{n}", lines[row])
    return {path: "\n".join(lines) for path, lines in texts.items()}


def searched(texts, model, column):
    name, field = re.escape(model.name), re.escape(column.name)
    pattern = {
        "SQL": rf"""from\(.{name}.\)(?:(?!from\(|await|;)[\s\S])*?['",{{]\s*{field}\s*['",:]""",
        "Prisma": rf"\.{name[0].lower()}{name[1:]}\.\w+\(\{{(?:(?!\}}\))[\s\S])*?[\s{{]{field}[:,]",
        "Django": rf"\b{name}\.objects\.[^\n]*[(\s'\"-]{field}(?:__\w+)?[='\"]",
    }.get(model.source, rf"\b{name}\.{field}\b")
    return next((path for path, text in texts.items() if re.search(pattern, text)), None)


def candidates(project, history):
    layout = layout_of(project, history) if history else None
    for model in schema_of(project).tables:
        if model.path and (layout is None or layout.has(model.stored_as)):
            for column in model.columns:
                is_own = place_of(project, model, column.name) != place_of(project, model)
                if not column.primary and (is_own or model.source == "SQL"):
                    yield model, column


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--columns", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    total = Counter()
    for path in arguments.repositories:
        base, tally = App(path).at("HEAD"), Counter()
        history = max(histories(base), key=lambda history: len(history.files), default=None)
        columns = list(candidates(base, history))
        picks = random.Random(arguments.seed).sample(columns, min(arguments.columns, len(columns)))
        texts = dict([migration(base, history, picks)]) | without_fields(base, picks)
        head = edited(base, [{"path": p, "old": "", "new": text} for p, text in texts.items()])
        blocks = [f for f in run_change_checks([Change(base, head)], RULES) if f.severity == "P1"]
        running = (p for p in head.with_suffix(*CODE) if file_info(head, p).is_shipped)
        code = {p: head.text(p).decode() for p in running if not file_info(head, p).is_tooling}
        for model, column in picks:
            label = f"{model.stored_as}.{column.stored_as}"
            block = next((finding for finding in blocks if finding.place == label), None)
            seen = searched(code, model, column)
            verdict = f"{'used' if seen else 'not seen'}, {'blocked' if block else 'passed'}"
            tally[verdict] += 1
            if bool(seen) != bool(block):
                print(f"{verdict}: {label} {seen or block.evidence[1]}")
        print(f"{path}: {dict(tally)}", flush=True)
        total += tally
    print(f"In all: {dict(total)}")


if __name__ == "__main__":
    main()

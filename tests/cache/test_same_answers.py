"""Whatever happens to a project, facts that are reused are those that a cold run gives."""

import random
import re

import pytest

from checkyourself.access import follow
from checkyourself.access.handlers import all_handlers
from checkyourself.engine.cache.facts import load, save
from checkyourself.engine.checking import run_checks
from checkyourself.engine.scoring import own_rows
from checkyourself.rules.catalogue import all_rules
from tests.support.cases import FOLDER, read_cases
from tests.support.projects import project_of

CODE = (".js", ".ts", ".tsx", ".py")
FILES = sorted(FOLDER.glob("*/*.md"))


def answers(project):
    """A case's number only tells it from the handler's others."""
    found, skipped = run_checks(project, all_rules())
    handlers = [
        h._replace(effects=tuple(e._replace(case=bool(e.case)) for e in h.effects))
        for h in all_handlers(project)
    ]
    return found, skipped, handlers, own_rows(project, found, skipped)


def with_a_line_edited(rng, files, edit):
    path = rng.choice([path for path in files if path.endswith(CODE)] or list(files))
    lines = files[path].splitlines(keepends=True) or [""]
    at = rng.randrange(len(lines))
    lines[at] = edit(lines[at], "#" if path.endswith(".py") else "//")
    return files | {path: "".join(lines)}


def another_word(rng, line):
    """Of the same length, so that nothing moves."""
    words = re.findall(r"[a-z]{3,}", line)
    return line.replace(word := rng.choice(words), word[::-1], 1) if words else line


def renamed(rng, files):
    old = rng.choice(list(files))
    new = re.sub(r"(\.\w+)$", r"2\1", old)
    return {new if path == old else path: text for path, text in files.items()}


def steps(rng, cases):
    """Each yields the files and the config's settings. Another case stands for another branch."""
    files, settings = rng.choice(cases).files, {}
    for _ in range(6):
        yield files, settings
        match rng.randrange(9):
            case 0 | 1:
                files = with_a_line_edited(rng, files, lambda line, mark: f"{mark} Moved.\n{line}")
            case 2:
                files = with_a_line_edited(rng, files, lambda line, _: line * 2)
            case 3:
                files = with_a_line_edited(rng, files, lambda *_: "")
            case 4:
                files = with_a_line_edited(rng, files, lambda line, _: another_word(rng, line))
            case 5:
                files = renamed(rng, files)
            case 6:
                settings = rng.choice([{"guards": ("check",)}, {"exclude": (min(files),)}, {}])
            case _:
                files = rng.choice(cases).files


def cases_of(rng):
    family = rng.choice(["handlers", "handlers", "access", "database", "browser", "secrets"])
    file = rng.choice([file for file in FILES if file.parent.name == family])
    return [case for case in read_cases(file) if case.templates]


@pytest.mark.parametrize("seed", range(24))
def test_a_warm_run_gives_what_a_cold_one_does(seed, tmp_path):
    rng, file, last = random.Random(seed), tmp_path / "facts", None
    for files, settings in steps(rng, cases_of(rng)):
        cold = answers(project_of(files, **settings))
        warm = project_of(files, **settings)
        load(file, [warm])
        assert answers(warm) == cold
        save(file, warm)

        # As the other side of a gate, which shares its config.
        other = last if last and last.config == warm.config else None
        last = project_of(files, other, **settings)
        assert answers(last) == cold


APP = {
    "package.json": '{"dependencies": {"express": "5", "@prisma/client": "6"}}',
    "app.js": """\
import express from "express";
import { removeNote, listNotes } from "./notes.js";
const app = express();
app.get("/notes", async (req, res) => res.json(await listNotes(req.query.tag)));
app.delete("/notes/:id", async (req, res) => res.json(await removeNote(req.params.id)));
""",
    "notes.js": """\
import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();

export function listNotes(tag) {
  return prisma.note.findMany({ where: { tag } });
}

export function removeNote(id) {
  return prisma.note.delete({ where: { id } });
}
""",
}


@pytest.mark.parametrize("is_on_disk", [True, False])
@pytest.mark.parametrize(
    ("path", "old", "new", "again"),
    [
        ("notes.js", "const prisma", "// The one client.\nconst prisma", []),
        ("notes.js", "const prisma", "export function unused() {}\nconst prisma", []),
        ("notes.js", "{ tag }", "{ tag, hidden: false }", ["GET"]),
        ("app.js", "app.get(", 'app.put("/ping", (req, res) => res.end());\napp.get(', ["PUT"]),
    ],
)
def test_only_the_handlers_that_run_edited_code_are_followed_again(
    path, old, new, again, is_on_disk, tmp_path, monkeypatch
):
    edited, first = APP | {path: APP[path].replace(old, new)}, project_of(APP)
    answers(first)
    expected, followed, real = answers(project_of(edited)), [], follow.followed
    monkeypatch.setattr(follow, "followed", lambda p, e: followed.append(e.method) or real(p, e))

    second = project_of(edited, None if is_on_disk else first)
    if is_on_disk:
        save(tmp_path / "facts", first)
        load(tmp_path / "facts", [second])

    assert answers(second) == expected
    assert followed == again

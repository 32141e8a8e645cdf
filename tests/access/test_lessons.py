"""A fix never blocks itself: what the head teaches about the app applies to the base too."""

from tests.support.gates import run_gate
from tests.support.notes import ROUTES, notes_app

SCHEMA = {"prisma/schema.prisma": "model Note {\n  id String @id\n  crew String\n}\n"}


def by_id(method, verb, kept=""):
    return (
        f'router.{method}("/notes/:id", door, async (req, res) => {{\n'
        f"  await db.note.{verb}({{ where: {{ id: req.params.id{kept} }} }});\n"
        "  res.sendStatus(204);\n"
        "});\n"
    )


UNKEPT = by_id("delete", "deleteMany")
FIXED = by_id("put", "updateMany", ", crew: req.user.id")


def open_findings(result):
    return [f.place for f in result.findings if f.rule == "missing-ownership-check"]


def test_a_fix_of_one_route_does_not_block_on_the_flaw_that_it_reveals_in_another(repo):
    repo.commit(SCHEMA | notes_app(UNKEPT, by_id("put", "updateMany")))
    repo.change({ROUTES: notes_app(UNKEPT, FIXED)[ROUTES]})

    result = run_gate(repo, fail_on="P2")

    assert open_findings(result) == ["DELETE /api/notes/:id"]
    assert not result.blocked


def test_a_flaw_that_the_same_change_writes_still_blocks(repo):
    repo.commit(SCHEMA | notes_app(by_id("put", "updateMany")))
    repo.change({ROUTES: notes_app(UNKEPT, FIXED)[ROUTES]})

    result = run_gate(repo, fail_on="P2")

    assert [change.finding.place for change in result.diff.regressions] == open_findings(result)
    assert result.blocked

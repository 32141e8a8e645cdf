"""A name may spare a handler a finding, and never earns its surface a Pass."""

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.model.coverage import Missing
from checkyourself.rules.handlers import coverage
from tests.support.notes import notes_app
from tests.support.projects import findings_in, project_of

SCHEMA = """
model User {
  id String @id
  email String @unique
}
model Post {
  id String @id
  body String
  views Int
  published Boolean
  userId String
  user User @relation(fields: [userId], references: [id])
}
model Log {
  id String @id
  line String
}
model Subscriber {
  id String @id
  email String @unique
}
"""
BY_ID = "where: { id: req.body.id }"
ADD_LOG = "await db.log.create({ data: { line: req.body.line } })"
SET_VIEWS = f"await db.post.update({{ {BY_ID}, data: {{ views: req.body.n }} }})"


def handler(code, path="/x", before=""):
    return f"router.post('{path}', {before} async (req, res) => {{ {code}; res.end(); }});\n"


def app(*routes):
    return notes_app(*routes) | {"prisma/schema.prisma": SCHEMA}


def doubts(files):
    found = coverage.handlers.run(project_of(files))
    return [(o.surface, o.text) for o in found if type(o) is Missing and "only names" in o.text]


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("res.json(await db.post.findMany())", "/x"),
        ("res.json(await db.post.findMany({ select: { body: true } }))", "/x"),
        (SET_VIEWS, "/x"),
        (f"await db.log.delete({{ {BY_ID} }})", "/x"),
        ("await db.log.deleteMany()", "/x"),
        ("await db.subscriber.delete({ where: { email: req.body.email } })", "/unsubscribe"),
    ],
)
def test_what_only_a_name_excuses_is_unknown(code, path):
    files = app(handler(code, path))
    ((surface, text),) = doubts(files)

    assert surface == "S05"
    assert f"POST /api{path}" in text
    assert findings_in(files, "handler-no-auth") == []


@pytest.mark.parametrize(
    "code",
    [
        "res.json(await db.post.findMany({ where: { published: true } }))",
        f"await db.post.update({{ {BY_ID}, data: {{ views: {{ increment: 1 }} }} }})",
        "await db.log.deleteMany({ where: { line: '' } })",
        "await db.subscriber.create({ data: { email: req.body.email } })",
        ADD_LOG,
    ],
)
def test_what_structure_shows_harmless_is_no_doubt(code):
    assert doubts(app(handler(code))) == []


def test_added_rows_are_a_doubt_once_others_are_shown_them():
    shown = handler("res.json(await db.log.findMany())", "/y")

    assert [surface for surface, _ in doubts(app(handler(ADD_LOG), shown))] == ["S05"]


def test_a_handler_with_a_finding_is_no_doubt_as_well():
    files = app(handler(f"await db.post.delete({{ {BY_ID} }})"))

    assert findings_in(files, "handler-no-auth")
    assert doubts(files) == []


def test_a_counter_that_any_user_sets_in_anothers_row_is_unknown():
    assert [surface for surface, _ in doubts(app(handler(SET_VIEWS, before="door,")))] == ["S07"]


def test_an_open_model_whose_key_is_stored_is_unknown():
    ask = (
        f"const {{ apiKey }} = await db.bot.findUnique({{ {BY_ID} }});"
        "const { OpenAI } = require('openai');"
        "await new OpenAI({ apiKey }).chat.completions.create({ messages: req.body })"
    )
    found = coverage._models(project := project_of(app(handler(ask))), list(all_handlers(project)))

    assert [one.surface for one in found if isinstance(one, Missing)] == ["S19"]

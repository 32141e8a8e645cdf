"""What a gate lists under "Before you deploy"."""

import jsonschema
import pytest

from checkyourself.engine.release import release_items
from checkyourself.render.json import gate_json
from checkyourself.render.markdown import summary
from checkyourself.render.terminal.gate import gate_text
from checkyourself.render.terminal.page import Page
from tests.support.advisories import npm_app
from tests.support.gates import run_gate
from tests.support.projects import change_of
from tests.support.schemas import strict_schema

TITLE = "Before you deploy"
TEST = 'test("adds", () => {\n  expect(1 + 1).toBe(2);\n});\n'
WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: [{run: npm test}]\n"
NEW, OPTIONAL = "is newly read: set it", "is newly read, and optional"


def items(base, head):
    return {item.subject: item.detail for item in release_items(change_of(base, head))}


def test_every_view_has_each_topic(repo):
    first = {"supabase/migrations/1_notes.sql": "create table notes (id int, old text);\n"}
    checks = {"sum.test.js": TEST, ".github/workflows/ci.yml": WORKFLOW}
    repo.commit(npm_app(parse="2.0.0") | first | checks)
    repo.change(
        npm_app(parse="1.0.0", mailer="3.0.0")
        | {"src/mail.js": "export const key = process.env.MAIL_KEY;\n"}
        | {"supabase/migrations/2_tidy.sql": "alter table notes drop column old;\n"}
        | dict.fromkeys(checks)
    )

    result = run_gate(repo)

    jsonschema.validate(data := gate_json(result), strict_schema("gate"))
    listed = [
        (item["topic"], item["subject"], item["detail"]) for item in data["before_you_deploy"]
    ]
    assert listed == [
        ("setting", "MAIL_KEY", NEW),
        ("migration", "supabase/migrations/2_tidy.sql", "is to be run: it drops `notes.old`"),
        ("dependency", "mailer", "is added, at 3.0.0"),
        ("dependency", "parse", "is downgraded, from 2.0.0 to 1.0.0"),
        ("test", "sum.test.js", "is deleted"),
        ("workflow", ".github/workflows/ci.yml", "is deleted"),
    ]
    assert not result.blocked
    for text in (summary(result), gate_text(result, Page(120))):
        assert f"{TITLE} (1 setting, 1 migration, 2 dependencies, 1 deleted test file," in text
        assert all(f"`{subject}` {detail}" in text for _, subject, detail in listed)


def test_it_is_absent_when_things_only_move_or_go_up(repo):
    read = "export const key = process.env.MAIL_KEY;\n"
    repo.commit(npm_app(parse="1.0.0") | {"src/a.js": read, "sum.test.js": TEST})
    moved = {"src/a.js": None, "src/b.js": read, "sum.test.js": None, "test/add.test.js": TEST}
    repo.change(npm_app(parse="2.0.0") | moved)

    result = run_gate(repo)

    assert gate_json(result)["before_you_deploy"] == []
    assert TITLE not in summary(result) + gate_text(result, Page(120))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/a.js", "f(process.env.A_KEY, process.env.A_URL ?? '/', process.env.PORT)", None),
        ("a.py", "import os\nf(os.environ['A_KEY'], os.getenv('A_URL', '/'))", None),
        (
            "src/env.ts",
            "export const env = createEnv({ server: { A_KEY: z.string(), A_URL: z.url().optional() "
            "}, runtimeEnv: { A_KEY: process.env.A_KEY, A_URL: process.env.A_URL } })",
            None,
        ),
        (
            "src/a.ts",
            "z.object({ A_KEY: z.url(), A_URL: z.url().default('/') }).parse(process.env)",
            None,
        ),
        (
            "settings.py",
            "class Settings(BaseSettings):\n    model_config = dict(env_prefix='a_')\n"
            "    key: str\n    url: str = '/'\n",
            None,
        ),
        (
            "src/a.ts",
            "export const f = (config: ConfigService) =>\n"
            "  [config.getOrThrow<string>('A_KEY'), config.get('A_URL', '/')];",
            None,
        ),
        ("prisma/schema.prisma", 'datasource db {\n  url = env("A_KEY")\n}', {"A_KEY": NEW}),
        ("src/a.test.js", "f(process.env.A_KEY)", {}),
        ("src/a.js", "// process.env.A_KEY", {}),
    ],
)
def test_the_ways_to_read_a_setting(path, text, expected):
    both = {"A_KEY": NEW, "A_URL": OPTIONAL}

    assert items({}, {path: text}) == (both if expected is None else expected)


def test_a_setting_that_loses_its_default():
    before, after = ({"a.js": f"f(process.env.A_URL{rest})"} for rest in (" || '/'", ""))

    assert items(before, after) == {"A_URL": "no longer has a default: check that it is set"}


def test_dependencies_with_no_lock():
    before = {"package.json": '{"dependencies": {"a": "^2.0.0"}}', "requirements.txt": "c==1.10\n"}
    after = {
        "package.json": '{"dependencies": {"a": "^1.0.0"}, "devDependencies": {"b": "latest"}}',
        "requirements.txt": "c==1.9\n",
    }

    assert items(before, after) == {
        "a": "is downgraded, from 2.0.0 to 1.0.0",
        "b": "is added for development",
        "c": "is downgraded, from 1.10 to 1.9",
    }


def test_losing_the_lock_downgrades_nothing():
    manifest = {"package.json": '{"dependencies": {"a": "^1.0.0"}}'}
    before = npm_app(a="1.5.0") | manifest

    assert items(before, {"package.json": manifest["package.json"] + "\n"}) == {}

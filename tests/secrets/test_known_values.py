"""A value that any rule took for a secret is hidden everywhere."""

import json
from urllib.parse import quote

import pytest

from checkyourself.credentials.known import KnownSecrets
from checkyourself.credentials.redact import MASK, redact
from checkyourself.engine.scan import scan_snapshot
from tests.support.gates import run_gate
from tests.support.projects import MemorySnapshot
from tests.support.tokens import make_pem, make_token

RANDOM, PASSWORD = make_token("random"), make_token("password")
FLASK = {"requirements.txt": "flask\npyjwt\n"}
REACT = {
    "package.json": '{"dependencies": {"react": "18", "vite": "5", "openai": "4"}}',
    "index.html": '<script type="module" src="/src/main.jsx"></script>',
}


def quoting(value):
    """A file with a finding whose source line holds the value, where nothing names it."""
    return {
        "app.py": "import jwt\nfrom flask import Flask, request\napp = Flask(__name__)\n"
        '@app.route("/me")\ndef me():\n'
        f'    return jwt.decode(request.args["t"], "{value}", '
        'options={"verify_signature": False})\n'
    }


def signing(value):
    return {"sign.py": f'import jwt\ndef sign():\n    return jwt.encode({{"id": 1}}, "{value}")\n'}


def in_browser(code):
    return REACT | {"src/main.jsx": code}


TAKEN_BY = {
    "secret-fallback": signing,
    "env-file-committed": lambda value: {".env": f"ADMIN_PASSWORD={value}\n"},
    "secret-exposed": lambda value: {"db.txt": f"postgres://app:{value}@db.shopfront.io/app\n"},
    "secret-like-assignment": lambda value: {"partner.py": f'PARTNER_API_KEY = "{value}"\n'},
    "password-in-browser": lambda value: in_browser(
        f'const EXPECTED = "{value}";\nexport const opens = (password) => password === EXPECTED;\n'
    ),
    "mock-auth-shipped": lambda value: in_browser(
        f'const USERS = [{{ name: "a", password: "{value}" }}];\n'
        "export const login = (password) => USERS.find((u) => u.password === password);\n"
    ),
    "llm-call-from-browser": lambda value: in_browser(
        f'import OpenAI from "openai";\nconst mine = "{value}";\n'
        "export const ai = new OpenAI({ apiKey: mine });\n"
    ),
}


def scanned(files):
    return scan_snapshot(MemorySnapshot(FLASK | files), "shop")


def test_a_value_that_no_rule_took_for_a_secret_is_quoted():
    findings = scanned(quoting(RANDOM)).findings

    assert any(RANDOM in finding.excerpt for finding in findings)


@pytest.mark.parametrize("rule", TAKEN_BY)
@pytest.mark.parametrize(
    "setting", ["", "rules: {{{}: off}}", "suppress: [{{id: {}, reason: Rotated}}]"]
)
def test_it_is_hidden_in_the_whole_scan_even_if_waived_or_switched_off(rule, setting):
    config = {".checkyourself.yml": f"version: 1\n{setting.format(rule)}\n"}
    path = {f"backups/{RANDOM}.txt": "a b c d e f g h i".encode("utf-16-le")}

    result = scanned(TAKEN_BY[rule](RANDOM) | quoting(RANDOM) | config | path)

    assert any(f.rule == rule for f in result.findings) == ("off" not in setting)
    assert f"backups/{MASK}.txt" in [file.path for file in result.skipped]
    assert RANDOM[:12] not in repr(result)
    assert not any(finding.hides for finding in result.findings)


@pytest.mark.parametrize("where", ["base", "between", "head"])
@pytest.mark.parametrize("rule", ["secret-fallback", "env-file-committed"])
def test_it_is_hidden_in_a_gate_whichever_commit_holds_it(repo, where, rule):
    holder = TAKEN_BY[rule](PASSWORD)
    repo.commit(FLASK | (holder if where == "base" else {}))
    repo.change(holder)
    repo.commit(quoting(PASSWORD) | ({} if where == "head" else dict.fromkeys(holder)))

    result = run_gate(repo)

    assert "app.py" in [finding.path for finding in result.diff.added]
    assert PASSWORD not in repr(result)


@pytest.mark.parametrize("format", ["text", "json", "sarif", "markdown", "github"])
def test_no_format_prints_it(repo, format):
    repo.commit(FLASK | signing(PASSWORD))
    repo.change(quoting(PASSWORD))

    done = repo.cli("gate", "--base", "main", "--fail-on", "P3", "-v", "--format", format)

    assert done.returncode == 1 and "app.py" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr


def knowing(*values):
    known = KnownSecrets()
    for value in values:
        known.add(value.encode())
    return known


@pytest.mark.parametrize("spell", [str, str.lower, json.dumps, lambda text: quote(text, safe="")])
@pytest.mark.parametrize("written", ['Ot"ter@20/31é', 'Ot\\"ter@20/31é', "Ot%22ter%4020%2F31é"])
def test_another_spelling_of_it_is_hidden(written, spell):
    text = spell('Ot"ter@20/31é').replace("\\u00e9", "é").strip('"')

    assert knowing(written).hide(f"<{text}>") == f"<{MASK}>"


def test_a_piece_of_a_generated_value_is_hidden():
    line = make_pem().split("\n")[5]
    assert redact(line) == line

    known = knowing(RANDOM, make_pem())

    assert known.hide(f"a {RANDOM[3:20]} b {line} c") == f"a {MASK} b {MASK} c"
    assert known.hide("A private key is in the repository") == "A private key is in the repository"


@pytest.mark.parametrize("word", ["secret", "admin", "JWT_SECRET", "1234"])
def test_an_everyday_word_is_hidden_only_where_it_stands_as_a_value(word):
    known = knowing(word)
    prose = f"app/{word}/page.tsx:{word} The {word} and `{word}`"

    assert known.hide(prose) == prose
    assert known.hide(f"f('{word}') ?x={word}") == f"f('{MASK}') ?x={MASK}"
    assert known.occur_in(f"check(`{word}`)") and not known.occur_in(f"{word}s")

import base64
import re

import pytest

from checkyourself.credentials.format import Harm
from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.placeholders import DOCUMENTED
from tests.support.repos import ROOT
from tests.support.tokens import ALL_FORMATS, make_pem, make_token, name_for

NAMED = [id for id, format in ALL_FORMATS.items() if not format.keywords]
PREFIXED = [format.id for format in FORMATS if format.prefixed]


def found_in(text):
    data = text.encode()
    return [(c.format.id, data[c.start : c.end].decode()) for c in find_credentials(data)]


def harms_in(text):
    return [credential.harm for credential in find_credentials(text.encode())]


def test_there_are_many_formats_each_with_its_own_id_and_a_way_to_revoke_it():
    assert len({format.id for format in FORMATS}) == len(FORMATS)
    assert sum(format.harm is not Harm.PUBLIC for format in FORMATS) >= 200
    assert all(format.provider.revoke for format in ALL_FORMATS.values())


def test_every_format_is_found_whole_and_named_rightly():
    for id in ALL_FORMATS.keys() - {"private-key"}:
        for seed in range(3):
            token = make_token(id, seed)
            assert found_in(f'{name_for(id)} = "{token}"\n') == [(id, token)], (id, seed)


def test_a_format_with_no_mark_needs_its_providers_name():
    for id in NAMED:
        assert id not in dict(found_in(f'SOME_SECRET = "{make_token(id)}"\n'))


def test_a_placeholder_in_any_prefixed_format_is_quiet():
    for id in PREFIXED:
        token = make_token(id)
        prefix = next(word for word in ALL_FORMATS[id].keywords if token.startswith(word))
        for filler in "x0":
            placeholder = prefix + re.sub("[A-Za-z0-9]", filler, token[len(prefix) :])
            assert found_in(f"{name_for(id)}={placeholder}\n") == [], id


@pytest.mark.parametrize("id", ["github-pat", "github-oauth", "github-app", "npm", "grafana"])
def test_one_wrong_character_fails_the_checksum(id):
    token = make_token(id)

    assert found_in(token[:10] + ("a" if token[10] != "a" else "b") + token[11:]) == []


def test_documented_examples_are_quiet():
    token = make_token("stripe-test")

    for fragment in filter(str.isalnum, DOCUMENTED):
        assert found_in(token[:8] + fragment + token[8:22]) == []


@pytest.mark.parametrize("before", ["", "\\n", "%3D", "\\u0022", "\x1b[32m", "é", "TOKEN_", "\0"])
def test_a_token_is_found_after_an_escape(before):
    token = make_token("stripe-live")

    assert found_in(before + token) == [("stripe-live", token)]


def test_a_token_inside_a_longer_word_is_part_of_something_else():
    token = make_token("replicate")

    assert found_in(f"a{token} {token}a") == []


def test_tokens_are_found_at_every_distance_from_each_other():
    first, second = make_token("openai", 1), make_token("openai", 2)

    for gap in (*range(1, 5), *range(1700, 2500, 7)):
        assert [value for _, value in found_in(first + " " * gap + second)] == [first, second]


def test_an_aws_pair_is_one_credential_in_any_layout():
    key_id, secret = make_token("aws-key-id"), make_token("aws-secret")

    for layout in ("{},{}", "id = {}\naws_secret_access_key = {}", "s3({1!r}, {0!r})"):
        text = layout.format(key_id, secret)
        assert sorted(harms_in(text), key=str) == [Harm.LIVE, Harm.PUBLIC]
        assert ("aws-secret", secret) in found_in(text)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda pem: pem,
        lambda pem: pem.replace("\n", "\\n"),
        lambda pem: pem.replace("\n", "\\\\r\\\\n"),
        lambda pem: pem.replace("\n", "\n      "),
        lambda pem: pem.replace("\n", " "),
        lambda pem: pem.replace("\n", '\\n" +\n  "'),
    ],
)
@pytest.mark.parametrize("kind", ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY"])
def test_a_private_key_is_found_however_it_is_wrapped(wrap, kind):
    assert harms_in(wrap(make_pem(kind=kind))) == [Harm.LIVE]


def test_a_key_that_is_cut_short_public_or_only_named_is_quiet():
    header, line, *_, footer = make_pem().split("\n")

    assert harms_in(f"{header}\n{line}...\n{footer}") == []
    assert harms_in(f"key.replace('{header}', '').replace('{footer}', '')") == []
    assert harms_in(make_pem(kind="PUBLIC KEY") + make_pem(kind="CERTIFICATE")) == []
    assert harms_in(make_pem(kind="ENCRYPTED PRIVATE KEY")) == [Harm.POSSIBLE]


def test_a_token_in_a_url_or_an_assignment_is_reported_once():
    token = make_token("github-pat")

    assert found_in(f'token = "https://bot:{token}@github.com/a/b"') == [("github-pat", token)]


def test_this_repository_holds_no_credential():
    for folder in ("checkyourself", "tests", "docs"):
        for file in (ROOT / folder).rglob("*"):
            if file.is_file() and file.suffix != ".pyc":
                found = [c.format.id for c in find_credentials(file.read_bytes())]
                assert found == [], file


def test_every_live_prefixed_format_is_found_in_base64_and_in_pieces():
    for id in ("supabase-service-role", *PREFIXED):
        token, format = make_token(id), ALL_FORMATS[id]
        if format.harm is Harm.LIVE and not format.nearby:
            encoded = base64.b64encode(token.encode()).decode()
            assert [id for id, _ in found_in(f"decode('{encoded}')")] == [id]
    token = make_token("stripe-live")
    for text in (f"'{token[:3]}' +\n  '{token[3:]}'", f'["{token[:8]}", "{token[8:]}"].join("")'):
        assert found_in(f"pay({text})") == [("stripe-live", text)]

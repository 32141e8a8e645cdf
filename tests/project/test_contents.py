import codecs

import pytest

from checkyourself.engine.checking import run_checks
from tests.support.projects import findings_in, project_of
from tests.support.tokens import make_token

SETTINGS = "".join(f"NEXT_PUBLIC_NAME_{n}=A shop with a name\r\n" for n in range(400))
LINE = f"STRIPE_SECRET_KEY={make_token('stripe-live')}"
JAPANESE = "# ありがとうございます。上の設定をたしかめて\r\nあたしのしごとはたのしい\r\n"


def checked(data):
    return run_checks(project_of({".env": data}), ["secret-exposed"])


@pytest.mark.parametrize("end", ["\r\n", "\n", "", "\nPORT=1\n"])
@pytest.mark.parametrize(
    ("start", "codec"),
    [
        (SETTINGS.encode(), "utf-16-le"),
        (SETTINGS.encode(), "utf-16"),
        (SETTINGS.encode("utf-8-sig"), "utf-16-be"),
        ("# Réglages\n".encode("latin-1"), "utf-16-le"),
        (b"", "utf-16-le"),
        (b"", "utf-32"),
        (SETTINGS.encode("utf-16"), "utf-8"),
        (SETTINGS.rstrip().encode("utf-16"), "utf-8"),
        (codecs.BOM_UTF16_BE + SETTINGS.encode("utf-16-be"), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_line_in_another_encoding_makes_the_file_unread(start, codec, end):
    (skipped,) = checked(start + (LINE + end).encode(codec)).skipped

    assert not skipped.surfaces and "save it as UTF-8" in skipped.reason


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_in_one_encoding_is_read(codec):
    findings, skipped = checked(f"\ufeff{JAPANESE}{LINE}\r\n{JAPANESE}".encode(codec))

    assert [finding.location.line for finding in findings] == [3]
    assert skipped == []


@pytest.mark.parametrize("start", [b"\x01\x00\x04\x02", b"FORMAT 3" + bytes(9)])
def test_a_binary_file_with_wide_text_is_searched_as_it_is(start):
    findings, skipped = checked(start + "A font's name".encode("utf-16-le") + LINE.encode())

    assert (len(findings), skipped) == (1, [])


@pytest.mark.parametrize(
    "form", ["\ufeff{}={}", "{}\xa0=\xa0{}", "{}: {}", "set {}={}", '$env:{} = "{}"', "# {}={}"]
)
def test_an_env_line_is_read_however_it_was_typed(form):
    def ids(form):
        line = form.format("SESSION_SECRET", make_token("random"))
        return [f.id for f in findings_in({".env": f"PORT=1\n{line}\n"}, "env-file-committed")]

    assert ids(form) == ids("{}={}") != ids("# {}: {}")

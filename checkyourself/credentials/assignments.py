"""Literals that are given a credential's name: the formats with no fixed part, and passwords."""

import re
from collections.abc import Iterator

from checkyourself.credentials.format import UNKNOWN, Credential, Format, Harm
from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.names import (
    as_variable,
    ends_in_signing_secret,
    is_privileged,
    is_public,
    kind_of,
    without_prefix,
    words_of,
)
from checkyourself.credentials.nesting import keys_above
from checkyourself.credentials.passwords import HOST_PASSWORD, harm_of, host_beside
from checkyourself.credentials.patterns import around, line_before, linear, mentions, short
from checkyourself.credentials.placeholders import (
    is_made_up,
    is_stand_in,
    is_template,
    looks_random,
)
from checkyourself.credentials.tokens import AWS_SECRET

NAMED_FORMATS = (AWS_SECRET, *(format for format in FORMATS if not format.keywords))

_QUOTE = r"""\\?["'`]"""
_QUOTED = r"""[^\s"'`\\]"""
_BARE = r"""[^\s"'`\\&;,(){}<>\[\]]"""
_APP_PASSWORD = "[a-z]{4} [a-z]{4} [a-z]{4} [a-z]{4}"


def _literal(character: str) -> str:
    """Few identifiers are long or hold a digit, so most code never leaves the regex engine."""
    return rf"{character}{{3,}}\d{character}*|{character}*\d{character}{{5,}}|{character}{{16,}}"


_CUE = "(?i:key|secret|token|pass|pwd|authorization)"
_JOINTS = (
    # Code and settings files, with a type or a default.
    rf"(?:{_QUOTE}\]?|: ?(?:str|string|SecretStr))?"
    r"[ \t]*(?:=>|:=|:-|[:=,]|\)? *(?:\|\||\?\?| or ))",
    # A name and a value in two fields: Kubernetes, Postman, .NET.
    r"""["']?,?\s+"?value"?[ \t]*[:=]""",
    r'","value":',
    # Terraform, XML and property lists, Markdown.
    r'" \{[^{}]*?\sdefault *=',
    r'">|</key>\s*<string>',
    r"\*\*:|:\*\*|`:|` *\|",
)
_SCHEME = "(?:(?:Bearer|Token|Key) )?"
_WITH_SYMBOL = f"{_QUOTED}{{3,}}[!@#]{_QUOTED}{{2,}}"
# The groups are a name before a joint or a space, and a value with quotes or without.
_ASSIGNMENT = (
    rf"(?:({_CUE}[\w-]*)(?:{'|'.join(_JOINTS)})"
    r"|(--[a-z-]*(?:key|secret|token|password)|ENV \w*(?:KEY|SECRET|TOKEN|PASSWORD)) )"
    rf"(?:\s*[rb]?{_QUOTE}{_SCHEME}({_literal(_QUOTED)}|{_WITH_SYMBOL}|{_APP_PASSWORD}){_QUOTE}"
    rf"|[ \t]*{_SCHEME}({_literal(_BARE)}|{_APP_PASSWORD})(?:[\s\"'`\\&;}}]|</|$))"
)
_BEARER = r"""Bearer ([\w.~+/=|:-]{20,})["'`\\]"""
# A table of credentials, whose entries are named for their owners: `"apiKeys": {"cohere": ...}`.
_TABLE = r"""(?i)(api[_-]?key|token|secret)s["']?[ \t]*(?:[:=][ \t]*\{|:[ \t]*\n|\]\n)"""
_TABLE_ENTRY = r"""([\w-]+)["']?[ \t]*[:=][ \t]*["']?([\w+/=.:-]{16,})(?:["'\n]|$)"""
_TABLE_REACH = 2048
_NAME_START = rb"[\w-]{0,80}"
_CODE = rb"[A-Za-z_$][\w$]*(?:[?!]?\.[A-Za-z_$][\w$]*)+!?|[A-Za-z_$]+[0-9]?"
_NOT_A_SECRET = (
    rb"://|^[./~]\w*/|^\$2[aby]\$|^\$argon|^pbkdf2|^sha\d+[-:]|^0x[0-9a-fA-F]{40}$|^data:|^arn:"
    rb"|^(?:price|prod|cus|acct|sub|pi|pm|tok|cs|pk|rzp|pub)_|\.apps\.googleusercontent"
    rb"|^[\w.+-]+@[\w.-]+\.[a-z]+$|\.(?:json|pem|key|p8|txt)$|^\d+[smhd]?$"
)
# Names that leave it to the surrounding code to say whose credential it is.
_GENERIC = frozenset(
    "api apikey key secret token auth authtoken access client app private bearer authorization "
    "x pass password email mail smtp host bot".split()
)
_REACH = 200
_SHORTEST = 16
_LONGEST = 4096


def find_assigned(text: bytes) -> Iterator[Credential]:
    position = 0
    while match := linear(_ASSIGNMENT).search(text, position):
        quoted = match.start(3) >= 0
        start, end = match.span(3 if quoted else 4)
        name_start, name_end = max(match.span(1), match.span(2))
        name = _whole_name(text, name_start, name_end).removeprefix("ENV ")
        value = text[start:end]
        # In `"key": "API_SECRET", "value": ...` the first value is itself a name.
        position = start if name == "key" and len(value) < 80 else match.end()
        if len(value) > _LONGEST:
            continue
        if not quoted and _is_code(text, start, value):
            position = start  # It may be a setting with a default: `token = env.TOKEN ?? "..."`.
            continue
        # A comma assigns only in a call such as `getenv("API_KEY", "...")`.
        joint = text[name_end:start]
        if b"," in joint and b"value" not in joint and not (quoted and name.isupper()):
            continue
        if (kind_of(name) or _is_loosely_a_key(name)) and not is_template(value):
            keys = [*keys_above(text, name_start), name] if len(value) >= _SHORTEST else [name]
            if credential := _judge(text, name, as_variable(*keys), start, end):
                yield credential


def find_bearers(text: bytes) -> Iterator[Credential]:
    """What follows `Bearer` in a string or a command, however the header is set."""
    for match in linear(_BEARER).finditer(text) if b"Bearer " in text else ():
        is_code = _is_code(text, match.start(1), match.group(1))
        if not is_code and (found := _judge(text, "Authorization", "", *match.span(1))):
            yield found


def find_in_tables(text: bytes) -> Iterator[Credential]:
    done = 0
    for table in linear(_TABLE).finditer(text):
        kind, reach = table.group(1).decode(), table.end() + _TABLE_REACH
        for entry in linear(_TABLE_ENTRY).finditer(text, max(table.end(), done), reach):
            (start, done), owner = entry.span(2), entry.group(1).decode()
            inside = "".join(keys_above(text, entry.start())[-1:]).endswith(f"{kind}s")
            if done < reach and inside and not _is_code(text, start, entry.group(2)):
                name = as_variable(owner, kind)
                found = _judge(text, name, name, start, done)
                # A coin's address and a design's colour are tokens too.
                if found and (found.format is not UNKNOWN or kind.lower() != "token"):
                    yield found


def is_not_a_secret(value: bytes) -> bool:
    """Whether the value is an address, a path, a hash or a provider's public id."""
    return bool(short(_NOT_A_SECRET).search(value[:300]))


def _judge(text: bytes, name: str, full_name: str, start: int, end: int) -> Credential | None:
    value, kind = text[start:end], kind_of(name)
    if format := _named_format(text, name, full_name, start, end):
        made_up = is_made_up(value) or (kind == "password" and is_stand_in(value))
        in_test_mode = format.test_mark and format.test_mark in around(text, start, end, _REACH)
        harm = Harm.NONE if made_up else Harm.TEST if in_test_mode else format.harm
        return Credential(format, start, end, harm, name)
    if kind == "password" and (host := host_beside(text, name, start, end)):
        harm = harm_of(value, host)
        if harm is not Harm.NONE:
            return Credential(HOST_PASSWORD, start, end, harm, name, host.decode().lower())
    if kind == "password" and "admin" in words_of(name) and _is_chosen(value):
        return Credential(UNKNOWN, start, end, Harm.POSSIBLE, name)
    if not looks_random(value, 12 if kind == "password" else 20):
        return None
    named = kind or name.lower() == "authorization" or ends_in_signing_secret(full_name)
    if not value.isascii() or not named:
        return None
    harmless = is_public(name) or is_made_up(value) or is_not_a_secret(value)
    harm = Harm.NONE if harmless else Harm.POSSIBLE
    return Credential(UNKNOWN, start, end, harm, name, full_name=full_name)


def _named_format(text: bytes, name: str, full_name: str, start: int, end: int) -> Format | None:
    """The name says whose it is, or else the keys above it, or else the text around it."""
    if end - start < _SHORTEST or is_public(without_prefix(name)):
        return None
    generic = _GENERIC.issuperset(words_of(name))
    context = around(text, start, end, _REACH).decode("latin-1") if generic else ""
    nested = "" if is_public(full_name) else full_name
    for where, role in dict.fromkeys(((name, name), (nested, full_name), (context, name))):
        lowered = where.lower()
        # A neighbour's name does not make a key public.
        may_be_public = where is not context and not is_privileged(full_name)
        for word, format in _BY_PROVIDER if where else ():
            if (
                word in lowered
                and _starts_a_word(where, word)
                and (not format.roles or mentions(role.encode(), format.roles))
                and linear(format.pattern).fullmatch(text[start:end])
                and (may_be_public or format.harm is not Harm.PUBLIC)
            ):
                return format
    return None


def _starts_a_word(name: str, provider: str) -> bool:
    """An abbreviation may be the end of another word, as `dd_api` is in `add_api_key`."""
    is_short = not provider[:4].isalpha() or len(provider) < 4
    pattern = rb"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:%s)" % re.escape(provider).encode()
    return not is_short or short(pattern).search(name.encode()) is not None


_BY_PROVIDER = [(word, format) for format in NAMED_FORMATS for word in format.nearby]


def _whole_name(text: bytes, start: int, end: int) -> str:
    backwards = line_before(text, start)[::-1]
    rest = short(_NAME_START).match(backwards)
    first = start - (rest.end() if rest else 0)
    escaped = text[first - 1 : first + 1] in (b"\\n", b"\\t")
    return text[first + escaped : min(end, start + 80)].decode().lstrip("-")


def _is_chosen(password: bytes) -> bool:
    has_digit = bool(short(rb"\d").search(password))
    return has_digit and not is_stand_in(password) and not is_not_a_secret(password)


def _is_loosely_a_key(name: str) -> bool:
    return words_of(name)[-1:] in (("key",), ("authorization",))


def _is_code(text: bytes, start: int, value: bytes) -> bool:
    """Whether an unquoted value is a variable. In a settings file nothing follows it."""
    if not short(_CODE).fullmatch(value) or looks_random(value):
        return False
    if value.isalpha() and value.islower():  # Variables this long have more than one word.
        return False
    return b"." in value or text[start - 1 : start] != b"="

"""Passwords that come with the address of the server that they open."""

from collections.abc import Iterator

from checkyourself.credentials.format import UNKNOWN, Credential, Format, Harm, Provider
from checkyourself.credentials.names import words_of
from checkyourself.credentials.patterns import (
    around,
    line_after,
    line_before,
    linear,
    mentions,
    short,
)
from checkyourself.credentials.placeholders import is_stand_in, looks_random

URL_PASSWORD = Format(
    "url-password",
    "password",
    r"""://([^\s:/?"'`<>\\]*):([^\s/"'`\\]+)@([^\s:/?#@"'`\\,;)]*)""",
    provider=Provider("", "by changing it on that server"),
)
HOST_PASSWORD = URL_PASSWORD._replace(id="host-password", pattern="")

_DOMAIN = rb"(?:[a-z0-9_-]+\.)+[a-z]{2,}|\d{1,3}(?:\.\d{1,3}){3}"
_LOCAL = (
    rb"^(?:127|0)\.|docker\.internal$|localhost|localtest|\.(?:test|local|localdomain|svc)$"
    # A service of a Compose file, a socket, and the start of `[::1]`.
    rb"|^[a-z0-9_-]*$|^\[$"
)
# What an example's author invents, and what a real server may well be called.
_LIKE_AN_EXAMPLE = (
    rb"^(?:192\.0\.2|198\.51\.100|203\.0\.113|1\.2\.3|93\.184\.21[56])\.|\.(?:invalid|tld)$"
    # Mail servers for tests, which deliver nothing.
    rb"|ethereal\.email$|^sandbox\.smtp\.mailtrap"
    # Code that looks a host up, such as `config.db.host`.
    rb"|^(?:process|import|config|settings|self|this|os|env|var|local|options|args)\."
    rb"|\.(?:host|hostname|server|address|endpoint|url|get)$"
    rb"|example|your|xxx|abcdef|123456|project-?(?:ref|id)"
    rb"|(?:^|\.)(?:my-?)?(?:host|hostname|server|domain|company|site|acme|foo|test|evil|region)\."
)
_PRIVATE = rb"^(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+$|\.(?:internal|lan|flycast)$"
_HOSTED = (
    rb"\.(?:mongodb\.net|supabase\.com?|neon\.tech|amazonaws\.com|render\.com|rlwy\.net|upstash\.io"
    rb"|railway\.app|psdb\.cloud|aivencloud\.com|ondigitalocean\.com|azure\.com|windows\.net"
    rb"|redis-cloud\.com|redislabs\.com|cockroachlabs\.cloud|tidbcloud\.com|cloudamqp\.com)$"
)
_HOST_SETTING = (
    rb"(?i)(?<![\w.-])([\w.-]{0,40}?)(?:(?:host|server)(?:name)?|data source|url(?=\W+jdbc:))"
    rb"(?:[\"']?\]?[ \t]*(?:=>|[:=])|[\"'],)[ \t]*"
    rb"(?:[^\n,;]{0,60}?(?:\|\||\?\?|\([\"']\w+[\"'],) *)?[\"']?(?:tcp:|jdbc:\w+://)?([\w.-]+)"
)
# What a properties file puts before a name, as in `spring.datasource.password=`.
_SECTION = rb"(?:^|\s)((?:[\w-]+\.)+)[\w-]+ *= *$"
_DATABASE_URL = rb"(?:jdbc:\w+|postgres(?:ql)?|mysql|sqlserver)://([\w.-]+)\S*$"
_HOST_FLAG = rb" (?:-h|--host)[ =]([\w.-]+)"
_REACH = 320


def find_url_passwords(text: bytes) -> Iterator[Credential]:
    for match in linear(URL_PASSWORD.pattern).finditer(text):
        user, password, host = match.groups()
        # `host:8080?to=a@b.c` has a port and a query, and no password.
        if short(rb"\d+[?#&,]").match(password):
            continue
        harm = Harm.NONE if password == user or b"xxx" in user else harm_of(password, host)
        web = text.endswith((b"http", b"https"), 0, match.start())
        if web and (b"sentry" in host or password.isalpha() or len(password) < 8):
            harm = harm if looks_random(password) and b"sentry" not in host else Harm.NONE
        yield Credential(URL_PASSWORD, *match.span(2), harm, _shown(user), _shown(host).lower())
        generated = looks_random(password, 12) and not is_stand_in(password)
        if generated and not (is_remote(host) or is_local(host) or b"sentry" in host):
            yield Credential(UNKNOWN, *match.span(2), Harm.POSSIBLE, "password")


def host_beside(text: bytes, name: str, start: int, end: int) -> bytes:
    """The server for a password setting: `DB_HOST` for `DB_PASSWORD`, `host` for `password`."""
    before = line_before(text, start)
    if url := short(_DATABASE_URL).search(before):
        return url[1]
    if name == "PGPASSWORD" and (command := short(_HOST_FLAG).search(line_after(text, end))):
        return command[1]
    if not mentions(around(text, start, end, _REACH), ("host", "server", "source", "jdbc:")):
        return b""
    if section := short(_SECTION).search(before):
        name = section[1].decode() + name
    words = ("pg", "password") if name == "PGPASSWORD" else words_of(name)
    stem = tuple(word for word in words[:-1] if word != "host")
    settings = short(_HOST_SETTING).finditer(text, max(start - _REACH, 0), end + _REACH)
    siblings = [match for match in settings if words_of(match[1].decode()) == stem]
    nearest = min(siblings, key=lambda match: abs(match.start() - start), default=None)
    return nearest[2] if nearest else b""


def harm_of(password: bytes, host: bytes) -> Harm:
    if not is_remote(host) or is_stand_in(password):
        return Harm.NONE
    return Harm.POSSIBLE if short(_PRIVATE).search(host.lower()) else Harm.LIVE


def is_remote(host: bytes) -> bool:
    """Whether it is a real server's address, and not loopback, a compose service or an example."""
    host = host[:256].lower()
    is_domain = bool(short(_DOMAIN).fullmatch(host))
    return is_domain and not is_local(host) and not short(_LIKE_AN_EXAMPLE).search(host)


def is_local(host: bytes) -> bool:
    """Whether nobody outside can reach it. An example or a variable is neither local nor remote."""
    return bool(short(_LOCAL).search(host[:256].lower()))


def is_hosted(host: str) -> bool:
    """Whether a hosting service gave the server its name, as nobody does who invents one."""
    return bool(short(_HOSTED).search(host.encode()))


def _shown(part: bytes) -> str:
    return part[:256].decode(errors="replace")

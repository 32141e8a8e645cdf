"""What a credential format is, and the vocabulary in which the tables describe one."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple


class Harm(Enum):
    """What the holder of a value can do with it."""

    LIVE = auto()
    # It opens a provider's sandbox.
    TEST = auto()
    # The text does not show whether it opens anything.
    POSSIBLE = auto()
    # It is meant to be published.
    PUBLIC = auto()
    # A placeholder, a documented example or a failed checksum.
    NONE = auto()


class Provider(NamedTuple):
    name: str
    # Where to revoke a credential. It completes "Revoke it ...".
    revoke: str


class Format(NamedTuple):
    """A kind of credential. One with no keywords is known only by the name that it is given."""

    id: str
    noun: str
    # The whole value, in the syntax that RE2 and `re` share.
    pattern: str = ""
    # Every value holds one of these.
    keywords: tuple[str, ...] = ()
    prefixed: bool = False
    # One of these lower-case words must be close to the value.
    nearby: tuple[str, ...] = ()
    # One of these must be in the value's name, where the provider has public keys of this shape.
    roles: tuple[str, ...] = ()
    # Where live and test keys look alike, what the public id beside a test key starts with.
    test_mark: bytes = b""
    checksum: Callable[[bytes], bytes] | None = None
    harm: Harm = Harm.LIVE
    provider: Provider = Provider("", "")

    @property
    def label(self) -> str:
        return f"{self.provider.name} {self.noun}".lstrip()


class Credential(NamedTuple):
    """A span of a text that holds a credential. It does not keep the value."""

    format: Format
    start: int
    end: int
    harm: Harm
    # The setting or the user that it belongs to, where the text says.
    name: str = ""
    # The server that a password opens.
    host: str = ""
    # The name after the keys that it is nested in, as a variable: `POSTMARK_TOKEN`.
    full_name: str = ""
    # The span holds it in base64 or in pieces.
    disguised: bool = False


# A random value of no known format.
UNKNOWN = Format("unknown", "secret", harm=Harm.POSSIBLE)

Table = dict[Provider, list[Format]]


def prefixed(
    id: str,
    noun: str,
    prefixes: str,
    body: str,
    harm: Harm = Harm.LIVE,
    *,
    nearby: str = "",
    checksum: Callable[[bytes], bytes] | None = None,
) -> Format:
    """A format that starts with one of the space-separated prefixes."""
    pattern = f"(?:{literals(prefixes.split())}){body}"
    keywords, near = tuple(prefixes.split()), tuple(nearby.split())
    return Format(id, noun, pattern, keywords, True, near, checksum=checksum, harm=harm)


def marked(id: str, noun: str, marks: str, pattern: str, harm: Harm = Harm.LIVE) -> Format:
    """A format with a fixed part that is not at its start."""
    return Format(id, noun, pattern, tuple(marks.split()), harm=harm)


def named(
    id: str, noun: str, nearby: str, pattern: str, harm: Harm = Harm.LIVE, *, roles: str = ""
) -> Format:
    """A format with no fixed part, which counts only beside its provider's name."""
    near, role_words = tuple(nearby.split()), tuple(roles.split())
    return Format(id, noun, pattern, nearby=near, roles=role_words, harm=harm)


def literals(words: list[str]) -> str:
    """A pattern for any of these keywords."""
    return "|".join(words).replace(".", r"\.").replace("+", r"\+").replace("$", r"\$")


def _run_of(characters: str) -> Callable[..., str]:
    def run(least: int, most: int = 0) -> str:
        return f"[{characters}]{{{least},{most or least}}}"

    return run


alnum = _run_of("A-Za-z0-9")
base36 = _run_of("a-z0-9")
base64 = _run_of("A-Za-z0-9+/")
digits = _run_of("0-9")
hexa = _run_of("a-f0-9")
upper = _run_of("A-Z0-9")
urlsafe = _run_of("A-Za-z0-9_-")
UUID = "-".join(map(hexa, (8, 4, 4, 4, 12)))
JWT = rf"eyJ{urlsafe(15, 100)}\.eyJ{urlsafe(20, 600)}\.{urlsafe(43, 400)}"

"""Tells a generated value from one that a person typed, and a password from a stand-in for one."""

from checkyourself.credentials.patterns import short

# Fragments of the values in providers' documentation and emulators.
DOCUMENTED = (
    *("4eC39HqLyj", "BQokikJOvB", "26PHem9AhJ"),  # Stripe
    *("MfKQ9r8GKY", "c1tpEyD8_N"),  # Svix, Resend
    *("Eby8vdM02x", "C2y6yDjf5/"),  # The emulators of Azure Storage and Cosmos DB
    *("N7UND0UgjK", "850181e465"),  # Supabase's local stack
    *("AAHdqTcvCH", "6LeIxAcTAA"),  # Telegram, reCAPTCHA
    *("q6TGTJyvoI", "bAqhcVzrhy"),  # Paddle, Doppler
    *("AALJCYR7SR", "57dce771-a"),  # Heroku
    *("JkZWZhdWx0", "J0ZXN0VXNl"),  # The users of QStash's local server
    *("3ax6xnjp29", "O422dn3gQL"),  # Mailgun, PayPal
    "D1fficultP",  # MongoDB Atlas
    *("SflKxwRJSM", "550e8400-e", "123e4567-e"),  # The JWT and the UUIDs that tutorials use
)
# Each of these is too long to turn up by chance. Runs of `A` are zero bytes in base64.
_TYPED = (
    rb"(?i:example|placeholder|redacted|changeme|replace|xxxxxx|1234567|abcdefg|a1b2c3d|abc123d"
    rb"|deadbeef|blah.{0,12}blah|qwerty|notareal|yourapi|yourkey|yoursecret|yourtoken)"
    rb"|dummy|DUMMY|sample|SAMPLE|abcd1234|abcd efgh|1234abcd|([^A])\1{7}"
    rb"|(?<![A-Za-z0-9])(?:your|YOUR|fake|FAKE|mock|MOCK|here|HERE)(?![a-z0-9])"
    rb"|" + "|".join(DOCUMENTED).encode()
)
_PIECE = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_UNSPEAKABLE = rb"(?i)[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]|[jvxz][^aeiouycpt]|[^aeiouybdn][jx]"
_TEMPLATE = (
    rb"\$[{(]|\{\{|[#%]\{|%\(\w+\)s|^\$[A-Za-z_]+[0-9]?$|^\$[A-Z0-9_]+$|^%\w+%?$|^\{.*\}$|^<.*>$"
    rb"|^\[\D*\]$|^__\w+__$|\.\.\.|\xe2\x80[\xa2\xa6]|\*\*\*|^(?i:env|enc|encrypted|op|vault)[:(\[]"
)
_STAND_IN = (
    rb"(?i)your|chang(?:e|ing)|xxx|insert|enter[_ -]|todo|dummy|fake|mock|sample|(?:\b|_)here\b"
    rb"|generate|openssl|at[_ -]least|[_ -]char(?:acter)?s"
    rb"|(?:\b|_)(?:dev|test|testing|local|demo|not|tu|votre|sua|seu)(?:\b|_)"
    rb"|^(?-i:[A-Z]+(?:[_-][A-Z]+)+)$|^(?:[a-z]+[_-])+(?:password|pass|pwd)$"
)
# The words that documentation and local set-ups build their passwords from.
_FILLER = (
    rb"(?i)(?>(?:pass(?:word|wd|phrase)?|p[a@4]ssw[o0]rd|pwd?|s[e3]cr[e3]t|secure|strong|super|very|top"
    rb"|my|the|some|an?|new|real|actual|random|long|default|user(?:name)?|admin|root|guest|test|dev"
    rb"|db|database|postgres(?:ql)?|mysql|mongo|redis|prisma|smtp|email|app|api|auth|access|client"
    rb"|jwt|session|key|token|string|value|foo|bar|baz|abc|hunter2|tiger|none|null|true|false|undefined"
    rb"|senha|contrasena|motdepasse|123(?:45?6?)?|[^A-Za-z0-9]|[0-9]\W*$)+)"
)
# More than this tells nothing new.
_ENOUGH = 512


def is_made_up(token: bytes) -> bool:
    """Whether a value in a provider's format was typed by a person or copied from its docs."""
    token = token[:_ENOUGH]
    return len(set(token)) < 6 or bool(short(_TYPED).search(token)) or _is_words(token)


def is_stand_in(password: bytes) -> bool:
    """Whether a value that a person may have chosen only marks where one belongs."""
    password = password[:_ENOUGH]
    return bool(
        len(set(password)) < 4
        or is_template(password)
        or short(_TYPED).search(password)
        or is_filler(password)
        or (short(_STAND_IN).search(password) and not looks_random(password))
    )


def is_filler(value: bytes) -> bool:
    """Whether it is made of the words that stand for any password, such as `my-secret-key`."""
    return bool(short(_FILLER).fullmatch(value[:_ENOUGH]))


def is_template(value: bytes) -> bool:
    """Whether the value is filled in from somewhere else."""
    return bool(short(_TEMPLATE).search(value[:_ENOUGH]))


def looks_random(value: bytes, least: int = 16) -> bool:
    """Whether letters, digits and cases alternate as often as a generator makes them."""
    value = value[:_ENOUGH]
    if len(value) < least or len(set(value)) < min(10, least * 2 // 3):
        return False
    pieces = short(_PIECE).findall(value)
    changes = len(pieces) - len(short(rb"[A-Za-z0-9]+").findall(value))
    return changes * 6 >= len(value) and _share_in_words(pieces) < 0.6


def _is_words(value: bytes) -> bool:
    if value.isupper() and value.isalnum():  # Nothing shows where a word would end.
        return False
    pieces = short(_PIECE).findall(value)
    vowels = len(value) - len(value.translate(None, b"aeiouAEIOU"))
    numbers = sum(piece.isdigit() for piece in pieces)
    spoken = vowels * (4 if len(pieces) > 3 else 3) > len(value)
    return spoken and numbers < 2 and _share_in_words(pieces) > 0.85


def _share_in_words(pieces: list[bytes]) -> float:
    unspeakable = short(_UNSPEAKABLE).search
    words = (p for p in pieces if len(p) > 2 and p.isalpha() and not unspeakable(p))
    return sum(map(len, words)) / max(sum(map(len, pieces)), 1)

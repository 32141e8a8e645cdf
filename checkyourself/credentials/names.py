"""What a setting's or a variable's name says about its value."""

import re
from functools import lru_cache

# Bundlers copy the variables with these prefixes into the code that the browser gets.
BUNDLED_PREFIXES = (
    *("VITE_", "NEXT_PUBLIC_", "EXPO_PUBLIC_", "NUXT_PUBLIC_", "REACT_APP_", "VUE_APP_"),
    *("GATSBY_", "NG_APP_", "PUBLIC_"),
)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENDINGS = {
    "password": ("password", "passwd", "passphrase", "pwd"),
    "secret": ("secret",),
    "token": ("token",),
    "key": ("apikey", "accesskey", "secretkey", "privatekey", "authkey", "masterkey"),
}
# Words that may follow the one that says what a value is.
_SUFFIXES = _set(
    "prod production live dev test staging base value hex b old new v default fallback"
)
_ACCOUNTS = _set("db database redis smtp mail email gmail ftp admin user auth")
_KEY_PURPOSES = _set(
    "api secret private access signing sign encryption encrypt crypto master admin service role "
    "auth license licence server app application jwt hmac aes account subscription webhook deploy"
)
# A key that looks something up opens nothing.
_LOOKUPS = _set(
    "storage cache query primary foreign sort partition row object idempotency translation "
    "message label cookie header field map index meta group pref preference state store"
)
_PUBLIC = _set(
    "public pub publishable anon anonymous site analytics tracking measurement firebase "
    "maps mapbox posthog mixpanel amplitude segment instrumentation verification cursor "
    "continuation csrf xsrf contract address"
)
_PUBLIC_TOKENS = (("page", "token"), ("client", "token"))
_SEARCH_WORDS = _set("algolia typesense meili meilisearch search only api key")
_PRIVILEGED = _set("secret private admin master password role")
_SIGNED = _set(
    "jwt session cookie cookies nextauth auth signing sign csrf token access refresh flask django "
    "app payload encryption"
)
_SIGNING_FILLERS = _set("secret key base better next my user admin default fallback security")


@lru_cache(maxsize=2**12)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name in any style, in lower case, with no bundler's prefix and no digits."""
    name = without_prefix(name)
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    return tuple(words)


def bundled_prefix(name: str) -> str:
    return next((prefix for prefix in BUNDLED_PREFIXES if name.startswith(prefix)), "")


@lru_cache(maxsize=2**12)
def kind_of(name: str) -> str:
    """One of password, secret, token and key for a credential's name. Empty for any other."""
    *before, last = words_of(name) or ("",)
    if last == "jsonwebtoken":  # A library.
        return ""
    if last == "pass":  # `DB_PASS` and `smtpPass`, but not `LastPass` or `renderPass`.
        plain = name.isupper() or name.islower() or not _ACCOUNTS.isdisjoint(before)
        return "password" if plain else ""
    if last == "key" and before:
        purposeful = not _KEY_PURPOSES.isdisjoint(before) and before[-1] not in _LOOKUPS
        return "key" if purposeful or (name.isupper() and _LOOKUPS.isdisjoint(before)) else ""
    return next((kind for kind, endings in _ENDINGS.items() if last.endswith(endings)), "")


def is_public(name: str) -> bool:
    """Whether the name is that of a key or token that is meant to be seen."""
    words = words_of(name)
    marked = not _PUBLIC.isdisjoint(words) or words[-2:] in _PUBLIC_TOKENS
    search_only = "search" in words and _SEARCH_WORDS.issuperset(words)
    return bool(bundled_prefix(name) or marked or search_only) and not is_privileged(name)


def is_privileged(name: str) -> bool:
    return not _PRIVILEGED.isdisjoint(words_of(name))


def as_variable(*keys: str) -> str:
    """Nested keys as one name: `POSTMARK_SERVER_TOKEN` for `postmark` and `serverToken`."""
    return "_".join(re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key) for key in keys).upper()


def without_prefix(name: str) -> str:
    return name.removeprefix(bundled_prefix(name))


def is_signing_secret(name: str) -> bool:
    """Whether it names the secret with which an app signs its own sessions or tokens."""
    words = words_of(name)
    if words[-2:] in (("jwt", "secret"), ("session", "secret")):
        return True
    if kind_of(name) not in ("secret", "key") or not _SIGNED.union(_SIGNING_FILLERS) >= set(words):
        return False
    if "secret" not in words:
        return not {"jwt", "signing", "encryption"}.isdisjoint(words) and words[-2] != "token"
    return words[:2] == ("secret", "key") or (
        not _SIGNED.isdisjoint(words) and words != ("secret", "access", "key")
    )


def ends_in_signing_secret(full_name: str) -> bool:
    """The same for `SERVER_JWT_KEY`, whose first words only say where the setting stands."""
    words = full_name.split("_")
    return any(is_signing_secret("_".join(words[outer:])) for outer in range(len(words)))

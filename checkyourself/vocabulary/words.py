"""What names suggest. A name never proves that a check exists, only what a value is for."""

from functools import lru_cache

from checkyourself.project.regex import Regex

_BOUNDARY = Regex(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+")


@lru_cache(maxsize=2**14)
def snake(name: str) -> str:
    """Any spelling of a name, in lower case with underscores: "x-API-key" is "x_api_key"."""
    return _BOUNDARY.sub("_", name).strip("_").lower()


class Words:
    """A test for whole words in a name of any spelling. `^` and `$` anchor a word."""

    def __init__(self, words: str) -> None:
        self._pattern = Regex(rf"(?:^|_)(?:{'|'.join(words.split())})(?:_|$)")

    def __call__(self, name: str) -> bool:
        return _has_words(self._pattern, name)


@lru_cache(maxsize=2**15)
def _has_words(pattern: Regex[str], name: str) -> bool:
    return pattern.search(snake(name)) is not None


is_secret_name = Words(
    "secrets? tokens? keys? password passphrase pass pin signature hash salt auth "
    "credentials? apikey code hmac"
)
is_credential_name = Words(
    "authorization token secret api_?key signature jwt bearer access_key admin_key password "
    "passcode cookies? hmac"
)
# A column whose value is hard to guess, so that knowing it is a right.
is_token_column = Words(
    r"\w*token secret api_?key key_hash hashed_key ^key$ otp ^code$ nonce ^hash$ code_hash ^sid$ "
    r"password "
    "(?:verification|reset|invite|invitation|access|confirmation|auth|otp|activation|license|licence)_(?:code|key)"
)
is_role_name = Words(
    "roles? admins? is_?admin superuser super_?admin staff permissions? scopes? user_type "
    "account_type is_owner moderators? privileges? access_level perms? groups"
)
# What a check of the caller is called.
is_guard_name = Words(
    "auth authn authed authenticated? authenticator authentication authori[sz]ed? authori[sz]ation "
    "protect(?:ed)? guard logged_?in signed_?in jwt "
    r"(?:login|token|admin|roles?|permissions?|staff|user|key|member|session)s?_(?:required|only) "
    r"(?:requires?|ensure|assert|verify|check|validate|with|is|has|must_be)_(?:\w+_)?"
    "(?:user|admin|session|login|token|roles?|permissions?|access|api_key|owner|member|secret)"
)
# What a check is called that has no other job than to turn strangers away.
is_strict_guard_name = Words(
    r"^(?:requires?|ensure|assert|verify|check|with|is)_(?:auth|authenticated|authentication|admin"
    r"|login|logged_in|user|session|token|jwt|api_key)$ ^authenticate(?:_(?:token|jwt|request))?$ "
    r"^protect(?:_route)?$ ^(?:login|auth|token|admin|jwt)_required$ "
    r"^(?:auth|admin)_(?:middleware|guard)$"
)
is_optional_name = Words("optional maybe try soft attach guest anonymous public")
is_limiter_name = Words(
    r"rate_?limit\w* \w*limiter throttl\w+ slow_?down \w*captcha turnstile arcjet"
)
is_validator_name = Words(
    r"celebrate valid\w* safe\w* allow\w* assert sanitiz\w+ sanitis\w+ whitelist\w* trusted ssrf"
)
is_admin_name = Words(r"(?:is|super)?admins? administrators? superuser ^(?:is_)?staff$ moderator")
is_bookkeeping_helper = Words(r"^(?:log|track|capture|flush|measure)_\w+ logger audit")
is_sign_in_route = Words("log_?in sign_?in authenticate password otp 2fa mfa ^token$")

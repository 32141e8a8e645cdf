"""What names say about passwords, keys and tokens in code."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, snake

PASSWORD_WORDS = ("password", "passcode", "passwd", "senha", "contrasena", "pwd")
CODE_WORDS = tuple(
    owner + separator + noun
    for owner in ("admin", "access", "secret", "master")
    for separator in ("", "_")
    for noun in ("code", "key", "pass")
)
_FILLERS = "(?:_(?:input|value|entered|hash))*$"
_is_password = Words(rf"(?:{'|'.join(PASSWORD_WORDS)})_?\d*{_FILLERS}")
_is_code = Words(rf"(?:{'|'.join(CODE_WORDS)}|pin|otp|^(?:(?:input|entered)_)?pass){_FILLERS}")

is_stored_password = Regex(r"(?i)(?:\w*_)?(?:password|senha)(?:_?hash)?").fullmatch
HASH_NAMES = ("password_hash", "passwordHash", "hashed_password", "hashedPassword")
# Such as `confirmPassword` and `password2`, or a flag such as `hasPassword`.
is_second_entry = Words(r"confirm(?:ation)? repeat again retype new old show is has ^[a-z]+2$")
is_form_verdict = Words("errors? touched strength weak common score")
is_accepted_list = Words("valid admin allowed correct accepted")
is_disguise = Regex(r"(?i)crypt|hash|btoa|atob|sha\d|md5|[ed][ne]code").search
is_random = Regex(r"(?i)generate|random|uuid|nanoid|token_(?:hex|urlsafe)").match
# What a password field shows in place of a password.
is_blank_password = Regex(
    r"(?i)true|false|undefined|null|[*•. ]*|your.*|.*placeholder.*|__.*"
).fullmatch
is_identity_field = Words(r"e_?mail$ user_?name$ login$ phone$ identifier$ ^user$")
is_sign_in = Regex(r"(?i)log[_ -]?in|sign[_ -]?in").search
is_sign_up = Words(r"sign_?up regist\w+ create_account")
is_entry_check = Words(r"log_?in sign_?in auth\w* verif\w+ unlock pin confirm\w* check")
# State that says who is signed in, and the pages that are behind a sign-in.
is_session_state = Words(r"^(?:set_)?(?:current_)?user$ ^(?:set_)?(?:is_)?(?:auth|logged)\w*")
is_session_key = Regex(r"(?i)user|auth|token|logged|session").search
is_sign_in_action = Regex(r"SET_USER|LOGIN(?:_SUCCESS)?").fullmatch
is_private_page = Regex(r"(?i).{0,11}(?:dashboard|admin|home|account|profile)").match

SECRET_ENDINGS = (
    "password|passwd|secret|jwt|authorization|(?:api|secret|private|role|signing)_?key"
    "|(?:access|refresh|auth|bearer|session|id|reset|api|jwt)_?token"
)
is_whole_secret = Words(f"(?:{SECRET_ENDINGS})$ ^token$")
is_harmless_secret = Words(
    "is has show masked redacted hashed public publishable anon firebase valid use"
)
# What else is called a token.
is_other_token = Regex(
    r"(?i)push|fcm|apns|device|page|cursor|captcha|symbol|swap|mint|balance|pars|invit"
).search
is_sent_credential = Regex(r"(?i)authorization|bearer|api.?key|password|secret|^auth$").search
is_key_field = Words("key token secret")
# A key that is sent beside a model's, and is meant to be seen.
is_other_service = Regex(r"(?i)supabase|anon|publishable|firebase|maps|youtube|weather|_url").search
is_written_key = Regex(
    r"(?i)(?!.*(?:your|here|xxx|example|placeholder))(?=.*[a-z\d]{16})(?=.*\d)[\w.-]{20,}"
).fullmatch

is_identity_claim = Words("^(?:sub|user_?id|uid|id|email|role|is_?admin)$")
is_provider_token = Words("id_?token token_?(?:response|data) ^account_access")
is_request_credential = Regex(r"(?i)authorization|bearer").search
is_part_of_request = Words("^req$ ^request$ ^headers$ ^cookies$ authorization bearer")
is_signing_call = Regex(
    r"(?i)session|jwt|auth|cookie|config\.(?:update|from_mapping)|add_middleware"
).search
is_preference_cookie = Words("(?:theme|toast|flash|locale|lang|lng|prefs?|preferences)$")
is_settings_file = Regex(r"(?i)config|settings|constants|security|prod").search


def password_kind(name: str) -> str:
    """Gives "password", "code" or "" for a variable's name."""
    return "password" if _is_password(name) else "code" if _is_code(snake(name)) else ""

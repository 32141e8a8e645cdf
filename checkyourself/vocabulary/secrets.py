"""What names say about passwords, keys and tokens in code."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, containing, ending, one_of, snake, whole

_PASSWORD = "password senha contrase[nñ]a mot_de_passe"

# Settings, headers and columns.
is_secret_name = Words(
    "secrets? tokens? keys? password passphrase pass pin signature hash salt auth "
    "credentials? apikey code hmac"
)
is_credential_name = Words(
    "authorization token secret api_?key signature jwt bearer access_key admin_key password "
    "passcode cookies? hmac"
)
is_master_key = Words("service_role admin master")
is_secret_column = whole(
    r"(?!is_|has_|requires?_|must_|public_|needs?_)(?:\w+_)?(?:password(?:_hash)?|secret(?:_key)?"
    r"|(?:access|refresh|auth|session|reset|api|bot)_token|api_key|private_key|otp(?:_code)?|senha)"
)
is_named_token = whole(r"(?!is_|has_)(?:\w+_)?token(?:_hash)?")
_is_code_column = whole(
    r"(?!is_|has_|requires?_|needs?_)(?:\w+_)?(?:(?:verification|verify|reset|recovery|backup"
    r"|invite|invitation|access|confirmation|auth|login|activation|security|totp|mfa|2fa|license"
    r"|licence|encryption|signing)_(?:code|key)s?|(?:api|private|secret)_keys?|credentials"
    r"|secrets|passcode|pin|salt)(?:_hash|_encrypted)?"
    r"|(?:\w+_)?(?:key|code|otp|secret|password|token)_(?:hash|digest|encrypted)"
)
names_password = containing(_PASSWORD, "passw (?:^|_)pwd?(?:_|$)")
is_password_column = ending(f"{one_of(_PASSWORD)}(?:_?hash|_digest)? pass_hash")
is_password_hash = whole(f"(?:hashed_|encrypted_)?{one_of(_PASSWORD)}(?:_hash|_digest)?")
# A column whose value is hard to guess, so that knowing it is a right.
is_token_column = Words(
    r"\w*token secret api_?key key_hash hashed_key ^key$ otp ^code$ nonce ^hash$ code_hash ^sid$ "
    "password (?:verification|reset|invite|invitation|access|confirmation|auth|otp|activation"
    "|license|licence)_(?:code|key)"
)
# An argument that only the right caller would know, and a key that a shared link holds.
is_capability = containing(
    "token(?!s) secret password code hash (?:api|access|license)_key otp pin$"
)
is_secret_link = Words(r"\w*token ^code$ session_?id slug share\w* reference")
# A table and its column. A push service draws the address at random.
is_push_address = ending("(?:push|subscriptions?)_endpoint")
# Of those, the ones that anyone may read off a page or a receipt.
is_printed_key = Words("slug reference")
is_short_code = ending("code pin answer")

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

HASH_NAMES = ("password_hash", "passwordHash", "hashed_password", "hashedPassword")
# Such as `confirmPassword` and `password2`, or a flag such as `hasPassword`.
is_second_entry = Words(r"confirm(?:ation)? repeat again retype new old show is has ^[a-z]+2$")
is_form_verdict = Words("errors? touched strength weak common score")
is_accepted_list = Words("valid admin allowed correct accepted")
is_disguise = containing(r"crypt hash btoa atob sha\d md5 [ed][ne]code")
is_random = Regex(r"(?i)generate|random|uuid|nanoid|token_(?:hex|urlsafe)").match
# What a password field shows in place of a password.
is_blank_password = Regex(
    r"(?i)true|false|undefined|null|[*•. ]*|your.*|.*placeholder.*|__.*"
).fullmatch
is_identity_field = Words(r"e_?mail$ user_?name$ login$ phone$ identifier$ ^user$")
is_sign_in = containing("log_?in sign_?in entrar iniciar_sesi connexion anmelden")
is_sign_up = Words(r"sign_?up regist\w+ create_account")
is_entry_check = Words(r"log_?in sign_?in auth\w* verif\w+ unlock pin confirm\w* check")
# State that says who is signed in, and the pages that are behind a sign-in.
is_session_state = Words(r"^(?:set_)?(?:current_)?user$ ^(?:set_)?(?:is_)?(?:auth|logged)\w*")
is_session_key = containing("user auth token logged session")
is_sign_in_action = Regex(r"SET_USER|LOGIN(?:_SUCCESS)?").fullmatch
is_private_page = Regex(r"(?i).{0,11}(?:dashboard|admin|home|account|profile)").match

_CONNECTION = "(?:database|db|mongo|mongodb|postgres)_?ur[il]|connection_?string"
SECRET_ENDINGS = (
    "password|passwd|secret|jwt|authorization|(?:api|secret|private|role|signing)_?key"
    "|(?:access|refresh|auth|bearer|session|id|reset|api|jwt)_?token"
    "|otp(?:_?code)?|(?:verification|reset|login)_?code|" + _CONNECTION
)
# The address of a database server holds its password.
is_connection_string = ending(_CONNECTION)
is_sign_in_secret = whole(
    "(?:(?:new|plain|user)_)?(?:password|otp|otp_code) (?:reset|login)_code reset_token"
)
is_whole_secret = Words(f"(?:{SECRET_ENDINGS})$ ^token$")
is_harmless_secret = Words(
    "is has show masked redacted hashed public publishable anon firebase valid use"
)
# What else is called a token.
_OTHER_TOKENS = "push fcm apns device page cursor captcha symbol swap mint balance pars"
is_other_token = containing(_OTHER_TOKENS)
is_harmless_token = containing(_OTHER_TOKENS, "invit")
names_signing_keys = Words("jwks openid_configuration")
is_sent_credential = containing("authorization bearer api_?key password secret ^auth$")
# A header or a field of a request that no browser should be able to fill in.
is_secret_field = ending("secret(?:_key)? admin_(?:key|token)")
is_key_header = ending("(?:api|rapid_?api|auth|access|app|internal|service|master)_(?:key|token)")
# Services whose tokens only read what is published.
is_content_service = containing(
    "contentful storyblok dato sanity prismic hygraph tmdb moviedb unsplash pexels read_?only"
)
is_key_field = Words("key token secret")
# A key that is sent beside a model's, and is meant to be seen.
is_other_service = containing("supabase anon publishable firebase maps youtube weather _url")
is_written_key = Regex(
    r"(?i)(?!.*(?:your|here|xxx|example|placeholder))(?=.*[a-z\d]{16})(?=.*\d)[\w.-]{20,}"
).fullmatch

is_identity_claim = Words("^(?:sub|user_?id|uid|id|email|role|is_?admin)$")
is_provider_token = Words("id_?token token_?(?:response|data) ^account_access")
is_request_credential = containing("authorization bearer")
is_part_of_request = Words("^req$ ^request$ ^headers$ ^cookies$ authorization bearer")
is_signing_call = Regex(
    r"(?i)session|jwt|auth|cookie|config\.(?:update|from_mapping)|add_middleware"
).search
is_preference_cookie = Words("(?:theme|toast|flash|locale|lang|lng|prefs?|preferences)$")
is_settings_file = containing("config settings constants security prod")


def password_kind(name: str) -> str:
    """Gives "password", "code" or "" for a variable's name."""
    return "password" if _is_password(name) else "code" if _is_code(snake(name)) else ""


def is_credential_column(name: str) -> bool:
    """Too wide a test to report by, but no grant that we write may name such a column."""
    kinds = (is_secret_column, is_named_token, is_password_column, _is_code_column)
    return any(kind(name) for kind in kinds)

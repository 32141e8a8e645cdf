"""What names say about signing in, and about what proves who a caller is."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, ending, whole

# What a caller names an account by.
is_email = ending("e_?mail(?:_address|_id)? correo")
is_address = ending("e_?mail(?:_address|_id)? correo (?:tele)?phone(?:_number)? mobile(?:_number)?")
is_login = ending("e_?mail user_?name user login phone identifier")
is_admin_table = ending("admins? admin_(?:users?|accounts?|credentials) administra[dt]or(?:e?s)?")
vouches_for_address = Words("verified sign_in_provider firebase")
is_provider_strategy = Words(
    r"^passport_(?:google|github|facebook|discord|microsoft|apple|linkedin)\w*"
)
tells_kind_of_account = Words("verified provider")
verifies_provider_token = whole("verify_(?:id|oauth2)_token")
is_provider_token = ending("token credential")
finds_row = Words("^(?:find|get)")
awaits_admission = ending("approved active enabled")
is_ban_flag = whole("(?:is_)?(?:(?:in)?active|banned|blocked|suspended|disabled|deactivated)")
is_verified_flag = Words("verified confirmed activated")

# Whoever knows it gets into an account.
is_one_time_code = Words(
    r"otp\w* ^code$ ^pin$ codigo (?:reset|recovery|verif\w+|login|auth|sms)_(?:code|pin)"
)
is_otp = ending("otp(?:_code)? (?:verification|reset|login|sms)_code")
is_pin = ending("pin(?:_(?:code|hash))? passcode")
is_account_secret = Words(
    r"otp\w* ^code$ code_hash codigo ^token$ token_hash hashed_token password",
    r"(?:reset|recovery|forgot|verif\w+|login|magic|session|auth|access)_?(?:\w+_)?(?:token|code|pin|key)",
)
is_recovery = Words(r"reset\w* recover\w* forgot\w*")
is_session_token = Words("^token$ session(?:_?(?:id|token))?$ (?:auth|access|refresh)_token ^sid$")
is_sign_in_link = whole("account data properties action_link email_otp hashed_token")
# A cookie that says who is signed in, or that someone is.
is_identity_cookie = Words(
    r"users? userid uid admin\w* auth\w* session\w* logged\w* login roles? email"
)

# The calls of libraries that encode or hash.
is_encoding = whole("btoa (?:urlsafe_)?b64encode dumps stringify quote to_string")
is_fast_hash = whole(r"create_(?:hash|hmac) digest hexdigest md5 sha_?\d+(?:_\d+)? btoa b64encode")
is_slow_hash = Words(r"^hash(?:_sync|pw)?$ pbkdf2\w* scrypt\w* argon\w* bcrypt derive password")
HASHING = (
    *(
        "bcrypt",
        "argon",
        "scrypt",
        "pbkdf2",
        "crypt(",
        "passlib",
        "pwdlib",
        "hashlib",
        "createHash",
    ),
    *("password_hash(", "set_password", "make_password", "django.contrib.auth", "subtle.", "md5"),
    *("passport-local-mongoose", "PasswordType", "flask_security", "flask_user", "password.hash"),
    *("hashPassword", "better-auth", "crypto-js"),
)

# What an admin's account is called, and the calls that make an account or take its password.
is_admin_login = Regex(
    r"(?i)(?:super[_ -]?)?(?:admin(?:istra[dt]or)?|superuser|root)(?:@\S+)?"
).fullmatch
is_password_call = whole(
    r"hash(?:_sync|pw)? (?:\w+_)?hash_(?:password|senha) \w+_password_hash",
    "(?:make|set|encrypt)_password",
)
adds_row = Words(r"^(?:create|insert|upsert|add|save|sign_?up|register|get_or_create|bulk_create)")
is_demo = Words("demo test sample")
forces_change = Words(
    "must_change force_(?:password|change|reset) (?:requires?|needs)_password_(?:change|reset)"
)

# Code that has one of these words may do what no effect shows.
PROVES = Regex(
    rb"(?i)\b(?:password|passwd|senha|contrase|pwd|pin\b)|otp|verif|signature|credential|captcha",
    linear=True,
)
ASKS_PROVIDER = Regex(rb"(?i)user_?info|authorize_access_token|fetch_token", linear=True)
# These answer for a token of any app's.
PROFILE_ADDRESS = Regex(
    rb"googleapis\.com/(?:oauth2/)?(?:v\d/)?(?:userinfo|tokeninfo)|graph\.facebook\.com/[\w./]*me\b",
    linear=True,
)
# It asks whom a token was issued to, or gets the token itself in exchange for a code.
BINDS_TOKEN = Regex(
    rb"(?i)\b(?:aud|azp|audience|issued_to|grant_type|client_?secret)\b|debug_token|appsecret_proof"
    rb"|getToken|(?:fetch|authorize_access|verify_oauth2)_token|verify_?id_?token",
    linear=True,
)
OF_ADMINS_ALONE = Regex(rb"(?i)admin_?(?:jwt|secret|token|key)|(?:jwt|secret)_?admin", linear=True)
COUNTS_GUESSES = Regex(
    rb"(?i)attempts|attempt_?count|failed_?(?:attempt|login)|\btries|retries|lock(?:ed|out)|intentos|tentativ|throttl",
    linear=True,
)

# Packages that keep operators out of what a request holds.
is_sanitiser = Words("mongo_sanitize mongodb_sanitize sanitize_mongo")
is_validating_middleware = whole(
    "express_validator celebrate express_joi_validation express_openapi_validator ajv marshmallow"
)

keeps_session_in_cookie = whole(
    "(?:express|cookie|iron)_session next_auth flask_(?:login|session|security\\w*) django lucia"
)
stops_forgery = Words("csrf csurf lusca django flask_wtf seasurf flask_jwt_extended")
FORGERY = Regex(rb"(?i)[cx]srf|csurf|sec-fetch-site", linear=True)

"""What checks are called. A name shows what code was meant to do, and never that it does it."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, ending, whole

is_guard_name = Words(
    "auth authn authed authenticated? authenticator authentication authori[sz]ed? authori[sz]ation "
    "protect(?:ed)? guard logged_?in signed_?in jwt "
    r"(?:login|token|admin|roles?|permissions?|staff|user|key|member|session)s?_(?:required|only) "
    r"(?:requires?|ensure|assert|verify|check|validate|with|is|has|must_be)_(?:\w+_)?"
    "(?:user|admin|session|login|token|roles?|permissions?|access|api_key|owner|member|secret)"
)
# What a check is called that has no other job than to turn strangers away.
is_strict_guard_name = whole(
    "(?:requires?|ensure|assert|verify|check|with|is)_(?:auth|authenticated|authentication|admin"
    "|login|logged_in|user|session|token|jwt|api_key) authenticate(?:_(?:token|jwt|request))? "
    "protect(?:_route)? (?:login|auth|token|admin|jwt)_required (?:auth|admin)_(?:middleware|guard)"
)
# A check of access, a call that does nothing but check something, a package's check, a method
# through which a framework asks, and a call that compares what the caller sent with a secret.
is_check_name = Words(
    r"^(?:requires?|ensure|assert|verify|check|enforce|validate|has|throw_if|must)_(?:\w+_)?"
    r"(?:auth\w*|admin|roles?|perms?|permissions?|access|owner(?:ship)?|member(?:ship)?|"
    "scopes?|can|belongs?|owns|polic(?:y|ies)) "
    r"(?:login|admin|roles?|permissions?|staff|groups?|scopes?|auth)_required$ "
    r"^(?:authori[sz]e|roles?|permissions?|restrict_to|use_guards)$ guard$"
)
only_checks = Words(
    "^(?:requires?|ensure|assert|verify|check|enforce|validate|throw_if|must|authori[sz]e|can|may)"
)
is_package_check = Words(
    "(?:login|permissions?|roles?|auth|jwt|member|superuser)_required ^auth_guard$ "
    "^requires?_(?:auth|login|roles?) ^is_(?:authenticated|admin_user)$ ^ensure_logged_in$"
)
is_permission_hook = Words(r"^has_(?:\w+_)?permissions?$ ^can_activate$ ^test_func$")
verifies_secret = Words(
    r"^(?:verify|validate|check|is_valid|compare|is)_(?:\w+_)?"
    r"(?:signature|secret|hmac|api_key|password)(?:_valid)?$ "
    "^timing_safe_equal$ ^compare_digest$ ^safe_compare$ ^checkpw$ ^check_password_hash$"
)
# A call that reads a token or an event only if it is signed, and those that read it regardless.
verifies_token = Words(
    r"verify$ (?:verify|validate|consume)_(?:\w+_)?(?:token|jwt|webhook)$ "
    "construct_event(?:_async)?$"
)
only_parses = Words("^(?:parse|loads|decode|decode_jwt|jwt_decode|json|construct_from)$")
# Supabase checks the caller's token in the first, and in the second only reads their cookie.
asks_provider = ending("auth_get_(?:user|claims)")
trusts_cookie = ending("auth_get_session")
is_request_path = Words("path pathname url")
# A helper that keeps rows to those that someone may see, and one that keeps a part of a value.
is_scope_name = Words(
    "(?:for|by|with|of)_(?:user|owner|viewer|member) visible viewable readable editable accessible "
    "permitted allowed authori[sz]ed owned scoped privacy owner_aware"
)
# A test of whether a feature has been released to the caller. It is written to be taken out.
is_rollout = Words(
    "beta early_access rollouts? feature_(?:flags?|toggles?) "
    "(?:feature|flag)_(?:is_)?(?:enabled|active)"
)
is_preference = Words(r"^not ^exclude muted unread starred favou?rite\w* liked bookmarked pinned")
cuts_down = Words(r"allowed filter\w* pick omit exclude restrict\w* redact\w* mask\w* strip_\w+")
holds_limits = Words("where filters? conditions to_remove excluded? hidden read_?only")
offers_choice = Words("or any one_of either some")
needs_all = Words("all every issubset issuperset ^has_perms$ ^requires$")
only_reports = Words("^(?:console|log|logger|logging|print|flash|sentry|span|track|capture)")
is_optional_name = Words("optional maybe try soft attach guest anonymous public")
gets_user = Words(r"^get_(?:current_|auth\w*_)(?:active_)?user")
is_router_name = ending("routes router")
is_validator_name = Words(
    r"celebrate valid\w* safe\w* allow\w* assert sanitiz\w+ sanitis\w+ whitelist\w* trusted ssrf"
)
holds_value = Words(
    "^is_(?:uuid|int|number|boolean|enum|in|mongo_id|alphanumeric|date_string)$ ^matches$ "
    r"^validate$ ^is_(?:safe|allowed|trusted|public)\w*"
)
reads_file = Words("^(?:read|send_file|create_read|download|file_response)")
is_telling_suffix = whole(
    "json env ya?ml toml ini conf cfg xml txt log [cm]?[jt]sx? py sh sql db sqlite3? pem key "
    "pdf csv xlsx? docx? zip gz bak"
)
sniffs_type = Words("file_?type magic sniff from_buffer")

_LIMITERS = r"rate_?limit\w* \w*limiter throttl\w+ slow_?down \w*captcha turnstile arcjet"
is_limiter_name = Words(_LIMITERS)
is_limiter_package = Words(_LIMITERS, "^slowapi$ ^django_axes$")
is_lockout = Words(r"axes_(?:middleware|\w*backend) failed_login_middleware lockout brute_?force")
is_exemption = Words("exempt skip")
# What a caller may try to guess.
is_guessed = Words("password passcode otp pin code$")
# The provider limits the guesses.
is_hosted_sign_in = whole("sign_in_with_password verify_otp exchange_code_for_session")
is_quota = Words("credits? count usage quota limits? tokens balance remaining attempts? locked")

is_bookkeeping_helper = Words(r"^(?:log|track|capture|flush|measure)_\w+ logger audit")

# Code that has one of these may keep a path inside its folder.
CONFINES_PATH = Regex(
    rb"basename|secure_filename|safe_join|commonpath|realpath|normalize|relative|\.\.['\"]",
    linear=True,
)
is_file_store = Words("storages cloudinary s3 minio")

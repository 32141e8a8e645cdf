"""What checks are called. A name shows what code was meant to do, and never that it does it."""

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
sniffs_type = Words("file_?type magic sniff from_buffer")

_LIMITERS = r"rate_?limit\w* \w*limiter throttl\w+ slow_?down \w*captcha turnstile arcjet"
is_limiter_name = Words(_LIMITERS)
is_limiter_package = Words(_LIMITERS, "^slowapi$ ^django_axes$")
# The provider limits the guesses.
is_hosted_sign_in = whole("sign_in_with_password verify_otp exchange_code_for_session")
is_quota = Words("credits? count usage quota limits? tokens balance remaining attempts? locked")

is_bookkeeping_helper = Words(r"^(?:log|track|capture|flush|measure)_\w+ logger audit")

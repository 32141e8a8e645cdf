"""What the options of verifiers and of limiters are called."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, ending, whole

# On unless it is set to false, off unless it is set to true, and a way round when it is true.
verifies_by_default = ending(
    "(?:verify|validate)_(?:signature|exp|expiration|nbf|aud|audience|iss|issuer|jwt)",
    "credentials_required",
)
verifies_if_told = ending(
    "requires?_(?:auth|authentication|login|admin|email_verification|mfa|2fa|signature)",
    "(?:auth|login)_required account_email_verification check_revoked",
)
skips_verification = ending(
    r"ignore_(?:expiration|not_before) (?:skip|disable)_(?:\w+_)?verification",
    "(?:login|auth)_disabled allow_(?:unauthenticated|unsigned|dangerous_email_account_linking)",
)
is_off = whole("false none optional off")
# What a token must say, besides being signed, and the calls that are told it.
limits_tokens = whole("audience issuer max_age max_token_age authorized_parties nonce")
reads_tokens = Words("verify verifier decode loads unsign strategy expressjwt")
lists_algorithms = ending("algorithms")
# A key that only groups other options.
holds_options = Words("options? opts config settings rules rate_limit")

counts_guesses = Words("axes defender lockout (?:login|signin|password|otp|pin|failed)_attempts")
sets_up_sign_in = Words("auth")
# Its ways in have limits of their own, whatever the general one is.
limits_sign_in_apart = whole("better_auth")
# Its entries only take the place of a library's own.
overrides_limits = whole("account_rate_limits")
limits_by_default = ending("enabled? block lock_out_at_failure")
skips_limit = ending("disabled? skip skip_if skip_failed_requests")
is_allowance = ending("max limit points times attempts requests")
is_period = ending("window window_ms ttl duration interval seconds")
is_penalty = Words("block lock lockout ban cool_?(?:off|down)")
# "5/minute", "10 per 15 minutes"
RATE = Regex(r"(\d{1,9}) ?(?:/|per) ?(\d{0,4}) ?([smhd])(?:ec(?:ond)?|in(?:ute)?|our|ay)?s?")

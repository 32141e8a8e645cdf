"""What the name of a route, an action or a database function says that it is for."""

from checkyourself.vocabulary.words import Words, ending, whole

is_admin_route = Words("admin superadmin backoffice")
# A folder of pages, and a component around a page, for those who have signed in.
is_members_area = Words("dashboard protected authenticated account settings")
is_guard_element = Words("protected private require_(?:auth|user|login) auth_guard signed_in")
# Where people come who have no session yet, or who give theirs up.
is_entrance = Words(
    "log_?in sign_?in sign_?up register registration log_?out sign_?out forgot reset recover "
    "verify verification confirm activate otp magic o_?auth2? sso saml callback refresh "
    "authenticate authori[sz]e passkeys? webauthn auth$ token unsubscribe resend"
)
_SIGN_IN = "log_?in sign_?in authenticate password otp 2fa mfa ^token$ token_auth"
is_sign_in_route = Words(_SIGN_IN)
# Those, and where anyone can have an account made or a code sent.
is_way_in = Words(
    _SIGN_IN, "sign_?up register$ registration$ magic_link forgot ^reset auth_refresh"
)
ends_in_sign_in = Words("(?:log_?in|sign_?in|authenticate|sessions?)$")
is_public_form = Words(
    "contact newsletter subscribe waitlist feedback inquiry enquiry lead apply track analytics "
    "collect health$ health_?check healthz ping public guest donate donation rsvp checkout quote "
    "sitemap rss feed"
)
# What a page reports of its visitors.
is_beacon = ending("click impression page_?view beacon")
is_health = whole("health healthz health_?check")
sets_up = Words("setup first bootstrap init install initialize")

is_webhook_route = Words("web_?hooks? hooks? ipn")
is_callback = Words("callback notify notification")
follows_payment = Words(
    "success (?:confirm|verify|complete|process)_(?:payment|checkout|purchase) "
    "(?:payments?|checkout)_(?:confirm|verify|complete|process|return|done) pay$"
)
sells = Words(
    "upgrade subscribe activate premium pro buy purchase top_?up recharge deposit add_credits "
    "credits_add add_funds checkout"
)

# Verbs.
creates = Words("^(?:create|add)")
commands = Words("^(?:delete|remove|send|logout|disconnect|create|update|cancel|sync)")
manages = Words("^(?:set|setup|create|register|update|delete|list|get|configure|add|test|send)")
destroys = Words(r"delete remove purge reset cancel exec\w*")
only_asks = Words("^(?:get|list|is|has|check)")
changes_data = Words(
    r"add increment update set delete remove create grant credit deduct insert purge reset exec\w* "
    "promote approve transfer"
)

_is_tool = Words(
    "debug ^dummy$ seed fixtures? (?:sample|demo|dummy)_data reset_(?:db|database|data)"
)
_is_trial = Words("test testing dev")
_is_tried_out = Words(
    "^(?:test|testing|dev)$ db database e?mail data users? auth connection webhook payment stripe "
    "mock fake simulate supabase admin setup login insert account notification sms env"
)


def is_debug_route(route: str) -> bool:
    """`test-email` is a tool, and `test-drives` a feature."""
    return any(
        _is_tool(part) or (_is_trial(part) and _is_tried_out(part)) for part in route.split("/")
    )


# A page with the form for changing a row.
edits = Words("edit update manage settings")

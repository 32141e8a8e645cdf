"""What calls, events and pages say about subscriptions, and about what they unlock."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, whole

starts_subscription = Words("^subscriptions?_create$")
asks_to_cancel = Words("cancel downgrade")
manages_subscription = Words("portal subscriptions?")
is_payment_event = Regex(
    r"(?i)(?:checkout|invoice|payment|charge|order|subscription)\w*[._]"
).search
OF_BILLING = Regex(rb"(?i)subscription|stripe|invoice|payment", linear=True)
# An event that may tell of a subscription's end, or the start of the names of several.
ENDING = Regex(
    rb"(?i)subscription[._](?:delet|updat|cancel|expir|revok|halt|disabl|paus|ended|comple|chang"
    rb"|suspend|not_renew|past|\W|$)|customer\.subscription(?:[^.]|$)|payment[._]failed",
    linear=True,
)
# Code with one of these may keep a plan in step with the provider.
FOLLOWS = (
    *("subscription.deleted", "subscription.updated", "subscription.cancel", "subscription_cancel"),
    *("subscriptions.retrieve", "subscriptions.list", "subscription.retrieve", "subscription.list"),
    *("djstripe", "stripe-sync", "@better-auth/stripe"),
)
# And with one of these, it may let a customer cancel.
CANCELS = (
    *("billingPortal", "billing_portal", "billing.stripe.com/p/", "customerPortal", "portal_link"),
    *("customer_portal", "portal_url", "createPortalLink", "@better-auth/stripe"),
    *(f"subscription{s}.{verb}" for s in ("", "s") for verb in ("cancel(", "modify", "update(")),
    *("subscriptions.del(", "subscription.delete(", "subscriptions.delete("),
)
CANCEL = ("cancel", "annul", "sili", "ndig", "ndbar")
PROMISE = Regex(
    r"(?i)(?:cancel|annul|résili)[^\n<>]{0,40}(?:any ?time|whenever|tout moment|qualquer momento"
    r"|quando quiser|cualquier momento|cuando quieras)|(?:jederzeit|monatlich) kündb?".encode(),
    linear=True,
)

# In a page's condition: the user has paid, or has some of their allowance left.
is_paid_user = whole(
    "(?:user_)?(?:is|has)_(?:premium|pro|vip|paid|subscribe[dr]|free)(?:_(?:user|plan|member|tier))?",
    "has_(?:active_)?subscription subscribed subscription_(?:status|tier|plan)",
)
is_allowance_left = Words(
    "^(?:user_)?credits$ (?:credits|uses|generations|messages|scans)_(?:left|remaining|used)",
    "remaining_(?:credits|uses|generations) limit_reached reached_limit usage_(?:count|limit)",
    "(?:max|current|daily|monthly)_usage ^free_(?:[a-z]+_)?limit$",
)
is_meter = Words("credits? balance quota usage used remaining count")
# Server code that has none of these does not know what the caller has paid for.
OF_PLANS = Regex(
    rb"(?i)subscri|premium|(?:\b|_)(?:is_?)?(?:pro|vip|paid|free)(?:\b|_)|tier|credit|quota|usage"
    rb"|entitle|remaining|balance|licen[sc]e|trial|billing|(?:\b|_)plano?(?:\b|_)|(?-i:Plan\b)",
    linear=True,
)

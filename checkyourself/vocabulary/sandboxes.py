"""Providers' sandboxes: what selects one, and what selects the real service."""

from typing import NamedTuple

from checkyourself.project.regex import Regex


class Sandbox(NamedTuple):
    provider: str
    # A whole host, sender or backend, or a name in the provider's SDK.
    mark: str
    # Code that holds this too can choose between them.
    live: str
    # What follows in production.
    harm: str


_MAIL = "Mail is kept in a test inbox, and never delivered."
_TO_OWNER = "Mail reaches only the addresses that the account's owner has confirmed."
_MONEY = "Test payments count as paid, and real ones cannot be made."
_TO_JOINED = "Messages reach only the phones that have joined the sandbox."
TEST_SENDER = Sandbox("Resend", "onboarding@resend.dev", "", _TO_OWNER)
# These refuse a sender on a domain that the account has not verified.
VERIFYING_MAILERS = Regex(rb"(?i)\bresend\b|sendgrid|postmark|mailgun|client-ses|brevo")
PLACEHOLDER_DOMAINS = (
    *(
        f"@{whose}{what}.com"
        for whose in ("your", "your-")
        for what in ("domain", "app", "company")
    ),
    "@example.com",
)
PLACEHOLDER = "placeholder"
CONSOLE = Sandbox(
    "Django",
    "django.core.mail.backends.console.EmailBackend",
    "backends.smtp",
    "Mail is printed to the log, and never delivered.",
)
ETHEREAL = Sandbox("Ethereal", "smtp.ethereal.email", "", _MAIL)
SANDBOXES = (
    TEST_SENDER,
    Sandbox("Mailtrap", "sandbox.smtp.mailtrap.io", "live.smtp.mailtrap.io", _MAIL),
    Sandbox("Mailtrap", "smtp.mailtrap.io", "live.smtp.mailtrap.io", _MAIL),
    Sandbox("Mailtrap", "sandbox.api.mailtrap.io", "send.api.mailtrap.io", _MAIL),
    ETHEREAL,
    CONSOLE,
    Sandbox("Mailgun", ".mailgun.org", "", _TO_OWNER),
    Sandbox("Twilio", "whatsapp:+14155238886", "", _TO_JOINED),
    Sandbox("Twilio", "+15005550006", "", "No message is sent."),
    Sandbox("Plaid", "sandbox.plaid.com", "production.plaid.com", "No real bank can be linked."),
    *(
        Sandbox(provider, mark, live, _MONEY)
        for provider, mark, live in map(
            str.split,
            (
                "PayPal api-m.sandbox.paypal.com api-m.paypal.com",
                "PayPal api.sandbox.paypal.com api.paypal.com",
                "PayPal www.sandbox.paypal.com www.paypal.com/cgi-bin",
                "Square connect.squareupsandbox.com connect.squareup.com",
                "Paddle sandbox-api.paddle.com //api.paddle.com",
                "Polar sandbox-api.polar.sh //api.polar.sh",
                "Dodo test.dodopayments.com live.dodopayments.com",
                "M-Pesa sandbox.safaricom.co.ke api.safaricom.co.ke",
                "Cashfree sandbox.cashfree.com api.cashfree.com",
                "PhonePe api-preprod.phonepe.com api.phonepe.com",
                "PayU test.payu.in secure.payu.in",
                "Midtrans app.sandbox.midtrans.com app.midtrans.com",
                "Midtrans api.sandbox.midtrans.com api.midtrans.com",
                "PayFast sandbox.payfast.co.za www.payfast.co.za",
                "SSLCommerz sandbox.sslcommerz.com securepay.sslcommerz.com",
                "Authorize.net apitest.authorize.net api.authorize.net",
                "Asaas sandbox.asaas.com api.asaas.com",
                "Pesapal cybqa.pesapal.com pay.pesapal.com",
                "VNPay sandbox.vnpayment.vn pay.vnpay.vn",
                "MoMo test-payment.momo.vn //payment.momo.vn",
            ),
        )
    ),
)
# The packages that choose a sandbox by a word, such as `Environment.Sandbox` or `"sandbox"`.
SDKS = {
    package: Sandbox(provider, "sandbox", "", harm)
    for package, provider, harm in (
        *((name, "PayPal", _MONEY) for name in ("@paypal/", "paypal")),
        ("square", "Square", _MONEY),
        ("braintree", "Braintree", _MONEY),
        ("@paddle/", "Paddle", _MONEY),
        ("@polar-sh/", "Polar", _MONEY),
        ("cashfree", "Cashfree", _MONEY),
        ("plaid", "Plaid", "No real bank can be linked."),
    )
}
SDK_KEYS = ("environment", "mode", "server")
is_sdk_sandbox = Regex(r"(?i)sandbox(?:environment)?").fullmatch
is_sdk_live = Regex(r"(?i)(?:live|production)(?:environment)?").fullmatch
_BEFORE = r"(?:\w+://(?:[^/@]*@)?|[^<>]*<|@)?"


def placeholder_in(sender: str) -> Sandbox | None:
    domain = next((one for one in PLACEHOLDER_DOMAINS if sender.rstrip(">").endswith(one)), None)
    harm = "The provider refuses mail from a domain that is not yours, so none is sent."
    return Sandbox(PLACEHOLDER, domain, "", harm) if domain else None


def sandbox_in(text: str) -> Sandbox | None:
    """The one that a text is the address of. One that it only mentions does not count."""
    for sandbox in SANDBOXES:
        before, found, after = text.partition(sandbox.mark)
        lead = r".*\bsandbox[0-9a-f]+" if sandbox.mark.startswith(".") else _BEFORE
        if found and after[:1] in "/:>?" and Regex(lead).fullmatch(before):
            return sandbox
    return None

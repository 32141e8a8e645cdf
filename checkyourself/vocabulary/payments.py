"""What names and messages say about paying, in an interface."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, containing, whole

PAYMENT_WORDS = ("payment", "pagamento", "pago", "paiement", "checkout", "charge")
TELLS_PAID = (
    r"payment (?:(?:was|has been|processed|completed|made) ){0,2}success"
    r"|pago [^\n]{0,20}(?:exitos|éxito)|pagamento [^\n]{0,25}(?:sucesso|aprovado)"
    r"|paiement [^\n]{0,15}(?:réussi|effectué)"
)

names_payment = containing(*PAYMENT_WORDS)
names_charge = containing("pay checkout charge stk")
tells_paid = Regex(f"(?i){TELLS_PAID}").search
says_bought = Regex(
    r"(?i)^set.*success|pa(?:y|id|g[oa]|iement)|order|pedido|purchase|donat|withdraw"
).search
is_paying = Words("pay payment checkout purchase donate donation withdraw withdrawal pagar payer")
is_paying_button = Words("pay pagar payer (?:complete|confirm|make|process)_(?:payment|purchase)")
is_receipt_field = Words("^(?:transaction|payment|txn)_?(?:id|ref|reference)$")
# How ids start that only a provider issues, and those that an app may also make for itself.
ISSUED_IDS = ("cs", "pi", "ch", "payout", "refund")
ANY_IDS = ("pay", "signature", "sig", "txn", "mock", "sim", "fake", "demo", "test")
is_providers_field = Words(
    "^razorpay_(?:payment_id|signature)$ ^(?:stripe_)?payment_intent(?:_id)?$ "
    "^stripe_(?:session|charge|payment)_id$"
)
# A refund may go to the customer's balance in the app, and then no provider has a part in it.
is_own_funds = Words("balance credits? wallet coins points tokens")
is_notice_address = containing("notif mail resend sendgrid postmark brevo twilio slack discord")
# Where code hears of a payment that was made elsewhere, and what it tests there.
is_report_of_payment = Words(
    r"success callback handler verify confirm webhooks? ipn admin approved? return status"
)
is_outcome = Words(r"status success\w* succeeded paid verified valid signature ok code")
CARD_FIELDS = Regex(rb"(?i)card_?number|\bcv[vc]\b", linear=True)
BILLING = Regex(
    rb"(?i)subscri|premium|upgrade|pric(?:e|ing)|billing|pay|paid|is_?pro|vip|assinatura",
    linear=True,
)
BOOKKEEPING = Regex(rb"(?i)\bexpense|\bbudget|\bincome\b", linear=True)
# With a public key alone, a page can have these charge whatever it says.
PAID_FROM_BROWSER = (
    *("paystack", "flutterwave", "paypal", "razorpay", "monnify", "khalti", "korapay"),
    *("kkiapay", "fedapay", "interswitch", "intasend", "iamport", "portone", "wompi"),
)
ends_request = whole("abort redirect error fail exit not_found")
is_any_error = whole("(?:null|exception|base_exception)?")
is_logging = Words(
    "console log logs logger logging print print_exc sentry capture_exception rollback"
)
is_plain_answer = whole("json send end send_status jsonify (?:json_?|http_|next_)?response")
reads_request = whole(
    "text get get_data get_json body headers parse loads status stringify stripe error"
)
OF_PAYING = Regex(
    rb"(?i)stripe|pay(?:ment|pal|stack)|checkout|subscription|invoice|order|charge|paid|credit",
    linear=True,
)
is_success_callback = Words("^on_(?:[a-z]+_)?(?:success|complete|paid)$")
is_after_paying = Words("checkout success callback")

is_nothing_gained = Regex(
    r"(?i)free|gratis|gratuito|basic|starter|trial\w*|cancel\w*|inactive|expired|none|pending|false"
    r"|null|0|"
).fullmatch
is_admin_grant = Regex(r"(?:super_?)?admin|true").fullmatch
is_staff_screen = containing("admin manage staff backoffice moderat")
is_own_account = Words("(?:session|data|auth|credential|result)_user current_user")

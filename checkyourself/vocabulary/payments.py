"""What names and messages say about paying, and about what users pay for."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary import data
from checkyourself.vocabulary.words import Words

PAYMENT_WORDS = ("payment", "pagamento", "pago", "paiement", "checkout", "charge")
TELLS_PAID = (
    r"payment (?:(?:was|has been|processed|completed|made) ){0,2}success"
    r"|pago [^\n]{0,20}(?:exitos|éxito)|pagamento [^\n]{0,25}(?:sucesso|aprovado)"
    r"|paiement [^\n]{0,15}(?:réussi|effectué)"
)

names_payment = Regex(f"(?i){'|'.join(PAYMENT_WORDS)}").search
names_charge = Regex(r"(?i)pay|checkout|charge|stk").search
tells_paid = Regex(f"(?i){TELLS_PAID}").search
says_bought = Regex(
    r"(?i)^set.*success|pa(?:y|id|g[oa]|iement)|order|pedido|purchase|donat|withdraw"
).search
is_paying = Words("pay payment checkout purchase donate donation withdraw withdrawal pagar payer")
is_paying_button = Words("pay pagar payer (?:complete|confirm|make|process)_(?:payment|purchase)")
is_paid_status = Regex(r"(?i)paid|success|succeeded|completed").fullmatch
is_receipt_field = Words("^(?:transaction|payment|txn)_?(?:id|ref|reference)$")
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
is_after_paying = Words("checkout success callback")

is_paid_plan = Regex(r"pro|premium|plus|business|enterprise|paid|vip").fullmatch
is_nothing_gained = Regex(
    r"(?i)free|gratis|gratuito|basic|starter|trial\w*|cancel\w*|inactive|expired|none|pending|false"
    r"|null|0|"
).fullmatch
is_admin_grant = Regex(r"(?:super_?)?admin|true").fullmatch
is_staff_screen = Regex(r"(?i)admin|manage|staff|backoffice|moderat").search
is_own_account = Words("(?:session|data|auth|credential|result)_user current_user")
_is_other_balance = Words("fcm push device auth access refresh leave opening initial max")


def is_account_table(table: str) -> bool:
    """One whose row says what a user may do or spend."""
    kinds = (data.ACCOUNT_TABLE, data.ROLE_TABLE, data.BILLING_TABLE)
    return any(data.is_a(kind, table) for kind in kinds) and not data.NOT_BILLING.search(table)


def is_purchase_table(table: str) -> bool:
    return data.is_a(data.ORDER_TABLE, table) or data.is_a(data.MONEY_TABLE, table)


def is_balance(column: str) -> bool:
    return data.is_a(data.CREDIT_COLUMN, column) and not _is_other_balance(column)

"""What names say about money, and about what users pay for."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.people import is_account_table
from checkyourself.vocabulary.rights import is_role_table
from checkyourself.vocabulary.words import Words, containing, ending, one_of, whole

_PROVIDERS = "stripe paddle paypal lemon razorpay paystack flutterwave mercado_?pago mollie mpesa"
_FUNDS = "credits? balance tokens coins wallets?"
_ORDERS = "orders? bookings? reservations?"
_PAID_FLAGS = "paid premium pro vip subscribed"

is_about_money = Words(
    _PROVIDERS,
    r"pay\w* \w+pay lemon\w+ mercado\w* checkout billing subscriptions? orders? invoices? credits? "
    "purchases? donations? transactions? wallets? balance ledger",
)

# Tables.
is_billing_table = ending(
    "subscriptions? subscribers? credits? wallets? entitlements? quotas? user_plans? assinaturas? "
    "(?:user|credit|token)_balances? (?:usage|user)_limits? licenses?"
)
# Subscriptions that nobody pays for.
_MAILING = "newsletter push notification mailing"
is_not_billing = containing(_MAILING, "email")
is_mailing_list = containing(_MAILING, "subscriber")
is_money_table = ending(
    "(?:payment|transaction|purchase|payout)(?:_history)?s? "
    "invoices? donations? refunds? earnings? ledgers?"
)
is_payout = Words("withdrawals? withdraws? top_?ups? deposits? payouts? refunds?")
is_cash_out = Words(
    r"withdraw\w* payouts? cash_?outs? redeem_request redemptions? transfers? saques? retiros?"
)
# Who gave what is often shown on purpose.
is_gift_table = ending("donations?")
# A row of these is something that its owner was meant to pay for or be given.
is_perk_table = ending(r"^(?:premium|paid|boosted|sponsored)_\w+ boosts? vouchers?")
is_cart_table = whole("carts? cart_items")
is_payment_table = ending("payments? purchases?")
is_order_table = ending(_ORDERS, "jobs? enrollments?")
# A buyer places it, it can be marked as paid, and its status says whether it was.
is_sale = whole(_ORDERS, "purchases?")
# A buyer makes its rows, so a price in one is not the seller's word.
is_buyers_own = whole(
    _ORDERS, "purchases? carts? (?:order|cart|booking|purchase)_(?:items?|lines?|details?)"
)
is_shipping = Words("shipping delivery")
is_payable = Words(_ORDERS, "purchases? bills? invoices? payments?")
is_bought = whole("orders? purchases? subscriptions?")
is_subscription = Words("subscriptions?")
# Its user is the seller who wrote it, or someone who keeps their own books.
is_bill = ending("invoices? bills? expenses? transactions? payouts? commissions? debts? loans?")
is_enrolment = ending("enrol+ments?")
is_admission = ending("enrol+ments? purchases? unlocks?")
is_wallet_table = ending("wallets?")
is_price_list = ending("plans? packages? packs? products? tiers? prices? bundles?")
# To have a row is to have the thing.
is_delivery = Words("purchases?$ enrol+ments?$ entitlements?$ ^premium boosts?$ tickets?$")
# A new row is a second delivery, a credit, or the record that an event was seen.
is_purchase = Words("orders?$ purchases?$ premium")
is_ledger = Words("ledger credits? payouts? wallet_transactions?")
is_payment_log = Words("events? payments? sessions? transactions? webhooks?")

# What a user has.
is_funds = Words(_FUNDS)
is_balance = Words(_FUNDS, "token points minutes quota gems left remaining available")
is_entitlement = Words(_FUNDS, _PAID_FLAGS, "points plan tier subscription quota")
is_credit_column = whole(
    r"(?:\w+_)?credits(?:_\w+)? credit",
    "(?:(?:credit|token|wallet|coin|account|available)s?_)?balance",
    r"(?:tokens|generations|uses|messages|minutes)_(?:remaining|left) (?:\w+_)?(?:quota|coins)",
    "saldo creditos tokens",
)
_is_other_balance = Words("fcm push device auth access refresh leave opening initial max")
# How much a plan allows, and how much of that is used up.
is_allowance = Words("max limits? quota allowance remaining used usage this_(?:day|week|month)")
# A total of what was used or earned, which buys nothing.
is_tally = Words("used usage spent consumed total lifetime earned purchased input output count")
# What a user can spend or take out, in an app that has a table for that.
is_redeemable = ending("points balance earnings")
is_redemption = Words("redemptions? rewards? withdrawals? payouts?")
is_usage_table = ending("usages? usage_(?:tracking|limits?|counters?)")
is_earnings = Words("earnings earned")
is_credits_column = containing("credits$")
_PLAN = (
    "(?:(?:current|subscription|billing|pricing|membership|account|user)_)?"
    "(?:plan|tier|plano)(?:_(?:id|type|name|tier|level))?"
)
# It holds the name of a plan.
is_plan_name = whole(_PLAN, "(?:subscription|membership)(?:_type|_level)?")
is_plan_column = whole(
    f"{_PLAN}(?:_status|_expires_at)?",
    "subscription(?:_(?:status|type|level|active|end|end_date|ends_at|expires_at))? subscribed",
    "(?:is_|has_)?(?:premium|pro|vip)(?:_until|_user)? is_subscribe[dr] has_(?:paid|access)",
    "trial_(?:end|ends_at|end_date|expires_at) membership_(?:type|level|status) lifetime_access",
)
# A test of what was paid for or switched on, which is no matter of who the caller is.
is_about_plans = Words(
    "plans? tiers? premium pro subscriptions? subscribed licen[sc]ed? features? entitlements? "
    "quota limits? credits trial enabled"
)
names_plan = Words("plan tier price")
is_paid_plan = Words("pro premium paid plus business enterprise gold vip")
is_free_plan = Words("free gratis gratuito trial")
is_free_flag = Words("free gratis")
is_subscription_state = whole("(?:subscription|membership|plan)_status")
is_paid_flag = whole(*(f"(?:is_|has_)?{flag}" for flag in _PAID_FLAGS.split()))
# Only the server should set it.
is_perk = whole(
    "(?:is|has)_(?:paid|premium|pro|vip|subscribed|featured|verified|approved)",
    "paid premium credits creditos (?:credit_|token_)?balance saldo plan plano tier",
    "subscription_(?:status|tier|plan) payment_status",
)
is_wallet_column = whole("wallet(?:_balance)? coins (?:credits|tokens)_(?:balance|remaining|left)")
is_billing_column = whole(
    "(?:stripe|paddle|paypal)_subscription_id (?:card_)?last_?(?:4|four) subscription_status",
    "(?:membership|billing)_(?:status|tier|plan|type|level)",
)
is_expiry = Words("expires expiry until period_end")
# It says how long a perk lasts, or whether it still does.
is_term_column = whole("end_date ends_at expires_at valid_until is_active status")

# A payment.
is_paid_column = whole("payment_status is_paid paid")
says_paid = whole("(?:is_|has_)?paid")
is_payment_flag = whole("(?:is_)?payment(?:_(?:done|completed?|confirmed|verified|received))?")
is_paid_status = whole("paid success succeeded completed")
# What a provider says of how a payment went, and of how large it was.
tells_outcome = Words(
    r"status state paid success\w* succeeded completed? captured approved active amount_received "
    "subscription payment_intent"
)
is_paid_amount = Words("amount total value price")
# A provider has one from the moment that a checkout is opened.
exists_unpaid = Words("checkout payment_?intents?")
is_what_is_bought = ending("(?<!address_)id total amount price items? plan")
is_code = Words(r"codes? coupon promo\w* voucher key token")
is_settled = whole(
    "paid success successful succeeded completed? confirmed captured approved active"
)
is_ended = Words(r"cancel\w* inactive expired ended revoked")
# A plan or a status that gives nothing.
is_lapsed = Words(
    r"free gratis gratuito basic none null false ^0$ cancel\w* inactive expired ended revoked "
    "past_due unpaid failed suspended paused"
)
is_unlocked_flag = ending("unlocked purchased paid premium has_access featured boosted promoted")
is_paid_time = whole("paid_(?:at|on|date)")
is_paid_until = Words(
    "(?:subscription|plan|premium|pro|membership|vip|access|paid|valid)_(?:expir[a-z]+|until|ends?)",
    "^expires_at$ ^expiry_date$ period_end ^end_date$",
)
is_package = whole("(?:package|pack|bundle)(?:_(?:id|type|name))?")
# A number of the user's that is worth more the higher it is.
is_quantity = Words(_FUNDS, "rate multiplier boost level limit quota slots points days")
signs_receipt = Words("payment")
is_waiting = Words("pending incomplete unpaid awaiting")
# A column that says how far a payment has got.
is_progress = Words("status state processed paid fulfilled completed credited used claimed")
is_provider_column = containing(_PROVIDERS, "payment_intent price_id checkout_session")
is_provider_set_up = whole(
    f"(?:is_|has_)?{one_of(_PROVIDERS)}(?:_secret|_api)?"
    "(?:_(?:key|key_id|secret|client|configured))?"
)
is_receipt_id = ending("payment_id")
is_reference = whole("(?:(?:tx|txn|trx|transaction|payment)_)?ref(?:erence)?")
is_customer_link = Words("customer_id")
_names_payment = Words(
    "event session payment intent transaction reference invoice charge order checkout stripe "
    "receipt"
)
_is_no_id = Words("customer status amount method type date")

# Amounts.
is_price_column = whole("(?:(?:total|final|quoted)_)?(?:amount|price|cost|total)(?:_cents)?")
is_list_price = whole("price(?:_in_[a-z]+|_cents|_[a-z]{3})? precio prix pre[cç]o")
# Where the thing that a row sells can be fetched. A path in a private bucket is none.
is_download = whole("(?:download|delivery|file|zip|drive|product_file|digital_file)_(?:url|link)")
# What a provider or an order is told to charge.
is_amount = whole(
    "(?:unit_|total_|transaction_|order_|gross_|price_)?amount(?:_decimal|(?:_in)?_cents)?",
    "(?:unit|total)_price value (?:grand_)?total",
)
# What a request calls it. Only the first says that something is sold for it.
is_price = Words(
    "prices? cost total subtotal fee fare tariff rent (?:hour|dai|night|month)ly_rate ^rate$",
    "precio prix pre[cç]o harga preis",
)
is_sum = Words("amount monto montant valor")
names_goods = Words("products? items? plans? packages? courses? cart order booking")
is_id_of_goods = whole("(?:product|item|course|book|video|template|event|exam|test)_ids?")
is_discount = whole("(?:coupon_)?discount(?:_(?:amount|value|percent|percentage|rate))?")
is_count = whole("quantity qty count quantidade cantidad")
is_signed_number = Words(
    "amount monto montant valor quantity qty bet stake wager cost price credits coins"
)
# Code that has one of these may keep a number above zero.
CLAMPS = Regex(rb"\b(?:abs|max|clamp)\b", linear=True)
LOWER_BOUND = Regex(
    rb"(?i)positive|nonnegative|\bmin(?:imum|_?value\w*)?\s*[(:=]|\bg[te]e?\s*[(:=]|unsigned"
    rb"|[<>]=?\s*(?:Decimal\(['\"]?)?[01]\b",
    linear=True,
)
is_label = Words("ids? key type name")
is_bound = Words("min max cap")
is_voluntary = Words(
    r"donat\w+ tips? top_?up deposit wallet recharge contribut\w+ funds? pledge giving"
)
is_other_way_to_pay = Words(
    r"trials? coupons? promo\w* vouchers? redeem referrals? gifts? invit\w+ licen[sc]es? cash "
    "manual offline"
)
# In the test of a branch that takes no payment: it is free, or has been paid in some other way.
excuses_payment = Words(
    "prices? cost total amount fee free gratis status paid verified trial coupon cash cod wallet "
    "balance credits admin"
)

# Calls to a provider or to the database.
costs_money = Words("refunds? transfers? payouts? coupons? promotion")
# Asking for a customer or a price says nothing about a payment.
is_catalogue = Words("^(?:customers?|prices?|products?|coupons?|accounts?)")
only_opens_page = Words("checkout payment_links? ^orders?_create$ preferences?")
is_intent = Words("^payment_?intents?_create$")
adjusts = Words("adjust update")
adds = Words("add increment increase grant top_?up credit")
# Taking from one's own balance, or a use that counts against it, gains the caller nothing.
is_spending = Words("deduct decrement consume spend use charge debit track usage check")
# Code that has one of these may keep requests from passing each other.
LOCKS = Regex(
    rb"(?i)for[ _]?update|serializable|mutex|\b(?:red)?lock\b|advisory|idempotency_?key",
    linear=True,
)
TRANSACTIONS = Regex(rb"(?i)transaction\(|(?:run|start|with)_?Transaction", linear=True)
is_transaction = ending("transaction")
is_cash = whole("(?:(?:wallet|account|available)_)?(?:balance|wallet|saldo)(?:_cents)?")


def holds_entitlements(table: str) -> bool:
    """One whose row says what a user may do or spend."""
    kinds = (is_account_table, is_role_table, is_billing_table)
    return any(kind(table) for kind in kinds) and not is_not_billing(table)


def is_purchase_table(table: str) -> bool:
    return is_order_table(table) or is_money_table(table)


def is_spendable(column: str) -> bool:
    return is_credit_column(column) and not _is_other_balance(column)


def is_payment_id(name: str) -> bool:
    return _names_payment(name) and not _is_no_id(name)

"""What the names of tables, columns and fields say about the data in them."""

from functools import lru_cache

from checkyourself.project.regex import Regex

_CAMEL = Regex(r"(?<=[a-z0-9])(?=[A-Z])|[\s-]+")
_PEOPLE = (
    "user|profile|member|customer|client|patient|student|employee|staff|subscriber|lead|contact"
    "|applicant|candidate|donor|guest|attendee|participant|volunteer|person|people|account|admin"
    "|driver|parent|teacher|player|usuario|cliente|paciente|perfil|perfi|utente|utenti|pazienti"
    "|utilisateur"
)
_SUBMISSIONS = (
    "contact|message|submission|inquir(?:y|ie)|enquir(?:y|ie)|request|lead|waitlist|waiting_list"
    "|newsletter|signup|registration|application|feedback|response|rsvp|quote|appointment|booking"
    "|reservation|order|subscriber|ticket"
)
_TENANTS = "org|organi[sz]ation|compan(?:y|ie)|tenant|workspace|team|business(?:e)?|clinic|empresa"


def _table(words: str) -> Regex[str]:
    """Matches a name whose last word is one of these."""
    return Regex(rf"(?:\w*_)?(?:{words})s?")


ACCOUNT_TABLE = Regex(
    r"(?:\w*_)?(?:user|profile|usuario|perfil|perfi|utente|utenti|utilisateur)s?"
    r"(?:_(?:data|info|details|meta|metadata|extended|public|private))?|user_accounts?"
)
SIGN_IN_TABLE = Regex(r"(?:(?:app|auth)_)?(?:user|usuario|utente|utenti|utilisateur)s?")
# Every user has a row in it, or may make one.
EVERYONE_TABLE = Regex(r"profiles|users")
# Beside the account, and about the same user.
USER_DETAIL_TABLE = Regex(r"accounts?|user_(?:setting|preference|usage|stat|billing)s?")
ROLE_TABLE = Regex(r"(?:\w+_)?(?:(?:user|profile|member)_(?:role|permission)|admin(?:_user)?)s?")
MEMBER_TABLE = _table("member|membership|staff|employee|collaborator|(?:" + _TENANTS + ")_user")
PLAIN_MEMBER_TABLE = Regex(r"members|memberships")
TENANT_TABLE = Regex(rf"(?:{_TENANTS}|shop|store|restaurant|school|agenc(?:y|ie))s?")
TENANT_COLUMN = Regex(rf"(?:{_TENANTS})_id")
BILLING_TABLE = _table(
    "subscription|subscriber|credit|wallet|entitlement|quota|user_plan|user_balance|assinatura"
    "|(?:credit|token)_balance|usage_limit|user_limit|license"
)
NOT_BILLING = Regex(r"(?i)newsletter|push|email|notification|mailing")
MONEY_TABLE = _table(
    "(?:payment|transaction|purchase|payout)(?:_history)?|invoice|donation|refund|earning|ledger"
)
# Who gave what is often shown on purpose.
GIFT_TABLE = _table("donation")
# A row of these is something that its owner was meant to pay for or be given.
PERK_TABLE = Regex(r"(?:premium|paid|boosted|sponsored)_\w+|(?:\w+_)?(?:boost|voucher)s?")
CART_TABLE = Regex(r"carts?|cart_items")
PAYMENT_TABLE = _table("payment|purchase")
ORDER_TABLE = _table("order|booking|reservation|job|enrollment")
PEOPLE_TABLE = _table(f"{_PEOPLE}|{_SUBMISSIONS}|invit(?:e|ation)|payment|donation|subscription")
# What strangers are meant to add to.
INBOX_TABLE = Regex(
    rf"(?:^|_)(?:{_SUBMISSIONS}|analytic|event|log|view|visit|visitor|click|metric|tracking|scan"
    r"|survey|report|error|vote|impression|session|testimonial|review|comment)s?(?:_|$)"
)
# ClickHouse drops a materialised view as a table.
VIEW_TABLE = Regex(r"_mv(?:_|$)")
LOG_TABLE = Regex(
    r"(?:^|[_/])(?:analytic|metric|stat|counter|rate_?limit|cache|presence)s?(?:[_/]|$)"
)
# What is published on purpose, with its contact details.
LISTING_TABLE = Regex(
    r"(?:^|_)(?:setting|config|store|shop|location|branch(?:e)?|office|venue|restaurant|listing|site"
    r"|center|centre|business(?:e)?|compan(?:y|ie)|organi[sz]ation|vendor|partner|sponsor|job|event"
    r"|propert(?:y|ie)|page|content|info|directory|team|service|product|school|hotel|clinic)s?(?:_|$)"
)
PRIVATE_COLLECTION = _table(
    f"{_PEOPLE}|order|payment|transaction|invoice|message|chat|conversation|subscription|booking"
    "|appointment|application|otp|secret|token|api_key|document|contract|private"
)

# Published on purpose, though about people.
PROFILE_WORD = Regex(r"profile")
USER_WILDCARD = Regex(r"(?i)\{(\$?(?:\w*user_?id|uid))\}")
# Private even among people who have accounts.
CONFIDENTIAL_COLLECTION = _table(
    "order|payment|transaction|invoice|message|chat|conversation|secret|api_key|patient|private"
)
# Meant to be seen.
PUBLIC_FILES = Regex(
    r"(?i)public|avatar|logo|image|photo|picture|thumbnail|banner|cover|asset|media"
)
OPT_IN_COLUMN = Regex(r"public|visib|publish|listed|share|private|show")

OWNER_COLUMN = Regex(
    r"(?:\w+_)?(?:user|owner|author|profile|account|sender|recipient|seller|buyer|creator|tenant"
    r"|org|organi[sz]ation|workspace|usuario)_?(?:id|uuid)|owner|uid"
)
# Named after the table that it is a key to.
KEY_COLUMN = Regex(r"(\w+?)_(?:id|uuid)|id_(\w+)")
# A key to an account that a provider holds, where no table of the app does.
ACCOUNT_KEY = Regex(
    r"(?:\w+_)?(?:user|owner|author|creator|clerk)_(?:id|uuid|uid)|created_by(?:_id)?|uid"
)
IDENTITY_COLUMN = Regex(
    r"(?:clerk|auth0?|firebase|supabase|google|external)_(?:user_)?u?id|token_identifier"
)
LOGIN_COLUMN = Regex(r"e_?mail(?:_address)?|user_?name|login|correo")
PASSWORD_COLUMN = Regex(r"passw|senha|contrase|mot_de_passe|(?:^|_)pwd?(?:_|$)")
# The user whom a row is about, and one who only acted on it.
USER_COLUMN = Regex(r"(?:user|owner|profile)_id|owner")
OWNING_USER = Regex(r"^(?:user|owner|author)")
ACTOR_COLUMN = Regex(r"(?!created_)\w+_by(?:_id)?")
TIMESTAMP_COLUMN = Regex(r"\w+_at|(?:\w+_)?last_\w+")
NAME_COLUMN = Regex(r"(?:full_|first_)?name")
CONTACT_COLUMN = Regex(
    r"(?!is_|has_|show_|notify_|allow_|send_|enable_|receive_|support_|business_|company_|from_)"
    r"(?:\w+_)?(?:e_?mail(?:_address)?|(?:tele)?phone(?:_number|_no)?|mobile(?:_number)?|whatsapp"
    r"|telefon[eo]|celular|correo|(?:home|billing|shipping|delivery|customer)_address)"
)
PERSON_COLUMN = Regex(
    r"(?:first|last|full)_name|(?:customer|client|guest|user|patient|donor|buyer)_(?:name|email|phone)"
)
SENSITIVE_COLUMN = Regex(
    r"(?:\w+_)?(?:ssn|social_security_number|passport_number|national_id|cpf|codice_fiscale|iban"
    r"|date_of_birth|birth_?date|dob|bank_account(?:_number)?|account_number|routing_number"
    r"|card_number|billing_address|stripe_customer_id|ip_address|diagnosis"
    r"|medical_history|raw_user_meta_data)"
)
# What a person pays for.
BILLING_COLUMN = Regex(
    r"(?:stripe|paddle|paypal)_subscription_id|(?:card_)?last_?(?:4|four)"
    r"|subscription_status|(?:membership|billing)_(?:status|tier|plan|type|level)"
)
SECRET_COLUMN = Regex(
    r"(?!is_|has_|requires?_|must_|public_|needs?_)(?:\w+_)?(?:password(?:_hash)?|secret(?:_key)?"
    r"|(?:access|refresh|auth|session|reset|api|bot)_token|api_key|private_key|otp(?:_code)?|senha)"
)

ADMIN_VALUE = Regex(r"(?i)admin|super|moderator|staff|manager|root|master|editor")
# A value that says so outright, and one that ranks above it.
ADMIN_WORD = Regex(r"(?i)admin")
TOP_RANK = Regex(r"(?i)(?:super|platform|system)_?admin")
MEMBER_RANK = Regex(r"owner|'\w*member\w*'.*")
ADMIN_FLAG = Regex(
    r"(?:is_?)?(?:(?:super|platform|site|system|app)_?)?(?:admin|superuser)|is_(?:staff|moderator)"
)
ROLE_COLUMN = Regex(
    r"(?:(?:user|app|account|system|global|platform|admin)_)?(?:roles?(?:_id)?|permissions)"
    r"|(?:access|permission|admin)_level|rol|ruolo"
)
# A role only where one of its values is an administrator's.
KIND_COLUMN = Regex(r"(?:user_|account_|profile_)?type|tipo(?:_usuario)?")
PLAN_COLUMN = Regex(
    r"(?:(?:current|subscription|billing|pricing|membership|account|user)_)?(?:plan|tier|plano)"
    r"(?:_(?:id|type|name|tier|level|status|expires_at))?"
    r"|subscription(?:_(?:status|type|level|active|end|end_date|ends_at|expires_at))?|subscribed"
    r"|(?:is_|has_)?(?:premium|pro|vip)(?:_until|_user)?|is_(?:subscribed|subscriber)|has_(?:paid|access)"
    r"|trial_(?:end|ends_at|end_date|expires_at)|membership_(?:type|level|status)|lifetime_access"
)
CREDIT_COLUMN = Regex(
    r"(?:\w+_)?credits(?:_\w+)?|credit|(?:(?:credit|token|wallet|coin|account|available)s?_)?balance"
    r"|(?:tokens|generations|uses|messages|minutes)_(?:remaining|left)|(?:\w+_)?quota|saldo|creditos"
    r"|(?:\w+_)?coins|tokens"
)
CREDITS_COLUMN = Regex(r"\w*credits")
PAID_COLUMN = Regex(r"payment_status|is_paid|paid")
PRICE_COLUMN = Regex(r"(?:(?:total|final|quoted)_)?(?:amount|price|cost|total)(?:_cents)?")
STATUS_COLUMN = Regex(r"status")
STATE_COLUMN = Regex(r"(?:\w+_)?(?:status|state)")
EXPIRY_COLUMN = Regex(r"end_date|ends_at|expires_at|valid_until|is_active|status")
APPROVAL_COLUMN = Regex(
    r"(?:is_)?approved|(?:kyc|approval|verification)_status"
    r"|(?!is_|email_|phone_|domain_|age_|mobile_)\w+_verified"
)
STANDING_COLUMN = Regex(r"(?:is_)?(?:verified|banned|suspended)")
PROVIDER_COLUMN = Regex(
    r"stripe|paddle|paypal|lemon|razorpay|paystack|flutterwave|mercado_?pago|mollie|payment_intent"
    r"|price_id|checkout_session"
)

# Functions, their arguments, and policies.
# An argument that only the right caller would know.
CAPABILITY_ARGUMENT = Regex(
    r"token(?!s)|secret|password|code|hash|(?:api|access|license)_key|otp|pin$"
)
# Taking from one's own balance, or a use that counts against it, gains the caller nothing.
SPENDING_FUNCTION = Regex(
    r"(?:^|_)(?:deduct|decrement|consume|spend|use|charge|debit|track|usage|check)(?:_|$)"
)
ADMIN_FUNCTION = Regex(r"admin_\w*")
TIMESTAMP_FUNCTION = Regex(r"time|updated")
POLICY_FOR_SERVER = Regex(r"(?i)admin|service|system|server|backend|webhook|function|staff")
POLICY_FOR_OWNER = Regex(r"(?i)\bown\b")

# Files of SQL and of data.
SHELVED_FOLDER = Regex(
    r"(?i)(?:^|[^a-z])(?:archived?|backups?|bak|old|legacy|deprecated|rollbacks?)(?:[_-][a-z]+)?/"
)
UNDO_SCRIPT = Regex(
    r"(?i)(?:(?:^|[./])down|(?:^|[^a-z])(?:roll_?back|undo|revert)(?![a-z])[^/]*)\.\w+$"
)
TEARDOWN_SCRIPT = Regex(r"(?i)reset|purge|wipe|clean|tear_?down|nuke|drop.?(?:all|tab)")
REPAIR_SCRIPT = Regex(r"(?i)fix|patch|update|add|alter|upgrade|repair")
SIGN_IN_COLUMNS = b"password|email|username"
SAMPLE_DATABASE = Regex(
    r"(?i)(?<![a-z])(?:test|sample|example|demo|fixture|seed|chinook|northwind)"
)


@lru_cache(maxsize=4096)
def snake(name: str) -> str:
    """`isAdmin` and `Is Admin` as `is_admin`."""
    return _CAMEL.sub("_", name).lower()


def is_a(kind: Regex[str], name: str) -> bool:
    return bool(kind.fullmatch(snake(name)))


def has_word(kind: Regex[str], name: str) -> bool:
    return bool(kind.search(snake(name)))

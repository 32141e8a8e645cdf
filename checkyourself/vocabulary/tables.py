"""What names say about rows: who adds them, who is meant to see them, and what they count."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.people import PEOPLE
from checkyourself.vocabulary.words import Words, containing, ending, whole

_BOOKED = "orders? bookings? appointments? reservations?"
_SUBMISSIONS = (
    f"{_BOOKED} contacts? messages? submissions? inquir(?:y|ies) enquir(?:y|ies) requests? leads? "
    "waitlists? waiting_lists? newsletters? signups? registrations? applications? feedbacks? "
    "responses? rsvps? quotes? subscribers? tickets?"
)
_REMARKS = "surveys? reports? votes? testimonials? reviews? comments?"
_TRACES = "analytics? events? logs? views? visits? clicks? metrics? tracking scans? impressions?"
_PAID = "payments? transactions? invoices?"
_SECRETS = "secrets? tokens? api_keys?"
_CORRESPONDENCE = "messages? conversations? chats?"
_PREMISES = "stores? shops? listings? jobs? events? propert(?:y|ies) services? products?"

# Who adds rows.
is_inbox = Words(_SUBMISSIONS, _REMARKS, "carts? donations?")
is_sent_to_others = Words(
    _SUBMISSIONS,
    _REMARKS,
    "carts? donations? answers? attempts? likes? ratings? replies bids? offers? favou?rites? "
    "bookmarks? enroll?ments? attendees? participants? guests? purchases?",
)
is_fed_by_strangers = Words(_SUBMISSIONS, _REMARKS, _TRACES, "visitors? errors? sessions?")
is_started_by_visitors = ending("conversations? chats? sessions? rooms? games?")
# What visitors do without an account on many sites, and what users do to each other's rows.
is_casual = Words(
    "(?:un|up|down)?votes? (?:un)?likes? reactions? ratings? followers? carts? viewers? visitors? "
    "scores?"
)
# Naming another user is the point of these.
is_social = Words(r"follow\w* friends? blocks? blocked invit\w+ likes? shares? mentions? reports?")
# Shown under its author's name.
is_signed_work = ending("posts? comments? reviews? messages? orders?")
is_bookkeeping = Words(
    _TRACES,
    r"stats cache\w* audits? activity activities attempts? rate_limits? otps? verifications? "
    r"reset_\w+ \w+_resets? nonces? states? cron_jobs? locks",
)
# With no other word beside them, these are an app's content and not its logs.
may_be_content = whole("events? activity activities")
# Whoever changes these harms nobody.
is_log_table = Words("analytics? metrics? stats? counters? rate_?limits? caches? presences?")

# What people expect an app to keep.
ACCOUNT_RECORDS = "user"
LASTING_RECORDS = (ACCOUNT_RECORDS, "order", "booking", "reservation", "appointment", "payment")
is_lasting_record = whole(
    f"(?:(?:fake|mock|in_memory|memory|mem)_)?(?:{'|'.join(LASTING_RECORDS)})s"
    "(?:_(?:db|store|map|list|data))?"
)

# Who is meant to see them.
is_about_people = ending(
    PEOPLE, _SUBMISSIONS, "invites? invitations? payments? donations? subscriptions?"
)
is_private = Words(
    _BOOKED,
    _PAID,
    _SECRETS,
    "subscriptions? contacts? leads? donations? payouts? wallets? addresses applications? "
    "tickets? keys credentials? purchases? expenses? sales medical earnings billing",
)
is_notice = ending("notifications? alerts?")
# Private when they are between people, and often public otherwise.
is_correspondence = Words(_CORRESPONDENCE, "notifications? submissions? documents?")
is_private_collection = ending(
    *(PEOPLE, _BOOKED, _PAID, _SECRETS, _CORRESPONDENCE),
    "subscriptions? applications? otps? documents? contracts? private",
)
# Private even among people who have accounts.
is_confidential = ending(_PAID, _CORRESPONDENCE, "orders? secrets? api_keys? patients? private")
# What people record about themselves, and no profile page shows.
is_own_record = ending(
    "readings? measurements? vitals symptoms? moods? diary diaries budgets? "
    "(?:mood|journal|diary)_(?:entry|entries)"
)
# What users write for others to see.
is_published = Words(
    _PREMISES,
    "posts? articles? blogs? reviews? comments? videos? photos? recipes? courses? portfolios? "
    "stor(?:y|ies) tweets? podcasts? questions? answers? threads? badges? achievements? public",
)
# What is published on purpose, with its contact details.
is_listing = Words(
    _PREMISES,
    "settings? configs? locations? branch(?:es)? offices? venues? restaurants? sites? centers? "
    "centres? business(?:es)? compan(?:y|ies) organi[sz]ations? vendors? partners? sponsors? "
    "pages? contents? infos? directory teams? schools? hotels? clinics?",
)
is_public_files = containing(
    "public avatar logo image photo picture thumbnail banner cover asset media"
)

is_private_files = Words(
    r"kyc contracts? invoices? receipts? resumes? cvs? passports? identity ids? verifications? "
    r"proofs? comprovantes? comprobantes? medical prescriptions? payslips? statements? private "
    r"patients? lab_reports? confidential tax"
)
# Private where a policy says so.
is_paperwork = Words("documents? docs attachments? reports? submissions? recordings?")
# What users sort their rows by.
is_label = ending("categor(?:y|ies) tags? labels? types? statuses colou?rs? units?")

# Columns.
is_visibility = containing("public visib publish listed share(?!s|_?count) private")
is_opt_in = containing("public visib publish listed share private show")
is_private_flag = whole("(?:is_)?private")
is_counter = Words(
    r"views? reads? seen downloads? plays? clicks? count counter hits visits? impressions? "
    r"last_\w+ updated_at ^num"
)
is_status_column = whole("status")
is_bare = Words("ids?$ count length size exists status state at$ ^ok$ ^is ^has")
is_whole_number = Words(r"(?:big|small)?(?:int\d*|integer|serial) (?:big_)?auto_field")
is_search = Words(r"i?contains i?like regex search date$ at$ category ^type$ priority")
is_state_column = ending("status state")
# Whether a row still counts, as against what it allows.
is_liveness = Words("status state active enabled accepted approved deleted archived expires?")
is_timestamp = whole(r"\w+_at (?:\w+_)?last_\w+")
is_stock = Words("stock inventory sold seats available")
is_preference = Words("notifications?$ notify theme locale language")
is_message_part = Words("html text body message content subject title template")
# A yes or a no, whatever it was worked out from.
is_answer = Words("^has exists$")
# Gives the table that it is named after.
KEY_COLUMN = Regex(r"(\w+?)_(?:id|uuid)|id_(\w+)")
# The types of columns that hold any characters.
is_text_type = Words(r"n?varchar char character \w*text str string")

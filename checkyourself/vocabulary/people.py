"""What names say about people: their accounts, their teams, whose a row is, and their details."""

from checkyourself.vocabulary.secrets import is_secret_column
from checkyourself.vocabulary.words import Words, containing, ending, one_of, whole

_USERS = "users? usuarios? utente utenti utilisateurs?"
_ACCOUNTS = f"{_USERS} profiles? perfil perfis"
_SIGN_UP = (
    f"{_ACCOUNTS} accounts? admins? members? memberships? customers? clients? clientes? patients? "
    "pacientes? pazienti students? employees? subscribers? people"
)
PEOPLE = (
    f"{_SIGN_UP} persons? staff leads? contacts? applicants? candidates? donors? guests? "
    "attendees? participants? volunteers? drivers? parents? teachers? players?"
)
_TENANT = "org organi[sz]ation compan(?:y|ie) tenant workspace team business(?:e)? clinic empresa"
_AUTHOR = "user owner author creator sender usuario"

# Tables, and the words in their names.
names_people = Words(PEOPLE)
names_account = Words(_ACCOUNTS)
names_profile = containing("profile")
# Those who add themselves.
may_sign_up = Words(_SIGN_UP)
is_account_table = ending(
    f"{one_of(_ACCOUNTS)}(?:_(?:data|info|details|meta|metadata|extended|public|private))?",
    "^user_accounts?",
)
# Of those, the ones whose ids are the users' own, and the one that people sign in to.
is_user_table = whole(f"(?:(?:app|auth|custom|user)_)?{one_of(_ACCOUNTS)}")
is_sign_in_table = whole(f"(?:(?:app|auth)_)?{one_of(_USERS)}")
# Every user has a row in it, or may make one.
is_everyone_table = whole("profiles users")
# Beside the account, and about the same user.
is_user_detail_table = whole("accounts? user_(?:setting|preference|usage|stat|billing)s?")
# What a user may do in the whole app is kept here, if not with the account.
holds_standing = whole("(?:(?:app|auth|custom)_)?(?:accounts?|members?|user_roles?)")
is_member_table = ending(
    "members? memberships? staff employees? collaborators?", f"{one_of(_TENANT)}_users?"
)
is_plain_member_table = whole("members memberships")
is_tenant_table = whole(f"{one_of(_TENANT, 'shop store restaurant school agenc(?:y|ie)')}s?")

# Columns and request values that say whose a row is.
is_tenant_column = whole(f"{one_of(_TENANT)}_id")
is_owner_column = ending(
    one_of(_AUTHOR, "profile account recipient seller buyer tenant org organi[sz]ation workspace")
    + "_?(?:id|uuid)",
    "^owner ^uid",
)
is_author = whole(f"{one_of(_AUTHOR, 'created_by')}(?:_id)?")
is_author_id = whole(f"{one_of(_AUTHOR)}_?id uid")
is_sole_owner = whole("(?:user|owner|author)(?:_id)?")
is_buyer = whole("(?:user|customer|buyer|guest)(?:_id)?")
is_payer = whole("(?:customer|buyer|payer|client|student|patient|renter|passenger)(?:_id)?")
# An id that may stand for the caller.
is_identity = ending(
    "(?:user|usuario|owner|customer|student|instructor|patient|buyer)_?(?:id|uid)",
    "^(?:uid|profile_id|customer|user_email)",
)
# Naming someone else is the point of it.
is_another = Words("target other recipient receiver to friend invited blocked assigned member")
# A message that has one of these passes between particular people.
is_addressed = Words("recipient receiver to conversation sender email chat_id read")
# A key or a relation in a filter: one that leads to a person, and to them or their team.
_PERSON = "(?:user|owner|author|creator)(?:_id)?$ created_by"
names_person = Words(_PERSON)
names_holder = Words(_PERSON, f"{one_of(_TENANT, 'space project account')}(?:_id)?$")
# A key to an account that a provider holds, where no table of the app does.
is_account_key = ending(
    "(?:user|owner|author|creator|clerk)_(?:id|uuid|uid) ^created_by(?:_id)? ^uid"
)
is_provider_identity = whole(
    "(?:clerk|auth0?|firebase|supabase|google|external)_(?:user_)?u?id token_identifier"
)
# The user whom a row is about, one who only acted on it, and either that one or its maker.
is_user_column = whole("(?:user|owner|profile)_id owner")
is_owning_user = containing("^(?:user|owner|author)")
is_actor_column = whole(r"(?!created_)\w+_by(?:_id)?")
is_editor = whole("(?:last_)?(?:updated|modified|edited|deleted|cancell?ed)_by(?:_id)?")
is_record_of_who = Words("by creator editor reporter assignee reviewer approver actor")

# Their details.
is_login_column = whole("e_?mail(?:_address)? user_?name login correo")
is_name_column = whole("(?:full_|first_)?name")
is_person_column = whole(
    "(?:first|last|full)_name",
    "(?:customer|client|guest|user|patient|donor|buyer)_(?:name|email|phone)",
)
_CONTACT = (
    "e_?mail(?:_address)? (?:tele)?phone(?:_number|_no)? mobile(?:_number)? whatsapp telefon[eo] "
    "celular correo (?:home|billing|shipping|delivery|customer)_address"
)
_SWITCH = "is has show hide notify allow enable requires? send receive"
is_contact_column = whole(
    rf"(?!{one_of(_SWITCH, 'support business company from')}_)(?:\w+_)?{one_of(_CONTACT)}"
)
# Private in a table of any name, and as the name of one.
_INTIMATE = (
    "ssn social_security_number passport_(?:number|no) national_id cpf codice_fiscale aadhaa?r "
    "card_number diagnosis medical_(?:history|conditions?|records?) medications prescriptions? "
    "health_(?:reports?|records?)"
)
_SENSITIVE = (
    "iban date_of_birth birth_?date dob bank_account(?:_number)? account_number routing_number "
    "billing_address stripe_customer_id ip_address raw_user_meta_data"
)
is_intimate = Words(_INTIMATE, "kyc")
is_sensitive_column = ending(_INTIMATE, _SENSITIVE)
_is_detail = Words(
    _CONTACT,
    _SENSITIVE,
    "ip address password birth token secret salary full_name last_name customer_id",
)
# `email_verified` and `show_phone` hold no address and no number.
_is_switch = Words(
    f"^{one_of(_SWITCH)}",
    "(?:verified|protected|authenticated|enabled|required|notifications?|count)$",
)


# In a row that has a person's email address, what else they would not want published.
is_private_detail = Words(
    _INTIMATE,
    _SENSITIVE,
    "(?:tele)?phone mobile whatsapp telefon[eo] celular birth\\w* salary password senha",
    "(?:home|street|shipping|delivery)_address ^address$",
)


def is_personal_column(name: str) -> bool:
    """Whether it is private, in a row about a person."""
    return (_is_detail(name) or is_secret_column(name)) and not _is_switch(name)


# A file that proves who someone is, or tells of their health or their money.
is_identity_document = Words(
    r"kyc passport aadh?aa?r pan_card national_id govt?_id government_id driv\w+_licen[cs]e",
    r"(?:id|identity)_(?:proof|doc\w*|front|back) (?:address|income)_proof",
    r"proof_of_(?:id\w*|address) citizenship",
    r"prescriptions? (?:medical|lab)_(?:record|report|certificate)s? bank_statements? pay_?slips?",
)

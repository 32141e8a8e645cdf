"""What names say about roles and rights."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, containing, ending, whole

is_admin_name = Words("(?:is|super)?admins? administrators? superuser ^(?:is_)?staff$ moderator")
says_admin = containing("admin")
is_customer_role = Words("users? members? customers? clients? buyers? students? patients? guests?")
# A stored rank above an ordinary user's, and one above an admin's.
is_high_rank = containing("admin super moderator staff manager root master editor")
is_top_rank = whole("(?:super|platform|system)_?admin")
# A rank among a team's members, or a default for one as SQL writes it.
MEMBER_RANK = Regex(r"owner|'\w*member\w*'.*")

_ADMIN_FLAG = (
    "(?:is_?)?(?:(?:super|platform|site|system|app)_?)?(?:admin|superuser) is_(?:staff|moderator)"
)
_ROLE_COLUMN = (
    "(?:(?:user|app|account|system|global|platform|admin)_)?(?:roles?(?:_id)?|permissions) "
    "(?:access|permission|admin)_level rol ruolo"
)
is_admin_flag = whole(_ADMIN_FLAG)
is_role_column = whole(_ROLE_COLUMN)
is_privilege = whole(_ADMIN_FLAG, _ROLE_COLUMN, "staff")
# A role only where one of its values is an administrator's.
is_kind_column = whole("(?:user_|account_|profile_)?type tipo(?:_usuario)?")
# Something of the caller's that a test may take for a role.
is_role_name = Words(
    "roles? rol ruolo admins? is_?admin superuser super_?admin staff permissions? scopes? "
    "user_type account_type is_owner moderators? privileges? access_level perms? groups"
)
is_approval_column = whole(
    "(?:is_)?approved (?:kyc|approval|verification)_status",
    r"(?!is_|email_|phone_|domain_|age_|mobile_)\w+_verified",
)
is_approval_flag = ending("approved verified moderated")
is_under_review = Words(
    r"pending\w* pendiente pendente review awaiting waiting unverified submitted attente"
)
is_approved = whole("approved verified aprobado aprovado approuv[eé]")
is_standing_column = whole("(?:is_)?(?:verified|banned|suspended)")

is_role_table = ending("(?:user|profile|member)_(?:role|permission)s? admin(?:_user)?s?")
# A new row gives someone a right, or money.
is_granting = Words(
    "roles? admins? permissions? credits? subscriptions? coupons? api_keys? payouts? wallets?"
)

# Opaque code that may test a right, and a database function for admins.
is_about_rights = Words(
    "^requires$ admins? permissions? roles? polic(?:y|ies) abilit(?:y|ies) acl can authori[sz]e"
)
is_admin_function = containing("^admin_")
# Whom a policy's name says that it is for.
is_for_server = containing("admin service system server backend webhook function staff")
is_for_owner = Words("own")
# Whether a session or an account still counts.
is_about_validity = Words(
    r"expir\w+ ^exp$ refresh_token active banned suspended blocked disabled locked email_verified"
)

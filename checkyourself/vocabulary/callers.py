"""What names say about the caller, and about what a request carries."""

from checkyourself.vocabulary.words import Words

# What code calls the signed-in user.
NAMES = frozenset("user currentUser current_user session viewer me identity principal".split())
# The attributes of a user, and those of them that say who it is.
OF_A_USER = frozenset(("id", "email", "uid", "sub", "_id", "claims", "role"))
IDENTIFIERS = ("email", "id", "uid", "userId", "sub", "username")
# The parts of a verified user that the user can set to anything.
EDITABLE = ("user_metadata", "unsafeMetadata", "unsafe_metadata")
names_user = Words("^(?:user|admin)(?:_?(?:id|name|email))?$ ^uid$ ^logged_in$")
is_privilege = Words("roles? admin plan credits")
# Middleware that has verified the caller often tells the handler in a header of its own.
is_forwarded_identity = Words(r"^x_(?:auth_)?user\w* ^x_role\w* ^x_tenant_id ^user_id")

is_ticket = Words("authorization token api_?key sid session auth admin")
is_session_key = Words("authorization token secret api_?key session sid")
is_bearer = Words("^authorization$ ^(?:x_)?(?:(?:auth|access|session)_)?token$ ^sid$")
is_signature = Words("signature sig hmac sign digest hash checksum")
holds_tokens = Words("tokens?$ api_?keys?$ ^(?:user_|auth_)?sessions?$ secrets?$")

# Of an uploaded file: what the caller says of it, and where the server put it.
OF_A_FILE = frozenset(
    "type mimetype content_type contentType fileType name filename fileName originalname".split()
)
STORED_FILE = ("path", "filepath", "tempFilePath", "destination")
# The request values that pick one of a handler's cases.
DISPATCHERS = ("method", "action", "operation", "intent", "type")

# The caller as a whole, or what only says that there is one.
is_self = Words(
    r"^(?:current_?)?(?:user|session|auth|token|data|claims|payload|viewer|me|identity|principal)$ "
    r"^(?:user_?)?(?:id|uid|sub|email|pk|name|username)$ ^is_(?:authenticated|anonymous|signed_in)$"
)
OF_ANY_ROWS = ("length", "size", "count", "id", "exists", "rowCount")
is_permission = Words("permissions? perms? scopes? privileges? abilit(?:y|ies) rights grants")
is_role_value = Words(
    r"(?:is|super)?admins? administrators? superuser owner moderator staff manager"
)
is_rank = Words("level rank roles? priority power")
# A flag of the caller's, or a question about them, that is a right in itself.
is_right = Words(
    r"(?:is|super)?admins? superuser ^is_(?:staff|moderator|owner|root|manager)$ ^can_\w+"
)
asks_for_right = Words(r"^(?:has|can|may|is_allowed|check)\w* ^roles?_\w+")
is_about_access = Words(
    r"^(?:user_)?(?:can|cannot|may)\w* permissions? permitted perms? roles? admins? superuser "
    r"^(?:is|has)_(?:\w+_)?(?:owner|member|staff|moderator|rights?|scopes?) ^owns access "
    r"allowed authori[sz]ed? abilit(?:y|ies) acl"
)
may_be_caller = Words(r"^(?:current_)?user$ ^req(?:uest)?$ ^session$ ^auth\w* ^ctx$ ^viewer$ ^me$")
is_standing = Words(
    "banned suspended blocked disabled locked verified approved accepted roles? permissions? "
    r"admins? owner ^can_\w+"
)
# In code that is read and not run: the caller, what has them as an attribute, what finds them,
# what is looked up about them, and what they only claim.
names_caller = Words(
    r"^(?:(?:current|auth|authed|authenticated|session|logged_in|acting)_)?user(?:_id)?$ "
    r"^(?:session|auth|auth_(?:subject|payload)|viewer|me|actor|principal|claims|identity|caller)$"
)
carries_caller = Words("^(?:req|request|res|response|ctx|context|c|g|event|locals|self|this|info)$")
finds_caller = Words(
    r"^(?:get|require|use|read)_(?:\w+_)?session$ ^auth$ ^(?:get_)?current_user\w* "
    "user_from_session"
)
names_standing = Words("user member membership profile roles? account")
holds_headers = Words("^(?:headers?|cookies)$")
is_sent = Words("^(?:body|params|query|input|form|args|json|payload)$")
# True of someone who is to be refused.
is_stranger = Words("^is_anonymous$ unauthenticated")
is_refused = Words(
    r"^is_(?:\w+_)?(?:anonymous|guest|forbidden|denied|unauthori[sz]ed)$ "
    r"^(?:is_)?(?:banned|suspended)$ ^cannot$ ^(?:reject|deny|refuse)_(?:if_)?(?:unauth\w+|non_\w+)"
)
is_in_good_standing = Words("^(?:is_)?(?:active|enabled|approved|(?:email_)?verified)$")
is_shut_out = Words("^(?:is_)?(?:disabled|blocked|locked|deactivated)$")
# A setting that lists checks, and one that says what they are to ask for.
attaches_checks = Words(
    "^(?:method_)?decorators$ ^dependencies$ middlewares?$ guards$ "
    "^(?:permission|throttle)_classes$ "
    "^(?:pre_handler|on_request|pre_validation|before_handle)$ ^authentication_backends$"
)
states_requirement = Words(
    r"^(?:min|minimum|required|allowed)_(?:\w+_)?(?:roles?|permissions?|perms|scopes?|groups)$ "
    r"^(?:roles?|permissions?|groups)_required$ ^perms_map$ "
    "^(?:roles|groups)_allowed$"
)
lists_roles = Words("roles? groups? restrict_to")
# Something that a caller, or their session, has to have been through.
is_earned = Words("verified eligible confirmed approved entitled mfa 2fa two_factor otp sudo")
# When a credential stops counting, that it has, and how often one was got wrong.
is_expiry = Words(r"^(?:\w+_)?(?:expires(?:_at|_on)?|expiry|expiration(?:_date)?|exp|valid_until)$")
is_spent = Words("^(?:is_|has_)?(?:expired|revoked|used|consumed)(?:_at)?$")
is_credential = Words("tokens? api_?keys? session invit(?:e|ation)s? resets? otp claims")
counts_failures = Words(r"(?:failed|login|otp)_(?:\w+_)?attempts ^attempts$ locked_until")

# Opaque calls that find something by its key, and those whose result says nothing of the caller.
looks_up = Words(r"^get\w* ^has$ ^find\w* look_?up")
is_plain_value = Words(r"date\w* now utcnow today time\w* len length count min max")

# What errors and responses say.
is_denial = Words(
    "40[13] unauthori[sz]ed unauthenticated forbidden permission_denied access_denied "
    r"not_auth(?:enticated|ori[sz]ed) (?:missing|no)_auth\w* authorization_header not_permitted "
    "invalid_(?:token|api_key|signature) must_be_(?:logged|signed) "
    "authentication_(?:required|failed) "
    r"(?:authori[sz]ation|authentication|permission|auth)_(?:error|exception) "
    r"(?:no|insufficient|missing|have|has)_(?:the_)?(?:permissions?|access|privileges)"
)
is_absence = Words("404 not_found http404 does_not_exist")
is_throttling = Words("429 too_many_requests rate_limit(?:ed)?")
is_sign_in_page = Words("log_?in sign_?in")
# A call that answers the request, one that sends it elsewhere, and one that ends it by throwing.
answers = Words(
    "abort redirect not_found forbidden unauthori[sz]ed status error ^throw ^next$ deny"
)
redirects = Words("redirect$")
raises = Words("^abort$ ^throw ^raise ^permission_denied$")
is_error = Words(r"(?:errors?|exception|err)$")
is_verdict = Words(
    r"^(?:is_)?(?:ok|success|valid|allowed|authori[sz]ed|authenticated)$ ^has_\w+ ^can"
)
STATUS = ("status", "statusCode", "status_code")
# A request value that holds a whole row's fields.
is_whole_body = Words("^body$ data$ updates? changes fields values input payload ^user$ ^profile$")

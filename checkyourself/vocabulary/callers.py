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
is_signature = Words("signature sig hmac sign digest hash checksum")
holds_tokens = Words("tokens?$ api_?keys?$ ^(?:user_|auth_)?sessions?$ secrets?$")
is_push_token = Words("device push fcm captcha page")

# Of an uploaded file: what the caller says of it, and where the server put it.
OF_A_FILE = frozenset(
    "type mimetype content_type contentType fileType name filename fileName originalname".split()
)
STORED_FILE = ("path", "filepath", "tempFilePath", "destination")
# The request values that pick one of a handler's cases.
DISPATCHERS = ("method", "action", "operation", "intent", "type")

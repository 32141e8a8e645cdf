"""What settings and their values say about secrets, where code runs and which address it uses."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_secret_name
from checkyourself.vocabulary.words import Words, containing, whole

is_checked_secret = Words(
    "secret token key password webhook cron hmac signing signature auth authentication"
)
_is_connection = Words("(?:database|mongo|mongodb|postgres|redis)_ur[il]")
_is_password = Words("pw passwd passcode admin_pwd")
_is_public = Words("public anon publishable url")
is_stage = Words(
    "^(?:node|app|flask|vercel|deno|next_public_vercel)_env$ ^env(?:ironment)?$ ^mode$ ^stage$"
)
is_development_flag = Words(
    "^(?:flask_|django_)?debug$ ^dev(?:_mode)?$ ^testing$ ^is_(?:dev|test|local) e2e"
)
is_production_flag = Words("^(?:is_)?prod(?:uction)?$")
allows_unsafe = Words(r"allow_(?:local\w*|private|internal|insecure|unsafe) ^dangerously")
is_bypass = Words("skip bypass disabled? debug dev testing test e2e mock demo")
PRODUCTION = ("production", "prod")
DEVELOPMENT = ("development", "dev", "local", "test", "testing", "preview")

_ELSEWHERE = "dev|develop|development|debug|test|testing|local|localhost|demo|mock|emulator"
_OF_A_SWITCH = "(?:_(?:mode|env|environment|build|only|enabled|data|auth|api|user|login|server))?$"

# A switch that is off in production, and one that is on there.
is_development_switch = Words(f"(?:{_ELSEWHERE})s?{_OF_A_SWITCH}")
is_production_switch = Words(f"(?:prod|production){_OF_A_SWITCH}")
# A variable that holds the environment's name, and one that holds it only if the value says so.
is_environment_name = Words("env$ environment$ hostname$")
may_name_environment = Words("mode$ stage$ host$ origin$ profile$ context$")
is_development_value = Regex(rf"(?i)(?:https?://)?(?:{_ELSEWHERE}|staging|127\.0\.0\.1)\b").match
is_production_value = whole(*PRODUCTION, "live")
is_debugging = Words("debug")
is_development_class = Words(r"dev\w* test\w* local debug")

is_address_name = containing(
    "(?:url|uri|endpoint|host|base|api|server|origin|href|redirect_to|src|action)$"
)
# One of several addresses, of which production takes another.
is_alternative_name = Words(r"dev\w* local\w* test\w* fallback defaults? example placeholder mock")
# A setting with which an operator accepts a private certificate.
is_trust_switch = Words(r"insecure self_?signed verif\w+ reject skip allow ignore invalid")


def is_secret(name: str) -> bool:
    named = is_secret_name(name) or _is_password(name)
    return (named and not _is_public(name)) or _is_connection(name)

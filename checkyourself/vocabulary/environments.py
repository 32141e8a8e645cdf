"""What names and values say about where code runs, and which address it uses."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

_ELSEWHERE = "dev|develop|development|debug|test|testing|local|localhost|demo|mock|emulator"
_OF_A_SWITCH = "(?:_(?:mode|env|environment|build|only|enabled|data|auth|api|user|login|server))?$"

# A switch that is off in production, and one that is on there.
is_development_switch = Words(f"(?:{_ELSEWHERE})s?{_OF_A_SWITCH}")
is_production_switch = Words(f"(?:prod|production){_OF_A_SWITCH}")
# A variable that holds the environment's name, and one that holds it only if the value says so.
is_environment_name = Words("env$ environment$ hostname$")
may_name_environment = Words("mode$ stage$ host$ origin$ profile$ context$")
is_development_value = Regex(rf"(?i)(?:https?://)?(?:{_ELSEWHERE}|staging|127\.0\.0\.1)\b").match
is_production_value = Regex(r"(?i)prod|production|live").fullmatch
is_debugging = Words("debug")
is_development_class = Words(r"dev\w* test\w* local debug")

is_address_name = Regex(
    r"(?i)(?:url|uri|endpoint|host|base|api|server|origin|href|redirectTo|src|action)$"
).search
# One of several addresses, of which production takes another.
is_alternative_name = Words(r"dev\w* local\w* test\w* fallback defaults? example placeholder mock")
# A setting with which an operator accepts a private certificate.
is_trust_switch = Words(r"insecure self_?signed verif\w+ reject skip allow ignore")

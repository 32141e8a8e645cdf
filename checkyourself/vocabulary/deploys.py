"""What the names and commands of scripts and CI jobs say about where they run."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

_ELSEWHERE = "dev develop development tests? testing e2e local staging stage preview review demo qa"
is_elsewhere = Words(f"{_ELSEWHERE} uat sandbox cypress playwright shadow")
is_production = Words("prod production")
opens_database = Words("database db postgres pg mongo mongodb mysql direct supabase turso neon")

# Those that hosts run by themselves, and their variants for production.
is_deploy_script = Regex(
    r"(?:pre|post)?(?:build|start|deploy|install|prepare|release)"
    r"|(?:vercel|now|gcp|render|netlify|railway|heroku)[-:](?:pre|post)?(?:build|start)"
    r"|(?:build|start|deploy)[-:_](?:prod|production|vercel)|prod|production"
).fullmatch
deploys = Regex(
    r"(?i)(?<!migrate[ :])deploy|ssh-action|--prod\b|\bssh |supabase link"
    r"|\b(?:railway up|kubectl (?:apply|rollout)|helm upgrade)"
).search
is_deploy_name = Words(r"deploy\w* release cd")
# These go to a hosted database, whatever the job has beside it.
is_remote = Regex(r"^\s*ssh |--linked\b|\bheroku (?:run|pg:)").search
runs_tests = Regex(r"\b(?:test|pytest|jest|vitest|playwright|cypress|e2e)\b").search
starts_database = Regex(r"supabase (?:db )?start|compose\b.* up\b|docker run\b").search
is_throwaway_database = Regex(
    r"(?i)(?:DATABASE|DB|POSTGRES|MONGO|MYSQL)\w*[= ]\S*(?:localhost|127\.0\.0\.1|file:|sqlite:)"
).search
_AIMED = Regex(
    r"(?i)\.env\.(?:test|dev|local|e2e)|_ENV=(?:test|dev)|(?:DATABASE|DB)\w*=\S*(?:TEST|SHADOW)"
    r"|(?:compose|settings)[._-](?:test|dev|ci|e2e)"
)
_IS_PRODUCTION = Regex(r"""(?i)[^!]==? *["']?prod""")
_IS_NOT_PRODUCTION = Regex(r"""(?i)!= *["']?prod|[^!]==? *["']?(?:dev|test|local)""")
_ABOUT_DEPLOY = Regex(r"(?i)URL|URI|prod")
_HAS_DATABASE = Regex(r"""-n +["']?\$\{?\w*(?:URL|URI)\b""")


def aims_elsewhere(command: str) -> bool:
    """Whether it is handed the settings of tests or of development."""
    return bool(_AIMED.search(command))


def holds_in_production(test: str) -> bool:
    """Of a shell's test, with `!` before it if it must fail."""
    if test.startswith("!"):
        return bool(_IS_NOT_PRODUCTION.search(test))
    return bool(_IS_PRODUCTION.search(test) or _HAS_DATABASE.search(test))


def asks_for_more(test: str) -> bool:
    """Whether a script leaves unless a variable is set to something."""
    is_negative = test.startswith("!") or "!=" in test or "-z " in test
    return is_switch(test) and is_negative and not _ABOUT_DEPLOY.search(test)


def is_switch(test: str) -> bool:
    """Whether a variable decides it, so that somebody asks for what it guards."""
    return "$" in test and "$?" not in test

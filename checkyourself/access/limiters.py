"""What may limit guesses at a password, and the sign-ins that a library runs for an app."""

from checkyourself.access.handlers import all_handlers
from checkyourself.access.operations import serves_users
from checkyourself.dataflow.effects import Action
from checkyourself.delivery.dockerfile import dockerfiles
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import mentions, near, sign
from checkyourself.languages.shapes import MEMBERS
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, YAML, name_of
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import checks

# These limit only the routes that they are put on, unless the code has one of the words.
_PER_ROUTE = frozenset(("slowapi", "flask-limiter", "express-rate-limit", "django-ratelimit"))
_FOR_ALL = Keywords(
    "default_limits", "application_limits", "RATELIMIT_DEFAULT", "rateLimit(", "RateLimit("
)
_ELSEWHERE = Keywords(
    *("limit_req", "rate_limit", "ratelimit", "rate-limit", "throttle", "lockout", "captcha"),
    *("kind: Ingress", "traefik", "fail2ban"),
    ignore_case=True,
)
_LIMITS = sign(r"(?i)rate_?limit|throttl|lockout|captcha|attempts")
_THROTTLED = Keywords("THROTTLE_RATES")
_SIGN_IN_WORDS = Keywords(
    *("LocalStrategy", "next-auth/providers/credentials", "LoginView", "AuthenticationForm"),
    *("TokenObtainPairView", "obtain_auth_token", "django.contrib.auth.urls"),
)
_SIGN_IN = sign(
    r"new\b~(LocalStrategy)~\(|\b(Credentials(?:Provider)?)~\(~\{|\b(AuthenticationForm)\("
    r"|(?:views\.|[ (])(LoginView|TokenObtainPairView)(?:\.as_view\(|\):)|,~(obtain_auth_token)\b"
    r"|include\(~.(django\.contrib\.auth\.urls)"
)


@fact
def has_limiter_package(project: Project) -> bool:
    """One that is installed and put on nothing limits nothing."""
    packages = set(filter(checks.is_limiter_package, dependencies(project)))
    if not packages or packages - _PER_ROUTE:
        return bool(packages)
    is_applied = any(handler.doing(Action.RATE_LIMIT) for handler in all_handlers(project))
    return is_applied or bool(project.containing(_FOR_ALL, CODE))


@fact
def may_limit_elsewhere(project: Project) -> bool:
    """A proxy, a cloud's firewall or the framework's settings may do it unseen.

    An image is run behind whatever its operator puts before it, which no repository shows.
    """
    files = project.containing(_ELSEWHERE, (*YAML, ".conf", ".toml", "Caddyfile", "vercel.json"))
    settings = project.containing(_THROTTLED, (".py",))
    is_set_up = any("lock" not in name_of(path) for path in shipped(project, files))
    return bool(is_set_up or settings or project.with_suffix(".tf") or dockerfiles(project))


@fact
def library_sign_ins(project: Project) -> tuple[Location, ...]:
    """Where a library is set up to test passwords, if no code speaks of a limit."""
    paths = [p for p in project.containing(_SIGN_IN_WORDS, CODE) if serves_users(project, p)]
    if any(any(mentions(project, path, _LIMITS)) for path in paths):
        return ()
    found = (name for path in paths for name in near(project, path, _SIGN_IN))
    return tuple(name.location for name in found if name.op in (Op.NAME, Op.TEXT, *MEMBERS))

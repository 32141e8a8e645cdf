"""Tests for development that production passes too, since development is the default."""

from checkyourself.access.environments import setting_name
from checkyourself.frameworks.flows import origins
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import Condition, argument, called_name, literal_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import YAML
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.environment import is_development_value

# Hosts and frameworks set these by themselves.
_SET_FOR_IT = ("NODE_ENV", "FLASK_ENV", "VERCEL_ENV", "MODE")
_DEPLOYS = ("Dockerfile", "Procfile", "package.json", "vercel.json", "app.json", ".replit")


def holds_while_unset(condition: Condition) -> bool:
    """As `if settings.ENV == "development"`, where that is its default and no deploy sets it."""
    test = condition.test
    if test.node[:2] != (Op.COMPARE, "==") or not condition.outcome:
        return False
    setting, value = test.part(0), literal_of(test.part(1)) or ""
    name = setting_name(setting).upper()
    if not is_development_value(value) or not name or name in _SET_FOR_IT:
        return False
    defaults = (_default_of(origin.code) for origin in origins(setting))
    return value in defaults and not _is_set_for_production(test.project, name)


def _default_of(code: Cursor) -> str | None:
    is_read = called_name(code) in ("getenv", "get")
    return literal_of(argument(code, 1, "default") if is_read else code)


@fact
def _is_set_for_production(project: Project, name: str) -> bool:
    """Or it may be, as by a file of settings that is named for production."""
    sets = Regex(rb"(?is)\b%s\b.{0,40}?(?:prod|\$)" % name.replace("$", "").encode())
    paths = (*project.named(*_DEPLOYS), *project.with_suffix(*YAML, ".toml", ".sh", ".tf"))
    return any(sets.search(project.text(path)) for path in shipped(project, paths)) or bool(
        project.named(".env.production", ".env.prod", ".env.production.example")
    )

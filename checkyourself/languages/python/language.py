"""Python, as a `Language`."""

from checkyourself.languages.language import Language
from checkyourself.languages.python import expressions, statements
from checkyourself.languages.python.resolution import resolve_python


def _submodule(package: str, name: str) -> str:
    return f"{package}{name}" if package.endswith(".") else f"{package}.{name}"


PYTHON = Language(
    name="Python",
    ecosystem="pypi",
    functions=statements.FUNCTIONS,
    classes=statements.CLASSES,
    lower_module=statements.module,
    lower_function=statements.function,
    lower_class=statements.class_,
    lower_expression=expressions.expression,
    resolve=resolve_python,
    submodule=_submodule,
    constructor="__init__",
    explicit_receiver=True,
    assigns_outwards=False,
    applies_decorators=True,
    exports_every_name=True,
    missing_key_throws=True,
    absent_user_throws=False,
)

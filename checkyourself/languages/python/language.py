"""Python, as a `Language`."""

from checkyourself.languages.language import Language
from checkyourself.languages.python import definitions, expressions, specifiers, statements
from checkyourself.languages.python.resolution import resolve_python

PYTHON = Language(
    name="Python",
    ecosystem="pypi",
    functions=statements.FUNCTIONS,
    classes=statements.CLASSES,
    lower_module=definitions.module,
    lower_function=definitions.function,
    lower_class=definitions.class_,
    lower_expression=expressions.expression,
    imports=specifiers.imports,
    mentions=specifiers.mentions,
    resolve=resolve_python,
    submodule=specifiers.submodule,
    constructor="__init__",
    explicit_receiver=True,
    assigns_outwards=False,
    applies_decorators=True,
    exports_every_name=True,
    missing_key_throws=True,
    absent_user_throws=False,
    has_global_request=True,
)

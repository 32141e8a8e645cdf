"""JavaScript and TypeScript, as a `Language`."""

from checkyourself.languages.javascript import (
    definitions,
    expressions,
    modules,
    specifiers,
)
from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.languages.language import Language

JAVASCRIPT = Language(
    name="JavaScript",
    ecosystem="npm",
    functions=expressions.FUNCTIONS,
    classes=expressions.CLASSES,
    lower_module=modules.module,
    lower_function=definitions.function,
    lower_class=definitions.class_,
    lower_expression=expressions.expression,
    imports=specifiers.imports,
    mentions=specifiers.mentions,
    resolve=resolve_script,
    submodule=None,
    constructor="constructor",
    explicit_receiver=False,
    assigns_outwards=True,
    applies_decorators=False,
    exports_every_name=False,
    missing_key_throws=False,
    absent_user_throws=True,
    has_global_request=False,
)

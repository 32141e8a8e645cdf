"""Following handlers is most of a scan's work, so the engine shares it out."""

from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.languages.lowered import syntax_error_in
from checkyourself.rules.checks import Groundwork

HANDLERS = Groundwork((handlers_in, syntax_error_in), entry_files)

"""Following handlers is most of a scan's work, so the engine shares it out."""

from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.access.unread import unread_code
from checkyourself.rules.checks import Groundwork

HANDLERS = Groundwork((handlers_in, unread_code), entry_files)

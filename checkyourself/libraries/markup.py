"""Pages that a handler builds by joining strings."""

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import choices
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import Text, Value
from checkyourself.project.regex import Regex

has_tags = Regex(r"(?i)</[a-z]+\d?>|<br\b").search
# These answer with HTML unless they are told otherwise.
_OF_PAGES = Regex(r"HTMLResponse$|\.HttpResponse\w*$|^flask\.")


def note_page(interp: Interpreter, body: Value, site: Site) -> None:
    for page in choices(body):
        if isinstance(page, Text) and page.comes_from(Source.INPUT) and has_tags(page.text):
            interp.record(
                Action.MARKUP, "page", site, (), (as_field("page", page)._replace(text=""),)
            )


def note_response(call: Call, body: Value) -> None:
    if not body.comes_from(Source.INPUT):
        return
    types = [field.text for field in call.fields() if field.name.lower().endswith("type")]
    if any("html" in one for one in types) if types else _OF_PAGES.search(call.name):
        note_page(call.interp, body, call.site)

"""Forms whose button does nothing but reload the page."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_rendered
from checkyourself.access.wording import screens_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import field_of, literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.vocabulary.wiring import is_showcase, is_vital_form

FORM_WORDS = Keywords("<form")
_BARE_FORM = sign(r"""(<form)(?:~className~=~(?:"[^"]*"|'[^']*'))?~>""")
_ACTS = ("onClick", "onSubmit", "formAction", "asChild", "onKeyDown", "disabled")


class InertForm(NamedTuple):
    location: Location
    # Its page is for signing in, paying or getting in touch.
    is_vital: bool


def inert_forms(project: Project, path: str) -> Iterator[InertForm]:
    places = path.split("/")[-2:]
    tags = () if any(map(is_showcase, places)) else near(project, path, _BARE_FORM)
    for form in (tag.holder(Op.ELEMENT) or tag if tag.op is Op.OBJECT else tag for tag in tags):
        inside = [code for code in form.walk() if code.op is Op.ELEMENT]
        props = (prop for element in inside for prop in element.part(1).parts)
        if form.op is not Op.ELEMENT or any(p.op is not Op.FIELD or p.text in _ACTS for p in props):
            continue
        if any(map(_asks_for_details, inside)) and any(map(_submits, inside)) and is_rendered(form):
            screens = (part for screen in screens_of(form) for part in screen.split("/")[-2:])
            yield InertForm(form.location, any(map(is_vital_form, screens)))


def _asks_for_details(element: Cursor) -> bool:
    """A form with no handler still works as a search."""
    return literal_of(field_of(element, "type")) in ("email", "password", "tel")


def _submits(element: Cursor) -> bool:
    kind = field_of(element, "type")
    return element.text.lower() == "button" and (kind is None or literal_of(kind) == "submit")

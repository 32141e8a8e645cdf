"""Made-up values that a page sends to the server in place of its user's own."""

from collections.abc import Iterator

from checkyourself.access.browser.actions import is_request
from checkyourself.access.wiring.use import is_in_use
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import call_given, called_name, conditions_of, texts_in
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.vocabulary import wiring as words

PLACEHOLDER_WORDS = Keywords(
    *("123 main", "123 test", "123 fake", "john doe", "jane doe"),
    *(f"const {word}" for word in ("mock", "dummy", "fake")),
    ignore_case=True,
)
_DECLARED = sign(r"\bconst (\w+)(?:~:~[\w.]+)?~=~\{")
_FIXED = (Op.OBJECT, Op.FIELD, Op.LIST, Op.TEXT, Op.LITERAL, Op.TEMPLATE)
_FEWEST_TEXTS = 3


def placeholders_sent(project: Project, path: str) -> Iterator[tuple[str, Location]]:
    if any(map(words.is_showcase, path.split("/")[-3:])) or words.is_trial_page(path):
        return
    for name in near(project, path, _DECLARED):
        store = name.holder(Op.DECLARE)
        if not store or not store.around(Op.FUNCTION) or not _is_made_up(name.text, store.part(1)):
            continue
        uses = list(references(name))
        is_sent = uses and all(map(_is_sent, uses)) and file_info(project, path).is_in_interface
        if is_sent and not any(c.encloses for c in conditions_of(name)) and is_in_use(name):
            yield name.text, name.location


def _is_made_up(name: str, data: Cursor) -> bool:
    texts = texts_in(data)
    owns_up = words.is_sample(name) or any(map(words.is_placeholder, texts))
    return owns_up and len(texts) >= _FEWEST_TEXTS and all(c.op in _FIXED for c in data.walk())


def _is_sent(use: Cursor) -> bool:
    while outer := use.holder(Op.FIELD, Op.OBJECT):
        use = outer
    call = call_given(use)
    if call and called_name(call) == "stringify":
        return _is_sent(call)
    return call is not None and (call.text == "await" or is_request(call))

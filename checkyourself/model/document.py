"""A file that the user supplies, whichever way it arrived, and the JSON that goes back."""

import io
from typing import NamedTuple

MAX_DOCUMENT_BYTES = 100 * 1024 * 1024


class Document(NamedTuple):
    name: str
    """What messages call it: the path as typed, `stdin`, or the name of an MCP argument."""
    data: bytes


def json_text(data: object) -> str:
    """The one layout of the JSON that is printed or written."""
    import json  # `--help` loads this module, and has no use for it.

    text = io.StringIO()  # `dumps` would hold every small piece at once.
    json.dump(data, text, indent=2, ensure_ascii=False)
    return text.getvalue() + "\n"


def inert_json(data: object, indent: int | None = None) -> str:
    """JSON for an agent, in which whatever cannot be seen is spelt out as an escape."""
    import json

    separators = (",", ": " if indent else ":")
    text = json.dumps(data, ensure_ascii=False, indent=indent, separators=separators)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)

"""Holds a tool's default result to a size that an agent can afford, whatever the project holds.

Rows come in pages, and a page ends early rather than run over. Long texts and inner lists are cut
short, each with a mark that says so.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from checkyourself.interface.declaration import Pages
from checkyourself.model.document import inert_json
from checkyourself.model.errors import UserError

Json = dict[str, Any]

MOST_CHARACTERS = 20_000
# The longest text and the longest inner list, each step tighter than the last.
_CUTS = ((3000, 20), (1000, 10), (300, 5), (100, 2), (20, 1))
# For the keys that a page adds.
_RESERVED = 400
COMPACT_SCHEMA: Json = {
    "description": "A compact result. Its other keys are the tool's own.",
    "required": ["detail"],
    "properties": {
        "detail": {"const": "compact"},
        "matching": {"type": "integer", "description": "The rows that the filters keep."},
        "next_offset": {"type": ["integer", "null"], "description": "Null on the last page."},
        "too_long": {"type": "string", "description": "What was left out, and how to get it."},
    },
}


class Window(NamedTuple):
    """The rows that a call asks for."""

    offset: int = 0
    limit: int | None = None
    severity: str = ""
    match: str = ""
    # The command has filtered them and begun at the offset itself.
    is_applied: bool = False


def sent(data: object) -> str:
    """The SDK cannot send the lone surrogates of a file name that is not UTF-8: spell them out."""
    return inert_json(_spelt(data))


def is_within(data: Mapping[str, Any], room: int) -> bool:
    return len(sent(data)) <= room


def fitted(data: Mapping[str, Any], pages: Pages, window: Window, room: int) -> Json:
    """At most `room` characters, with at least one row if there is any, so that paging ends."""
    keys = [key for key in pages.lists if key in data]
    rows = [(key, row) for key in keys for row in data[key] if _is_wanted(row, window)]
    start = 0 if window.is_applied else window.offset
    asked = (
        rows[start:] if window.is_applied else rows[start : start + (window.limit or pages.size)]
    )
    room -= _RESERVED
    result = _frame(data, keys, pages.whole, room, has_rows=bool(asked))
    used, taken = len(sent(result)), 0
    for key, row in asked:
        shown = _cut(row, *_CUTS[0]) if taken else _shrunk(row, room - used)
        used += len(sent(shown)) + 1
        if used > room and taken:
            break
        result[key].append(shown)
        taken += 1
    if not keys:
        return result
    matching = data["matching"] if window.is_applied else len(rows)
    end = window.offset + taken
    return result | {"matching": matching, "next_offset": end if end < matching else None}


def clipped_within(text: str, most: int) -> str:
    """A message ends with what to do, so it loses its middle."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def _frame(
    data: Mapping[str, Any], keys: Sequence[str], whole: Sequence[str], room: int, has_rows: bool
) -> Json:
    """All but the rows. It leaves them a share of the room."""
    rest = {key: value for key, value in data.items() if key not in (*keys, *whole)}
    share = room // 3 if has_rows else room
    frame = {"detail": "compact", **(rest if is_within(rest, share) else _shrunk(rest, share))}
    for key in filter(data.__contains__, whole):
        if is_within(frame | {key: data[key]}, room - room // 8 if has_rows else room):
            frame[key] = data[key]
        else:
            advice = 'Ask for less, or for `detail: "full"`.'
            frame |= {key: None, "too_long": f"`{key}` has {len(data[key]):,} characters. {advice}"}
    return frame | {key: [] for key in keys}


def _shrunk(value: Any, room: int) -> Any:
    for cut in _CUTS:
        if len(sent(shown := _cut(value, *cut))) <= room:
            return shown
    raise UserError('The result is too large to cut down. Ask for `detail: "full"`.', "too-large")


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… ({len(value) - characters:,} more characters)"
    if isinstance(value, list):
        more = [f"… and {len(value) - items:,} more"] if len(value) > items else []
        return [*(_cut(item, characters, items) for item in value[:items]), *more]
    if isinstance(value, dict):
        return {key: _cut(item, characters, items) for key, item in value.items()}
    return value


def _is_wanted(row: Any, window: Window) -> bool:
    if window.is_applied:
        return True
    if window.severity and not (
        isinstance(row, dict) and row.get("severity", "~") <= window.severity
    ):
        return False
    text = " ".join(_texts(row)).casefold() if window.match else ""
    return all(word in text for word in window.match.casefold().split())


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _spelt(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"[\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", value)
    if isinstance(value, list | tuple):
        return list(map(_spelt, value))
    if isinstance(value, Mapping):
        return {_spelt(key): _spelt(item) for key, item in value.items()}
    return value

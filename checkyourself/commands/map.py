"""`checkyourself map`."""

from typing import TYPE_CHECKING

from checkyourself.interface.arguments import choice, formats, integer, project, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool

if TYPE_CHECKING:
    from checkyourself.model.access import MapPage

_MOST = 1_000_000
# A page of this size fits what an agent takes from one call.
_PAGE = 25


def run(call: Call) -> Outcome:
    from checkyourself.assess.selection import selected
    from checkyourself.engine.access_map import access_map
    from checkyourself.render.compact import compact_map
    from checkyourself.render.json_map import map_json

    shown = selected(
        access_map(call.project("path")),
        call.texts("only"),
        call.text("match") or "",
        call.integer("offset") or 0,
        call.integer("limit"),
    )
    data = map_json(shown)
    return Outcome(data, lambda: _rendered(shown, call), compact=lambda: compact_map(data))


def _rendered(shown: "MapPage", call: Call) -> str:
    from checkyourself.render.dashboard.page import map_html
    from checkyourself.render.markdown.access_map import map_markdown
    from checkyourself.render.terminal.access_map import map_text
    from checkyourself.render.terminal.page import Page

    if call.format == "text":
        page = Page(call.width, call.color)
        return map_text(shown, page, verbose=call.verbose, quiet=call.quiet)
    return map_html(shown) if call.format == "html" else map_markdown(shown)


COMMAND = Command(
    name="map",
    summary="Show who can do what.",
    group="Check",
    order=30,
    effect="read",
    paragraphs=(
        "Lists every entry point with who may call it and what it reaches, and every table, "
        "bucket and database function that browsers reach, with what a visitor, a user and an "
        "owner may do. Open and unconfirmed ones come first, and what could not be read is named.",
        "It judges nothing: `scan` says which of the open ones do harm.",
    ),
    examples=(
        Example("checkyourself map", "Map the current folder"),
        Example("checkyourself map --only open --match delete", "See what strangers can delete"),
        Example("checkyourself map --format html > map.html", "Make a page with filters"),
    ),
    arguments=(
        project("path", "The project's folder. By default, the current one."),
        choice(
            "--only",
            ("open", "unconfirmed", "guarded"),
            "Keep only the rows of this standing.",
            metavar="STANDING",
            repeatable=True,
        ),
        text(
            "--match",
            "Keep only the rows that hold all of these words, in a route, a file, a guard, an "
            "action or a table.",
            metavar="WORDS",
        ),
        integer("--limit", "Give at most this many rows.", bounds=(1, _MOST)),
        integer("--offset", "Start at this row, as `next_offset` says.", bounds=(0, _MOST)),
        formats("text", "json", "markdown", "html"),
    ),
    schema="map",
    tools=(Tool("map", defaults={"limit": _PAGE}, pages=Pages(("entry_points", "tables"))),),
    activity="Mapping",
    run=run,
)

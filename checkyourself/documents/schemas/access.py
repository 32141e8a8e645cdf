"""The schema of the access map."""

from checkyourself.documents.schemas.shapes import (
    COUNT,
    FLAG,
    LOCATION,
    TEXT,
    TEXTS,
    described,
    document,
    each,
    nullable,
    one_of,
    record,
)
from checkyourself.model.access import Standing

_PLACE = LOCATION | {"description": "Lines and columns count from 1."}
_STANDING = described(one_of(Standing), "Whether strangers get in.")
_COUNTS = record(dict.fromkeys(map(str, Standing), COUNT))

_GUARD = record(
    {
        "kinds": described(TEXTS, "Such as sign-in, role or owner. Any one of them will do."),
        "names": described(TEXTS, "The roles, permissions or columns that it names."),
        "text": TEXT,
        "location": _PLACE,
        "always": described(FLAG, "False if only some paths pass it."),
    }
)
_EFFECT = record(
    {
        "action": described(TEXT, "Such as read, update, charge or opaque."),
        "target": described(TEXT, "A table, an API or a host."),
        "location": _PLACE,
        "filters": described(TEXTS, "The columns that keep a query to the caller or their team."),
        "reason": described(TEXT, "Why an opaque effect could not be followed."),
        "routine": described(FLAG, "A shared check makes it, as when it looks up the caller."),
    }
)
_ENTRY_POINT = record(
    {
        "framework": TEXT,
        "method": described(TEXT, "Empty if it answers any, or is called by name."),
        "route": described(TEXT, "A URL path, or the name of an action or a procedure."),
        "location": _PLACE,
        "standing": _STANDING,
        "callers": described(TEXT, "Who may call it, in plain words."),
        "guards": each(_GUARD),
        "effects": each(_EFFECT),
    }
)
_TABLE = record(
    {
        "kind": described(TEXT, "Such as table, view, bucket, collection or function."),
        "name": TEXT,
        "location": _PLACE,
        "standing": _STANDING,
        "visitor": described(TEXTS, "What someone who is signed out may do."),
        "user": described(TEXTS, "What any signed-in user may do to any row."),
        "owner": described(TEXTS, "What takes a row's owner, or some other condition."),
        "doubt": described(TEXT, "What could not be told."),
    }
)

MAP = document(
    "Who can do what. Open and unconfirmed rows come first.",
    "map",
    {
        "entry_points": each(_ENTRY_POINT),
        "tables": described(each(_TABLE), "What browsers reach with no server between."),
        "gaps": described(TEXTS, "What was not read. Unless it is empty, rows may be missing."),
    },
    {
        "version": TEXT,
        "project": TEXT,
        "counts": described(
            record({"entry_points": _COUNTS, "tables": _COUNTS}), "Before any filter."
        ),
        "matching": described(COUNT, "The entry points and tables that the filters keep."),
        "next_offset": described(nullable(COUNT), "Where the next page starts. Null on the last."),
    },
)

SCHEMAS = {"map": MAP}

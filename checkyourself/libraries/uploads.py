"""Libraries that save uploads before the handler sees them."""

from checkyourself.dataflow.effects import Act, Site
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    as_field,
    compound,
    request_value,
)
from checkyourself.libraries.call import Call, Meaning

_FILE = request_value("file")


def note_multer(walk: Walk, middleware: Value, site: Site) -> None:
    if not middleware.text.startswith("multer"):
        return
    call = Call(walk, middleware.text, middleware.items, site)
    if call.option("fileFilter"):
        walk.record(
            Act.VALUE_TEST, "file type", site, (as_field("type", request_value("file.mimetype")),)
        )
    storage = call.option("storage") or UNKNOWN
    naming = call._replace(arguments=storage.items).option("filename")
    if naming and storage.text == "multer.diskStorage":
        call.perhaps(naming, REQUEST, _FILE, Value(Kind.EXTERNAL, "multer.named"))


def _keeps_options(call: Call) -> Value:
    return compound(Kind.EXTERNAL, call.name, call.receiver.items)


def _named(call: Call) -> Value:
    call.record(Act.UPLOAD, "disk", name=call.argument(1), content=_FILE)
    return UNKNOWN


def _formidable(call: Call) -> Value | None:
    """It keeps the caller's extension only when told to, and a public folder serves the file."""
    options = call._replace(arguments=call.receiver.items)
    folder = options.option("uploadDir")
    if (
        options.option("keepExtensions")
        and folder
        and "public" in folder.text
        and not options.option("filter")
    ):
        call.record(Act.UPLOAD, "disk", name=request_value("file.name"), content=_FILE)
    return None


MEANINGS: tuple[Meaning, ...] = (
    (r"^multer\.(?:single|array|fields|any)$", _keeps_options),
    (r"^multer\.named$", _named),
    (r"^formidable.*\.parse$", _formidable),
)

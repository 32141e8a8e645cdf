"""Middleware that saves uploads. `uploads.note_multer` reads its options."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Admits, Call, Library, Middleware, Model
from checkyourself.dataflow.shapes import arguments_of, called
from checkyourself.dataflow.values import UNKNOWN, Value
from checkyourself.libraries import uploads


def _keeps_options(call: Call) -> Value:
    return called(call.name, arguments_of(call.receiver))


def _named(call: Call) -> Value:
    call.record(Action.UPLOAD, "disk", name=call.argument(1), content=uploads.FILE)
    return UNKNOWN


LIBRARY = Library(
    "import multer from 'multer'",
    Model(
        "single array fields any",
        _keeps_options,
        "multer({ dest: 'files' }).single('file')",
        "!gives:opaque",
    ),
    Model("named", _named, "multer.named(null, input.name)", "upload disk name=input"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "multer().none()", "!guard"),
)

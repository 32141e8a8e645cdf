"""Mongoose. What its models do is in `rows`."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Value
from checkyourself.libraries import builtins, stores


def _registered(call: Call) -> Value | None:
    return stores.by_model(call._replace(name=call.name.replace("mongoose.models", "model")))


LIBRARY = Library(
    "import mongoose from 'mongoose'",
    Model(
        "**.model",
        stores.define,
        "mongoose.model('Note', schema).findById(input.id)",
        "read Note id=input",
    ),
    Model(
        "models.**", _registered, "mongoose.models.Note.findById(input.id)", "read Note id=input"
    ),
    Model(
        "**.collection",
        stores.collection,
        "mongoose.connection.db.collection('notes').drop()",
        "notes",
    ),
    Model("**.ObjectId", builtins.typed, "new mongoose.Types.ObjectId(input.id)", "gives:typed"),
)

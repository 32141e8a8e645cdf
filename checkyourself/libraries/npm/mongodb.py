"""MongoDB's driver."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, stores

LIBRARY = Library(
    "import { MongoClient, ObjectId } from 'mongodb'",
    Model(
        "**.collection",
        stores.collection,
        "new MongoClient(url).db().collection('notes').deleteOne({ _id: input.id })",
        "delete notes _id=input",
    ),
    Model("ObjectId", builtins.typed, "new ObjectId(input.id)", "gives:typed"),
)

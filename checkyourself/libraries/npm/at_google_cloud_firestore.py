"""Firestore."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import stores

LIBRARY = Library(
    "import { Firestore, FieldValue } from '@google-cloud/firestore'\nconst db = new Firestore()",
    Model("FieldValue.increment", stores.increment, "FieldValue.increment(1)", "gives:sum"),
    Model(
        "**.{collection,collectionGroup,doc}",
        stores.collection,
        "db.collection('notes').doc(input.id).delete()",
        "delete notes id=input",
    ),
    Model(
        "**.{batch,bulkWriter,tx}.{set,create,update,delete,get} **.recursiveDelete",
        stores.in_batch,
        "db.batch().delete(db.doc(`notes/${input.id}`))",
        "delete notes id=input",
    ),
)

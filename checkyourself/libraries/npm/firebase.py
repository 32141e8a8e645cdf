"""Firebase's SDK for browsers."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import primary
from checkyourself.dataflow.values import Rows, Value
from checkyourself.libraries import stores, tables

_FIRESTORE = {"setDoc": "set", "updateDoc": "update", "addDoc": "add", "deleteDoc": "delete"}


def _browser_firestore(call: Call) -> Value | None:
    """Firebase's browser SDK obeys the security rules wherever it runs."""
    if call.method in ("doc", "collection"):
        return stores.start(call, tables.table_name(call.argument(1)), privileged=False)
    query = primary(call.argument(0))
    return (
        stores.then(call, query, _FIRESTORE.get(call.method, "get"), skip=1)
        if isinstance(query, Rows)
        else None
    )


LIBRARY = Library(
    "import { deleteDoc, doc, increment } from 'firebase/firestore'",
    Model(
        "firestore.{doc,collection,query,getDoc,getDocs,setDoc,updateDoc,addDoc,deleteDoc}",
        _browser_firestore,
        "deleteDoc(doc(db, 'notes', input.id))",
        "delete notes unprivileged",
    ),
    Model("firestore.increment", stores.increment, "increment(1)", "gives:sum"),
)

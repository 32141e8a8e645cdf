"""Firebase's SDK for servers."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import filters, services, sessions, stores

LIBRARY = Library(
    "from firebase_admin import auth, firestore, messaging",
    Model(
        "auth.{create_user,update_user,delete_user,set_custom_user_claims}",
        sessions.account,
        "auth.delete_user(input.id)",
        "account user_id=input",
    ),
    Model(
        "auth.verify_{id_token,session_cookie}",
        sessions.require,
        "auth.verify_id_token(input.token)",
        "passed:sign-in",
    ),
    Model("messaging.send*", services.message, "messaging.send(input)", "message"),
    Model(
        "firestore.FieldFilter",
        filters.comparison,
        "firestore.client().collection('a').where(filter=firestore.FieldFilter('b', '==', input))",
        "read a b=input",
    ),
    Model("firestore.Increment", stores.increment, "firestore.Increment(1)", "gives:sum"),
    Model(
        "firestore.**.{collection,collection_group,document} db.reference",
        stores.collection,
        "firestore.client().collection('notes').document(input.id).delete()",
        "delete notes id=input",
    ),
    Model(
        "firestore.**.{batch,transaction}.{set,create,update,delete}",
        stores.in_batch,
        "db = firestore.client()\ndb.batch().delete(db.collection('notes'))",
        "delete notes",
    ),
)

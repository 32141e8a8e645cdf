"""Firebase's SDK for servers, which no security rule holds in check."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services, sessions, stores

LIBRARY = Library(
    "import admin from 'firebase-admin'\nconst db = admin.firestore()",
    Model(
        "**.{createUser,updateUser,deleteUser,deleteUsers,listUsers,setCustomUserClaims,createCustomToken,generate*Link}"
        "",
        sessions.account,
        "admin.auth().deleteUser(input.id)",
        "account user_id=input",
    ),
    Model(
        "**.{verifyIdToken,verifySessionCookie}",
        sessions.require,
        "admin.auth().verifyIdToken(input.token)",
        "passed:sign-in",
        is_async=True,
    ),
    Model(
        "**.{messaging,getMessaging}.send*",
        services.message,
        "admin.messaging().send({ token: input.to })",
        "message token=input",
    ),
    Model(
        "**.bucket.file.save",
        services.upload_to_file,
        "admin.storage().bucket().file(input.name).save(input.file)",
        "upload name=input",
    ),
    Model(
        "**.FieldValue.increment",
        stores.increment,
        "admin.firestore.FieldValue.increment(1)",
        "gives:sum",
    ),
    Model(
        "**.{collection,collectionGroup,doc,ref}",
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

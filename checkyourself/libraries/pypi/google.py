"""Google's packages, which share one name: Gemini, sign-in, Firestore and storage."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import filters, services, sessions, stores

LIBRARY = Library(
    "from google import genai\nfrom google.cloud import firestore, storage\nfrom "
    "google.oauth2 import id_token",
    Model(
        "**.generate_{content,images,videos}* {genai,generativeai}.**.send_message*",
        services.language_model,
        "genai.Client().models.generate_content(contents=input.text)",
        "model gives:llm",
    ),
    Model(
        "**.verify_{oauth2,firebase}_token",
        sessions.require,
        "id_token.verify_oauth2_token(input.token, transport)",
        "passed:sign-in",
    ),
    Model(
        "**.bucket.blob.upload_from_{file,string}",
        services.upload_to_file,
        "storage.Client().bucket('a').blob(input.name).upload_from_file(input.file)",
        "upload name=input",
    ),
    Model(
        "cloud.firestore*.**.FieldFilter",
        filters.comparison,
        "firestore.Client().collection('a').where(filter=firestore.FieldFilter('b', '==', input))",
        "read a b=input",
    ),
    Model("cloud.firestore*.**.Increment", stores.increment, "firestore.Increment(1)", "gives:sum"),
    Model(
        "cloud.firestore*.**.{collection,collection_group,document}",
        stores.collection,
        "firestore.Client().collection('notes').document(input.id).delete()",
        "delete notes id=input",
    ),
    Model(
        "cloud.firestore*.**.{batch,transaction}.{set,create,update,delete}",
        stores.in_batch,
        "db = firestore.Client()\ndb.batch().delete(db.collection('notes'))",
        "delete notes",
    ),
)

"""Uploads that the app then serves: as pages of its own, or to those who should not see them."""

from collections.abc import Iterator

from checkyourself.access import purpose
from checkyourself.access.handler import Handler
from checkyourself.access.served_files import served_upload
from checkyourself.access.sessions import has_session_cookie
from checkyourself.access.sign_ups import has_public_users
from checkyourself.dataflow.effects import PUBLIC_FILE, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.dataflow.values import HOLE
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.vocabulary.people import is_identity_document

# What parsers call the name that a file had on its sender's machine. Multer makes up `filename`.
_SENT_NAMES = ("originalname", "originalFilename", "name")
# Their parsers leave the folders in a file's name. Django's and Multer take them out.
_KEEP_FOLDERS = ("Flask", "FastAPI", "Next.js", "server action", "SvelteKit", "Hono")


def leaves_folder(handler: Handler, upload: Effect) -> bool:
    """The file's name on disk starts with the sender's own text, which may be `../`."""
    name = upload.values[0]
    sent = (t for t in name.tainted_by(Source.INPUT) if {"/", "."}.isdisjoint(t.without))
    is_whole = name.text.rstrip("/").rpartition("/")[2] == HOLE
    if upload.target != "disk" or handler.framework not in _KEEP_FOLDERS or not is_whole:
        return False
    is_named = any(taint.last in _sent_names(upload) for taint in sent)
    return is_named and not _tests_name(handler, upload) and is_for_any_user(handler, upload)


def runs_as_page(project: Project, handler: Handler, upload: Effect) -> bool:
    """Any user can store an `.html` file that is then served beside the session's cookie.

    A test of the type that the sender declares does not stop that: the ending decides.
    """
    name = upload.values[0]
    is_named = any(taint.last in _sent_names(upload) for taint in name.tainted_by(*CONTROLLED))
    if not is_named or not name.text.rstrip("/").endswith(HOLE) or _tests_name(handler, upload):
        return False
    served = served_upload(project, handler.framework, upload)
    if not served or not served.is_inline or not has_session_cookie(project):
        return False
    is_one_of_many = any(row.tainted_by(Source.SESSION) for row in handler.doing(Action.INSERT))
    return is_for_any_user(handler, upload) and (is_one_of_many or has_public_users(project))


def is_for_any_user(handler: Handler, upload: Effect) -> bool:
    ranks = (GuardKind.ROLE, GuardKind.PERMISSION, GuardKind.NOT_UNDERSTOOD)
    return not purpose.is_for_admins(handler) and upload.guards.kinds.isdisjoint(ranks)


def _sent_names(upload: Effect) -> tuple[str, ...]:
    return ("filename",) if upload.site.path.endswith(PYTHON) else _SENT_NAMES


def _tests_name(handler: Handler, upload: Effect) -> bool:
    """Asking whether there is a name at all does not count."""
    for test in handler.doing(Action.VALUE_TEST):
        sent = (taint for taint in test.tainted_by(*FROM_CALLER) if taint.name != "body.name")
        is_of_name = any(taint.last in (*_sent_names(upload), "file") for taint in sent)
        is_presence = test.target == "equals" and test.values[0].text in ("", "null")
        if is_of_name and not is_presence and test.target not in ("range", "file type"):
            return True
    return False


def public_documents(project: Project, handler: Handler) -> Iterator[tuple[Effect, str]]:
    """The papers that are stored where no sign-in is needed, each with what it is called."""
    for upload in handler.doing(Action.UPLOAD):
        name = next(filter(is_identity_document, _called(handler, upload)), "")
        served = served_upload(project, handler.framework, upload) if name else None
        if name and (Field(PUBLIC_FILE) in upload.values or (served and served.is_open)):
            yield upload, name


def _called(handler: Handler, upload: Effect) -> Iterator[str]:
    """The form's field, the columns that keep a file's name, and the route."""
    yield from (
        part for t in upload.values[1].tainted_by(*FROM_CALLER) for part in t.name.split(".")
    )
    for write in handler.doing(Action.INSERT, Action.UPDATE):
        for field in write.values:
            if any(taint.name.startswith("file") for taint in field.tainted_by(*FROM_CALLER)):
                yield field.column
    yield from handler.route.split("/")

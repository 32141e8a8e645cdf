"""People's papers that are stored where anyone can fetch them."""

from collections.abc import Iterator

from checkyourself.access.harms.media import pages_in_media, private_media
from checkyourself.access.harms.uploads import public_documents
from checkyourself.access.media import open_media
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.inputs import UPLOAD
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

PUBLIC_DOCUMENT = Rule(
    id="private-upload-public",
    title="Private documents are stored where anyone can fetch them",
    severity=Severity.P1,
    surface="S04",
    risk="The file's address is all that it takes, for ever. Addresses end up in logs, in "
    "browsers' histories and in forwarded mail, and some can be guessed.",
    fix="Store the file privately, and hand it out through a handler that checks who asks, or by "
    "a signed address that expires.",
    verify="Open an uploaded file's address in a private window. It should be refused.",
    fires_on="An upload whose field, column or route names an identity, medical or financial "
    "document, into a folder that is served with no check, a public blob or S3 object, or "
    "Cloudinary's default delivery. Also such a Django file field, or one in rows that only their "
    "owners see, where the app serves its media folder.",
    quiet_on="Pictures and other files, private storage, and a folder behind middleware.",
    concept="private file storage",
)


@handler_check(PUBLIC_DOCUMENT)
def documents(subject: Subject) -> Iterator[Finding]:
    if found := list(public_documents(*subject)):
        upload, name = found[0]
        yield subject.finding(
            PUBLIC_DOCUMENT,
            upload,
            f"stores `{name}` files where anyone with the address can fetch them",
            "stores the file in a public place",
            subject=(reach(upload),),
            hits=(Hit(one, PUBLIC_DOCUMENT.severity, what) for one, what in found),
        )


@project_check(PUBLIC_DOCUMENT, derived=True)
def documents_in_media(project: Project) -> Iterator[Finding]:
    if columns := list(private_media(project)):
        route = open_media(project)
        yield PUBLIC_DOCUMENT.finding(
            route,
            "media folder",
            title=f"The media folder is served to anyone, and holds `{columns[0].name}` files",
            evidence=[str(route), *(f"{c.location} `{c.name}` is stored there" for c in columns)],
            members=[
                PUBLIC_DOCUMENT.member(f"{c.table} {c.name}", c.name, c.location) for c in columns
            ],
        )


@project_check(UPLOAD, derived=True)
def uploads_to_media(project: Project) -> Iterator[Finding]:
    for column, handler, write in pages_in_media(project):
        yield Subject(project, handler).finding(
            UPLOAD,
            write,
            "lets any user upload a page that the app then serves as its own",
            f"stores `{column.name}` in the media folder with no test of its type",
            subject=(f"media {column.table} {column.name}",),
            fix="Take the file through a form, and give its field a `FileExtensionValidator`.",
        )

"""Uploads and SQLite files in the app's own folder, on a host that does not keep it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.handlers import all_handlers
from checkyourself.access.operations import serves_users
from checkyourself.access.release.running import is_loaded
from checkyourself.access.wording import words_in
from checkyourself.dataflow.effects import Action
from checkyourself.delivery.hosts import Host, host_of, hosts, is_mounted
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named, near, sign, values_named
from checkyourself.languages.shapes import STORES, called_name, conditions_of, texts_in
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies, technologies
from checkyourself.vocabulary import wiring as words

_CODE = (*SCRIPT, *PYTHON)
_FILE_STORES = Regex(r"cloudinary|s3|aws-sdk|boto|storage|blob|uploadthing|minio|imagekit|supabase")
_UPLOAD_WORDS = Keywords("upload", ignore_case=True)
_WRITING = Keywords("multer", "request.files", "UploadFile", "writeFile", "FileField")
_WRITES_UPLOAD = Regex(
    rb"(?s)diskStorage|multer\(\{\s*dest|(?:request\.files|FileField).*\.save\("
    rb"|UploadFile.*(?:copyfileobj|[\"']wb[\"'])|\.formData\(\).*writeFile",
    linear=True,
)
_SERVING = Keywords("static(", "StaticFiles(", "send_from_directory(")
_SERVES_UPLOADS = Regex(
    rb"(?i)(?:static|StaticFiles|send_from_directory)\([^\n]*upload", linear=True
)
_FOLDER = sign(r"""["']((?:\.\.?/)*(?:\w+/)*(?:uploads?|static/\w+|public/\w+)[\w/]*)["']""")
_MEDIA, _FILE_FIELDS = Keywords("MEDIA_ROOT"), Keywords("models.FileField(", "models.ImageField(")
_SQLITE = Keywords("sqlite")
_DATABASE_FILE = sign(r"""["']((?:sqlite\S*:///)?[\w./-]+\.(?:db|sqlite3?))["']""")
_OTHER_DATABASES = frozenset(("PostgreSQL", "MySQL", "MongoDB", "Supabase", "Firebase"))
_SETTINGS = frozenset(("env", "environ", "getenv", "config", "Field"))


class LostFiles(NamedTuple):
    is_database: bool
    # The folder or the file, as it is written.
    name: str
    location: Location
    host: Host


def lost_files(project: Project) -> Iterator[LostFiles]:
    if all(host.keeps_files for host in hosts(project)):
        return
    for is_database, places in ((False, _upload_folders), (True, _database_files)):
        for place in places(project):
            host, value = host_of(project, place.path), _whole_value(place)
            names = [n for text in texts_in(value) for n in text.split("/") if n.strip(".")]
            if not host or host.keeps_files or not _is_fixed(value) or is_mounted(project, names):
                continue
            if _is_a_default(value):
                continue
            if host.has_proxy or not is_database:  # A volume may hold any folder above the file.
                yield LostFiles(is_database, place.text, place.location, host)
                break


def _files(project: Project, keywords: Keywords) -> Iterator[str]:
    paths = (p for p in project.containing(keywords, _CODE) if serves_users(project, p))
    return (path for path in paths if not file_info(project, path).is_for_development)


def _upload_folders(project: Project) -> Iterator[Cursor]:
    if any(map(_FILE_STORES.search, dependencies(project))):
        return
    if any(_files(project, _FILE_FIELDS)):
        for path in _files(project, _MEDIA):
            for _, value in values_named(project, path, _MEDIA.words):
                yield from (code for code in value.walk() if code.op is Op.TEXT)
    writers = (p for p in _files(project, _WRITING) if _WRITES_UPLOAD.search(project.text(p)))
    if not any(is_loaded(project, path) for path in writers):
        return
    is_served = any(_SERVES_UPLOADS.search(project.text(p)) for p in _files(project, _SERVING))
    for path in _files(project, _UPLOAD_WORDS):
        for text in near(project, path, _FOLDER):
            is_public = any(map(words.is_public_folder, texts_in(_whole_value(text))))
            if (is_served or is_public) and _is_destination(text) and is_loaded(project, path):
                yield text


def _is_destination(text: Cursor) -> bool:
    holders = (above for above in text.ancestors() if above.op in (Op.FIELD, *STORES))
    names = (w for one in holders for w in ([one.text] if one.op is Op.FIELD else _target(one)))
    return text.op is Op.TEXT and any(map(words.is_upload_place, names))


def _target(store: Cursor) -> Iterator[str]:
    return words_in(store.part(0))


def _database_files(project: Project) -> Iterator[Cursor]:
    if not _OTHER_DATABASES.isdisjoint(technologies(project, "database")):
        return
    found: list[Cursor] = []
    for path in _files(project, _SQLITE):
        texts = [text for text in near(project, path, _DATABASE_FILE) if text.op is Op.TEXT]
        if texts and is_loaded(project, path) and _adds_rows(project):
            found += texts
    # Where a setting places the database, any other file is a copy or a name for one.
    if not any(_is_a_default(_whole_value(text)) for text in found):
        yield from found


def _adds_rows(project: Project) -> bool:
    return any(handler.doing(Action.INSERT) for handler in all_handlers(project))


def _whole_value(text: Cursor) -> Cursor:
    """The expression that builds a path from it."""
    while outer := text.holder(Op.CALL, Op.ARITHMETIC, Op.TEMPLATE, Op.OR, Op.CHOICE):
        text = outer
    return text


def _is_fixed(value: Cursor) -> bool:
    """No setting, choice or absolute path can put it on a disk that is kept."""
    parts = [
        inner for code in value.walk(Op.FUNCTION) for inner in _meaning(code).walk(Op.FUNCTION)
    ]
    holder = value.around(Op.CLASS)
    if holder and any(base.text == "BaseSettings" for base in holder.parts):
        return False
    return not (
        any(code.op in (Op.OR, Op.CHOICE) or code.text in _SETTINGS for code in parts)
        or any(called_name(code) == "get" or words.is_scratch_folder(code.text) for code in parts)
        or any(code.op is Op.TEXT and code.text.startswith(("/", "sqlite:////")) for code in parts)
        or any(condition.encloses for condition in conditions_of(value))
        or runs_only_in_development(value)
    )


def _is_a_default(value: Cursor) -> bool:
    """It is kept in a variable that stands in for a setting."""
    store = value.holder(*STORES)
    if store is None or store.part(0).op is not Op.NAME:
        return False
    uses = named(value.project, value.path, (store.part(0).text,))
    readers = filter(None, (use.holder(Op.CALL, Op.OR) for use in uses if use.index))
    return any(code.text in _SETTINGS for reader in readers for code in reader.part(0).walk())


def _meaning(code: Cursor) -> Cursor:
    return value_of(code) if code.op is Op.NAME else code

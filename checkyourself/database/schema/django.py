"""Django's models, and those of Tortoise and Peewee, which are written alike."""

from collections.abc import Iterator

from checkyourself.database.schema.classes import Model, members_of, model_of, models_in
from checkyourself.database.schema.code import Code, Fields
from checkyourself.database.schema.model import Column, Definitions, Relation, Table, with_keys
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON

# Stands for whichever model the settings make the user's.
USER_MODEL = "AUTH_USER_MODEL"

_ORM = Keywords("django.db", "django.contrib.gis.db", "auth.models", "tortoise", "peewee")
_DEFINES = Keywords(
    *("= models.", "= fields.", "= CharField(", "= ForeignKey"),
    *("models.Model", "AbstractUser", "AbstractBaseUser"),
)
_MIGRATION = Keywords("migrations.Migration")
_PACKAGES = ("django.db", "django.contrib.gis.db", "tortoise", "peewee")
_KEYS = ("ForeignKey", "OneToOneField", "ForeignKeyField")
_ID = Column("id", "id", "AutoField", primary=True)
_BASE_USER = (
    Column("password", "password", "CharField", False),
    Column("last_login", "last_login"),
)
_PERMISSIONS = (Column("is_superuser", "is_superuser", "BooleanField", False, "false"),)
_USER = (
    *_BASE_USER,
    *_PERMISSIONS,
    Column("username", "username", "CharField", False, unique=True),
    *(Column(name, name, "CharField", False) for name in ("first_name", "last_name")),
    Column("email", "email", "EmailField", False),
    *(Column(name, name, "BooleanField", False) for name in ("is_staff", "is_active")),
)
_INHERITED = {
    "AbstractUser": _USER,
    "AbstractBaseUser": _BASE_USER,
    "PermissionsMixin": _PERMISSIONS,
}
BUILT_IN_USER = with_keys(
    Table("User", "auth_user", "Django", "", (_ID, *_USER), signs_in=True), ()
)


def django_files(project: Project) -> Iterator[str]:
    paths = (p for p in project.containing(_ORM, PYTHON) if project.contains(p, _DEFINES))
    return (path for path in paths if not project.contains(path, _MIGRATION))


@fact
def django_in(project: Project, path: str) -> Definitions:
    models = (
        m
        for m in models_in(project, path)
        if _is_model(m) and not _meta(m.classes[0])["abstract"].flag
    )
    return Definitions(tuple(map(_table, models)))


def _is_model(model: Model) -> bool:
    """A base from some other package may be a model too, so its fields decide."""
    if model.inherits(*_INHERITED) or any(
        b.label == "Model" and b.package.startswith(_PACKAGES) for b in model.outside
    ):
        return True
    fields = (field for field in model.own.values() if field.node.op is Op.CALL and _kind(field))
    return bool(model.outside) and any(field.package.startswith(_PACKAGES) for field in fields)


def _meta(code: Code) -> Fields:
    return members_of(members_of(code)["Meta"].value)


def _table(model: Model) -> Table:
    columns = {c.name: c for base in model.outside for c in _INHERITED.get(base.label, ())}
    relations = []
    for name, (field, *_) in model.attributes().items():
        kind = _kind(field) if field.node.op is Op.CALL else ""
        other = _target(field, model) if kind in (*_KEYS, "ManyToManyField") else ""
        if other:
            is_key = kind in _KEYS
            is_implicit = not is_key and not field.options["through"]
            relations.append(Relation(name, other, not is_key, name * is_key, is_implicit))
        if kind and kind != "ManyToManyField":
            columns[name] = _column(name, field, kind, other)
    if not any(column.primary for column in columns.values()):
        columns = {"id": _ID} | columns
    metas = list(map(_meta, model.classes))
    # A proxy has no table of its own.
    owner, meta = next(
        ((c, m) for c, m in zip(model.classes, metas, strict=True) if not m["proxy"].flag),
        (model.classes[0], metas[0]),
    )
    usual = f"{meta['app_label'].text or _app_of(owner.path)}_{owner.label.lower()}"
    stored_as = meta["db_table"].text or meta["table"].text or meta["table_name"].text or usual
    signs_in = model.inherits("AbstractUser", "AbstractBaseUser") and not metas[0]["proxy"].flag
    table = Table(model.name, stored_as, "Django", model.path, (*columns.values(),), (*relations,))
    is_managed = meta["managed"].flag is not False
    table = table._replace(signs_in=signs_in, parents=model.parents, is_managed=is_managed)
    return with_keys(table, (key for m in metas for key in _unique(m)))


def _kind(call: Code) -> str:
    """The field's class, or for one of the project's own, the class that it builds on."""
    callee = call.parts[0].value
    bases = model_of("", callee).outside if callee.node.op is Op.CLASS else (callee,)
    labels = (base.label for base in bases if base.label != "GenericForeignKey")
    kinds = (next(filter(label.endswith, (*_KEYS, "ManyToManyField")), label) for label in labels)
    return next((kind for kind in kinds if kind.endswith(("Field", "ForeignKey"))), "")


def _target(field: Code, model: Model) -> str:
    other = field.argument(0) or field.options["to"]
    value = other.value
    is_built_in = value.label == "User" and value.package.startswith("django.contrib.auth")
    if (
        is_built_in
        or other.text == "auth.User"
        or {other.label, value.label} & {USER_MODEL, "get_user_model"}
    ):
        return USER_MODEL
    name = (other.text or other.label).rpartition(".")[2]
    return model.name if name == "self" else name


def _column(name: str, field: Code, kind: str, other: str) -> Column:
    options = field.options
    choices = options["choices"]
    listed = (choices.parts[0] if choices.label == "choices" and choices.parts else choices).items
    return Column(
        name,
        options["db_column"].text or (f"{name}_id" if other else name),
        kind,
        nullable=bool(options["null"].flag),
        default=options["default"].shown,
        primary=bool(options["primary_key"].flag or options["pk"].flag),
        unique=bool(options["unique"].flag) or kind == "OneToOneField",
        values=tuple(filter(None, ((choice.items or [choice])[0].text for choice in listed))),
        is_list=kind == "ArrayField",
        references=other,
        cascades=(options["on_delete"] or field.argument(1)).label == "CASCADE",
    )


def _unique(meta: Fields) -> Iterator[tuple[str, ...]]:
    yield meta["unique_together"].texts
    yield from (together.texts for together in meta["unique_together"].items)
    for constraint in meta["constraints"].items:
        if constraint.label == "UniqueConstraint":
            names = constraint.options["fields"].texts
            # Where it has a condition, other rows may still repeat the value.
            yield (*names, *(names[:1] if constraint.options["condition"] else ()))


def _app_of(path: str) -> str:
    names = path.removesuffix(".py").split("/")
    above = names[: names.index("models")] if "models" in names else names[:-1]
    return above[-1] if above else ""

"""The shape of the config file. Its reader takes the keys and the set words from here."""

from checkyourself.documents.schemas.shapes import (
    ONE_OR_MORE,
    TEXT,
    Schema,
    by_name,
    closed,
    described,
    each,
    one_of,
)
from checkyourself.model.config import FAIL_ON_CHOICES
from checkyourself.model.finding import Severity, Status

VERSION = 1
LEVELS = (*map(str, Severity), "off")

WAIVER = closed(
    {"id": described(TEXT, "A rule or a finding's id."), "reason": TEXT},
    {
        "files": described(ONE_OR_MORE, "Patterns in gitignore syntax."),
        "paths": described(ONE_OR_MORE, "The same as `files`."),
        "status": one_of(s for s in Status if not s.unresolved and s is not Status.FIXED),
        "expires": described(TEXT, "A date, as YYYY-MM-DD."),
        "reviewed_by": TEXT,
        "reviewed_at": TEXT,
    },
)
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
REQUIREMENT: Schema = closed(
    {},
    {
        "paths": described(ONE_OR_MORE, "URLs, files or procedures. `!` makes an exception."),
        "methods": described(ONE_OR_MORE, f"Some of {', '.join(METHODS)}. By default, all."),
        "guard": described(ONE_OR_MORE, "The name of a guard. Of several, any will do."),
        "tables": described(ONE_OR_MORE, "Tables or models, or `*` for all with the column."),
        "filter": described(ONE_OR_MORE, "A column. Of several, any will do."),
        "reason": TEXT,
    },
) | {"oneOf": [{"required": ["guard"]}, {"required": ["tables", "filter"]}]}
CONFIG = closed(
    {},
    {
        "version": {"enum": [VERSION, f"{VERSION}", f"{VERSION}.0"]},
        "fail_on": described(one_of(FAIL_ON_CHOICES), "The mildest new finding that blocks."),
        "exclude": described(ONE_OR_MORE, "Files not to read, in gitignore syntax."),
        "rules": described(by_name({"enum": [*LEVELS, False]}), "By rule id."),
        "guards": described(ONE_OR_MORE, "The names of the project's own auth checks."),
        "coverage": described(TEXT, "The path of the committed coverage file."),
        "suppress": each(WAIVER),
        "require": described(each(REQUIREMENT), "The team's own access rules."),
        "advisories": described(TEXT, "The path of an OSV export, as a zip or a folder."),
        "$schema": TEXT,
    },
)

"""What the paths of SQL scripts and data files say, and the names in database rules."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, containing

SHELVED_FOLDER = Regex(
    r"(?i)(?:^|[^a-z])(?:archived?|backups?|bak|old|legacy|deprecated|rollbacks?)(?:[_-][a-z]+)?/"
)
UNDO_SCRIPT = Regex(
    r"(?i)(?:(?:^|[./])down|(?:^|[^a-z])(?:roll_?back|undo|revert)(?![a-z])[^/]*)\.\w+$"
)
is_teardown_script = containing("reset purge wipe clean tear_?down nuke drop_?(?:all|tab)")
is_repair_script = containing("fix patch update add alter upgrade repair")
is_sample_database = containing(
    "(?<![a-z])(?:test|sample|example|demo|fixture|seed|chinook|northwind)"
)
is_made_up_data = containing(
    "(?<![a-z])(?:test|sample|example|demo(?!gr)|fixture|seed|mock|fake|dummy|synthetic|template)"
)
# Those who wrote a package give their addresses to be published.
is_credits_file = containing("package composer lock author contributor maintainer licen[cs]e sbom")
SIGN_IN_COLUMNS = b"password|email|username"

# ClickHouse drops a materialised view as a table.
is_view_table = Words("mv")
is_timestamp_function = containing("time updated")
USER_WILDCARD = Regex(r"(?i)\{(\$?(?:\w*user_?id|uid))\}")

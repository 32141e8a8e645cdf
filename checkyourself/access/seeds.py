"""Admin accounts that code creates with a password that is written in it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.handlers import entry_files
from checkyourself.access.wording import own_function
from checkyourself.access.written_passwords import is_usable
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, is_shipped
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named, named_within, near, sign
from checkyourself.languages.shapes import (
    MEMBERS,
    STORES,
    argument,
    call_of,
    called_name,
    chain_of,
    dotted_name,
    is_literal,
    key_of,
    literal_of,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import accounts, people, rights, secrets

ADMIN_WORDS = Keywords("admin", "superuser", ignore_case=True)
SEED_WORDS = Keywords("password", "senha", "create_superuser", ignore_case=True)
# A password that is hashed or given as it is. Only a file that has one written out is read.
_SIGN = sign(
    r"(?i)\b(hash(?:sync|pw)?|\w*hash_?(?:password|senha)|\w+_password_hash|(?:make|set|encrypt)_?password"
    r"""|create_superuser)\("""
    r"""|\b(password|senha|password_?hash|hashed_?password)["']?~[:=,}]"""
)
_WRITTEN = sign(
    r"""(?i)(?:passw|senha|pwd|hash)\w*["']?(?:[:=( ]|\w+\(|\|\||\?\?|, |str\b)+"""
    r"""b?["'`][^\s"'`]{3,}["'`]"""
    r"|create_superuser|(?:default|admin|initial|temp)\w*_?pass"
)
_ADDS_ADMIN = Regex(r"(?is)\binsert\b.*(?:\binto\W+admin|'(?:super_?)?admin['@])")
_READS_SETTING = ("getenv", "get", "config", "env")
_MAX_USES = 12
_SHORTEST_HASH = 32


class SeededAdmin(NamedTuple):
    location: Location
    password: str
    # A setting takes its place, where there is one.
    is_fallback: bool
    # Someone has to run the file.
    is_script: bool
    # It must be changed at the first sign-in, or the script is for demonstrations.
    is_temporary: bool
    # It is given to whichever ordinary accounts the code adds.
    is_shared: bool
    # A test decides which of the accounts are admins, so this one may be none.
    is_mixed: bool


def seeded_admins(project: Project, path: str) -> Iterator[SeededAdmin]:
    info = file_info(project, path)
    if not _WRITTEN.search(project.text(path)) or not info.is_shipped or info.ships_to_browser:
        return
    found: dict[str, SeededAdmin] = {}
    is_script = info.is_tooling or info.is_for_development
    for name in near(project, path, _SIGN):
        given = _password_at(name)
        for literal, is_fallback in _literals(given) if given else ():
            password = literal_of(literal) or ""
            if password in found or not is_shipped(project, literal.path):
                continue
            code = [*_about(name), *(_about(literal) if literal.around(Op.CALL) else ())]
            is_admin = _makes_admin(name, code, literal)
            is_shared = not is_admin and _is_of_app(project, path) and _is_for_anyone(code)
            is_shared = is_shared and not _stands_for_no_hash(name, literal)
            if (is_admin or is_shared) and not runs_only_in_development(name):
                is_temporary = _must_change(code) or (is_script and _is_for_show(name, code))
                traits = (is_fallback, is_script, is_temporary, is_shared, _is_mixed(code, literal))
                found[password] = SeededAdmin(literal.location, password, *traits)
    yield from found.values()


def _stands_for_no_hash(name: Cursor, literal: Cursor) -> bool:
    """A word in the place of a hash matches no password, as for a provider's accounts."""
    key = key_of(literal)
    is_stored_as_is = secrets.is_password_hash(key) and "hash" in key.lower() and not call_of(name)
    return is_stored_as_is and len(literal_of(literal) or "") < _SHORTEST_HASH


def _is_mixed(code: list[Cursor], password: Cursor) -> bool:
    ranks = [one for one in code if _says_admin(one)]
    is_listed = any(step.is_part(Op.LIST) for step in (password, *password.ancestors()))
    return is_listed and bool(ranks) and all(rank.is_part(Op.CHOICE) for rank in ranks)


def _is_of_app(project: Project, path: str) -> bool:
    """A script at the root that nothing loads adds accounts only to try the app out."""
    is_reached = "/" in path or path in entry_files(project) or any(importers_of(project, path))
    return is_reached and not file_info(project, path).is_tooling


def _must_change(code: list[Cursor]) -> bool:
    return any(accounts.forces_change(key_of(one)) for one in code if is_literal(one, "true"))


def _is_for_show(name: Cursor, code: list[Cursor]) -> bool:
    """The account is called a demo, or the script asks whether it runs in production."""
    stages = named(name.project, name.path, ("production",))
    is_demo = accounts.is_demo(name_of(name.path)) or any(
        accounts.is_demo(literal_of(one) or "")
        for one in code
        if not secrets.names_password(key_of(one)) and key_of(one)
    )
    return is_demo or any(stage.is_part(Op.COMPARE) for stage in stages)


def _is_for_anyone(code: list[Cursor]) -> bool:
    """It adds an account whose address is not written out, and so is a real person's."""
    logins = [one for one in code if people.is_login_column(key_of(one))]
    sources = (origin.code for login in logins for origin in origins(login))
    is_written = any(source.op in (Op.TEXT, Op.TEMPLATE, Op.ARITHMETIC) for source in sources)
    return (
        bool(logins) and not is_written and any(_adds_account(c) for c in code if c.op is Op.CALL)
    )


def _password_at(name: Cursor) -> Cursor | None:
    """What a call is given as a password, or what a key of that name is set to."""
    if call := call_of(name):
        if name.text == "create_superuser":
            return argument(call, 2, "password")
        is_hash = accounts.is_password_call(name.text) and name.op in (Op.NAME, *MEMBERS)
        return argument(call, 0, "password") if is_hash else None
    field = name if name.op is Op.FIELD else name.holder(Op.FIELD)
    if field is None or not secrets.is_password_hash(field.text):
        return None
    value = field.part(0)
    is_call = value.op is Op.CALL and len(value.parts) == 2
    return value.part(1) if is_call and _hashes(value) else value


def _hashes(call: Cursor, depth: int = 3) -> bool:
    """Whether it calls a function of the project's own that makes a hash."""
    function = own_function(call.part(0)) if depth else None
    calls = [code for code in function.walk() if code.op is Op.CALL] if function else []
    names = map(called_name, calls)
    is_hash = any(accounts.is_fast_hash(name) or accounts.is_slow_hash(name) for name in names)
    return is_hash or any(_hashes(inner, depth - 1) for inner in calls[:_MAX_USES])


def _literals(given: Cursor) -> Iterator[tuple[Cursor, bool]]:
    """The strings that it may be, and whether each only stands in for a setting."""
    if called_name(given) == "encode":
        given = receiver_of(given) or given
    for code in (origin.code for origin in origins(given)):
        is_setting = called_name(code) in _READS_SETTING and "env" in dotted_name(code).lower()
        default = argument(code, 1, "default") if is_setting else None
        literal = value_of(default) if default else code
        if is_usable(literal_of(literal) or ""):
            yield literal, is_setting or literal.is_part(Op.OR)


def _statement(code: Cursor) -> Cursor:
    """Its statement or, in a list of accounts, its own entry."""
    steps = (code, *code.ancestors())
    is_entry = (step for step in steps if step.op in (Op.OBJECT, Op.CALL) and step.is_part(Op.LIST))
    inner = next((step for step in steps if step.is_part(Op.BLOCK)), code)
    return next((entry for entry in is_entry if inner.holds(entry)), inner)


def _about(code: Cursor) -> list[Cursor]:
    """All of its statement, and of those that use the variable which that sets or calls."""
    statement = _statement(code)
    is_stored = statement.op in STORES
    subject = chain_of(statement.part(0))[0] if is_stored or statement.op is Op.CALL else statement
    is_own = subject.op is Op.NAME and (is_stored or called_name(statement).startswith("set"))
    scope = statement.around(Op.FUNCTION) or [statement, *statement.ancestors()][-1]
    if statement.op is Op.DECLARE and statement.path.endswith(SCRIPT):  # It ends with its block.
        scope = statement.around(Op.BLOCK) or scope
    uses = list(named_within(scope, subject.text))[:_MAX_USES] if is_own else []
    others = (one for one in map(_statement, uses) if not _adds_to_team(one))
    statements = dict.fromkeys((statement, *others))
    plain = (one for one in statements if one.op in (*STORES, Op.CALL, Op.OBJECT, Op.RETURN))
    return [inner for one in plain for inner in one.walk(Op.FUNCTION)]


def _adds_to_team(statement: Cursor) -> bool:
    """A rank in one team is no power over the app."""
    calls = (dotted_name(one).split(".") for one in statement.walk() if one.op is Op.CALL)
    return any(people.is_member_table(names[-2]) for names in calls if names[1:])


def _makes_admin(name: Cursor, code: list[Cursor], password: Cursor) -> bool:
    if name.text == "create_superuser":
        return True
    calls = [one for one in code if one.op is Op.CALL]
    # A password that is neither hashed nor stored may be one to sign in with, or an example.
    is_stored = bool(call_of(name)) or any(_adds_account(c) or _saves_login(c) for c in calls)
    others = [one for one in code if one != password]
    # A provider's account gets its rank in another table, further on.
    if (function := name.around(Op.FUNCTION)) and "createUser" in map(called_name, calls):
        others += (one for one in function.walk() if rights.is_role_column(key_of(one)))
    return is_stored and (any(map(_says_admin, others)) or any(map(_adds_to_admins, calls)))


def _adds_account(call: Cursor) -> bool:
    name = called_name(call)
    is_model = name[:1].isupper() and (people.names_account(name) or accounts.is_admin_table(name))
    return is_model or (accounts.adds_row(name) and people.may_sign_up(dotted_name(call)))


def _saves_login(call: Cursor) -> bool:
    """A repository need not be named for its table. A row with a login is an account."""
    is_saved = accounts.adds_row(called_name(call)) and "repo" in dotted_name(call).lower()
    return is_saved and any(people.is_login_column(key_of(one)) for one in call.walk(Op.FUNCTION))


def _adds_to_admins(call: Cursor) -> bool:
    """`Admin.create(...)`, but not a provider's `auth.admin.createUser(...)`."""
    *owners, name = dotted_name(call).split(".")
    if accounts.is_admin_table(name) and name[:1].isupper():
        return True
    return name in ("create", "upsert", "insertOne") and any(
        map(accounts.is_admin_table, owners[-2:])
    )


def _says_admin(code: Cursor) -> bool:
    if is_literal(code, "true", "1"):
        return rights.is_admin_flag(key_of(code))
    if code.op in MEMBERS:
        return code.text.isupper() and bool(accounts.is_admin_login(code.text))
    if secrets.is_password_hash(key_of(code)):
        return False
    is_login = code.op is Op.NAME and secrets.is_identity_field(code.text)
    texts = [literal_of(one) or "" for one in (value_of(code).walk() if is_login else (code,))]
    return any(accounts.is_admin_login(text) or _ADDS_ADMIN.search(text) for text in texts)

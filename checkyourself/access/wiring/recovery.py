"""A password reset that Supabase starts, and that the app has no way to finish."""

from collections.abc import Iterator

from checkyourself.access.wiring.use import is_in_use
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import arguments_of, texts_in
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, PAGE
from checkyourself.project.stack import dependencies

_ASKS = ("resetPasswordForEmail", "reset_password_for_email", "reset_password_email")
_SETS = ("updateUser", "updateUserById", "update_user", "update_user_by_id")
_ASKING, _SETTING = Keywords(*_ASKS), Keywords(*_SETS)
_BY_HAND = Keywords("/auth/v1/user", "auth.update(")


def unfinished_resets(project: Project) -> Iterator[Location]:
    asks = [call for call in _calls(project, _ASKING) if not _leads_elsewhere(call)]
    has_forms = any(name.startswith("@supabase/auth-ui") for name in dependencies(project))
    if not asks or has_forms or project.containing(_BY_HAND, (*CODE, *PAGE)):
        return
    if not any(map(_may_set_password, _calls(project, _SETTING))):
        for call in asks:
            if not file_info(project, call.path).is_in_interface or is_in_use(call):
                yield call.location


def _calls(project: Project, names: Keywords) -> Iterator[Cursor]:
    for path in shipped(project, project.containing(names, (*CODE, *PAGE))):
        yield from (call for _, call in calls_named(project, path, names.words))


def _leads_elsewhere(ask: Cursor) -> bool:
    """A mobile app may leave the new password to a site that is kept apart."""
    is_mobile = "react-native" in dependencies(ask.project)
    return is_mobile and any(text.startswith("http") for text in texts_in(ask))


def _may_set_password(call: Cursor) -> bool:
    if call.part(0).op is Op.NAME:  # The app's own function, which would have to call the client.
        return False
    return any(
        given.op is not Op.OBJECT
        or any(part.op is not Op.FIELD or part.text == "password" for part in given.parts)
        for given in arguments_of(call)[-1:]
    )

"""Supabase's client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions, supabase

LIBRARY = Library(
    "from supabase import create_client\ndb = create_client(url, 'anon')",
    Model(
        "**.{create_client,acreate_client,create_async_client}",
        supabase.client,
        "create_client(url, 'service key').table('notes')",
        "read !unprivileged",
    ),
    Model(
        "**.storage.from_.{upload,update,remove}",
        supabase.in_bucket,
        "db.storage.from_('files').remove([input.name])",
        "delete files name=input",
    ),
    Model(
        "**.{from_,table}",
        supabase.from_table,
        "db.table('notes').delete().eq('id', input.id)",
        "delete notes id=input",
    ),
    Model(
        "**.rpc", supabase.procedure, "db.rpc('pay', {'id': input.id})", "procedure pay id=input"
    ),
    Model(
        "**.auth.admin.*",
        sessions.account,
        "db.auth.admin.delete_user(input.id)",
        "account user_id=input",
    ),
    Model("**.auth.get_user", sessions.require, "db.auth.get_user(input.token)", "passed:sign-in"),
    Model("**.auth.get_session", supabase.stored_session, "db.auth.get_session()", "gives:Session"),
    Model(
        "**.auth.{sign_in_with_password,verify_otp}",
        sessions.sign_in,
        "db.auth.sign_in_with_password(input)",
        "password-test",
    ),
)

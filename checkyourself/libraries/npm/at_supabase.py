"""Supabase's clients."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions, supabase

LIBRARY = Library(
    "import { createServerClient } from '@supabase/ssr'\n"
    "import { createClient } from '@supabase/supabase-js'\nconst db = createClient(url, "
    "process.env.SERVICE_KEY)",
    Model(
        "**.create{,Server,Browser,RouteHandler,ServerAction,ServerComponent,PagesServer,Middleware,ServerSupabase}Client"
        "",
        supabase.client,
        "db.from('notes').select()",
        "read !unprivileged",
    ),
    Model(
        "**.storage.from.{upload,update,remove,createSignedUploadUrl}",
        supabase.in_bucket,
        "db.storage.from('files').remove([input.name])",
        "delete files name=input",
    ),
    Model(
        "**.storage.from.{download,createSignedUrl,createSignedUrls}",
        supabase.from_bucket,
        "db.storage.from('files').download(input.name)",
        "read files name=input",
    ),
    Model(
        "**.from",
        supabase.from_table,
        "db.from('notes').delete().eq('id', input.id)",
        "delete notes id=input",
    ),
    Model(
        "**.rpc", supabase.procedure, "db.rpc('pay', { id: input.id })", "procedure pay id=input"
    ),
    Model(
        "**.auth.admin.*",
        sessions.account,
        "db.auth.admin.deleteUser(input.id)",
        "account user_id=input",
    ),
    Model("**.auth.getUser", supabase.user, "db.auth.getUser().data.user", "if:sign-in"),
    Model("**.auth.getClaims", supabase.claims, "db.auth.getClaims().data", "if:sign-in"),
    Model(
        "**.auth.getSession",
        supabase.stored_session,
        "createServerClient(url, key, {}).auth.getSession().data.session",
        "gives:input !if:sign-in",
    ),
    Model(
        "**.auth.{signInWithPassword,verifyOtp,exchangeCodeForSession}",
        sessions.sign_in,
        "db.auth.signInWithPassword(input)",
        "password-test",
    ),
)

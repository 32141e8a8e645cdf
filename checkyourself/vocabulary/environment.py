"""What the names of environment variables say."""

from checkyourself.vocabulary.words import Words, is_secret_name

is_checked_secret = Words(
    "secret token key password webhook cron hmac signing signature auth authentication"
)
_is_connection = Words("(?:database|mongo|mongodb|postgres|redis)_ur[il]")
_is_password = Words("pw passwd passcode admin_pwd")
_is_public = Words("public anon publishable url")
is_stage = Words(
    "^(?:node|app|flask|vercel|deno|next_public_vercel)_env$ ^env(?:ironment)?$ ^mode$ ^stage$"
)
is_development_flag = Words(
    "^(?:flask_|django_)?debug$ ^dev(?:_mode)?$ ^testing$ ^is_(?:dev|test|local) e2e"
)
is_production_flag = Words("^(?:is_)?prod(?:uction)?$")
is_bypass = Words("skip bypass disabled? debug dev testing test e2e mock demo")
PRODUCTION = ("production", "prod")
DEVELOPMENT = ("development", "dev", "local", "test", "testing", "preview")


def is_secret(name: str) -> bool:
    named = is_secret_name(name) or _is_password(name)
    return (named and not _is_public(name)) or _is_connection(name)

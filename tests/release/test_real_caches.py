"""The verdict on `cache_page`, against what Django itself serves to a second user."""

import subprocess
import sys

import pytest

from tests.support.projects import findings_in

STACKS = (
    ("cache_page(60)", "login_required"),
    ("login_required", "cache_page(60)"),
    ("vary_on_cookie", "cache_page(60)", "login_required"),
    ("cache_page(60)", "vary_on_cookie", "login_required"),
    ("cache_page(60)", "cache_control(private=True)", "login_required"),
    ("cache_control(private=True)", "cache_page(60)", "login_required"),
    ("cache_page(60)", "never_cache", "login_required"),
)
URLS = """\
from django.contrib.auth.decorators import login_required
from django.http import JsonResponse
from django.urls import path
from django.views.decorators.cache import cache_control, cache_page, never_cache
from django.views.decorators.vary import vary_on_cookie
{views}
urlpatterns = [{paths}]
"""
VIEW = "def view{n}(request):\n    return JsonResponse({{'name': request.user.username}})\n"
TWO_USERS = """\
import sys, django
from django.conf import settings
apps = ["django.contrib." + name for name in ("auth", "contenttypes", "sessions")]
settings.configure(
    SECRET_KEY="k", ROOT_URLCONF="urls", ALLOWED_HOSTS=["*"], INSTALLED_APPS=apps,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware",
                "django.contrib.auth.middleware.AuthenticationMiddleware"],
)
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
call_command("migrate", verbosity=0)
first, second = Client(), Client()
first.force_login(User.objects.create(username="first"))
second.force_login(User.objects.create(username="second"))
for route in sys.argv[1:]:
    if first.get(route).json() == second.get(route).json():
        print(route)
"""


def test_it_reports_just_the_orders_of_decorators_that_leak(tmp_path):
    pytest.importorskip("django")
    views = (
        "".join(f"@{decorator}\n" for decorator in stack) + VIEW.format(n=n)
        for n, stack in enumerate(STACKS)
    )
    numbers = range(len(STACKS))
    paths = ", ".join(f"path('v{n}', view{n})" for n in numbers)
    urls = URLS.format(views="\n".join(views), paths=paths)
    (tmp_path / "urls.py").write_text(urls)
    command = [sys.executable, "-c", TWO_USERS, *(f"/v{n}" for n in numbers)]

    leaking = subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert 0 < len(leaking) < len(STACKS)
    assert [f.place for f in findings_in({"urls.py": urls}, "private-response-cached")] == leaking

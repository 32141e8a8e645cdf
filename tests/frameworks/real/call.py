"""Calls generated apps in this process. For each, prints the tables that each caller reached."""

import asyncio
import json
import logging
import os
import sys
import types

KEY = {"x-api-key": "made-up"}
reached = set()


def load(name, source):
    module = sys.modules[name] = types.ModuleType(name)
    exec(source, module.__dict__)
    return module


def fastapi(files):
    import httpx

    transport = httpx.ASGITransport(load("server", files["server.py"]).app)
    client, loop = httpx.AsyncClient(transport=transport), asyncio.new_event_loop()
    return lambda method, url, headers: loop.run_until_complete(
        client.request(method, f"http://app.test{url}", headers=headers)
    )


def flask(files):
    client = load("server", files["server.py"]).app.test_client()
    return lambda verb, url, sent: client.open(
        url, method=verb, headers=sent, follow_redirects=True
    )


def sign_in(get_response):
    """Stands for Django's sessions."""

    def middleware(request):
        from django.contrib.auth.models import AnonymousUser, User

        request.user = User(is_staff=True) if "x-api-key" in request.headers else AnonymousUser()
        return get_response(request)

    return middleware


def django(files):
    import django
    from django.conf import settings
    from django.test import Client
    from django.urls import clear_url_caches

    own = load("settings", files["settings.py"])
    if not settings.configured:  # The REST framework reads its defaults once for each process.
        apps = ["django.contrib.auth", "django.contrib.contenttypes"]
        settings.configure(
            INSTALLED_APPS=apps,
            ALLOWED_HOSTS=["*"],
            SECRET_KEY="made-up",
            REST_FRAMEWORK=own.REST_FRAMEWORK,
        )
        django.setup()
    settings.ROOT_URLCONF, settings.MIDDLEWARE = (
        own.ROOT_URLCONF,
        [f"{__name__}.sign_in", *own.MIDDLEWARE],
    )
    load("urls", files["urls.py"])
    clear_url_caches()
    client = Client()
    return lambda method, url, headers: client.generic(method, url, headers=headers)


def main():
    given, results = json.load(sys.stdin), []
    logging.disable(logging.WARNING)
    os.environ["API_SECRET"] = KEY["x-api-key"]
    database = types.SimpleNamespace(execute=lambda sql: reached.add(sql.split()[-1]))
    sys.modules["psycopg"] = types.SimpleNamespace(connect=lambda: database)
    for app in given["apps"]:
        call, result = globals()[given["framework"]](app["files"]), {}
        for who, headers in (("stranger", {}), ("user", KEY)):
            reached.clear()
            for method, url in app["requests"]:
                call(method, url, headers)
            result[who] = sorted(reached)
        results.append(result)
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()

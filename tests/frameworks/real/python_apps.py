"""Generated FastAPI, Flask and Django apps, with guards and routes in varied orders and places."""

from tests.frameworks.real.sketch import METHODS, PREFIXES, Sketch

DATABASE = "import functools, os, psycopg\ndb = psycopg.connect()"
FASTAPI = f"""{DATABASE}
from typing import Annotated
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Request, Response, Security
def guard(request: Request):
    if request.headers.get("x-api-key") != os.environ["API_SECRET"]:
        raise HTTPException(401)
def nested(x_api_key: Annotated[str, Header()] = "", _=Depends(guard)):
    return x_api_key
def reads(x_api_key: str = Header("")):
    return x_api_key == os.environ["API_SECRET"]
class Checks:
    def __call__(self, known: Annotated[bool, Depends(reads)]):
        if not known:
            raise HTTPException(403)
Known = Annotated[str, Depends(nested)]
class Plain(APIRouter):
    pass
class Private(APIRouter):
    def __init__(self, **options):
        super().__init__(prefix=options["prefix"], dependencies=[Depends(guard)])
def make(**options):
    return APIRouter(**options)
def protected(method, path):
    return lambda function: method(path, dependencies=[Depends(guard)])(function)"""
FLASK = f"""{DATABASE}
from flask import Blueprint, Flask, abort, request
from flask.views import MethodView
def is_known():
    return request.headers.get("x-api-key") == os.environ["API_SECRET"]
def guard(view):
    @functools.wraps(view)
    def guarded(*args, **kwargs):
        if not is_known():
            abort(401)
        return view(*args, **kwargs)
    return guarded
def make(name, **options):
    return Blueprint(name, __name__, **options)
class Part(Blueprint):
    pass
app = Flask(__name__)"""
DJANGO = f"""{DATABASE}
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.mixins import LoginRequiredMixin, UserPassesTestMixin
from django.http import HttpResponse
from django.urls import include, path, re_path
from django.utils.decorators import method_decorator
from django.views import View
from django.views.generic import TemplateView
from rest_framework import routers, viewsets
from rest_framework.decorators import action, api_view, permission_classes
from rest_framework.permissions import (
    SAFE_METHODS, AllowAny, BasePermission, IsAdminUser, IsAuthenticated, IsAuthenticatedOrReadOnly,
)
from rest_framework.views import APIView
class Base(View):
    pass
class Private(LoginRequiredMixin, View):
    pass
class Staff(UserPassesTestMixin):
    def test_func(self):
        return self.request.user.is_staff
class Reads(BasePermission):
    def has_permission(self, request, view):
        return request.method in SAFE_METHODS
class Known(BasePermission):
    def has_permission(self, request, view):
        return request.user.is_authenticated
class Owns(BasePermission):
    def has_object_permission(self, request, view, obj):
        return obj.user == request.user
class Lenient(IsAuthenticated):
    def has_permission(self, request, view):
        return request.method == "GET" or super().has_permission(request, view)
class Router(routers.SimpleRouter):
    pass"""


def _body(table, indent=4, answer='""'):
    return f'{" " * indent}db.execute("DELETE FROM {table}")\n{" " * indent}return {answer}'


def fastapi(seed):
    app = Sketch(seed)
    app.lines += FASTAPI, f"app = FastAPI({_dependencies(app)})"
    _fastapi_router(app, "app", True, 0)
    return app.finished("server.py")


def _dependencies(app):
    one = app.pick("Depends(guard)", "Security(nested)", "Depends(reads)", "Depends(Checks())")
    return f"dependencies=[{one}]" if app.chance(0.25) else ""


def _fastapi_router(app, router, is_app, depth):
    for _ in range(app.random.randint(2, 5)):
        kind, method, prefix = app.random.random(), app.pick(*METHODS), app.pick("", *PREFIXES)
        if kind < 0.08 and is_app:
            app.lines.append(
                f'@{router}.middleware("http")\n'
                f"async def {app.name('check')}(request, call_next):\n"
                '    if request.headers.get("x-api-key") != os.environ["API_SECRET"]:\n'
                "        return Response(status_code=401)\n    return await call_next(request)"
            )
        elif kind < 0.22 and is_app and depth < 2:
            inner = app.name("inner")
            app.lines.append(f"{inner} = FastAPI({_dependencies(app)})")
            _fastapi_router(app, inner, True, depth + 1)
            app.lines.append(f'{router}.mount("/{inner}", {app.pick("", "app=")}{inner})')
            app.mounts(router, inner, f"/{inner}")
        elif kind < 0.5 and depth < 2:
            inner, own = app.name("router"), app.pick("", *PREFIXES)
            made = app.pick("APIRouter", "APIRouter", "Plain", "Private", "make")
            app.lines.append(f'{inner} = {made}(prefix="{own}", {_dependencies(app)})')
            _fastapi_router(app, inner, False, depth + 1)
            app.lines.append(
                f'{router}.include_router({inner}, prefix="{prefix}", {_dependencies(app)})'
            )
            app.mounts(router, inner, prefix + own)
        else:
            table = app.name("t")
            given = app.pick(
                "", "", "", "", "key: Known", "key=Depends(guard)", "key=Depends(reads)"
            )
            function, path = f"def {table}({given}):\n{_body(table)}", f'"/{table}"'
            listed = f'methods=["{method.upper()}"], {_dependencies(app)}'
            app.lines.append(
                app.pick(
                    *[f"@{router}.{method}({path}, {_dependencies(app)})\n{function}"] * 3,
                    f"@protected({router}.{method}, {path})\n{function}",
                    f"@{router}.api_route({path}, {listed})\n{function}",
                    f"{function}\n{router}.add_api_route({path}, {table}, {listed})",
                )
            )
            app.serves(router, method, f"/{table}")


def flask(seed):
    app = Sketch(seed)
    app.lines.append(FLASK)
    _flask_router(app, "app", 0)
    return app.finished("server.py")


def _flask_router(app, router, depth):
    for _ in range(app.random.randint(2, 6)):
        kind, method = app.random.random(), app.pick(*METHODS)
        if kind < 0.15:
            hook = "before_app_request" if depth and app.chance(0.2) else "before_request"
            test = app.pick(
                "", "", 'request.path.startswith("/a") and ', 'request.method != "GET" and '
            )
            refusal = app.pick("abort(401)", 'return "no", 401', "pass")
            app.lines.append(
                f"@{router}.{hook}\ndef {app.name('check')}():\n"
                f"    if {test}not is_known():\n        {refusal}"
            )
        elif kind < 0.45 and depth < 2:
            inner, own, given = app.name("part"), app.pick("", *PREFIXES), app.pick("", *PREFIXES)
            made = app.pick("Blueprint({!r}, __name__", "Part({!r}, __name__", "make({!r}")
            app.lines.append(f"{inner} = {made.format(inner)}, url_prefix={own or None!r})")
            _flask_router(app, inner, depth + 1)
            app.lines.append(
                f"{router}.register_blueprint({inner}{f', url_prefix={given!r}' * bool(given)})"
            )
            app.mounts(router, inner, given or own)
        else:
            table = app.name("t")
            path, function = f"{app.pick('', *PREFIXES)}/{table}", f"def {table}():\n{_body(table)}"
            route = app.pick(
                f"@{router}.{method}({path!r})", f"@{router}.route({path!r}, methods=[{method!r}])"
            )
            view = app.pick("{}", "{}", "guard({})").format(f"{table}.as_view({table!r})")
            app.lines.append(
                app.pick(
                    *[f"{route}\n{function}"] * 2,
                    f"{route}\n@guard\n{function}",
                    f"@guard\n{route}\n{function}",
                    f"class {table}(MethodView):\n    decorators = [{app.pick('', 'guard')}]\n"
                    f"    def {method}(self):\n{_body(table, 8)}\n"
                    f"{router}.add_url_rule({path!r}, view_func={view})",
                )
            )
            app.serves(router, method, path)


def django(seed, default):
    app = Sketch(seed)
    app.lines.append(DJANGO)
    app.lines.append(f"urlpatterns = {_django_patterns(app, 'app', 0)}")
    middleware = ["django.contrib.auth.middleware.LoginRequiredMiddleware"] * app.chance(0.3)
    permissions = {"DEFAULT_PERMISSION_CLASSES": [f"rest_framework.permissions.{default}"]}
    settings = f'ROOT_URLCONF = "urls"\nMIDDLEWARE = {middleware}\nREST_FRAMEWORK = {permissions}\n'
    return app.finished("urls.py", **{"settings.py": settings})


def _django_patterns(app, name, depth):
    patterns = []
    for _ in range(app.random.randint(3, 5)):
        table, method, kind = app.name("t"), app.pick(*METHODS), app.random.random()
        if kind < 0.15 and depth < 2:
            patterns.append(f'path("{table}/", include({_django_patterns(app, table, depth + 1)}))')
            app.mounts(name, table, f"/{table}")
        elif kind < 0.3:
            patterns.append(_view_set(app, name, table, method))
        else:
            view = app.pick(_function_view, _class_view, _class_view, _rest_view)(
                app, table, method
            )
            patterns.append(
                app.pick(f'path("{table}/", {view})', f're_path(r"^{table}/$", {view})')
            )
            app.serves(name, method, f"/{table}/")
    return f"[{', '.join(patterns)}]"


def _method(name, table):
    return f"    def {name}(self, request):\n{_body(table, 8, 'HttpResponse()')}"


def _function_view(app, table, method):
    mark = app.pick("", "@login_required\n", "@login_not_required\n")
    app.lines.append(f"{mark}def {table}(request):\n{_body(table, 4, 'HttpResponse()')}")
    return table if mark else app.pick(table, f"login_required({table})")


def _class_view(app, table, method):
    bases = app.pick(
        *(
            "View",
            "View",
            "Base",
            "Private",
            "LoginRequiredMixin, View",
            "View, LoginRequiredMixin",
        ),
        *(
            "Base, Private",
            "TemplateView, Private",
            "Base, LoginRequiredMixin",
            "Staff, Base",
            "Base, Staff",
        ),
    )
    target = app.pick("dispatch", method, "options")
    above = app.pick(
        *[""] * 4,
        f'@method_decorator(login_required, name="{target}")\n',
        f'@method_decorator([login_required], "{target}")\n',
        '@method_decorator(login_not_required, name="dispatch")\n',
    )
    own = "    @method_decorator(login_required)\n" * app.chance(0.15)
    app.lines.append(f"{above}class {table}({bases}):\n{own}{_method(method, table)}")
    return app.pick(*[f"{table}.as_view()"] * 5, f"login_required({table}.as_view())")


def _permission(app, depth=0):
    if depth < 2 and app.chance(0.35):
        return f"({_permission(app, depth + 1)} {app.pick('|', '&')} {_permission(app, depth + 1)})"
    library = "AllowAny", "IsAuthenticated", "IsAdminUser", "IsAuthenticatedOrReadOnly"
    return app.pick(*library, "Reads", "Known", "Owns", "Lenient")


def _permissions(app):
    return f"[{', '.join(_permission(app) for _ in range(app.pick(0, 1, 1, 1, 2)))}]"


def _rest_view(app, table, method):
    if app.chance(0.4):
        marks = [f'@api_view(["{method.upper()}"])', f"@permission_classes({_permissions(app)})"]
        app.lines += marks[: app.pick(1, 2, 2)]
        app.lines.append(f"def {table}(request):\n{_body(table, 4, 'HttpResponse()')}")
        return table
    own = f"    permission_classes = {_permissions(app)}\n" * app.chance(0.7)
    app.lines.append(f"class {table}(APIView):\n{own}{_method(method, table)}")
    return f"{table}.as_view({f'permission_classes={_permissions(app)}' * app.chance(0.2)})"


def _view_set(app, name, table, method):
    extra, router = app.name("t"), app.name("router")
    own = f"    permission_classes = {_permissions(app)}\n" * app.chance(0.7)
    given = f", permission_classes={_permissions(app)}" * app.chance(0.5)
    app.lines += (
        f"class {table}(viewsets.ViewSet):\n{own}{_method('list', table)}",
        f'    @action(detail=False, methods=["{method}"]{given})\n{_method(extra, extra)}',
        f"{router} = {app.pick('Router', 'routers.SimpleRouter')}()",
        f'{router}.register("{table}", {table}, basename="{table}")',
    )
    app.serves(name, "get", f"/{table}/")
    app.serves(name, method, f"/{table}/{extra}/")
    return f'path("", include({router}.urls))'

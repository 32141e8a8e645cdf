"""What the comparison with the real frameworks leaves out: querysets, scopes and other modules."""

import pytest

from checkyourself.dataflow.effects import QUERIES, Action
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.frameworks.catalogue import unreached
from tests.support.entries import asked_for, attaching_code, handlers_of, project_with, verdicts

VIEWS = """
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from django.db import models
class Order(models.Model):
    address = models.TextField()
class Shown(serializers.ModelSerializer):
    class Meta:
        model = Order
        fields = "__all__"
class IsOwner(permissions.BasePermission):
    def has_object_permission(self, request, view, obj):
        return obj.user == request.user
class Orders(viewsets.ModelViewSet):
    queryset = Order.objects.all()
    serializer_class = Shown
"""


def shop(body, patterns="path('', include(router.urls))"):
    return {
        "shop/__init__.py": "",
        "shop/settings.py": 'ROOT_URLCONF = "shop.urls"',
        "shop/views.py": VIEWS + "".join(f"    {line}\n" for line in body),
        "shop/api.py": """
        from rest_framework.routers import DefaultRouter
        from .views import Orders
        router = DefaultRouter()
        router.register("orders", Orders)""",
        "shop/urls.py": f"""
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import include, path
        from .api import router
        urlpatterns = i18n_patterns({patterns})""",
    }


def test_an_object_permission_guards_only_what_asks_for_the_object():
    body = [
        "permission_classes = [IsOwner]",
        '@action(detail=True, methods=["post"])',
        "def cancel(self, request, pk): self.get_object().delete()",
        '@action(detail=True, methods=["post"])',
        "def purge(self, request, pk): Order.objects.get(pk=pk).delete()",
    ]

    found = verdicts(shop(body), QUERIES)

    assert {label for label in found if found[label] == "open"} == {
        *("GET /orders", "POST /orders", "POST /orders/purge")
    }
    assert found["DELETE /orders/<pk>"] == found["POST /orders/cancel"] == "guarded"


@pytest.mark.parametrize(
    "code",
    [
        "return super().get_queryset().filter(user=self.request.user)",
        "self.queryset = self.queryset.filter(by=self.request.user); return super().get_queryset()",
    ],
)
def test_a_queryset_that_builds_on_the_inherited_one_filters_every_action(code):
    handlers = handlers_of(shop([f"def get_queryset(self): {code}"]))

    for label, action in (("GET /orders", Action.READ), ("DELETE /orders/<pk>", Action.DELETE)):
        (effect,) = handlers[label].doing(action)
        assert effect.tainted_by(Source.SESSION)


def test_a_permission_expression_keeps_its_alternatives():
    listed = "permissions.IsAuthenticated & (IsOwner | permissions.IsAdminUser)"
    files = shop([f"permission_classes = [{listed}]"])

    (effect,) = handlers_of(files)["DELETE /orders/<pk>"].doing(Action.DELETE)

    assert effect.guards.has(GuardKind.OWNER, GuardKind.ROLE)
    assert not effect.guards.has(GuardKind.OWNER)
    assert listed in attaching_code(files, "DELETE /orders/<pk>")


def test_a_pattern_whose_view_is_not_found_is_counted():
    files = shop([], "path('a', views.gone)")
    files["shop/urls.py"] = files["shop/urls.py"].replace(".api import router", ". import views")

    assert len(unreached(project_with(files))) == 1


API = """
import os, jwt, psycopg
from typing import Annotated
from fastapi import Depends, FastAPI, Header, HTTPException, Security
from fastapi.security import SecurityScopes
app, db = FastAPI(), psycopg.connect()
def user(asked: SecurityScopes, authorization: str = Header()):
    claims = jwt.decode(authorization, os.environ["JWT_SECRET"], algorithms=["HS256"])
    for scope in asked.scopes:
        if scope not in claims["scopes"]:
            raise HTTPException(403)
    return claims
"""


@pytest.mark.parametrize(
    "alias",
    [
        'Writer = Annotated[dict, Security(user, scopes=["orders:write"])]',
        'type Writer = Annotated[dict, Security(user, scopes=["orders:write"])]',
    ],
)
def test_security_scopes_name_the_guard_of_a_parameter(alias):
    route = '@app.delete("/orders")\ndef wipe(who: Writer): db.execute("DELETE FROM orders")'
    files = {"main.py": f"{API}{alias}\n{route}"}

    assert verdicts(files) == {"DELETE /orders": "guarded"}
    assert "orders:write" in asked_for(files, "DELETE /orders")
    assert "who: Writer" in attaching_code(files, "DELETE /orders")


def test_a_decorator_enforces_its_own_guard():
    source = """
    import psycopg
    from flask import Flask
    from flask_login import login_required
    app = Flask(__name__)
    @app.post("/wipe")
    @login_required
    def wipe(): psycopg.connect().execute("DELETE FROM orders")"""

    assert "login_required" in attaching_code({"app.py": source}, "POST /wipe")


def test_a_route_decorator_of_the_projects_own_keeps_the_handlers_place_and_signature():
    source = f"""{API}
def logged(function):
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
def route(method, path):
    return lambda function: method(path)(logged(function))
@route(app.delete, "/orders")
def wipe(who=Depends(user)): db.execute("DELETE FROM orders")"""
    files = {"main.py": source}

    assert verdicts(files) == {"DELETE /orders": "guarded"}
    assert handlers_of(files)["DELETE /orders"].site.start == source.index("def wipe")

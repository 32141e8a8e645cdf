"""Entry points that a package supplies in whole or in part, such as Django's admin."""

import pytest

from checkyourself.dataflow.effects import QUERIES, Action, Opacity
from checkyourself.dataflow.guards import GuardKind
from tests.support.entries import handlers_of, verdicts

NEXT = {"package.json": '{"dependencies": {"next": "16"}}'}
MODELS = """
from django.db import models
class Order(models.Model):
    address = models.TextField()
class Coupon(models.Model):
    code = models.TextField()
"""


def site(patterns, imports="", **modules):
    return {
        "shop/__init__.py": "",
        "shop/settings.py": 'ROOT_URLCONF = "shop.urls"',
        "shop/models.py": MODELS,
        "shop/urls.py": "from django.contrib import admin\nfrom django.urls import path\n"
        f"from .models import Order\n{imports}\nurlpatterns = [{patterns}]",
        **{f"shop/{name}.py": text for name, text in modules.items()},
    }


ADMIN = """
from django.contrib import admin
from django.urls import path
from .models import Coupon, Order

@admin.action
def forget(modeladmin, request, queryset):
    Order.objects.all().delete()

@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    actions = [forget]
    def get_urls(self):
        return [
            path("purge/", self.admin_site.admin_view(self.purge)),
            path("wipe/", self.wipe),
        ] + super().get_urls()
    def purge(self, request):
        Order.objects.all().delete()
    def wipe(self, request):
        Order.objects.all().delete()

admin.site.register(Coupon)
"""


def test_only_admin_view_guards_what_an_admin_class_adds():
    files = site('path("staff/", admin.site.urls)', admin=ADMIN)

    assert verdicts(files) == {
        "/staff/shop/order": "guarded",
        "/staff/shop/order/purge": "guarded",
        "/staff/shop/order/wipe": "open",
    }
    assert handlers_of(files)["/staff/shop/coupon"].admitted.has(GuardKind.ROLE)


def test_an_admin_site_that_is_not_mounted_serves_nothing():
    assert not handlers_of(site("", admin=ADMIN))


def test_an_admin_site_of_the_projects_own_adds_views_too():
    own = """
    from django.contrib.admin import AdminSite
    from django.urls import path
    from .models import Order
    class Desk(AdminSite):
        def get_urls(self):
            return super().get_urls() + [path("a", self.admin_view(self.a)), path("b", self.b)]
        def a(self, request): Order.objects.all().delete()
        def b(self, request): Order.objects.all().delete()
    desk = Desk(name="desk")"""
    files = site('path("desk/", desk.urls)', "from .sites import desk", sites=own)

    assert verdicts(files) == {"/desk/a": "guarded", "/desk/b": "open"}


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("DeleteView.as_view(model=Order)", {"DELETE /x": "open"}),
        ("login_required(DeleteView.as_view(model=Order))", {"DELETE /x": "guarded"}),
        ("ListAPIView.as_view(queryset=Order.objects.all())", {"GET /x": "open"}),
        (
            "ListAPIView.as_view(queryset=Order.objects.all(), permission_classes=[IsAdminUser])",
            {"GET /x": "guarded"},
        ),
    ],
)
def test_a_generic_view_may_be_configured_where_it_is_mounted(view, expected):
    imports = (
        "from django.views.generic import DeleteView\n"
        "from django.contrib.auth.decorators import login_required\n"
        "from rest_framework.generics import ListAPIView\n"
        "from rest_framework.permissions import IsAdminUser"
    )

    assert verdicts(site(f'path("x", {view})', imports), QUERIES) == expected


def test_a_subclass_of_a_packages_view_runs_the_hooks_that_it_overrides():
    views = """
    from allauth.account.views import LogoutView, SignupView
    from .models import Order
    class Join(SignupView):
        def form_valid(self, form): Order.objects.all().delete()
    class Leave(LogoutView):
        template_name = "bye.html"
    """
    patterns = 'path("join", Join.as_view()), path("leave", Leave.as_view()), '
    imports = "from .views import Join, Leave\nfrom django.contrib.auth.views import LoginView"
    files = site(patterns + 'path("in", LoginView.as_view())', imports, views=views)

    assert set(handlers_of(files)) == {"POST /join", "GET /leave", "/in"}
    assert verdicts(files) == {"POST /join": "open"}


@pytest.mark.parametrize(
    ("route", "opacity"),
    [
        ('import { make } from "search-kit"; export const { POST } = make();', None),
        (
            'import { make } from "upload-kit"; export const POST = make(process.env.API_SECRET);',
            Opacity.NO_MODEL,
        ),
        ('import { remove } from "@/gone"; export const POST = remove;', Opacity.UNRESOLVED),
    ],
)
def test_a_route_is_an_entry_point_whatever_it_exports(route, opacity):
    handler = handlers_of(NEXT | {"app/api/x/route.ts": route})["POST /api/x"]

    assert [e.opacity for e in handler.doing(Action.OPAQUE)] == [opacity] * bool(opacity)


def test_a_route_that_hands_over_to_a_router_is_not_counted_twice():
    route = """import { Hono } from "hono";
    import { handle } from "hono/vercel";
    const app = new Hono().basePath("/api");
    app.get("/ping", (c) => c.text("pong"));
    export const GET = handle(app);"""

    assert set(handlers_of(NEXT | {"app/api/[...all]/route.ts": route})) == {"GET /api/ping"}


def test_an_express_route_may_end_in_a_packages_handler():
    app = """const app = require("express")();
    const passport = require("passport");
    app.get("/auth/github", passport.authenticate("github"));
    app.listen(3000);"""

    assert set(handlers_of({"app.js": app})) == {"GET /auth/github"}

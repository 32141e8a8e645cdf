"""NestJS: modules' middleware, guards that read metadata, and parameter decorators."""

import pytest

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from tests.support.entries import asked_for, attaching_code, handlers_of, verdicts

AUTH = """
import { SetMetadata, UnauthorizedException, createParamDecorator } from "@nestjs/common";
import { Reflector } from "@nestjs/core";
import { AuthGuard } from "@nestjs/passport";
import jwt from "jsonwebtoken";
export const Anyone = () => SetMetadata("anyone", true);
export const Public = () => SetMetadata("unread", true);
export const Needs = (...roles) => SetMetadata("roles", roles);
export const Wants = Reflector.createDecorator();
export const Who = createParamDecorator((_, c) => c.switchToHttp().getRequest().user.id);
export const ClaimedUser = createParamDecorator((_, c) => c.switchToHttp().getRequest().query.id);
export class Jwt extends AuthGuard("jwt") {
  constructor(private reflector: Reflector) { super(); }
  canActivate(context) {
    const targets = [context.getHandler(), context.getClass()];
    return this.reflector.getAllAndOverride("anyone", targets) ? true : super.canActivate(context);
  }
}
export class Lenient extends AuthGuard("jwt") { handleRequest(error, user) { return user; } }
export class Roles {
  constructor(private reflector: Reflector) {}
  canActivate(context) {
    const handler = context.getHandler();
    const roles = this.reflector.get("roles", handler) ?? this.reflector.get(Wants, handler);
    if (!roles) return true;
    return roles.includes(context.switchToHttp().getRequest().user.role);
  }
}
export class Check {
  use(req, res, next) { req.user = jwt.verify(req.headers.auth, process.env.JWT_SECRET); next(); }
}
"""
IMPORTS = """
import { Controller, Delete, RequestMethod, UseGuards } from "@nestjs/common";
import { APP_GUARD } from "@nestjs/core";
import { Anyone, Check, ClaimedUser, Jwt, Lenient, Needs, Public, Roles, Wants, Who } from "./auth";
"""
LABEL = "DELETE /orders/:id"


def app(marks="", module="", parameter="@Who()"):
    return {
        "auth.ts": AUTH,
        "orders.ts": f"""{IMPORTS}import {{ PrismaClient }} from "@prisma/client";
        @Controller("orders")
        export class Orders {{
          {marks}
          @Delete(":id")
          remove({parameter} id) {{ new PrismaClient().order.delete({{ where: {{ id }} }}); }}
        }}""",
        "module.ts": f'{IMPORTS}import {{ Orders }} from "./orders";\n{module}',
    }


def configured(targets):
    return f"""const all = [Orders];
    export class App {{ configure(consumer) {{ consumer.apply(/* who */ Check){targets}; }} }}"""


@pytest.mark.parametrize(
    ("targets", "verdict"),
    [
        (".forRoutes(...all)", "guarded"),
        ('.forRoutes("*")', "guarded"),
        ('.forRoutes("orders")', "guarded"),
        ('.forRoutes("order" /* , Orders */)', "open"),
        ('.forRoutes({ path: "orders/:id", method: RequestMethod.GET })', "open"),
        ('.exclude("orders/{*rest}").forRoutes(Orders)', "open"),
        ('.exclude({ path: "orders", method: RequestMethod.GET }).forRoutes(Orders)', "guarded"),
        (".forRoutes(...discover())", "unconfirmed"),
    ],
)
def test_middleware_covers_what_its_module_lists(targets, verdict):
    assert verdicts(app(module=configured(targets), parameter="")) == {LABEL: verdict}


GLOBAL = "@Module({ providers: [{ useClass: Jwt, provide: APP_GUARD }] }) export class App {}"


@pytest.mark.parametrize(
    ("marks", "module", "verdict"),
    [
        ("", GLOBAL, "guarded"),
        ("", f"// {GLOBAL}", "open"),
        ("@Anyone()", GLOBAL, "open"),
        ("@Public()", GLOBAL, "guarded"),
        (
            "",
            "function start(app) { app.useGlobalGuards(new Jwt(app.get(Reflector))); }",
            "guarded",
        ),
        ("@UseGuards(/* first */ Jwt)", "", "guarded"),
        ("@UseGuards(Lenient)", "", "open"),
        ('@Needs("admin")', "", "open"),
    ],
)
def test_a_guard_decides_by_the_metadata_that_it_reads(marks, module, verdict):
    assert verdicts(app(marks, module, parameter="")) == {LABEL: verdict}


@pytest.mark.parametrize("mark", ['Needs("admin")', 'Wants(["admin"])'])
def test_a_role_is_enforced_by_the_decorator_that_names_it(mark):
    files = app(f"@UseGuards(Jwt, Roles) @{mark}")

    assert "admin" in asked_for(files, LABEL)
    assert mark in attaching_code(files, LABEL)
    assert "admin" not in asked_for(app(f"@UseGuards(Jwt) @{mark}"), LABEL)


@pytest.mark.parametrize(
    ("decorator", "source"), [("@Who()", Source.SESSION), ("@ClaimedUser()", Source.INPUT)]
)
def test_a_parameter_decorator_gives_what_its_function_does(decorator, source):
    (effect,) = handlers_of(app(parameter=decorator))[LABEL].doing(Action.DELETE)

    assert {taint.source for taint in effect.keys[0].taints} == {source}


def test_inherited_routes_resolvers_and_gateways():
    files = app() | {
        "orders.ts": f"""{IMPORTS}import {{ Pool }} from "pg";
        const wipe = () => new Pool().query("DELETE FROM orders");
        class Crud {{ @Delete(":id") remove() {{ wipe(); }} }}
        @Controller("orders") export class Orders extends Crud {{}}
        @Resolver() export class Schema {{ @UseGuards(Jwt) @Mutation() clear() {{ wipe(); }} }}
        @WebSocketGateway() export class Live {{ @SubscribeMessage("clear") on() {{ wipe(); }} }}"""
    }

    assert verdicts(files) == {LABEL: "open", "POST Mutation.clear": "guarded", "clear": "open"}

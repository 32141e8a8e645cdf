"""A second or graver hit in a handler that is already reported is new to the gate."""

import pytest

from checkyourself.model.finding import Severity
from tests.support.diffs import diff
from tests.support.projects import findings_in

SCHEMA = "".join(
    f"model {name} {{\n  id String @id\n  userId String\n  password String\n}}\n"
    for name in ("Order", "Invoice", "User", "Member")
)
START = """import express from "express";
import jwt from "jsonwebtoken";
import OpenAI from "openai";
import Stripe from "stripe";
import { put } from "@vercel/blob";
import { withTenant } from "@acme/platform";
import { PrismaClient } from "@prisma/client";
const [db, app] = [new PrismaClient(), express()];
const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);
const openai = new OpenAI({ apiKey: process.env.OPENAI_API_KEY });
const signedIn = (req, res, next) => (req.user ? next() : res.status(401).end());
"""


def by_id(verb, table, value="id"):
    return f"await db.{table}.{verb}({{ where: {{ id: req.body.{value} }} }});"


def stores(table, values, where="req.user.id"):
    return f"await db.{table}.update({{ where: {{ id: {where} }}, data: {{ {values} }} }});"


def charge(name):
    return f"await stripe.paymentIntents.create({{ amount: req.body.{name} }});"


def ask(name):
    return f"await openai.chat.completions.create({{ messages: req.body.{name} }});"


def of_user(table):
    return f"await db.{table}.deleteMany({{ where: {{ userId: req.body.userId }} }});"


def upload(name):
    return f"await put(req.body.{name}, req.body.content);"


def of_claims(table):
    claims = "jwt.decode(req.headers.authorization)"
    return f"await db.{table}.deleteMany({{ where: {{ userId: {claims}.sub }} }});"


def shows(table):
    return f"if (req.body.{table}) return res.json(await db.{table}.findMany());"


ORDER, INVOICE = by_id("delete", "order"), by_id("delete", "invoice")
PAID = "await stripe.checkout.sessions.retrieve(req.body.session);"
CREDIT = "credits: { increment: 5 }"
USER = '"/a", signedIn'
# The rule, the route's arguments, its old statement, the one that is added, and its severity.
GROWTH = {
    "another table": ("handler-no-auth", '"/a"', ORDER, INVOICE, "P0"),
    "the same table": ("handler-no-auth", '"/a"', ORDER, by_id("delete", "order", "other"), "P0"),
    "a debug route": ("debug-route-shipped", '"/debug"', ORDER, INVOICE, "P0"),
    "a webhook": ("webhook-unverified", '"/stripe/webhook"', ORDER, INVOICE, "P0"),
    "a model": ("llm-endpoint-no-auth", '"/a"', ask("one"), ask("two"), "P1"),
    "an identity": ("caller-supplied-identity", USER, of_user("order"), of_user("invoice"), "P0"),
    "a row beside an identity": ("caller-supplied-identity", USER, of_user("order"), INVOICE, "P0"),
    "a harm beside a claim": ("caller-supplied-identity", '"/a"', of_user("order"), INVOICE, "P0"),
    "an owner": ("missing-ownership-check", USER, ORDER, INVOICE, "P0"),
    "a price": ("client-sets-price", USER, charge("price"), charge("total"), "P0"),
    "a graver price": ("client-sets-price", USER, charge("amount"), charge("price"), "P0"),
    "a column": (
        "privilege-field-from-request",
        USER,
        stores("user", "role: req.body.role"),
        stores("user", "plan: req.body.plan"),
        "P1",
    ),
    "a graver column": (
        "privilege-field-from-request",
        USER,
        stores("user", "plan: req.body.plan"),
        stores("user", "role: req.body.role"),
        "P0",
    ),
    "an admin route": ("admin-route-no-role-check", '"/admin", signedIn', ORDER, INVOICE, "P1"),
    "a grant": (
        "payment-not-verified",
        '"/upgrade", signedIn',
        stores("user", 'plan: "pro"'),
        stores("user", CREDIT),
        "P1",
    ),
    "a credit": (
        "payment-not-idempotent",
        USER,
        PAID + stores("user", CREDIT),
        stores("wallet", "balance: { increment: 5 }"),
        "P0",
    ),
    "an upload": ("upload-unrestricted", '"/a"', upload("name"), upload("thumbnail"), "P1"),
    "a hash": ("password-hash-in-response", USER, shows("user"), shows("member"), "P1"),
    "decoded claims": ("auth-disabled", '"/a"', of_claims("order"), of_claims("invoice"), "P0"),
}
each_growth = pytest.mark.parametrize(
    ("rule", "route", "old", "added", "severity"), GROWTH.values(), ids=GROWTH
)


def handler(route, *statements):
    return f"app.post({route}, async (req, res) => {{\n" + "\n".join(statements) + "\n});\n"


def found(rule, *handlers):
    return findings_in({"server.js": START + "".join(handlers), "schema.prisma": SCHEMA}, rule)


def regressions(old, new):
    return [change.finding.severity for change in diff(old, new, Severity.P3).regressions]


@each_growth
def test_an_added_hit_is_a_regression(rule, route, old, added, severity):
    before, after = found(rule, handler(route, old)), found(rule, handler(route, old, added))

    assert len(before) == len(after) == 1
    assert regressions(before, after) == [severity]


@each_growth
def test_removing_or_moving_a_hit_is_none(rule, route, old, added, severity):
    both = found(rule, handler(route, old, added))

    assert regressions(both, found(rule, handler(route, old))) == []
    assert regressions(both, found(rule, "\n\n", handler(route, "log();", old, added))) == []


def test_a_graver_hit_keeps_the_findings_id():
    rule, route, old, added, _ = GROWTH["a graver column"]

    (before,), (after,) = found(rule, handler(route, old)), found(rule, handler(route, old, added))

    assert (before.id, before.severity, after.severity) == (after.id, "P1", "P0")


def test_handlers_behind_one_doubtful_guard_are_members_of_one_finding():
    first = "app.use(withTenant);\n" + handler('"/a"', ORDER)

    before = found("handler-no-auth", first)
    (after,) = found("handler-no-auth", first, handler('"/b"', INVOICE))

    assert [member.name for member in after.members] == ["POST /a", "POST /b"]
    assert regressions(before, [after]) == ["P3"]

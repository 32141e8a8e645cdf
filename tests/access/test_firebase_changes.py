"""How one version of Firebase rules compares with another."""

import json

import pytest

from tests.support.teams import worst

OWN = "request.auth.uid == resource.data.owner"
OPENING = "service cloud.firestore { match /databases/{db}/documents {"
IN = "request.auth != null"
ROLE = "get(/databases/$(db)/documents/users/$(request.auth.uid)).data.role"
MEMBER = "exists(/databases/$(db)/documents/teams/$(team)/members/$(request.auth.uid))"
CHANGED = "request.resource.data.diff(resource.data).affectedKeys()"


def rules(text):
    return {"firestore.rules": f"{OPENING}\n{text} }} }}"}


def notes(condition, path="/teams/{team}/notes/{id}", methods="update"):
    return f"match {path} {{ allow {methods}: if {condition}; }}\n"


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        (f"{IN} && {OWN}", IN, "P0"),
        (IN, "true", "P0"),
        ("false", "true", "P0"),
        (f"{IN} && {OWN}", f"{IN} || {OWN}", "P0"),
        (OWN, "request.auth.uid == request.resource.data.owner", "P0"),
        (OWN, f"{IN} && request.auth.token.email_verified", "P0"),
        (f"{MEMBER} && {ROLE} == 'admin'", f"{ROLE} == 'admin'", "P0"),
        ("request.auth.token.admin == true", IN, "P0"),
        (f"{MEMBER} && {ROLE} == 'admin'", MEMBER, "P1"),
        (f"{ROLE} == 'admin'", f"{ROLE} in ['admin', 'member']", "P1"),
        (f"{OWN} && request.auth.token.email_verified", OWN, "P1"),
        (f"{OWN} && {CHANGED}.hasOnly(['a'])", OWN, "P1"),
        (f"{OWN} && {CHANGED}.hasOnly(['a'])", f"{OWN} && {CHANGED}.hasOnly(['a', 'role'])", "P1"),
        (f"{OWN} && !{CHANGED}.hasAny(['a', 'b'])", f"{OWN} && !{CHANGED}.hasAny(['a'])", "P1"),
        (f"{OWN} && request.resource.data.plan == resource.data.plan", OWN, "P1"),
        (f"{OWN} && {CHANGED}.hasOnly(['a'])", f"{OWN} && {CHANGED}.hasOnly(['a', 'b'])", "P2"),
        (f"{OWN} && request.resource.data.title is string", OWN, "P2"),
        (OWN, MEMBER, "P2"),
        (OWN, f"{OWN} || ({IN} && {CHANGED}.hasOnly(['likes']))", "P2"),
        (f"{ROLE} == 'admin'", f"{ROLE} == 'admin' || {OWN}", "P1"),
        (f"{OWN} && resource != null", OWN, ""),
        (f"{ROLE} == 'admin'", f"{ROLE} == 'admin' || ({ROLE} == 'custom' && {MEMBER})", ""),
        (f"{IN} && {OWN}", "resource.data['owner'] == request.auth.uid", ""),
        (OWN, f"{OWN} || {ROLE} == 'admin'", ""),
        (OWN, f"{OWN} && {MEMBER}", ""),
        ("false", OWN, ""),
        ("request.auth.token.admin == true", "request.auth.token.get('admin', false)", ""),
        (f"{OWN} && {CHANGED}.hasOnly(['a', 'b'])", f"{OWN} && {CHANGED}.hasOnly(['b'])", ""),
        (f"{ROLE} in ['a', 'b']", f"{ROLE} == 'b' || {ROLE} == 'a'", ""),
    ],
)
def test_a_changed_condition(old, new, severity):
    assert worst(rules(notes(old)), rules(notes(new))) == severity


USERS = notes("request.auth.uid == id", "/users/{id}", "read, write")
DENY = notes("false", "/{all=**}", "read, write")


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        (USERS, USERS + notes(IN, "/{all=**}", "read"), "P0"),
        (USERS + DENY, USERS + DENY.replace("false", IN), "P0"),
        (USERS, USERS.replace("== id", "== who").replace("{id}", "{who}"), ""),
        (
            USERS,
            "function me(u) { return u == request.auth.uid; }"
            + USERS.replace("request.auth.uid == id", "me(id)"),
            "",
        ),
        (USERS, USERS.replace("{id}", "{id}/{rest=**}"), ""),
        (USERS + DENY, USERS + DENY + notes("true", "/news/{id}", "read"), ""),
        (USERS, "", ""),
    ],
)
def test_paths(old, new, severity):
    assert worst(rules(old), rules(new)) == severity


def test_the_realtime_database_cascades_and_validates():
    def tree(parent=(), **own):
        node = {f".{key}": value for key, value in own.items()}
        return {
            "database.rules.json": json.dumps({"rules": {"users": {**dict(parent), "$id": node}}})
        }

    mine = "auth.uid === $id"
    assert worst(tree(read=mine), tree({".read": "auth != null"}, read=mine)) == "P0"
    assert worst(tree(read=mine), tree(read=f"auth != null && {mine}")) == ""
    assert worst(tree(write="auth != null", validate=mine), tree(write="auth != null")) == "P0"

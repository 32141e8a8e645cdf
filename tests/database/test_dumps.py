"""Files whose rows are real people's. The people here are made up as the tests run."""

import json
import random

import pytest

from checkyourself.engine.disclosure import with_excerpts
from tests.support.projects import findings_in, project_of

HASH = "$2b$10$" + "x" * 53


def addresses(count, domain="gmail.com"):
    rng = random.Random(count)
    return [f"{''.join(rng.choices('kmqrvz', k=9))}{n}@{domain}" for n in range(count)]


def csv(emails, more=""):
    return "\n".join([f"name,email,{more}", *(f"N,{email},1" for email in emails)])


def inserts(emails, header=""):
    rows = ", ".join(f"('{email}', '{HASH}')" for email in emails)
    return f"{header}\nINSERT INTO `members` (`email`, `password`) VALUES {rows};"


def found(path, text):
    return findings_in({path: text}, "database-committed")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("exports/customers.csv", csv(addresses(3), "Phone Number")),
        ("export.csv", "sep=,\nCustomers in May\n\n" + csv(addresses(3), "phone")),
        ("attached_assets/waitlist.csv", csv(addresses(10))),
        ("data/users.json", json.dumps([{"email": addresses(1)[0], "password": HASH}])),
        ("shop.sql", inserts(addresses(1), "-- MySQL dump 10.13")),
        ("supabase/seed.sql", inserts(addresses(2), "-- PostgreSQL database dump")),
        ("db/staff.sql", inserts(addresses(12, "northmill.io"), "-- phpMyAdmin SQL Dump")),
    ],
    ids=lambda value: value[:28],
)
def test_real_rows_are_reported_and_never_shown(path, text):
    (finding,) = found(path, text)

    assert finding.severity.value == "P1"
    assert "@" not in repr(with_excerpts(project_of({path: text}), [finding]))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("customers.csv", csv(addresses(30, "example.com"), "phone")),
        ("customers.csv", csv([f"Ada.King{n}@yahoo.com" for n in range(30)], "phone")),
        ("team.csv", csv(addresses(9))),
        ("shops.csv", csv(addresses(4) + addresses(20, "northmill.io"), "phone")),
        ("db/seed.sql", inserts(addresses(20))),
        ("migrations/002_admin.sql", inserts(addresses(1))),
        ("tests/customers.csv", csv(addresses(30), "phone")),
        ("composer.json", json.dumps({"authors": [{"email": one} for one in addresses(30)]})),
    ],
    ids=lambda value: value[:28],
)
def test_made_up_rows_a_team_and_a_directory_are_not(path, text):
    assert not found(path, text)


def test_the_finding_counts_the_rows_and_names_their_columns():
    (finding,) = found("out.csv", csv(addresses(4), "date_of_birth"))

    assert "4 email addresses, with `date_of_birth`" in finding.risk


def test_more_rows_are_the_same_finding():
    before, after = (found("out.csv", csv(addresses(n), "phone"))[0] for n in (4, 9))

    assert before.fingerprint == after.fingerprint

"""A table is followed when its name is edited together with its columns."""

import pytest

from tests.support.projects import findings_between

FIRST, SECOND = "supabase/migrations/1_a.sql", "supabase/migrations/2_b.sql"
OWN = "auth.uid() = dono"


def table(name, columns="texto text", test=OWN):
    return f"""create table {name} (id int primary key, dono uuid references auth.users, {columns});
        alter table {name} enable row level security;
        create policy ler on {name} for select using ({test});
    """


def found(base, head):
    files = head if isinstance(head, dict) else {FIRST: head}
    return findings_between({FIRST: base}, files, "protection-removed")


NOTAS, MORE = table("notas"), "texto text, cor text"


@pytest.mark.parametrize(
    ("base", "head", "severities"),
    [
        (NOTAS, table("fichas", MORE, "true"), ["P0"]),
        (NOTAS, table("fichas", MORE), []),
        (NOTAS + table("outras"), table("fichas", test="true") + table("outras"), ["P0"]),
        (NOTAS, table("fichas", "corpo jsonb", "true"), ["P2"]),
        (NOTAS, table("fichas", "corpo jsonb"), []),
        (NOTAS, table("fichas", MORE, "true") + table("outras", MORE), ["P2"]),
        (NOTAS, {FIRST: NOTAS, SECOND: "drop table notas;" + table("f", MORE, "true")}, ["P2"]),
        (NOTAS, NOTAS + table("fichas", MORE, "true"), []),
    ],
    ids=["opened", "kept", "twin", "unlike", "unlike and kept", "tie", "replaced", "only added"],
)
def test_wider_rights_block_on_the_same_table_and_are_a_doubt_on_another(base, head, severities):
    assert [finding.severity.name for finding in found(base, head)] == severities


def test_the_doubt_names_the_table_that_is_gone():
    (finding,) = found(NOTAS, table("fichas", "corpo jsonb", "true"))

    assert "may be `notas` under a new name" in finding.title
    assert "could not be confirmed" in finding.title


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            f"create view minhas as select id from notas where {OWN};",
            "create view todas as select id, texto from notas;",
        ),
        (
            "create function a(n int) returns void language sql security definer as "
            f"$$ delete from notas where id = n and {OWN} $$;",
            "create function b(n int, m text) returns void language sql security definer as "
            "$$ delete from notas where id = n $$;",
        ),
    ],
    ids=["view", "function"],
)
def test_a_view_or_function_that_takes_anothers_place_is_compared_with_it(before, after):
    assert found(NOTAS + before, NOTAS + after)


@pytest.mark.parametrize(("test", "severities"), [("true", ["P2"]), ("owner = auth.uid()", [])])
def test_so_is_a_bucket(test, severities):
    sql = """insert into storage.buckets (id, name) values ('{0}', '{0}');
        create policy f on storage.objects for select using (bucket_id = '{0}' and {1});"""
    findings = found(sql.format("a", "owner = auth.uid()"), sql.format("b", test))

    assert [finding.severity.name for finding in findings] == severities


@pytest.mark.parametrize(("test", "severities"), [("true", ["P2"]), ("request.auth.uid == id", [])])
def test_so_is_a_firebase_path(test, severities):
    def rules(name, test):
        match = f"match /{name}/{{id}} {{ allow read: if {test}; }}"
        text = f"service cloud.firestore {{ match /databases/{{db}}/documents {{ {match} }} }}"
        return {"firestore.rules": text}

    sides = rules("notas", "request.auth.uid == id"), rules("fichas", test)

    assert [f.severity.name for f in findings_between(*sides, "protection-removed")] == severities

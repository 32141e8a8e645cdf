"""Accounts, tenants and owners follow from keys, whatever the tables are called."""

import pytest

from checkyourself.database.schema.owners import ownership_of
from tests.database.schemas import SCHEMAS
from tests.support.projects import project_of

SIGNS_IN = {"package.json": '{"dependencies": {"bcrypt": "5"}}'}
# In Finnish, of which the vocabulary knows nothing.
TEAMS = """
create table maa (id int primary key, nimi text unique);
create table henkilo (id int primary key, posti text unique, tiiviste text, maa int references maa);
create table yhtio (id int primary key, tunnus text);
create table jasenyys (
  kuka int references henkilo, missa int references yhtio, taso text default 'perus',
  primary key (kuka, missa));
create table hanke (id int primary key, yhtio int not null references yhtio, nimi text);
create table tehtava (id int primary key, hanke int not null references hanke, teksti text);
create table muistio (id int primary key, laatija int not null references henkilo, teksti text);
create table liite (id int primary key, muistio int not null references muistio, polku text);
create table tykkays (
  kuka int not null references henkilo, mika int not null references muistio,
  laji text default 'a');
"""


def ownership(sql, files=SIGNS_IN):
    return ownership_of(project_of(files | {"db/schema.sql": sql}))


def first_routes(routes):
    return {table: ".".join(found[0].columns) for table, found in routes.items()}


def test_in_a_language_that_no_word_list_has():
    found = ownership(TEAMS)

    assert (found.accounts, found.tenants) == (("henkilo",), ("yhtio",))
    assert found.memberships == (("yhtio", "jasenyys", "kuka", "missa", "taso"),)
    assert first_routes(found.owners) == {
        "henkilo": "id",
        "jasenyys": "kuka",
        "muistio": "laatija",
        "liite": "muistio.laatija",
        "tykkays": "kuka",
    }
    assert first_routes(found.tenancy) == {
        "yhtio": "id",
        "jasenyys": "missa",
        "hanke": "yhtio",
        "tehtava": "hanke.yhtio",
    }


def test_an_app_that_signs_no_one_in_has_no_accounts():
    assert ownership(TEAMS, {}).accounts == ()


def test_a_key_in_the_account_makes_a_tenant_of_what_holds_other_rows():
    sql = """
        create table firma (id int primary key);
        create table land (id int primary key);
        create table users (id int primary key, email text unique, password text,
          firma int references firma, land int references land);
        create table kunde (id int primary key, firma int not null references firma);
        create table lager (id int primary key, firma int not null references firma);"""

    assert ownership(sql, {}).tenants == ("firma",)


def test_a_shop_has_no_tenants():
    sql = """
        create table users (id int primary key, email text unique, password text);
        create table products (id int primary key, name text);
        create table photos (product_id int not null references products, url text);
        create table variants (product_id int not null references products, size text);
        create table wishes (user_id int references users, product_id int references products);
        create table orders (id int primary key, user_id int not null references users);
        create table lines (order_id int not null references orders, product_id int, n int);"""
    found = ownership(sql)

    assert found.tenants == ()
    assert first_routes(found.owners).keys() == {"users", "wishes", "orders", "lines"}


def test_supabase_profiles_and_the_columns_that_policies_compare():
    sql = """
        create table konten (id uuid primary key references auth.users);
        create table zettel (id int, von uuid, an uuid references konten);
        create policy eigen on zettel using (von = auth.uid());"""
    found = ownership_of(project_of({"supabase/migrations/1_a.sql": sql}))

    assert found.accounts == ("auth.users", "konten")
    assert found.owners["zettel"][0] == (("von",), ("auth.users",), False)


def test_a_provider_holds_the_accounts():
    text = "model Board {\n id Int @id\n orgId String\n userId String\n}\n"
    text += "model Card {\n id Int @id\n boardId Int\n}\n"
    found = ownership_of(project_of({"schema.prisma": text}))

    assert found.accounts == ()
    assert found.owners["Card"][0] == (("boardId", "userId"), ("Board", ""), True)
    assert first_routes(found.tenancy) == {"Board": "orgId", "Card": "boardId.orgId"}


@pytest.mark.parametrize(
    ("user", "accounts"),
    [("", ("User",)), ("class Konto(AbstractUser):\n    pass\n", ("Konto",))],
)
def test_djangos_user_model_and_a_list_of_members(user, accounts):
    text = f"""
from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
{user}
class Verein(models.Model):
    members = models.ManyToManyField(settings.AUTH_USER_MODEL)
class Termin(models.Model):
    verein = models.ForeignKey(Verein, on_delete=models.CASCADE)
"""
    found = ownership_of(project_of({"club/models.py": text}))

    assert (found.accounts, found.tenants) == (accounts, ("Verein",))
    assert first_routes(found.tenancy)["Termin"] == "verein"


@pytest.mark.parametrize("tool", SCHEMAS)
def test_each_tool_gives_a_note_its_writer(tool):
    found = ownership_of(project_of(SCHEMAS[tool] | SIGNS_IN))
    (route,) = {routes[0] for table, routes in found.owners.items() if "ote" in table}

    assert route.tables == found.accounts
    assert route.is_direct and route.is_required and route.columns[0].startswith("writer")

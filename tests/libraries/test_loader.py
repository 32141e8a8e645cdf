"""A package's file is found by its name alone, and only when it is needed."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from checkyourself.libraries import loader, npm
from tests.support.examples import forget_look_ups, is_shown, outcome_of, run, words_for
from tests.support.projects import findings_in

ROOT = Path(__file__).parents[2]
ROUTE = """import { Client } from "ledger-base";
export async function DELETE(request) {
  await new Client(process.env.LEDGER_KEY).table("invoices").drop((await request.json()).id);
}"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(npm, "__path__", [*npm.__path__, str(tmp_path)])
    yield tmp_path
    sys.modules.pop(f"{npm.__name__}.ledger_base", None)
    forget_look_ups()


def test_the_one_file_of_the_docs_is_the_whole_change(folder):
    files = {"app/api/invoices/route.ts": ROUTE}
    page = (ROOT / "docs/adding-a-library.md").read_text(encoding="utf-8")
    assert not findings_in(files, "handler-no-auth")

    (folder / "ledger_base.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    importlib.invalidate_caches()
    forget_look_ups()

    (finding,) = findings_in(files, "handler-no-auth")
    assert "delete from `invoices`" in finding.title
    library = loader.load("npm", "ledger_base")
    assert all(is_shown(m.shows, outcome_of("npm", library.setup, m)) for m in library.models)


def test_only_the_files_of_imported_packages_are_loaded():
    script = """import sys
from tests.support.examples import run
run("npm", "import { Resend } from 'resend'", "new Resend().emails.send(input)")
print(*(name for name in sys.modules if ".npm." in name or ".pypi." in name))"""

    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)

    assert done.stdout.split() == ["checkyourself.libraries.npm.resend"]


@pytest.mark.parametrize(
    "specifier",
    ["@sendgrid/mail", "npm:@sendgrid/mail@8", "https://esm.sh/@sendgrid/mail@8.1?target=deno"],
)
def test_a_package_is_the_same_from_any_registry(specifier):
    interp, _ = run("npm", f"import mail from '{specifier}'", "mail.send({ to: input.to })")

    assert is_shown("message sendgrid to=input", words_for(interp))


@pytest.mark.parametrize(
    ("source", "call", "shows"),
    [
        ("ledgerbase", "table('invoices').drop(input.id)", "opaque !read"),
        ("ledgerbase", "invoice.deleteMany({ where: input })", "opaque delete"),
        ("@/generated/client", "invoice.deleteMany({ where: input })", "!opaque delete"),
    ],
)
def test_a_shape_does_not_settle_what_a_keyed_package_does(source, call, shows):
    setup = f"import {{ Client }} from '{source}'"

    interp, _ = run("npm", setup, f"new Client(process.env.LEDGER_KEY).{call}")

    assert is_shown(shows, words_for(interp))


def test_an_effect_of_a_newly_modelled_store_leaves_a_findings_id_alone():
    route = """import { DeleteCommand } from "@aws-sdk/lib-dynamodb";
export async function DELETE(request) {
  const { id } = await request.json();
  await prisma.invoice.delete({ where: { id } });
  MORE
}"""
    more = 'await client.send(new DeleteCommand({ TableName: "copies", Key: { id } }));'

    (before,), (after,) = (
        findings_in({"app/api/invoices/route.ts": route.replace("MORE", code)}, "handler-no-auth")
        for code in ("", more)
    )

    assert (after.id, len(after.members)) == (before.id, len(before.members) + 1)

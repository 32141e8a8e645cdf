"""action.yml, the image's requirements, and every workflow that the project ships or shows."""

import re
import shutil
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.actions import metadata, run
from tests.support.repos import ROOT

USES = r"OWNER/checkyourself@\S+"


def workflows():
    """The project's own, and each whole one in the docs."""
    texts = [path.read_text() for path in sorted(ROOT.glob(".github/workflows/*.yml"))]
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        blocks = re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text(encoding="utf-8"))
        texts += (block for block in blocks if re.search(r"(?m)^jobs:", block))
    return texts


@pytest.fixture
def files(repo):
    """The workflows, calling this checkout's Action so that its inputs and outputs are known."""
    texts = (re.sub(USES, "./", text) for text in workflows())
    files = {f".github/workflows/{number}.yml": text for number, text in enumerate(texts)}
    repo.write(files | {name: (ROOT / name).read_bytes() for name in ("action.yml", "Dockerfile")})
    return list(files)


def test_they_follow_githubs_schemas(repo, files):
    for schema, names in (("github-actions", ["action.yml"]), ("github-workflows", files)):
        check = ("-m", "check_jsonschema", f"--builtin-schema=vendor.{schema}")
        done = repo.run(sys.executable, *check, *names)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="See .ci/setup/actionlint.sh")
def test_they_pass_actionlint(repo, files):
    done = repo.run("actionlint", *files)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_label_starts_a_run_of_every_workflow_that_gates_pull_requests():
    gating = [text for text in workflows() if re.search(rf"uses: ({USES}|\./)", text)]
    assert len(gating) > 1
    for text in gating:
        triggers = yaml.safe_load(text)[True]  # YAML reads the key `on` as true.
        assert {"labeled", "unlabeled"} <= set(triggers["pull_request"]["types"])


def test_the_outputs_are_those_declared_and_documented(origin):
    assert run(origin, origin.event("schedule")).outputs.keys() == metadata()["outputs"].keys()
    page = (ROOT / "docs/action.md").read_text(encoding="utf-8")
    assert all(f"| `{name}` |" in page for name in (*metadata()["inputs"], *metadata()["outputs"]))


def test_the_image_pins_every_dependency_by_hash_and_names_no_address():
    text = (ROOT / "requirements-action.txt").read_text()
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+) \\\n +--hash=sha256:", text))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for line in (*project["dependencies"], *project["optional-dependencies"]["github"]):
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate({"sys_platform": "linux"}):
            continue
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"For {line}, run the command at the file's top"
    assert "://" not in text

import json

import pytest

from checkyourself.languages.files import role_of
from checkyourself.project.inventory import inventory
from checkyourself.project.stack import is_understood
from tests.support.projects import project_of
from tests.support.tokens import make_token


@pytest.mark.parametrize(
    ("manifest", "text", "signal", "test", "body"),
    [
        ("package.json", '{"dependencies": {"next": "15"}}', "Next.js", "a.test.ts", "it('a')"),
        ("requirements.txt", "-r b.txt\nFlask[async]>=3 # Web", "Flask", "test_a.py", "def test_"),
        ("pyproject.toml", '[project]\ndependencies = ["Django"]', "Django", "tests.py", "assert"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nfastapi = "*"', "FastAPI", "", ""),
        ("Pipfile", '[packages]\nflask = "*"', "Flask", "", ""),
        ("setup.py", "setup(install_requires=['a[b]', 'flask'])", "Flask", "", ""),
        ("go.mod", "require github.com/gin-gonic/gin v1.9.1", "Gin", "a_test.go", "func TestA("),
        ("Cargo.toml", '[dependencies]\naxum = "0.8"', "Axum", "src/lib.rs", "#[test]"),
        ("Gemfile", "gem 'rails', '~> 8'", "Rails", "spec/a_spec.rb", "it 'works' do"),
        ("composer.json", '{"require": {"laravel/framework": "11"}}', "Laravel", "", ""),
        ("pom.xml", "<dependency>\n<artifactId>junit</artifactId>", "JUnit", "ATest.java", "@Test"),
        ("build.gradle", "testImplementation 'junit:junit:4'", "JUnit", "", ""),
        (
            "A.csproj",
            '<Project Sdk="Microsoft.NET.Sdk.Web">',
            "ASP.NET Core",
            "ATests.cs",
            "[Fact]",
        ),
    ],
)
def test_each_package_of_a_monorepo_is_described(manifest, text, signal, test, body):
    files = {f"services/a/{manifest}": text, f"services/a/{test or 'README'}": body}

    found = inventory(project_of(files))

    assert signal in found.stack_signals
    assert found.tests == ((f"services/a/{test}",) if test else ())


def test_a_stack_with_a_broken_manifest_or_an_unread_language_is_not_understood():
    assert is_understood(project_of({"a.ts": "", "package.json": "{}"}))
    assert not is_understood(project_of({"a.ts": "", "package.json": "{"}))
    assert not is_understood(project_of({"a.ts": "", "main.go": ""}))


def test_a_broken_manifest_is_listed(repo):
    repo.commit({"package.json": "{"})

    assert [file["path"] for file in repo.json("scan")["skipped"]] == ["package.json"]


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("app/api/test/route.ts", "shipped"),
        ("src/components/vendor/Card.tsx", "shipped"),
        ("app/api/__tests__/route.ts", "test"),
        ("tests/api/users.py", "test"),
        ("vendor/a.js", "vendored"),
        ("build/index.js", "generated"),
        ("build/Dockerfile", "shipped"),
        ("public/a.min.js", "generated"),
        ("examples/app/a.ts", "example"),
    ],
)
def test_roles(path, role):
    assert role_of(project_of({path: ""}), path) == role


def test_a_scan_describes_a_subfolder_with_its_scripts_redacted(repo):
    token = make_token("github-pat")
    manifest = {"scripts": {"ship": f"deploy --token {token}"}, "dependencies": {"hono": "4"}}
    files = {"web/package.json": json.dumps(manifest), "web/src/auth/signIn.ts": ""}
    repo.commit(files | {".github/workflows/ci.yml": "on: push", "web/.env.example": "A="})

    scan = repo.json("scan", "web")

    assert scan["stack_signals"] == ["TypeScript", "Hono"]
    assert scan["ci"] == ["../.github/workflows/ci.yml"]
    assert scan["env_files"] == [".env.example"]
    assert scan["risk_surfaces"] == {"auth": ["src/auth/signIn.ts"]}
    assert "deploy --token" in str(scan["scripts"])
    assert token not in str(scan)

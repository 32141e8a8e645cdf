import pytest

from checkyourself.assess.citations import ProjectFiles

FILES = ProjectFiles(
    {
        "README.md",
        "package.json",
        "package-lock.json",
        "src/lib/auth.ts",
        "src/app/(shop)/orders/[id]/route.ts",
        "docs/Threat Model.md",
        ".github/workflows/ci.yml",
        "../../packages/db/schema.prisma",
    },
    "apps/web/",
)


@pytest.mark.parametrize(
    "evidence",
    [
        "src/lib/auth.ts:12-40 checks the session.",
        "See `lib/auth.ts`, (auth.ts) and **README.md**: all fine",
        "[the guard](src/lib/auth.ts#L4), src/lib/auth.ts::requireUser",
        "./src/lib/auth.ts, @/lib/auth.ts, src\\lib\\auth.ts and src/lib/auth",
        "/home/dev/shop/src/lib/auth.ts:3 and C:\\code\\shop\\src\\lib\\auth.ts",
        "apps/web/src/lib/auth.ts, packages/db/schema.prisma and ../../packages/db/schema.prisma",
        "src/app/(shop)/orders/[id]/route.ts:7 (src/app/(shop)/orders/[id]/route.ts)",
        "docs/Threat Model.md and readme.md",
        "src/**/*.ts, *.sql, src/lib/{auth,db}.ts, src/lib/ and .github/workflows",
        "package.json/package-lock.json",
        "A Next.js app on Node.js/Express.js with chart.js, React/Next.js and Socket.IO",
        "read and/or write, CI/CD, client/server, 24/7, N/A, 10 req/s, 12/12 passed, tests/lint",
        "https://example.com/docs/setup.md and github.com/acme/infra/blob/main/main.tf",
        "GET /api/users, /api/users/:id, /api/v1/, /robots.txt, /sw.js and /static/js/app.js",
        "Handlers end in res.json or NextResponse.json(body), and read process.env.KEY",
        "@supabase/ssr 0.5.2, node:20, localhost:3000, application/json, actions/checkout@v4",
        "There is no Dockerfile, no vercel.json or fly.toml; secrets.json is ignored",
        ".env and .env.local stay out of git, as do dist/, node_modules/ and .ts/.tsx output",
        "reports/junit.xml and CHECKYOURSELF_SCAN.generated.json",
    ],
)
def test_honest_evidence_cites_nothing_that_is_missing(evidence):
    assert list(FILES.lacking(evidence)) == []


@pytest.mark.parametrize(
    ("evidence", "path"),
    [
        ("src/lib/billing.ts:12 checks the plan", "src/lib/billing.ts"),
        ("Reviewed server/auth.ts.", "server/auth.ts"),
        ("does/not/exist.py", "does/not/exist.py"),
        ("`middleware.ts` guards each route", "middleware.ts"),
        ("server.js", "server.js"),
        ("Auth.js:14", "Auth.js"),
        ("src/Auth.js", "src/Auth.js"),
        ("components/Header.js", "components/Header.js"),
        ("lib/auth.js", "lib/auth.js"),
        ("middleware/auth.js", "middleware/auth.js"),
        ("README.md, (docs/backups.md)", "docs/backups.md"),
        ("[the runbook](docs/runbook.md)", "docs/runbook.md"),
        ("No leak in src/db.ts", "src/db.ts"),
        ("src/db.ts does not log", "src/db.ts"),
        ("src/db.ts: no raw queries", "src/db.ts"),
        ("no src/db.ts:3", "src/db.ts"),
        ("The Dockerfile drops root", "Dockerfile"),
        (".env.example lists each setting", ".env.example"),
        ("Everything in supabase/migrations/", "supabase/migrations/"),
        ("src/payments", "src/payments"),
        ("tests/**/*.test.ts", "tests/**/*.test.ts"),
        ("/home/dev/shop/src/fake.ts", "/home/dev/shop/src/fake.ts"),
        ("../../../etc/app.conf", "../../../etc/app.conf"),
        ("file:src/fake.ts", "src/fake.ts"),
        ("invented/config.weird:4", "invented/config.weird"),
    ],
)
def test_an_invented_path_is_found(evidence, path):
    assert list(FILES.lacking(evidence)) == [path]


@pytest.mark.parametrize("saved", ["caf\xe9", "cafe\u0301"])
@pytest.mark.parametrize("cited", ["caf\xe9", "cafe\u0301"])
def test_an_accent_is_found_in_either_form(saved, cited):
    assert list(ProjectFiles({f"src/{saved}.ts"}).lacking(f"src/{cited}.ts:3")) == []

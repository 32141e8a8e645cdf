"""`fix` on projects held in memory, and a small Supabase app for it."""

from checkyourself.engine.fixing import bench_for, fixes_on
from tests.support.projects import project_of

FIRST = "supabase/migrations/20250101000000_start.sql"
_APP = {
    "package.json": '{"dependencies": {"vite": "6", "react-dom": "19", '
    '"@supabase/supabase-js": "2"}}',
    "index.html": '<script type="module" src="/src/main.tsx"></script>',
    "src/client.ts": """import { createClient } from "@supabase/supabase-js";
export const supabase = createClient(import.meta.env.VITE_URL, import.meta.env.VITE_ANON_KEY);
""",
    ".gitignore": ".env\n",
    ".env.example": "VITE_URL=\nVITE_ANON_KEY=\n",
}


def fixed(files, *only, base=None):
    head = project_of(files)
    return fixes_on(bench_for(head, base and project_of(base, head)), only)


def after(files, result):
    return files | {file.path: file.after.decode() for file in result.files}


def sql_of(result):
    """What the migration runs."""
    return "".join(file.after.decode().partition("-- To roll back")[0] for file in result.files)


def reasons(result):
    return " ".join(advice.reason for advice in result.advice)


def supabase_app(sql, page="", admin="", unused="", public=""):
    """Each page's code runs with `user` at hand, but for the public one's."""
    pages = {"Home": page, "admin/Panel": admin, "Unused": unused, "Landing": public}
    files = _APP | {FIRST: sql, "src/main.tsx": ""}
    for path, code in pages.items():
        name, up = path.rpartition("/")[2], "../" * (1 + path.count("/"))
        user = "const { data: { user } } = await supabase.auth.getUser();" * (name != "Landing")
        files[f"src/pages/{path}.tsx"] = (
            f'import {{ supabase }} from "{up}client";\n'
            f"export async function {name}({{ id, form }}) {{\n  {user}\n  {code}\n}}\n"
        )
        if name != "Unused":
            files["src/main.tsx"] += (
                f'import {{ {name} }} from "./pages/{path}";\nshow(<{name} />);\n'
            )
    return files

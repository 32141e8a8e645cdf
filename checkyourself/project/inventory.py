"""The description of a project that a scan reports beside its findings."""

from checkyourself.model.results import Inventory
from checkyourself.project.facts import Project
from checkyourself.project.manifests import packages
from checkyourself.project.paths import Role, name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role
from checkyourself.project.stack import CODE_SUFFIXES, ci_files, languages, technologies, test_files

_TREE_DEPTH = 2
_WORD = Regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Words in a path that tell a reviewer where to look.
_RISK_WORDS = {
    word: surface
    for surface, words in {
        "auth": "auth authentication login signin signup session sessions oauth password jwt "
        "permissions middleware",
        "admin": "admin",
        "api": "api routes controllers controller functions actions views routers handlers",
        "payments": "stripe billing checkout payment payments subscription subscriptions paypal",
        "webhooks": "webhook webhooks",
        "uploads": "upload uploads storage attachments",
        "database": "migrations schema models db database prisma rules",
        "ai": "ai llm openai anthropic gemini prompt prompts rag embeddings agent agents",
        "deployment": "dockerfile compose terraform tf kubernetes helm deploy vercel netlify",
    }.items()
    for word in words.split()
}


def inventory(project: Project) -> Inventory:
    found = packages(project)
    return Inventory(
        stack_signals=(*languages(project), *technologies(project, "")),
        dependencies={p.manifest: tuple(sorted(p.all_dependencies)) for p in found},
        scripts={package.manifest: dict(package.scripts) for package in found if package.scripts},
        env_files=tuple(path for path in project.paths if _is_env_file(name_of(path))),
        tests=test_files(project),
        ci=ci_files(project),
        risk_surfaces=_risk_surfaces(project),
        tree=_tree(project),
    )


def _is_env_file(name: str) -> bool:
    return name.startswith((".env", ".dev.vars")) or name.endswith(".env")


def _risk_surfaces(project: Project) -> dict[str, tuple[str, ...]]:
    surfaces: dict[str, list[str]] = {}
    suffixes = CODE_SUFFIXES | {".sql", ".prisma", ".rules", ".tf", ".yml", ".yaml", ".toml", ""}
    for path in project.paths:
        if suffix_of(path) in suffixes and default_role(project, path) is Role.SHIPPED:
            for surface in {_RISK_WORDS.get(word.lower()) for word in _WORD.findall(path)}:
                if surface:
                    surfaces.setdefault(surface, []).append(path)
    return {surface: tuple(paths) for surface, paths in sorted(surfaces.items())}


def _tree(project: Project) -> tuple[str, ...]:
    """The files and folders near the top. A folder stands for all that is below it."""
    entries = dict.fromkeys(
        "/".join(parts[:_TREE_DEPTH]) + "/" * (len(parts) > _TREE_DEPTH)
        for parts in (path.split("/") for path in project.paths)
    )
    return tuple(entries)

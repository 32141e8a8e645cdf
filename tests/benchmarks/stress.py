"""Tries extreme inputs under caps on time and memory. Each must end with the right exit code."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from checkyourself.project.keywords import declared_words
from checkyourself.rules.catalogue import families
from tests.benchmarks import workloads
from tests.benchmarks.process import OURS, run
from tests.support.gates import token_line
from tests.support.repos import Repo, clean_environment

MOST_SECONDS = 120
MOST_MEGABYTES = 4000
GATE = ["gate", "--base=main"]
BRACKETS = "[" * 10_000 + "]" * 10_000
SOURCES = (
    *("app/api/a/route.ts", "app/page.tsx", "server.js", "app.py", "index.html", "package.json"),
    *("supabase/migrations/1_a.sql", "firestore.rules", "main.tf", "Dockerfile", "compose.yml"),
    *(".github/workflows/a.yml", "tsconfig.json", "pyproject.toml", ".env", ".mcp.json"),
)


def in_every_kind_of_file(repo, text):
    repo.write(dict.fromkeys(SOURCES, text) | {"leak.txt": token_line()})
    return GATE, 1


def keywords(repo):
    families()
    words = declared_words()
    return in_every_kind_of_file(repo, ("\n".join(words) + "\n") * (900_000 // len("".join(words))))


def long_line(repo):
    repo.write({"app/api/a/route.ts": "a = 'secret';" * 4_000_000 + token_line()})
    return GATE, 1


def brackets(repo):
    families()
    return in_every_kind_of_file(repo, f"a: {BRACKETS}\n# {' '.join(declared_words())}\n")


def nested_code(repo):
    workloads.handlers(repo, 1)
    call = "f(" * 10_000 + "request" + ")" * 10_000
    repo.write(
        {"app/api/deep/route.ts": f"export function POST(request) {{ {call} }}" + "\n" * 999}
    )
    return GATE, 1


def yaml_aliases(repo):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    return in_every_kind_of_file(repo, f"a0: &a0 x\n{levels}on: *a30\njobs: *a30\nservices: *a30\n")


def xml_entities(repo):
    levels = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(30))
    repo.write({"junit.xml": f'<!DOCTYPE t [<!ENTITY a0 "x">{levels}]><testsuite name="&a30;"/>'})
    return ["scan", "--junit=junit.xml"], 2


def many_commits(repo):
    return workloads.commits(repo, 5_000), 1


def many_findings(repo):
    return workloads.findings(repo, 50_000), 1


def too_many_files(repo):
    blob = repo.git("rev-parse", "HEAD:README.md")
    entries = "".join(f"100644 {blob}\td{n // 1000:03}/f{n:06}\n" for n in range(500_001))
    repo.run("git", "update-index", "--index-info", input=entries)
    return ["gate", "--staged"], 2


def largest_text_file(repo):
    repo.write({"export.csv": "1,widget,blue\n" * (511 * 2**20 // 14) + token_line()})
    return GATE, 1


def too_large_text_file(repo):
    repo.write({"export.csv": "1,widget,blue\n" * 1000})
    os.truncate(repo.path / "export.csv", 513 * 2**20)
    return GATE, 2


def too_large_document(repo):
    repo.write({"findings.json": "[" + " " * 101 * 2**20 + "]"})
    return ["score", "--findings=findings.json"], 2


def too_deep_document(repo):
    repo.write({"findings.json": BRACKETS})
    return ["score", "--findings=findings.json"], 2


CASES = {
    case.__name__: case
    for case in (
        *(keywords, long_line, brackets, nested_code, yaml_aliases, xml_entities, many_commits),
        *(many_findings, too_many_files, largest_text_file, too_large_text_file),
        *(too_large_document, too_deep_document),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    wrong = 0
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as scratch:
            repo = Repo.create(Path(scratch) / "repo", clean_environment(scratch))
            repo.commit({"README.md": "# Demo\n"})
            arguments, expected = CASES[name](repo)
            caps = {"most_seconds": MOST_SECONDS, "most_megabytes": MOST_MEGABYTES}
            done = run((*OURS, *arguments), repo.path, repo.env, **caps)
        right = done.exit_code == expected and "a bug in" not in done.output
        wrong += not right
        outcome = f"exit {done.exit_code} in {done.seconds:.1f} s and {done.megabytes:.0f} MB"
        print(f"{name}: {outcome}", "" if right else f"WRONG\n{done.output[:500]}", flush=True)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()

"""Prints `fix`'s patches of real apps' handlers, and has other parsers check each edited file.

    python -m tests.benchmarks.fix_guards FOLDER_OF_CLONES [--slips LABELS.jsonl] APP...

With labelled slips, each is made in memory and then fixed against its base. It needs `node`, with
`typescript` on NODE_PATH.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from checkyourself.engine.fixing import bench_for, fixes_on
from checkyourself.project.paths import CODE
from tests.benchmarks.apps import RULES, App, edited

# Syntax, a name that is missing, declared twice or used too early, and a misplaced `await`.
_TYPESCRIPT = """
const ts = require("typescript"), [name, ...texts] = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(texts.map((text) => {
  const options = { noResolve: true, noLib: true, allowJs: true, checkJs: true, target: 99 };
  const host = ts.createCompilerHost(options);
  host.getSourceFile = (file) => ts.createSourceFile(file, text, 99);
  const program = ts.createProgram([name], options, host);
  const codes = [1308, 2300, 2304, 2448, 2451, 2552];
  const named = program.getSemanticDiagnostics().filter((one) => codes.includes(one.code));
  return [...program.getSyntacticDiagnostics(), ...named].map((one) => String(one.messageText));
})));
"""
_GLOBALS = ("'Deno'", "'Error'", "'Response'", "'JSON'", "'console'", "'process'")


def new_errors(file):
    texts = [file.before.decode(), file.after.decode()]
    if file.path.endswith(".py"):
        ruff = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--select", "F821"]
        runs = (_output([*ruff, "--output-format", "json", "-"], text) for text in texts)
        before, after = ([error["message"] for error in run] for run in runs)
    else:
        before, after = _output(["node", "-e", _TYPESCRIPT], json.dumps([file.path, *texts]))
    return [e for e in set(after) - set(before) if not any(name in e for name in _GLOBALS)]


def _output(argv, text):
    return json.loads(subprocess.run(argv, input=text, capture_output=True, text=True).stdout)


def checked(result):
    tally = Counter(patches=len(result.fixes))
    for file in (file for file in result.files if file.path.endswith(CODE)):
        errors = new_errors(file)
        tally["files with new errors" if errors else "files that parse"] += 1
        print(*(f"ERROR {file.path}: {error}\n" for error in errors), end="")
    return tally


def open_handlers(project):
    result = fixes_on(bench_for(project, None), ["handler-no-auth", "llm-endpoint-no-auth"])
    print(result.patch, *(f"FIX {fix.summary} {fix.caveat}\n" for fix in result.fixes), end="")
    print(*(f"LEFT {finding.title}: {why}\n" for finding, why in result.advice), end="")
    return checked(result) + Counter(left=len(result.advice))


def slip(base, label):
    result = fixes_on(bench_for(edited(base, label["edits"]), base)._replace(rules=RULES))
    if not result.fixes:
        print(label["id"], *(f"LEFT {why}" for _, why in result.advice[:1]))
        return Counter(["left" if result.advice else "not reported"])
    is_exact = all(file.after.split() == base.text(file.path).split() for file in result.files)
    print(*([] if is_exact else [label["id"], "\n", result.patch]), end="")
    return checked(result) + Counter(["as in the base" if is_exact else "fixed in another way"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slips", type=Path)
    parser.add_argument("apps", nargs="+")
    args, total = parser.parse_intermixed_args(), Counter()
    labels = (
        [json.loads(line) for line in args.slips.read_text().splitlines()] if args.slips else []
    )
    for name in args.apps:
        print("#", name, flush=True)
        project = App(args.folder / name).at("HEAD")
        own = (label for label in labels if (label["app"], label["expect"]) == (name, "block"))
        for tally in (
            (slip(project, label) for label in own) if labels else [open_handlers(project)]
        ):
            total += tally
    print("In all:", dict(total))


if __name__ == "__main__":
    main()

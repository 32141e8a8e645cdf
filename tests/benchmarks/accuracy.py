"""How many labelled defects a scan finds, and how many of its blocks are deserved.

    python -m tests.benchmarks.accuracy FOLDER [APP...] [-v]

FOLDER holds `apps/NAME/`, and `labels/NAME.jsonl` with one defect a line: `id`, `kind`, `path`,
`line`, `what`, and in `also` other places as `path:line`. A P0 or P1 is matched to the label whose
place is nearest to one of its own. Nearness can mislead, so read the matches, and correct them in
`verdicts.jsonl`: `app`, `finding` (its id), `labels` (the ids that it finds) and `deserved`.
"""

import argparse
import json
import re
from pathlib import Path

from checkyourself.assess.causes import apart
from checkyourself.engine.scan import scan

_PLACE = re.compile(r"(.+?):(\d+)(?: |$)")
_NEAR = 12


def lines_of(file):
    return list(map(json.loads, file.read_text("utf-8").splitlines())) if file.exists() else []


def places(texts):
    return [(found[1], int(found[2])) for text in texts if (found := _PLACE.match(text))]


def distance(finding, label):
    own = places((str(finding.location), *finding.evidence))
    named = [(label["path"], label["line"]), *places(label.get("also", ()))]
    gaps = (abs(line - at) for path, line in own for other, at in named if path == other)
    return min(gaps, default=_NEAR + 1)


def matched(findings, labels, verdicts):
    """The labels that each finding finds. Nearness gives a finding one at most."""
    found = {f.id: verdicts[f.id]["labels"] for f in findings if f.id in verdicts}
    pairs = [(distance(f, one), f.id, one["id"]) for f in findings for one in labels]
    near = sorted(pair for pair in pairs if pair[0] <= _NEAR)
    for may_share in (False, True):
        for _, id, label in near:
            if id not in found and (may_share or not any(label in ids for ids in found.values())):
                found[id] = [label]
    return found


def measure(app, labels, verdicts, verbose):
    """Labels found, labels, blocks deserved, and blocks."""
    blocks = [f for f in scan(app).findings if f.severity <= "P1" and f.status.unresolved]
    parts = [part for part in apart(blocks) if part.severity <= "P1"]
    finds = matched(parts, labels, verdicts)
    found = {label for ids in finds.values() for label in ids}
    good = {id for id in finds if verdicts.get(id, {}).get("deserved", True)}
    print(app.name)
    for part in parts:
        if verbose or part.id not in good:
            verdict = "right" if part.id in good else "wrong" if part.id in verdicts else "unjudged"
            print(f"  {verdict} {finds.get(part.id, [])} {part.id} {part.location} {part.title}")
    for label in labels:
        if label["id"] not in found:
            print("  missed {id} {kind} {path}:{line} {what}".format(**label))
    deserved = sum(any(part.id in good for part in apart([block])) for block in blocks)
    return len(found), len(labels), deserved, len(blocks)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("apps", nargs="*", help="parts of the names of the apps to scan")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the matches too")
    options = parser.parse_args()
    judged, rows = lines_of(options.folder / "verdicts.jsonl"), []
    for file in sorted(options.folder.glob("labels/*.jsonl")):
        if any(part in file.stem for part in options.apps or [""]):
            verdicts = {one["finding"]: one for one in judged if one["app"] == file.stem}
            app = options.folder / "apps" / file.stem
            rows.append(measure(app, lines_of(file), verdicts, options.verbose))
    if not rows:
        parser.error(f"{options.folder / 'labels'} has no labels for such an app")
    found, labels, deserved, blocks = map(sum, zip(*rows, strict=True))
    print(f"{found} of {labels} labels found, {deserved} of {blocks} blocks deserved")


if __name__ == "__main__":
    main()

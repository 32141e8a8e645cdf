"""Compares the advisories that we match with osv-scanner's, and times a large export.

    python -m tests.benchmarks.advisories compare DATABASE APP...
    python -m tests.benchmarks.advisories speed APP

DATABASE holds `osv-scanner/npm/all.zip` and `osv-scanner/PyPI/all.zip`.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from checkyourself.access.release.holes import holes
from checkyourself.delivery.packages.installed import installed
from checkyourself.engine.advisories import Source, supply
from checkyourself.model.advisory import canonical
from checkyourself.model.config import Config
from checkyourself.project.facts import Project
from checkyourself.source.disk import project_snapshot

RECORDS = 210_000


def supplied(app, export):
    project = Project(project_snapshot(app), Config())
    supply([project], Source(app, str(export)))
    return project


def ours(app, database):
    """Each version as (file, name, version), and each match as the same with an id."""
    project = supplied(app, database)
    versions = {(p.source, p.name, p.version) for p in installed(project)}
    matches = {
        (hole.package.source, hole.package.name, hole.package.version, record.id)
        for hole in holes(project)
        for record in hole.records[bool(hole.use) :]
    }
    return versions, matches


def theirs(app, database):
    command = "osv-scanner scan source -r --offline --no-resolve --all-packages --all-vulns -f json"
    env = os.environ | {"OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY": str(database)}
    output = subprocess.run([*command.split(), app], env=env, capture_output=True).stdout
    versions, matches = set(), set()
    for result in json.loads(output or "{}").get("results") or ():
        path = Path(result["source"]["path"]).relative_to(app).as_posix()
        for entry in result["packages"]:
            name, version, ecosystem = map(entry["package"].get, ("name", "version", "ecosystem"))
            if ecosystem in ("npm", "PyPI"):
                versions.add(key := (path, canonical(ecosystem, name), version))
                matches |= {(*key, found["id"]) for found in entry.get("vulnerabilities", ())}
    return versions, matches


def compare(database, *apps):
    totals = Counter()
    for app in apps:
        sides = zip(ours(app, database), theirs(app, database), strict=True)
        for what, (mine, peer) in zip(("versions", "matches"), sides, strict=True):
            totals[what, "both"] += len(mine & peer)
            for who, only in (("ours", mine - peer), ("theirs", peer - mine)):
                totals[what, who] += len(only)
                for path, count in Counter(row[0] for row in only).items():
                    some = sorted(row[1:] for row in only if row[0] == path)[:3]
                    print(f"{app.name}/{path}: {count} {what} only {who}: {some}")
    print(dict(totals))


def speed(app):
    """The made-up export is shaped like npm's: mostly short records of malware."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "all.zip")
        with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for n in range(RECORDS):
                package = {"package": {"name": f"made-up-{n}", "ecosystem": "npm"}}
                record = {
                    "id": f"MAL-0-{n}",
                    "modified": "2026-01-01T00:00:00Z",
                    "details": rng.randbytes(960).hex(" ", 8),
                    "affected": [package | {"versions": ["1.0.0"]}],
                }
                archive.writestr(f"{record['id']}.json", json.dumps(record, indent=2))
        start = time.process_time()
        supplied(app, export)
        print(f"{export.stat().st_size / 1e6:.0f} MB: {time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    {"compare": compare, "speed": speed}[sys.argv[1]](*(Path(a).resolve() for a in sys.argv[2:]))

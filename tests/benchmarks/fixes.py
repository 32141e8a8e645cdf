"""Runs `fix --write` on clones of apps, and tries each migration on a real PostgreSQL server.

    unshare -n python -m tests.benchmarks.fixes APP...

No app's code runs. SQL that would call out, or that holds a credential, is left out.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from checkyourself.assess.diff import pair, worsening
from checkyourself.database.databases import client_databases
from checkyourself.engine.checking import run_checks
from checkyourself.model.config import Config
from checkyourself.model.finding import Severity
from checkyourself.project.facts import Project
from checkyourself.source.disk import project_snapshot
from tests.benchmarks import fix_probes
from tests.benchmarks.fix_server import Server
from tests.benchmarks.process import OURS
from tests.database.postgres import find_programs, running_cluster

RULES = (
    "rls-missing rls-write-always-true rls-public-read-personal-data rls-self-escalation "
    "rls-trusts-user-metadata definer-function-open view-bypasses-rls storage-policy-open"
).split()
_ROLLBACK = "-- To roll back, run this as a new migration:\n"


def _fix(folder, *options):
    only = (word for rule in RULES for word in ("--only", rule))
    argv = [*OURS, "fix", folder, "--format", "json", *only, *options]
    return json.loads(subprocess.run(argv, capture_output=True, check=True).stdout)


def _scanned(folder):
    project = Project(project_snapshot(folder), Config())
    return project, run_checks(project, RULES).findings


def measure(app, cluster, scratch):
    clone = scratch / app.name
    subprocess.run(["git", "clone", "-q", "--shared", app, clone], check=True)
    project, before = _scanned(app)
    result = _fix(clone, "--write")
    pairing = pair(before, _scanned(clone)[1])
    cleared = [finding for finding in pairing.gone if finding.severity <= Severity.P1]
    gate = [*OURS, "gate", clone, "--base", "HEAD"]
    tally = Counter(
        {
            "P0 and P1": sum(finding.severity <= Severity.P1 for finding in before),
            "cleared": len(cleared),
            "brought": len(pairing.added) + sum(map(bool, map(worsening, pairing.pairs))),
            "blocked by the gate": subprocess.run(gate, capture_output=True).returncode != 0,
            "changed by a second run": bool(_fix(clone)["patch"]),
        }
    )
    for path in {path for fix in result["fixes"] for path in fix["paths"]}:
        public = {fix["id"] for fix in result["fixes"] if "stays public" in fix["caveat"]}
        tally += _on_server(cluster, project, (clone / path).read_text(), cleared, public)
    return tally


def _on_server(cluster, project, migration, cleared, public):
    database = client_databases(project)[0]
    server = Server(cluster, project, database)
    harms = [
        (finding, probe)
        for finding in cleared
        for probe in fix_probes.harms(server, database.catalog, finding)
        if not (finding.id in public and probe[2].startswith("select"))
    ]
    uses = list(dict.fromkeys(fix_probes.uses(server, project, database.catalog)))
    uses += dict.fromkeys(fix_probes.servers_uses(server, project, database.catalog))
    probes = [probe for _, probe in (*harms, *uses)]
    state, before = server.state(), server.counts(probes)
    tally = Counter({"statements loaded": server.loaded, "statements failed": server.failed})
    tally["statements left out"] = server.left_out
    try:
        server.db.run(f"begin;\n{migration}\ncommit;")
    except AssertionError as error:
        print(f"  does not apply: {error}")
        return tally + Counter(["migrations refused"])
    rows = list(zip((*harms, *uses), before, server.counts(probes), strict=True))
    for finding in cleared:
        own = [(probe, old, new) for (about, probe), old, new in rows if about is finding]
        still = [probe for probe, _, new in own if new > 0]
        shown = any(old > 0 for _, old, _ in own)
        verdict = "still open" if still else "refused" if shown else "harm not reproduced"
        tally[verdict] += 1
        if verdict != "refused":
            print(f"  {verdict}: {finding.title} {still[:1]}")
    for (place, probe), old, new in rows[len(harms) :]:
        whose = "server's" if isinstance(probe[0], str) else "users'"
        tally[f"{whose} queries tried"] += 1
        tally[f"{whose} worked before"] += old > 0
        if new < old > 0:
            tally["broken"] += 1
            print(f"  broken: {place} {probe}")
    lines = migration.partition(_ROLLBACK)[2].splitlines()
    server.db.run("\n".join(line[3:] for line in lines))
    return tally + Counter(
        ["migrations applied", "rolled back" if server.state() == state else "rollback differs"]
    )


def main(apps):
    total = Counter()
    with running_cluster(find_programs()) as cluster, tempfile.TemporaryDirectory() as scratch:
        for app in map(Path, apps):
            print(app.name, flush=True)
            tally = measure(app.resolve(), cluster, Path(scratch))
            print(" ", dict(+tally), flush=True)
            total += tally
    print("In all:", dict(total))


if __name__ == "__main__":
    main(sys.argv[1:])

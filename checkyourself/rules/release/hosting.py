"""What works on a laptop, and not behind a host's proxy or on its disk."""

from collections.abc import Iterator

from checkyourself.access.wiring.disks import lost_files
from checkyourself.access.wiring.jobs import idle_jobs
from checkyourself.access.wiring.proxies import blind_middleware
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

PROXY_NOT_TRUSTED = Rule(
    id="proxy-not-trusted",
    title="Express is not told of the proxy before it",
    severity=Severity.P1,
    surface="S13",
    risk="Every request seems to come from the proxy, and over plain HTTP.",
    fix='Call `app.set("trust proxy", 1)`, with the number of proxies before the app.',
    verify="In production, sign in and reload: you are still signed in. `req.ip` is your address.",
    fires_on="An `express-session` cookie that is `secure` in production, and `express-rate-limit` "
    "by address on a host with a proxy, where nothing sets `trust proxy`.",
    quiet_on="A server that ends TLS itself, a session's own `proxy` option, and a limiter with "
    "its own key.",
    concept="Reverse proxies",
)
JOB_NEVER_RUNS = Rule(
    id="job-never-runs",
    title="A timed job waits in a process that the host does not keep",
    severity=Severity.P1,
    surface="S13",
    risk="Vercel runs your code only while it answers a request. The timer does not fire, and "
    "nothing reports that the work was left undone.",
    fix="Move the work to a route that tests `CRON_SECRET`, and list it under `crons` in "
    "`vercel.json`.",
    verify="After its next due time, the host's log shows a run.",
    fires_on="`node-cron`, `node-schedule` or APScheduler in a server that only Vercel hosts.",
    quiet_on="A project with `crons`, a scheduled workflow, a Dockerfile or another host.",
    concept="Serverless functions",
)
FILES_NOT_KEPT = Rule(
    id="files-not-kept",
    title="Data is written to a disk that the host does not keep",
    severity=Severity.P1,
    surface="S06",
    risk="The next deploy or restart starts from a fresh disk, and all of it is gone.",
    fix="Keep uploads in object storage and rows in a hosted database, or attach a disk and read "
    "its path from a setting.",
    verify="Add a file or a row in production and deploy again: it is still there.",
    fires_on="Uploads that are served later, or the only database, at a fixed path in the app's "
    "folder, where the repository shows a host that discards that folder. It is P2 where a disk "
    "may be attached in the host's dashboard.",
    quiet_on="A path from a setting, a declared disk or volume, an app with object storage, "
    "temporary files, and a repository that shows no host.",
    concept="Durable storage",
)


@project_check(PROXY_NOT_TRUSTED, derived=True)
def untrusted_proxies(project: Project) -> Iterator[Finding]:
    rule, found = PROXY_NOT_TRUSTED, list(blind_middleware(project))
    for location, _ in [one for one in found if one.host is None][:1]:
        yield rule.finding(
            location,
            "session",
            title="The session cookie is `secure`, and Express does not trust the proxy",
            risk="Express takes each request for plain HTTP and never sends the cookie, so nobody "
            "stays signed in.",
        )
    limits = [(location, host) for location, host in found if host]
    for location, host in limits[:1]:
        yield rule.finding(
            location,
            "rate limit",
            title=f"Behind the proxy of {host.name}, all visitors share one rate limit",
            risk="The limiter sees only the proxy's address, so normal use locks everyone out.",
            evidence=(*(str(at) for at, _ in limits), f"{host.path}:1 shows the host"),
        )


@project_check(FILES_NOT_KEPT, derived=True)
def files_on_a_passing_disk(project: Project) -> Iterator[Finding]:
    for is_database, name, location, host in lost_files(project):
        what = "The database is" if is_database else "Uploads are"
        keeps = "keeps only with a volume" if host.keeps_files is None else "does not keep"
        yield FILES_NOT_KEPT.finding(
            location,
            "database" if is_database else "uploads",
            title=f"{what} written to `{name}`, which {host.name} {keeps}",
            severity=Severity.P2 if host.keeps_files is None else Severity.P1,
            evidence=(str(location), f"{host.path}:1 shows the host"),
        )


@project_check(JOB_NEVER_RUNS, derived=True)
def jobs(project: Project) -> Iterator[Finding]:
    for location, host_file in idle_jobs(project):
        evidence = (str(location), f"{host_file} runs the server as functions")
        yield JOB_NEVER_RUNS.finding(location, "timer", evidence=evidence)
